// Package ruletest runs one step of a rule on values from a table, with no CLI and
// no request. The rule's attributes are at the top of a schema.
package ruletest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/value"
)

// Unknown stands for an unknown value in a [cloudtest.Object].
const Unknown = tftypes.UnknownValue

// A Bound is the rule whose subject is one attribute of a schema.
type Bound struct {
	rule.Rule
	t        testing.TB
	compiled *engine.Compiled
}

// Bind compiles the attributes, and returns the rule with that subject.
func Bind(t testing.TB, attributes map[string]schema.Attribute, subject string) Bound {
	t.Helper()
	compiled, _, problems := engine.Compile(t.Context(), schema.Schema{Attributes: attributes}, nil)
	for _, b := range compiled.Bindings {
		if b.Subject.Name == subject && problems == nil {
			return Bound{b.Rule, t, compiled}
		}
	}
	t.Fatalf("no rule has the subject %s: %v", subject, problems)
	return Bound{}
}

// Given is a [rule.Input], with the resource's values by name. The zero Origin is
// [rule.NewResource].
type Given struct {
	Config, Prior, Plan, Answer cloudtest.Object
	Entry                       record.Entry
	Origin                      rule.Origin
	Updating, Asked, Marked     bool
	SentAll, Replaces           bool
	Shown                       cloudtest.Object // If it is nil, the rule has not asked.
	Inherited                   []byte
	Now                         time.Time
}

// Input returns what the engine would give the rule.
func (b Bound) Input(g Given) rule.Input {
	s := snapshot{b, g}
	var shown *tftypes.Value
	if v := b.value(b.Subject, g.Shown); g.Shown != nil {
		shown = &v
	}
	return rule.Input{
		Shown: shown, SentAll: g.SentAll,
		Values: s.Of(b.Subject), Siblings: s, Entry: g.Entry, Origin: g.Origin,
		Updating: g.Updating, Asked: g.Asked, Marked: g.Marked, Inherited: g.Inherited, Now: g.Now,
	}
}

type snapshot struct {
	Bound
	Given
}

func (s snapshot) Of(a *schematree.Attribute) rule.Values {
	return rule.Values{
		Attribute: a, Relation: s.compiled.Relations[a], Added: s.Origin.New(),
		Config: s.value(a, s.Config), Prior: s.value(a, s.Prior), Plan: s.value(a, s.Plan), Answer: s.value(a, s.Answer),
	}
}

func (snapshot) Address(a *schematree.Attribute) string { return a.Name }

func (s snapshot) Replaces(_, _ tftypes.Value) bool { return s.Given.Replaces }

func (b Bound) value(a *schematree.Attribute, o cloudtest.Object) tftypes.Value {
	return cloudtest.FromGo(a.Type.TerraformType(b.t.Context()), o[a.Name])
}

// Want is a [rule.Outcome].
type Want struct {
	// Writes has the values afterwards of the attributes that it names. Any other must
	// be as it was: the answer if there is one, or else the plan.
	Writes cloudtest.Object
	// Entry is the entry afterwards. If it is nil, the entry must be as it was.
	Entry                  *record.Entry
	Update, Replace, Doubt bool
	// Says is the summaries of the diagnostics, with a comma between them.
	Says string
}

// A Row is one line of a table test.
type Row struct {
	Step rule.Step
	Given
	Want
}

// Check runs the rows, and reports each whose outcome is not the one wanted.
func (b Bound) Check(rows map[string]Row) {
	b.t.Helper()
	for name, row := range rows {
		out := row.Step(b.t.Context(), b.Input(row.Given))
		if got, want := b.describe(row.Given, out), b.describe(row.Given, b.outcome(row.Want)); got != want {
			b.t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func (b Bound) outcome(w Want) rule.Outcome {
	out := rule.Outcome{Entry: w.Entry, Update: w.Update, Doubt: w.Doubt}
	for name := range w.Writes {
		a := b.compiled.Root.Child(name)
		out.Set(a, b.value(a, w.Writes))
	}
	if w.Replace {
		out.Replace = append(out.Replace, b.Subject)
	}
	if w.Says != "" {
		out.Warn(b.Subject, w.Says, "")
	}
	return out
}

func (b Bound) describe(g Given, out rule.Outcome) string {
	before, entry := g.Answer, g.Entry
	if before == nil {
		before = g.Plan
	}
	if out.Entry != nil {
		entry = *out.Entry
	}
	var values, summaries []string
	for _, a := range b.compiled.Root.Children {
		v := b.value(a, before)
		for _, w := range out.Writes {
			if w.To == a {
				v = w.Value
			}
		}
		values = append(values, a.Name+" = "+value.Show(v))
	}
	for _, d := range out.Diagnostics {
		summaries = append(summaries, d.Summary())
	}
	return fmt.Sprintf("%s; entry %+v; update %t; replace %t; doubt %t; says %q",
		strings.Join(values, ", "), entry, out.Update, out.Replace != nil, out.Doubt, strings.Join(summaries, ", "))
}
