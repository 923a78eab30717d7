package upgrade

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/planmodifiers"
)

// keptStories are those of the rules that keep a value which the API hides or derives.
func keptStories() []story {
	return slices.Concat(secretStories(), fixedStories(), elementStories(), computedStories())
}

func key(v any) object { return object{"key": v} }

// masked returns a story of the secret "key", which the API masks.
func masked(name string, rule planmodifiers.Rule, want course) story {
	return story{
		name:   name,
		schema: attributes{"key": secret(rule)},
		config: `key = "one"`,
		write:  func(stored, previous, _ object) { cloudtest.Keep(stored, previous, "key") },
		answer: sets("key", mask),
		want:   want,
	}
}

func secretStories() []story {
	plain := masked("PreserveSecret", planmodifiers.PreserveSecret(), course{edit: update(key("one"))})

	omitted := masked("PreserveSecret with OmitUnchanged", planmodifiers.PreserveSecret(planmodifiers.OmitUnchanged()), course{edit: update(key(nil))})
	rotated := omitted
	rotated.name, rotated.upgradeConfig, rotated.want.upgrade = omitted.name+", rotated in the same run", `key = "two"`, update(key("two"))

	checked := masked("PreserveSecret with CheckAgainst", planmodifiers.PreserveSecret(planmodifiers.CheckAgainst("hint", func(secret, hint types.String) bool {
		return strings.HasPrefix(secret.ValueString(), hint.ValueString())
	})), course{})
	checked.schema["hint"] = computed()
	checked.answer = func(o object) { o["hint"], o["key"] = o["key"].(string)[:1], mask }
	changed := checked
	changed.name, changed.console = checked.name+", changed at the console", sets("key", "theirs")
	changed.want, changed.stale = course{upgrade: update(key("one"))}, &course{}

	hidden := masked("PreserveSecret with OnlyIf", planmodifiers.PreserveSecret(planmodifiers.OnlyIf("hidden", types.Bool.ValueBool)), course{})
	hidden.schema["hidden"], hidden.config = schema.BoolAttribute{Optional: true}, hidden.config+"\nhidden = true"

	settings := story{
		name: "Preserve with OnlyMasked",
		schema: attributes{"settings": schema.MapAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
			planmodifiers.Preserve(planmodifiers.OnlyMasked(func(answer string) bool { return answer == mask })),
		}}},
		config: `settings = { host = "a", password = "one" }`,
		answer: func(o object) { o["settings"].(object)["password"] = mask },
	}

	first := masked("CreateOnly", planmodifiers.CreateOnly(), course{edit: update(key(nil))})
	lax := masked("CreateOnly with OnEdit(Ignore)", planmodifiers.CreateOnly(planmodifiers.OnEdit(planmodifiers.Ignore)), first.want)
	strict := masked("CreateOnly with OnEdit", planmodifiers.CreateOnly(planmodifiers.OnEdit(planmodifiers.Fail)), first.want)
	firstAnswer, laxAnswer := first.naively(course{upgrade: update(key(nil)), edit: update(key(nil))}), lax.naively(lax.want)
	lax.laterConfig = `key = "two"`

	return []story{
		plain, plain.naively(course{upgrade: update(key("one"))}),
		omitted, rotated, checked, changed, hidden,
		settings, settings.naively(course{upgrade: update(object{"settings": object{"host": "a", "password": "one"}})}),
		first, firstAnswer, lax, laxAnswer, strict,
	}
}

func fixedStories() []story {
	sealed := masked("PreserveSecret with ReplaceOnChange", planmodifiers.PreserveSecret(planmodifiers.ReplaceOnChange()), course{later: replace(key("two"))})
	sealedAnswer := sealed.naively(course{upgrade: update(nil, "Secret Adopted Unchecked")})
	sealed.laterConfig = `key = "two"`

	image := story{
		name:   "Preserve with ReplaceOnChange",
		schema: attributes{"image": text(planmodifiers.Preserve(planmodifiers.ReplaceOnChange()))},
		config: `image = "one"`,
		answer: sets("image", nil),
	}
	edited := image
	edited.name, edited.upgradeConfig = image.name+", edited in the same run", `image = "two"`
	edited.want = course{upgrade: effect{action: "replace", sent: object{"image": "two"}, warnings: []string{"Replacing Over an Unchecked Value"}}}
	lost := image.naively(course{upgrade: update(nil, "Value Adopted Unchecked")})
	return []story{sealed, sealedAnswer, image, lost, edited}
}

func elementStories() []story {
	user := attributes{"name": schema.StringAttribute{Required: true}, "password": secret(planmodifiers.PreserveSecret(planmodifiers.OmitUnchanged()))}
	maskAndSort := func(o object) {
		for _, u := range cloudtest.Objects(o["users"]) {
			u["password"] = mask
		}
		slices.SortFunc(o["users"].([]any), func(a, b any) int { return strings.Compare(asJSON(a), asJSON(b)) })
	}
	keyed := story{
		name:   "KeyedBy",
		schema: attributes{"users": objects(user, planmodifiers.KeyedBy("name"))},
		config: `users = [{ name = "z", password = "one" }, { name = "b", password = "two" }]`,
		answer: maskAndSort,
	}
	keyedAnswer := keyed.naively(course{upgrade: update(object{"users": []any{object{"name": "z", "password": "one"}, object{"name": "b", "password": "two"}}})})
	keyed.laterConfig = `users = [{ name = "b", password = "two" }]`
	keyed.want = course{later: update(object{"users": []any{object{"name": "b"}}})}

	return []story{keyed, keyedAnswer, {
		name:        "ByPosition",
		schema:      attributes{"users": objects(user, planmodifiers.ByPosition())},
		config:      `users = [{ name = "a", password = "one" }]`,
		laterConfig: `users = [{ name = "b", password = "two" }]`,
		answer:      maskAndSort,
		want: course{
			edit:  update(object{"users": []any{object{"name": "a"}}}),
			later: update(object{"users": []any{object{"name": "b", "password": "two"}}}),
		},
	}}
}

func computedStories() []story {
	derived := story{
		name:        "UseStateUnlessChanged",
		schema:      attributes{"name": text(), "arn": computed(planmodifiers.UseStateUnlessChanged(path.MatchRoot("name")))},
		config:      `name = "a"`,
		laterConfig: `name = "b"`,
		answer:      func(o object) { o["arn"] = fmt.Sprint("arn:", o["name"]) },
		watched:     "arn",
		want:        course{later: update(nil).spreading()},
	}
	added := derived
	added.name, added.was, added.watched, added.want = derived.name+", on an attribute that is new", attributes{"arn": nil}, "", course{later: update(nil)}

	generated := story{
		name: "PreserveSecret with DependsOn, of a generated secret",
		schema: attributes{"rotation": text(), "key": schema.StringAttribute{Computed: true, Sensitive: true, PlanModifiers: []planmodifier.String{
			planmodifiers.PreserveSecret(planmodifiers.DependsOn(path.MatchRoot("rotation"))),
		}}},
		config:      `rotation = "1"`,
		laterConfig: `rotation = "2"`,
		generated:   []string{"key"},
		write: func(stored, _, request object) {
			if request["generate_key"] == true {
				stored["key"] = stored["etag"]
			}
		},
		console: sets("key", nil),
		watched: "key",
		want:    course{edit: update(object{"generate_key": nil}), later: update(object{"generate_key": true}).spreading()},
	}

	const week = 7 * 24 * time.Hour
	expiring := func(name string, left time.Duration) story {
		return story{
			name:   name,
			schema: attributes{"expires_at": computed(planmodifiers.ReplaceBefore(week))},
			write: func(stored, previous, _ object) {
				lifetime := 10 * week
				if stored["id"] == "1" {
					lifetime = left
				}
				if cloudtest.Keep(stored, previous, "expires_at"); previous == nil {
					stored["expires_at"] = time.Now().Add(lifetime).Format(time.RFC3339)
				}
			},
		}
	}
	due := expiring("ReplaceBefore, within the lead", week/2)
	due.want, due.stale = course{upgrade: replace(nil)}, &course{later: replace(nil)}

	setting := story{
		name:   "ProviderOnly, on an attribute that is new",
		schema: attributes{"force": schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(false), PlanModifiers: []planmodifier.Bool{planmodifiers.ProviderOnly()}}},
		was:    attributes{"force": nil},
		stale:  &course{upgrade: update(nil)},
	}

	return []story{setting, derived, added, generated, expiring("ReplaceBefore", 2*week), due}
}
