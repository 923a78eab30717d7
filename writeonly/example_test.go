package writeonly_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/writeonly"
)

func ExampleGet() {
	// The framework passes these to Create.
	ctx := context.Background()
	config := tfsdk.Plan{Schema: schema.Schema{Attributes: map[string]schema.Attribute{
		"password_wo": schema.StringAttribute{Optional: true, WriteOnly: true},
	}}}
	diags := config.Set(ctx, struct {
		Password string `tfsdk:"password_wo"`
	}{"correct horse"})
	req := resource.CreateRequest{Config: tfsdk.Config(config)}

	password, more := writeonly.Get[string](ctx, req, path.Root("password_wo"))
	if diags.Append(more...); diags.HasError() {
		fmt.Println(diags)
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

// The null entries of a map are dropped.
func ExampleGet_map() {
	// The framework passes these to Create.
	ctx := context.Background()
	config := tfsdk.Plan{Schema: schema.Schema{Attributes: map[string]schema.Attribute{
		"values_wo": schema.MapAttribute{Optional: true, WriteOnly: true, ElementType: types.StringType},
	}}}
	diags := config.Set(ctx, struct {
		Values map[string]types.String `tfsdk:"values_wo"`
	}{map[string]types.String{"database": types.StringValue("s3cret"), "cache": types.StringNull()}})
	req := resource.CreateRequest{Config: tfsdk.Config(config)}

	values, more := writeonly.Get[map[string]string](ctx, req, path.Root("values_wo"))
	fmt.Println(values.Reveal(), append(diags, more...))
	// Output:
	// map[database:s3cret] []
}

// The schema also has "password_wo_version", a number that is Optional and Computed.
func ExampleTrackChanges() {
	password := schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true, PlanModifiers: []planmodifier.String{
		writeonly.TrackChanges("password_wo_version"),
	}}

	fmt.Println(password.PlanModifiers[0].Description(context.Background()))
	// Output:
	// This value is not stored. It is sent when it changes, or when password_wo_version does.
}

// A released resource kept the token's SHA-256 as a JSON string, and counted its version.
func ExampleInherit() {
	matches := func(stored []byte, secret string) bool {
		var hash string
		return json.Unmarshal(stored, &hash) == nil && hash == fmt.Sprintf("%x", sha256.Sum256([]byte(secret)))
	}
	token := schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true, PlanModifiers: []planmodifier.String{
		writeonly.TrackChanges("token_wo_version", writeonly.Inherit("token_hash", matches), writeonly.KeepVersion()),
	}}

	fmt.Println(token.PlanModifiers[0].Description(context.Background()))
	// Output:
	// This value is not stored. It is sent when it changes, or when token_wo_version does.
}

// The server's hash of the password never reaches state, because it is Sensitive.
func ExampleDetectDrift() {
	user := schema.Schema{Attributes: map[string]schema.Attribute{
		"password_wo": schema.StringAttribute{Optional: true, WriteOnly: true, PlanModifiers: []planmodifier.String{
			writeonly.TrackChanges("password_wo_version", writeonly.DetectDrift("password_hash")),
		}},
		"password_wo_version": schema.Int64Attribute{Optional: true, Computed: true},
		"password_hash":       schema.StringAttribute{Computed: true, Sensitive: true},
	}}

	fmt.Println(user.Attributes["password_wo"].(schema.StringAttribute).PlanModifiers[0].Description(context.Background()))
	// Output:
	// This value is not stored. It is sent when it changes, or when password_wo_version does.
}
