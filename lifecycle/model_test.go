package lifecycle_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/providerkit/providerkit/lifecycle"
)

// A bare model has fields that cannot be nil, although an import leaves size null.
type bare struct {
	Name string `tfsdk:"name"`
	Size int64  `tfsdk:"size"`
	Note string `tfsdk:"note"`
}

func TestAModelOfGosOwnTypesImports(t *testing.T) {
	b := startWith(t, habits{}, &lifecycle.Resource[*api, bare, *thing]{
		Name: "thing", IDs: []string{"{name}"}, Immutable: true,
		Schema: func(ctx context.Context) schema.Schema {
			all := thingSchema(ctx).Attributes
			return schema.Schema{Attributes: map[string]schema.Attribute{"name": all["name"], "size": all["size"], "note": all["note"]}}
		},
		Create: func(ctx context.Context, a *api, c lifecycle.Change[bare]) (*thing, error) {
			return a.write(ctx, http.MethodPost, "/things", c.Key, c.Want)
		},
		Get: func(ctx context.Context, a *api, m bare) (t *thing, err error) {
			err = a.do(ctx, http.MethodGet, "/things/"+m.Name, "", nil, &t)
			return t, err
		},
		Store: func(_ context.Context, t *thing, m *bare) diag.Diagnostics {
			*m = bare{t.Name, t.Size, *t.Note}
			return nil
		},
	})
	note := "n"
	b.edit("a", func(e *entry) { e.Size, e.Note = 3, &note })
	b.with(`a: size = 3; note = "n"`).Succeeds("import", "kit_thing.a", "a")
	b.NoChanges()

	// A null that the user left must not be sent as "".
	b.with(`a: size = 3; note = "n"`, `unset: size = 1`).ApplyFails("Path: note")
	equal(t, "the writes", b.wrote("unset"), "")

	says(t, b.Config(`data "kit_thing" "a" { name = "a" }`+"\n"+`output "size" { value = data.kit_thing.a.size }`).Succeeds("plan"), "size = 3")
}
