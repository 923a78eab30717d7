package writeonly_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/writeonly"
)

// bundle holds a map of secrets, and lists its keys.
func bundle() *cloudtest.Cloud {
	c := account()
	c.Attributes["secret"] = schema.MapAttribute{Optional: true, WriteOnly: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{writeonly.TrackChanges("revision")}}
	c.Attributes["keys"] = schema.SetAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Set{writeonly.KeysOf("secret")}}
	c.Answer = func(answer object) {
		values, _ := answer["secret"].(object)
		keys := []any{}
		for key := range values {
			keys = append(keys, key)
		}
		answer["secret"], answer["keys"] = nil, keys
	}
	return c
}

func TestKeysDriveForEach(t *testing.T) {
	t.Parallel()
	for name, version := range map[string]string{"digest": "", "version": "revision = 1"} {
		t.Run(name, func(t *testing.T) {
			r := start(t, bundle())
			r.Beside(`resource "terraform_data" "each" { for_each = kit_thing.x.keys }`)
			step := func(secret string, want object, args ...string) {
				t.Helper()
				r.Set("secret = "+secret, version).Apply(args...)
				r.NoChanges(args...)
				r.Holds(sent(want))
				addresses := []string{cloudtest.Address}
				for _, key := range slices.Sorted(maps.Keys(want)) {
					addresses = append(addresses, fmt.Sprintf("terraform_data.each[%q]", key))
				}
				if got := slices.Sorted(maps.Keys(r.State())); !slices.Equal(got, addresses) {
					t.Fatalf("state has %v, want %v", got, addresses)
				}
			}
			values := fmt.Sprintf("{ a = %q, b = var.secret }", one)
			step(values, object{"a": one})
			step(values, object{"a": one, "b": two}, with(two))
			step("{ b = var.secret }", object{"b": two}, with(two))
			step("null", object{"b": two})

			r.Edit("1", func(o object) { o["secret"] = object{"b": two, "foreign": "x"} })
			step("{ b = var.secret }", object{"b": two}, with(two))
		})
	}
}

func TestUnknownMapsAndEntries(t *testing.T) {
	r := start(t, bundle())
	unless := func(late, v string) string { return fmt.Sprintf(`%s == "" ? null : %s`, r.Late(late), v) }
	r.Set("secret = "+unless("x", `{ a = "1" }`), "revision = 1").Converges()
	r.Set("secret = "+unless("x", `{ b = "1" }`), "revision = 1").Converges()
	r.Has(object{"keys": []any{"b"}})

	r.Set(`secret = { b = "1", c = `+unless("", `"2"`)+` }`, "revision = 1").ApplyFails("inconsistent final plan")
	r.Converges()
	r.Sent(sent(object{"a": "1"}), sent(object{"b": "1"}))
}

func TestChangeThatNoAttributeCanShowIsAWarning(t *testing.T) {
	c := bundle()
	c.Attributes["keys"], c.Attributes["etag"] = nil, nil
	r := start(t, c)
	r.Set(`secret = { a = "1" }`, "revision = 1").Apply()
	r.Set(`secret = { b = "1" }`, "revision = 1").NoChanges()
	r.ExpectWarning(t, "Change Cannot Be Planned", "give revision a new value")
	r.Set(`secret = { b = "1" }`, "revision = 1", edited).Converges()
	r.Holds(sent(object{"b": "1"}))
}

func TestFilteringInHCLNeedsKeysThatAreNotEphemeral(t *testing.T) {
	r := start(t, bundle())
	r.Set().Apply()
	r.Beside(`
locals {
  secrets = { database = var.secret, cache = null }
}

resource "terraform_data" "mount" {
  for_each = toset([for name, secret in local.secrets : name if secret != null])
}`).Fails("ephemeral", "plan", with(one))

	r.Beside(`
variable "secret_names" {
  type    = set(string)
  default = ["database"]
}

locals {
  secrets = { database = var.secret, cache = null }
}

resource "kit_thing" "each" {
  for_each = var.secret_names
  secret   = { (each.key) = local.secrets[each.key] }
}`).Apply(with(one))
	cloudtest.Expect(t, "the server", r.Stored("2"), sent(object{"database": one}))
}

func TestKeysAddedToAReleasedResourceTakeOneUpdate(t *testing.T) {
	released := bundle()
	delete(released.Attributes, "keys")
	r := start(t, released)
	r.Set(`secret = { a = "1" }`).Apply()

	next := bundle()
	next.Answer = account().Answer // This API does not list them.
	r = r.Then(next)
	r.Converges()
	r.Sent(sent(nil))
	r.Has(object{"keys": []any{"a"}})
}
