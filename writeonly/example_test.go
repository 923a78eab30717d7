package writeonly_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/providerkit/providerkit/writeonly"
)

func ExampleGet() {
	// The framework passes these to Create.
	ctx, req := context.Background(), createRequest(object{"password_wo": "correct horse"})

	password, diags := writeonly.Get[string](ctx, req, path.Root("password_wo"))
	if diags.HasError() {
		return
	}
	fmt.Println("printed:", password)
	if password.Changed() {
		fmt.Println("sent:", password.Reveal())
	}
	// Output:
	// printed: (redacted)
	// sent: correct horse
}

func ExampleGet_map() {
	ctx, req := context.Background(), createRequest(object{"values_wo": object{"database": "s3cret", "cache": nil}})

	values, _ := writeonly.Get[map[string]string](ctx, req, path.Root("values_wo"))
	fmt.Println(values.Reveal())
	// Output:
	// map[database:s3cret]
}
