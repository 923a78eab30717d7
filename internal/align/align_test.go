package align

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// users is a resource with one collection, whose elements have a name and a note.
type users struct {
	Schema
	collection, note *schematree.Attribute
	typ              tftypes.Type
}

var user = schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
	"name": schema.StringAttribute{Required: true}, "note": schema.StringAttribute{Optional: true},
}}

func declare(t *testing.T, collection schema.Attribute, terms equivalence.Terms) users {
	root, s, _ := schematree.Compile(schema.Schema{Attributes: map[string]schema.Attribute{"users": collection}})
	a := root.Child("users")
	relations := equivalence.Build(t.Context(), root, map[*schematree.Attribute]equivalence.Terms{a: terms})
	return users{Schema{root, relations}, a, a.Child("note"), s.Type().TerraformType(t.Context())}
}

// value notes in each element whose it is, and which of the resource's values it is in.
func (u users) value(which string, names []string) tftypes.Value {
	t := u.typ.(tftypes.Object).AttributeTypes["users"]
	elements, entries := []tftypes.Value{}, map[string]tftypes.Value{}
	for _, name := range names {
		entries[name] = tftypes.NewValue(tftypes.Object{AttributeTypes: map[string]tftypes.Type{"name": tftypes.String, "note": tftypes.String}},
			map[string]tftypes.Value{"name": text(name), "note": text(which + " " + strings.ToLower(name))})
		elements = append(elements, entries[name])
	}
	if t.Is(tftypes.Map{}) {
		return tftypes.NewValue(u.typ, map[string]tftypes.Value{"users": tftypes.NewValue(t, entries)})
	}
	return tftypes.NewValue(u.typ, map[string]tftypes.Value{"users": tftypes.NewValue(t, elements)})
}

func text(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }

func TestElementsAreLinedUpByTheirKey(t *testing.T) {
	keyed := equivalence.Terms{Keys: []string{"name"}}
	folded := keyed.And(equivalence.Terms{Spellings: []func(string, string) bool{strings.EqualFold}})
	for name, u := range map[string]users{
		"list": declare(t, schema.ListNestedAttribute{Optional: true, NestedObject: user}, keyed),
		"set":  declare(t, schema.SetNestedAttribute{Optional: true, NestedObject: user}, keyed),
		"map":  declare(t, schema.MapNestedAttribute{Optional: true, NestedObject: user}, equivalence.Terms{}),

		"respelled list": declare(t, schema.ListNestedAttribute{Optional: true, NestedObject: user}, folded),
	} {
		random := rand.New(rand.NewPCG(1, 2))
		some := func() (names []string) {
			for _, i := range random.Perm(5)[:random.IntN(6)] {
				names = append(names, "abcde"[i:i+1])
			}
			return names
		}
		for range 300 {
			had, wanted, answered := some(), some(), some()
			spelled := answered
			if name == "respelled list" {
				spelled = strings.Fields(strings.ToUpper(strings.Join(answered, " ")))
			}
			config, prior, plan := u.value("config", wanted), u.value("prior", had), u.value("plan", wanted)
			for _, root := range []*Object{u.Plan(t.Context(), config, prior, plan), u.Answer(t.Context(), config, prior, plan, u.value("answer", spelled))} {
				for _, o := range root.Objects(u.collection) {
					p := o.Place(u.note)
					note, _ := value.String(p.Value)
					who := strings.Fields(note)[1]
					expect := func(which string, got tftypes.Value, among []string) {
						if present := slices.Contains(among, who); present != !got.IsNull() || present && !got.Equal(text(which+" "+who)) {
							t.Fatalf("%s: %s has %s for its %s value, among %v", name, note, value.Show(got), which, among)
						}
					}
					expect("config", p.Config, wanted)
					expect("prior", p.Prior, had)
					expect("plan", p.Plan, wanted)
					was := slices.Index(had, who)
					if o.Guessed || o.New != (was < 0) || o.Shifted != (strings.HasSuffix(name, "list") && was >= 0 && was != o.At.Index) {
						t.Fatalf("%s: %s is new: %t, shifted: %t, guessed: %t, after %v", name, note, o.New, o.Shifted, o.Guessed, had)
					}
					if root.Planning() {
						p.Set(text("edited " + who))
					}
				}
				if root.Planning() && !value.Equal(root.Value(), u.value("edited", wanted)) {
					t.Fatalf("%s: the edits of %v gave %s", name, wanted, value.Show(root.Value()))
				}
			}
		}
	}
}

func TestPositionIsAGuessUnlessItIsDeclared(t *testing.T) {
	for _, declared := range []bool{false, true} {
		u := declare(t, schema.ListNestedAttribute{Optional: true, NestedObject: user}, equivalence.Terms{ByPosition: declared})
		plan := u.value("plan", []string{"b", "c"})
		objects := u.Plan(t.Context(), plan, u.value("prior", []string{"a"}), plan).Objects(u.collection)
		if first := objects[0]; first.Guessed == declared || first.New || !first.Place(u.note).Prior.Equal(text("prior a")) || !objects[1].New {
			t.Errorf("with ByPosition %t: got %+v and %+v", declared, first, objects[1])
		}
	}
}

func TestElementsThatShareAKeyGetNoPriorValue(t *testing.T) {
	u := declare(t, schema.ListNestedAttribute{Optional: true, NestedObject: user}, equivalence.Terms{Keys: []string{"name"}})
	root := u.Answer(t.Context(), tftypes.Value{}, u.value("prior", []string{"a"}), tftypes.Value{}, u.value("answer", []string{"a", "a"}))
	for i, o := range root.Objects(u.collection) {
		if prior := o.Place(u.note).Prior; !prior.IsNull() {
			t.Errorf("element %d has %s", i, value.Show(prior))
		}
	}
}
