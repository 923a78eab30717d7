package planmodifiers_test

import (
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	"github.com/providerkit/providerkit/internal/value"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

// These tests are tables, with no CLI, for the rules that have no steps: the
// equivalences, and those that tell elements apart.

// relationOf returns what the rules on an attribute say, and a way to write its values in HCL.
func relationOf(t *testing.T, a schema.Attribute) (*equivalence.Relation, func(string) tftypes.Value) {
	t.Helper()
	compiled, _, problems := engine.Compile(t.Context(), schema.Schema{Attributes: attributes{"a": a}}, nil)
	if problems != nil {
		t.Fatal(problems)
	}
	return compiled.Relations[compiled.Root.Child("a")], func(text string) tftypes.Value {
		return cloudtest.FromGo(a.GetType().TerraformType(t.Context()), story.Parse("a = " + text)["a"])
	}
}

// A reply is an answer to Read, and what state then holds. That is the prior value if it is empty.
type reply struct{ prior, answer, stored string }

func checkReplies(t *testing.T, a schema.Attribute, replies ...reply) {
	t.Helper()
	r, parse := relationOf(t, a)
	for _, row := range replies {
		prior, answer, want := parse(row.prior), parse(row.answer), parse(row.prior)
		if row.stored != "" {
			want = parse(row.stored)
		}
		if got, same := r.KeepPrior(t.Context(), prior, answer), r.Same(t.Context(), prior, answer); !value.Equal(got, want) || same != (row.stored == "") {
			t.Errorf("%s answered as %s: stored %s, and the same: %t; want %s", row.prior, row.answer, value.Show(got), same, value.Show(want))
		}
	}
}

func TestTableOfKeepEmpty(t *testing.T) {
	checkReplies(t, field(str, "O", keepEmpty), reply{`""`, "null", ""}, reply{"null", `""`, ""}, reply{`""`, `" "`, `" "`}, reply{`"x"`, "null", "null"})
	checkReplies(t, field(strList, "O", keepEmpty), reply{"[]", "null", ""}, reply{`["", "x"]`, `[null, "x"]`, ""}, reply{"null", `[""]`, `[""]`})
	checkReplies(t, field(strMap, "O", keepEmpty), reply{"{k = null}", "null", ""}, reply{"{k = null}", `{k = ""}`, ""}, reply{"{}", `{k = ""}`, `{k = ""}`})
	checkReplies(t, field(objectOf(fieldTypes{"s": str, "on": boolean}), "O", keepEmpty),
		reply{"null", `{s = ""}`, ""}, reply{"null", "{on = false}", "{on = false}"}, reply{`{s = ""}`, "{on = true}", `{s = "", on = true}`})
	checkReplies(t, story.Set(attributes{"name": field(str, "R"), "s": field(str, "O"), "status": field(str, "C")}, "O", keepEmpty),
		reply{`[{name = "a", s = "", status = "new"}]`, `[{name = "a", status = "up"}]`, `[{name = "a", s = "", status = "up"}]`})
}

func TestTableOfKeepDefault(t *testing.T) {
	checkReplies(t, field(num, "O", pm.KeepDefault(types.Int64Value(60))),
		reply{"60", "null", ""}, reply{"null", "60", ""}, reply{"null", "61", "61"}, reply{"61", "null", "null"}, reply{"0", "60", "60"})
	checkReplies(t, field(boolean, "O", pm.KeepDefault(types.BoolValue(true))), reply{"null", "true", ""}, reply{"null", "false", "false"})
}

func TestTableOfKeepOrder(t *testing.T) {
	checkReplies(t, field(strList, "O", pm.KeepOrder()),
		reply{`["z", "b"]`, `["b", "z"]`, ""}, reply{`["z", "b"]`, `["a", "b", "z"]`, `["z", "b", "a"]`},
		reply{`["z", "b", "z"]`, `["b", "z"]`, `["z", "b"]`}, reply{"[]", "null", "null"})
	checkReplies(t, field(types.ListType{ElemType: strList}, "O", pm.KeepOrder()), reply{`[["z", "b"]]`, `[["b", "z"]]`, `[["b", "z"]]`})
}

func TestTableOfKeepSpelling(t *testing.T) {
	checkReplies(t, field(strSet, "O", anyCase), reply{`["a", "B"]`, `["b", "A"]`, ""}, reply{`["a", "B"]`, `["b", "c"]`, `["B", "c"]`})
	addsDot := pm.KeepSpelling(func(configured, answer string) bool { return answer == configured+"." })
	checkReplies(t, field(str, "O", addsDot), reply{`"a"`, `"a."`, ""}, reply{`"a."`, `"a"`, `"a"`})
}

func TestTableOfSemanticEquality(t *testing.T) {
	checkReplies(t, schema.StringAttribute{Optional: true, CustomType: suffixedType{}}, reply{`"a"`, `"a."`, ""}, reply{`"a."`, `"a"`, `"a"`})
}

func TestTableOfKeyedByAndByPosition(t *testing.T) {
	keyed := func(name schema.Attribute) schema.Attribute {
		return story.List(attributes{"name": name, "role": field(str, "O")}, "O", pm.KeyedBy("name"))
	}
	const none = value.Unpaired
	folded, open := keyed(schema.StringAttribute{Required: true, CustomType: foldedType{}}), keyed(field(str, "OC"))
	for name, row := range map[string]struct {
		schema.Attribute
		users, answer string
		want          []int
	}{
		"by its key":            {keyed(field(str, "R")), `[{name = "a"}, {name = "B"}]`, `[{name = "b"}, {name = "a", role = "x"}]`, []int{1, none}},
		"of a custom type":      {folded, `[{name = "Alice"}, {name = "b"}]`, `[{name = "B"}, {name = "alice"}]`, []int{1, 0}},
		"or respelled":          {keyed(field(str, "R", anyCase)), `[{name = "Alice"}]`, `[{name = "b"}, {name = "alice"}]`, []int{1}},
		"by what else it holds": {open, `[{role = "x"}, {role = "y"}]`, `[{name = "1", role = "y"}, {name = "2", role = "x"}]`, []int{1, 0}},
		"as the only one left":  {open, `[{role = "z"}, {name = "2"}]`, `[{name = "2"}, {name = "1", role = "y"}]`, []int{1, 0}},
		"never by a guess":      {open, `[{role = "z"}]`, `[{name = "1", role = "y"}, {name = "2", role = "x"}]`, []int{none}},
		"by its position":       {story.List(attributes{"name": field(str, "R")}, "O", pm.ByPosition()), `[{name = "a"}, {name = "b"}]`, `[{name = "x"}]`, []int{0, none}},
	} {
		r, parse := relationOf(t, row.Attribute)
		if got := r.Partners(t.Context(), parse(row.users), parse(row.answer)); !slices.Equal(got, row.want) {
			t.Errorf("%s: got %v, want %v", name, got, row.want)
		}
	}
}

func TestTableOfJSON(t *testing.T) {
	order, one, keys := pm.JSON{AnyOrder: true}, pm.JSON{OneAsArray: true}, pm.JSON{ServerKeys: true}
	all := pm.JSON{AnyOrder: true, OneAsArray: true, ServerKeys: true}
	for _, row := range []struct {
		pm.JSON
		configured, answer string
		want               bool
	}{
		{order, `{"a": [1, [2, 3]]}`, `{"a": [[3, 2.0], 1]}`, true},
		{order, `[1, 1, 2]`, `[1, 2, 2]`, false},
		{order, `[1]`, `1`, false},
		{one, `{"a": ["x"], "b": "y"}`, `{"a": "x", "b": ["y"]}`, true},
		{one, `["x", "x"]`, `"x"`, false},
		{one, `[1, 2]`, `[2, 1]`, false},
		{keys, `{"a": [{"b": 1}]}`, `{"a": [{"b": 1, "c": 2}], "id": 3}`, true},
		{keys, `{"a": 1, "id": 3}`, `{"a": 1}`, false},
		{keys, `[1]`, `[1, 2]`, false},
		{all, `[{"a": 1}, {"a": 1, "b": 2}]`, `[{"a": [1], "b": 2}, {"a": 1, "c": 3}]`, true},
		{all, `{"a": "x"}`, `{"a": {"b": "x"}}`, false},
		{all, `null`, `[]`, false},
		{all, `true`, `{}`, false},
		{all, `{`, `{}`, false},
	} {
		if got := row.Equal(row.configured, row.answer); got != row.want {
			t.Errorf("%+v.Equal(%s, %s) = %t", row.JSON, row.configured, row.answer, got)
		}
	}
}
