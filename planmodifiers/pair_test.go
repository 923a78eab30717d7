package planmodifiers

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// text makes a string; the empty one is null.
func text(s string) tftypes.Value {
	if s == "" {
		return tftypes.NewValue(tftypes.String, nil)
	}
	return tftypes.NewValue(tftypes.String, s)
}

// labels makes a map from "a=1 b=2", or null from "null".
func labels(spec string) tftypes.Value {
	t := tftypes.Map{ElementType: tftypes.String}
	if spec == "null" {
		return tftypes.NewValue(t, nil)
	}
	entries := map[string]tftypes.Value{}
	for entry := range strings.FieldsSeq(spec) {
		key, v, _ := strings.Cut(entry, "=")
		entries[key] = text(v)
	}
	return tftypes.NewValue(t, entries)
}

func versions(t *testing.T) whole {
	var o options
	SatisfiedBy(func(requested, effective types.String) bool {
		return strings.HasPrefix(effective.ValueString(), requested.ValueString()+".")
	}).effective(&o)
	widened, err := o.satisfiedBy(t.Context(), types.StringType)
	if err != nil {
		t.Fatal(err)
	}
	r := relation(t, schema.StringAttribute{})
	return whole{request: r, twin: r, widened: widened}
}

func relation(t *testing.T, a schema.Attribute) *equivalence.Relation {
	root, _, _ := schematree.Compile(schema.Schema{Attributes: map[string]schema.Attribute{"a": a}})
	return equivalence.Build(t.Context(), root, nil)[root.Child("a")]
}

func TestDrift(t *testing.T) {
	for name, tc := range map[string]struct{ requested, baseline, remote, want string }{
		"an override stands":           {"7", "8", "8", "7"},
		"an edit shows":                {"7", "7", "9", "9"},
		"an edit of an override shows": {"7", "8", "9", "9"},
		"a move that satisfies":        {"7", "7.1", "7.2", "7"},
		"an override is lifted":        {"7", "8", "7", "7"},
		"a cleared value shows":        {"7", "7", "", ""},
		"an unset request":             {"", "7", "9", ""},
	} {
		if got := versions(t).drifted(t.Context(), text(tc.requested), text(tc.baseline), text(tc.remote)); !value.Equal(got, text(tc.want)) {
			t.Errorf("%s: got %s, want %q", name, value.Show(got), tc.want)
		}
	}
}

func TestMapToSend(t *testing.T) {
	for name, tc := range map[string]struct{ prior, planned, effective, want string }{
		"foreign keys stay":        {"a=1", "a=2", "a=1 f=1", "a=2 f=1"},
		"a removed key goes":       {"a=1 b=1", "a=1", "a=1 b=1", "a=1"},
		"a key set to null goes":   {"a=1", "a=", "a=1 f=1", "f=1"},
		"a null key is not owned":  {"f=", "f=", "f=1", "f=1"},
		"the last key is cleared":  {"a=1", "null", "a=1", ""},
		"nothing stays null":       {"null", "null", "", "null"},
		"a satisfying value stays": {"a=1", "a=1", "a=1.5", "a=1.5"},
	} {
		got := perKey{versions(t)}.toSend(t.Context(), labels(tc.prior), labels(tc.planned), labels(tc.effective))
		if !value.Equal(got, labels(tc.want)) {
			t.Errorf("%s: got %s, want %q", name, value.Show(got), tc.want)
		}
	}
}

// Whatever the values, a second Read changes nothing, a move that breaks the
// request is never hidden, and a server that obeys is left satisfying it.
func TestPairsAreStableAndHideNoDrift(t *testing.T) {
	ctx, random := context.Background(), rand.New(rand.NewPCG(1, 2))
	some := func() string { return []string{"", "1", "1.1", "1.2", "2"}[random.IntN(5)] }
	for p, draw := range map[*pair]func() tftypes.Value{
		ptr[pair](versions(t)):         func() tftypes.Value { return text(some()) },
		ptr[pair](perKey{versions(t)}): func() tftypes.Value { return labels(fmt.Sprintf("a=%s b=%s", some(), some())) },
	} {
		for range 2000 {
			p, requested, baseline, remote := *p, draw(), draw(), draw()
			stored := p.drifted(ctx, requested, baseline, remote)
			switch {
			case !value.Equal(p.drifted(ctx, stored, remote, remote), stored):
				t.Fatalf("a second Read of %s changes %s", value.Show(remote), value.Show(stored))
			case p.satisfied(ctx, requested, baseline) && p.satisfied(ctx, requested, remote) != value.Equal(stored, requested):
				t.Fatalf("%s stored for %s when the server moved to %s", value.Show(stored), value.Show(requested), value.Show(remote))
			case !p.satisfied(ctx, requested, p.toSend(ctx, stored, requested, remote)):
				t.Fatalf("what is sent does not satisfy %s", value.Show(requested))
			}
		}
	}
}

func ptr[T any](v T) *T { return &v }

func TestUnmetKeysTakeTheServersValue(t *testing.T) {
	got := perKey{versions(t)}.unmet(t.Context(), labels("met=1 rewritten=1 dropped=1"), labels("met=1.5 rewritten=2 foreign=1"))
	if !value.Equal(got, labels("met=1 rewritten=2")) {
		t.Errorf("got %s", value.Show(got))
	}
}

func TestAbsentAnswerSatisfiesOnlyAnEmptyRequest(t *testing.T) {
	r := relation(t, schema.MapAttribute{ElementType: types.StringType})
	maps := whole{request: r, twin: r}
	if !maps.satisfied(t.Context(), labels(""), labels("null")) || maps.satisfied(t.Context(), labels("a=1"), labels("null")) {
		t.Error("a null answer should satisfy {} and nothing else")
	}
}
