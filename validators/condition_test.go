package validators_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/validators"
)

// probed is a schema in which "yes" is required when the condition is true, and
// "no" when it is false.
func probed(c validators.Condition) attributes {
	rule := schema.NestedAttributeObject{Attributes: attributes{"port": schema.Int64Attribute{Optional: true}}}
	return attributes{
		"yes":    schema.BoolAttribute{Optional: true, Validators: []validator.Bool{validators.RequiredWhen(c)}},
		"no":     schema.BoolAttribute{Optional: true, Validators: []validator.Bool{validators.RequiredWhen(validators.Not(c))}},
		"a":      schema.StringAttribute{Optional: true},
		"b":      schema.StringAttribute{Optional: true},
		"c":      schema.StringAttribute{Optional: true},
		"id":     schema.StringAttribute{Computed: true},
		"on":     schema.BoolAttribute{Optional: true},
		"i32":    schema.Int32Attribute{Optional: true},
		"i64":    schema.Int64Attribute{Optional: true},
		"f32":    schema.Float32Attribute{Optional: true},
		"f64":    schema.Float64Attribute{Optional: true},
		"dyn":    schema.DynamicAttribute{Optional: true},
		"tags":   schema.SetAttribute{Optional: true, ElementType: types.StringType},
		"labels": schema.MapAttribute{Optional: true, ElementType: types.StringType},
		"rules":  schema.ListNestedAttribute{Optional: true, NestedObject: rule},
		"tls":    schema.SingleNestedAttribute{Optional: true, Attributes: rule.Attributes},
		"key":    schema.StringAttribute{Optional: true, Sensitive: true},
		"key_wo": schema.StringAttribute{Optional: true, WriteOnly: true},
		"vault":  schema.SingleNestedAttribute{Optional: true, Sensitive: true, Attributes: rule.Attributes},
	}
}

// truthOf returns "true", "false" or "unknown", or else the diagnostics.
func truthOf(c validators.Condition, config string, unknown ...string) string {
	switch diags := validateConfig(probed(c), config, unknown...); {
	case len(diags) == 0:
		return "unknown"
	case len(diags) == 1 && strings.Contains(diags[0], "Attribute yes must be set"):
		return "true"
	case len(diags) == 1 && strings.Contains(diags[0], "Attribute no must be set"):
		return "false"
	default:
		return fmt.Sprint(diags)
	}
}

type tier string

func TestComparison(t *testing.T) {
	t.Parallel()
	anyPort, tlsPort := root("rules").AtAnyListIndex().AtName("port"), root("tls").AtName("port")
	tagX := root("tags").AtSetValue(types.StringValue("x"))
	for name, c := range map[string]struct {
		condition             validators.Condition
		config, unknown, want string
	}{
		"equal":                      {validators.Equals(root("a"), "x"), `{"a":"x"}`, "", "true"},
		"another case":               {validators.Equals(root("a"), "x"), `{"a":"X"}`, "", "false"},
		"null is not empty":          {validators.Equals(root("a"), ""), `{}`, "", "false"},
		"null is not false":          {validators.Equals(root("on"), false), `{}`, "", "false"},
		"unknown":                    {validators.Equals(root("a"), "x"), `{}`, "a", "unknown"},
		"sibling":                    {validators.Equals(sibling("a"), "x"), `{"a":"x"}`, "", "true"},
		"enumeration":                {validators.OneOf(root("a"), tier("x"), tier("y")), `{"a":"y"}`, "", "true"},
		"none of them":               {validators.OneOf(root("a"), "x", "y"), `{"a":"z"}`, "", "false"},
		"bool":                       {validators.Equals(root("on"), false), `{"on":false}`, "", "true"},
		"int32":                      {validators.Equals(root("i32"), int32(-7)), `{"i32":-7}`, "", "true"},
		"int64 beyond a float":       {validators.Equals(root("i64"), int64(1<<53)), `{"i64":9007199254740993}`, "", "false"},
		"largest int64":              {validators.Equals(root("i64"), int64(math.MaxInt64)), `{"i64":9223372036854775807}`, "", "true"},
		"0.1":                        {validators.Equals(root("f64"), 0.1), `{"f64":0.1}`, "", "true"},
		"0.1 as a float32":           {validators.Equals(root("f32"), float32(0.1)), `{"f32":0.1}`, "", "true"},
		"another float":              {validators.Equals(root("f64"), 0.1), `{"f64":0.1000001}`, "", "false"},
		"int against a float":        {validators.Equals(root("f64"), 2), `{"f64":2.0}`, "", "true"},
		"whole float against an int": {validators.Equals(root("i64"), 2.0), `{"i64":2}`, "", "true"},
		"dynamic":                    {validators.Equals(root("dyn"), 1), `{"dyn":{"type":"number","value":1}}`, "", "true"},
		"dynamic string, int":        {validators.Equals(root("dyn"), 1), `{"dyn":{"type":"string","value":"1"}}`, "", "false"},
		"dynamic string, float":      {validators.Equals(root("dyn"), 0.0), `{"dyn":{"type":"string","value":"0"}}`, "", "false"},
		"dynamic typed null":         {validators.IsSet(root("dyn")), `{"dyn":{"type":"string","value":null}}`, "", "false"},
		"empty is set":               {validators.IsSet(root("rules")), `{"rules":[]}`, "", "true"},
		"unknown may be null":        {validators.IsSet(root("a")), `{}`, "a", "unknown"},
		"partly unknown is set":      {validators.IsSet(root("tls")), `{"tls":{}}`, "tls.port", "true"},
		"null parent":                {validators.IsSet(tlsPort), `{}`, "", "false"},
		"unknown parent":             {validators.Equals(tlsPort, 1), `{}`, "tls", "unknown"},
		"index":                      {validators.Equals(root("rules").AtListIndex(1).AtName("port"), 2), `{"rules":[{"port":1},{"port":2}]}`, "", "true"},
		"index past the end":         {validators.IsSet(root("rules").AtListIndex(1)), `{"rules":[{}]}`, "", "false"},
		"key":                        {validators.Equals(root("labels").AtMapKey("k"), "x"), `{"labels":{"k":"x"}}`, "", "true"},
		"absent key":                 {validators.IsSet(root("labels").AtMapKey("k")), `{"labels":{"j":"x"}}`, "", "false"},
		"any key":                    {validators.Equals(root("labels").AtAnyMapKey(), "x"), `{"labels":{"j":"y","k":"x"}}`, "", "true"},
		"any of none":                {validators.Equals(anyPort, 1), `{"rules":[]}`, "", "false"},
		"any, past a null":           {validators.Equals(anyPort, 1), `{"rules":[null,{"port":1}]}`, "", "true"},
		"any, past an unknown":       {validators.Equals(anyPort, 1), `{"rules":[{},{"port":1},{}]}`, "rules.2", "true"},
		"any, perhaps the unknown":   {validators.Equals(anyPort, 1), `{"rules":[{},{"port":2}]}`, "rules.0.port", "unknown"},
		"any set value":              {validators.Equals(root("tags").AtAnySetValue(), "x"), `{"tags":["y","x"]}`, "", "true"},
		"set holds":                  {validators.IsSet(tagX), `{"tags":["x"]}`, "", "true"},
		"set lacks":                  {validators.IsSet(tagX), `{"tags":["y"]}`, "", "false"},
		"set may hold":               {validators.IsSet(tagX), `{"tags":["y"]}`, "tags.*", "unknown"},
	} {
		if got := truthOf(c.condition, c.config, strings.Fields(c.unknown)...); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// randomCondition returns a condition on a, b and c, and the same in plain Go,
// where "" is null. With distinct names, no attribute is in it twice.
func randomCondition(rng *rand.Rand, names []string) (validators.Condition, func(map[string]string) bool) {
	if rng.IntN(4) == 0 {
		c, holds := randomCondition(rng, names)
		return validators.Not(c), func(v map[string]string) bool { return !holds(v) }
	}
	if len(names) > 1 {
		cut := 1 + rng.IntN(len(names)-1)
		l, left := randomCondition(rng, names[:cut])
		r, right := randomCondition(rng, names[cut:])
		if rng.IntN(2) == 0 {
			return validators.All(l, r), func(v map[string]string) bool { return left(v) && right(v) }
		}
		return validators.Any(l, r), func(v map[string]string) bool { return left(v) || right(v) }
	}
	name := names[0]
	switch rng.IntN(3) {
	case 0:
		return validators.IsSet(root(name)), func(v map[string]string) bool { return v[name] != "" }
	case 1:
		return validators.Equals(root(name), "x"), func(v map[string]string) bool { return v[name] == "x" }
	default:
		return validators.OneOf(root(name), "x", "y"), func(v map[string]string) bool { return v[name] == "x" || v[name] == "y" }
	}
}

func TestConditionWaitsExactlyWhileAnUnknownCouldChangeIt(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(3, 4))
	names, values := []string{"a", "b", "c"}, []string{"", "x", "y", "z"}
	seen := map[string]int{}
	for range 400 {
		condition, holds := randomCondition(rng, names)
		var fields, unknown []string
		choices := map[string][]string{}
		for _, name := range names {
			pick := rng.IntN(len(values) + 2)
			if pick >= len(values) {
				choices[name], unknown = values, append(unknown, name)
				continue
			}
			if choices[name] = values[pick : pick+1]; pick > 0 {
				fields = append(fields, fmt.Sprintf("%q:%q", name, values[pick]))
			}
		}
		outcomes := map[bool]bool{}
		for _, a := range choices["a"] {
			for _, b := range choices["b"] {
				for _, c := range choices["c"] {
					outcomes[holds(map[string]string{"a": a, "b": b, "c": c})] = true
				}
			}
		}
		want := fmt.Sprint(outcomes[true])
		if len(outcomes) == 2 {
			want = "unknown"
		}
		config := "{" + strings.Join(fields, ",") + "}"
		if got := truthOf(condition, config, unknown...); got != want {
			t.Fatalf("%s, for %s with %v unknown: got %s, want %s", validators.RequiredWhen(condition).MarkdownDescription(t.Context()), config, unknown, got, want)
		}
		seen[want]++
	}
	if min(seen["true"], seen["false"], seen["unknown"]) < 50 {
		t.Errorf("the cases are lopsided: %v", seen)
	}
}

func TestMessageStatesTheCondition(t *testing.T) {
	t.Parallel()
	a, b, on := validators.Equals(sibling("a"), "x"), validators.IsSet(root("b")), validators.Equals(root("on"), true)
	port := root("rules").AtAnyListIndex().AtName("port")
	for want, c := range map[string]validators.Condition{
		`a is "x"`:                                  validators.All(validators.Not(validators.Not(a))),
		`a is one of ["x", "y"]`:                    validators.OneOf(root("a"), "x", "y"),
		`f64 is not one of [0.1, 2]`:                validators.Not(validators.OneOf(root("f64"), 0.1, 2)),
		`a is "x" and (b is not set or on is true)`: validators.All(a, validators.Any(validators.Not(b), on)),
		`b is not set and on is not true`:           validators.Not(validators.Any(b, on)),
		`a is not "x" or b is not set`:              validators.Not(validators.All(a, b)),
		`any rules[*].port is 22`:                   validators.Equals(port, 22),
		`no rules[*].port is 80`:                    validators.Not(validators.Equals(port, 80)),
		`no labels[*] is set`:                       validators.Not(validators.IsSet(root("labels").AtAnyMapKey())),
		`labels["k"] is not set`:                    validators.Not(validators.IsSet(root("labels").AtMapKey("k"))),
		`key is set to a particular value`:          validators.Equals(root("key"), "hunter2-Kp"),
		`key_wo is not set to a particular value`:   validators.Not(validators.OneOf(root("key_wo"), "p", "q")),
		`vault.port is set to a particular value`:   validators.Equals(root("vault").AtName("port"), 90817263),
	} {
		rec := recorderOf(probed(c))
		got := validateOn(rec, `{"a":"x","rules":[{"port":22}],"key":"hunter2-Kp","vault":{"port":90817263}}`)
		expectDiagnostics(t, got, "ERROR Invalid Attribute Combination: Attribute yes must be set when "+want+".")
		rec.ExpectNoLeak(t, "hunter2-Kp")
		rec.ExpectNoLeak(t, "90817263")
	}
}

func TestConditionThatCanNeverMatchIsTheAuthorsMistake(t *testing.T) {
	t.Parallel()
	typo := validators.IsSet(root("typo"))
	for name, c := range map[string]struct {
		condition validators.Condition
		want      string
	}{
		"no such attribute":     {typo, "names typo, which is not in the schema"},
		"in a decided Any":      {validators.Any(validators.Not(validators.IsSet(root("a"))), typo), "names typo"},
		"under a null parent":   {validators.IsSet(root("tls").AtName("typo")), "names tls.typo"},
		"AtParent forgotten":    {validators.IsSet(path.MatchRelative().AtName("a")), "a sibling is path.MatchRelative().AtParent()"},
		"above the root":        {validators.IsSet(path.MatchRelative().AtParent().AtParent().AtName("a")), "root of the schema or above"},
		"index into a set":      {validators.IsSet(root("tags").AtListIndex(0)), "names tags[0]"},
		"into a dynamic":        {validators.IsSet(root("dyn").AtName("x")), "dynamic attribute"},
		"only computed":         {validators.IsSet(root("id")), "only Computed"},
		"string against number": {validators.Equals(root("i64"), "1"), "never match i64: it compares a tftypes.Number with a tftypes.String"},
		"string against set":    {validators.Equals(root("tags"), "x"), "extend the path to an element"},
		"bool against object":   {validators.Equals(root("rules").AtAnyListIndex(), true), "never match rules[*]"},
		"fraction against int":  {validators.OneOf(root("i64"), 1, 1.5), "cannot hold the number"},
		"too large for int32":   {validators.Equals(root("i32"), int64(1)<<31), "cannot hold the number"},
		"too large for float32": {validators.Equals(root("f32"), 1e39), "cannot hold the number"},
		"NaN":                   {validators.Equals(root("f64"), math.NaN()), "cannot hold the number"},
		"infinity":              {validators.Equals(root("dyn"), math.Inf(1)), "cannot hold the number"},
		"one of nothing":        {validators.OneOf[string](root("a")), "give OneOf at least one"},
		"all of nothing":        {validators.All(), "All or Any of nothing"},
		"nil":                   {nil, "is nil"},
		"nil inside":            {validators.Any(validators.IsSet(root("a")), nil), "is nil"},
	} {
		t.Run(name, func(t *testing.T) {
			got := validateConfig(probed(c.condition), `{}`)
			expectDiagnostics(t, got, "ERROR Invalid Provider Implementation: A validator of no", "A validator of yes")
			expectDiagnostics(t, got, c.want, c.want)
		})
	}
}
