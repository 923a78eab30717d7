package identity

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

var things = schema.Schema{Attributes: map[string]schema.Attribute{
	"id": schema.StringAttribute{Computed: true},
	"p":  schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("home")},
	"n":  schema.StringAttribute{Required: true},
	"i":  schema.Int64Attribute{Computed: true},
	"s":  schema.Int32Attribute{Computed: true},
}}

// imported returns the values that import stores, or its error.
func imported(t *testing.T, templates, id string) string {
	t.Helper()
	s, problems := Compile(t.Context(), things, strings.Fields(templates))
	if problems != nil {
		t.Fatal(problems)
	}
	resp := resource.ImportStateResponse{State: tfsdk.State{Raw: tftypes.NewValue(things.Type().TerraformType(t.Context()), nil)}}
	if s.Import(t.Context(), nil, resource.ImportStateRequest{ID: id}, &resp); resp.Diagnostics.HasError() {
		return resp.Diagnostics[0].Summary()
	}
	return brief(resp.State.Raw)
}

func brief(state tftypes.Value) string {
	var set []string
	for _, name := range []string{"p", "n", "i", "s", "id"} {
		if v := value.Field(state, name); !v.IsNull() {
			set = append(set, name+"="+strings.Trim(value.Show(v), `"`))
		}
	}
	return strings.Join(set, " ")
}

const invalid, ambiguous = "Invalid Import ID", "Ambiguous Import ID"

func TestReadingAnID(t *testing.T) {
	for templates, ids := range map[string]map[string]string{
		"{p}/{n} {n}": {
			"a/b": "p=a n=b id=a/b", "b": "p=home n=b id=home/b", "\uFEFF a/b\u00a0\r\n": "p=a n=b id=a/b", "a/my box": "p=a n=my box id=a/my box",
			"": invalid, " ": invalid, "a/": invalid, "/b": invalid, "/": invalid, "a/b/": invalid, "/a/b": invalid, "a//b": invalid, "a/b/c": ambiguous,
		},
		"projects/{p}/node-pools/{n} {p}/{n} {n}": {
			"projects/a/node-pools/b": "p=a n=b id=projects/a/node-pools/b", "my-pool": "p=home n=my-pool id=projects/home/node-pools/my-pool",
			"projects/a/pools/b": ambiguous,
		},
		"{p}/{n...}":        {"a/b/c/": "p=a n=b/c/ id=a/b/c/"},
		"{p}/{n...} {n...}": {"a/b": ambiguous, "b": "p=home n=b id=home/b"},
		"{p}:{n}":           {"a:b/c": "p=a n=b/c id=a:b/c"},
		"{n}-{i}": {
			"my-db-5432": "n=my-db i=5432 id=my-db-5432", "a--1": "n=a i=-1 id=a--1", "a-007": "n=a i=7 id=a-7",
			"a-9007199254740993": "n=a i=9007199254740993 id=a-9007199254740993",
			"a-b":                invalid, "a-1.5": invalid, "a-99999999999999999999": invalid, "a-" + strings.Repeat("9", 5000): invalid,
		},
		"{s}":                 {"12": "s=12 id=12", "3000000000": invalid},
		"{i} {n}":             {"12": ambiguous, "web": "n=web"},
		"{id} name={n}":       {"x": "id=x", "name=x": ambiguous},
		"{id} name:{n}":       {"name:x": "n=x"},
		"(a.{p}]*{n}":         {"(a.x]*y": "p=x n=y id=(a.x]*y", "(abx]*y": invalid},
		"{p}/{n}/{id}/{i}/of": {strings.Repeat("a/", 50000): invalid},
	} {
		for id, want := range ids {
			if got := imported(t, templates, id); got != want {
				t.Errorf("%s reads %.50q as %s; want %s", templates, id, got, want)
			}
		}
	}
}

func TestAnObjectsIDNeverImportsAnother(t *testing.T) {
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	word := func() (w string) {
		for range 1 + random.IntN(3) {
			w += string("abab1-:"[random.IntN(7)])
		}
		return w
	}
	for range 1000 {
		separator := []string{"/", "-", ":", "--", "-a-"}[random.IntN(5)]
		p, n := word(), word()
		// A part that begins or ends with a separator reads as a slip, and has the identity for import.
		if strings.Trim(p, "-:") != p || strings.Trim(n, "-:") != n {
			continue
		}
		id := p + separator + n
		switch got := imported(t, "{p}"+separator+"{n} {n}", id); got {
		case "p=" + p + " n=" + n + " id=" + id:
			accepted++
		case ambiguous:
		default:
			t.Errorf("the id %q of %q and %q is read as %s", id, p, n, got)
		}
	}
	if accepted < 300 {
		t.Errorf("only %d ids were accepted", accepted)
	}
}

func TestRecoveringPartsFromAnID(t *testing.T) {
	s, _ := Compile(t.Context(), things, []string{"{p}/{n}"})
	for id, want := range map[string]string{"a/b": "p=a", "b/a": "", "uuid": ""} {
		held := values{"id": tftypes.NewValue(tftypes.String, id), "n": tftypes.NewValue(tftypes.String, "b")}
		state := object(things.Type().TerraformType(t.Context()), func(name string, _ tftypes.Type) tftypes.Value { return held[name] })
		if got := brief(tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, s.Recover(t.Context(), state))); got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}
