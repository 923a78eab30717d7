package verdict

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/probe"
)

func testSchema() *block.Attribute {
	type attributes = map[string]*tfjson.SchemaAttribute
	optional := func(t cty.Type) *tfjson.SchemaAttribute {
		return &tfjson.SchemaAttribute{AttributeType: t, Optional: true}
	}
	secret := &tfjson.SchemaAttribute{AttributeType: cty.String, Optional: true, Sensitive: true}
	return block.Compile(&tfjson.SchemaBlock{
		Attributes: attributes{
			"note": optional(cty.String), "size": optional(cty.Number), "force": optional(cty.Bool), "password": secret,
			"ids": optional(cty.List(cty.String)), "tags": optional(cty.Map(cty.String)),
			"effective_size": {AttributeType: cty.Number, Computed: true}, "expires": {AttributeType: cty.String, Computed: true},
		},
		NestedBlocks: map[string]*tfjson.SchemaBlockType{"user": {
			NestingMode: tfjson.SchemaNestingModeList,
			Block:       &tfjson.SchemaBlock{Attributes: attributes{"name": optional(cty.String), "key": secret}},
		}},
	})
}

var schema = testSchema()

func decode(text string) (value any) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

// update is a plan that changes one object, written as JSON, into another.
func update(before, after string) *Plan {
	return &Plan{Action: "update", Differences: Differences(schema, &tfjson.Change{Before: decode(before), After: decode(after)})}
}

func failure(summary, detail string) Outcome {
	return Outcome{Errors: []core.Diagnostic{{Summary: summary, Detail: detail}}}
}

// trialOf varies an attribute, with another value in each step.
func trialOf(path string, steps ...*Step) *Trial {
	t := &Trial{Probe: probe.Probe{Title: path, Attribute: schema.Nearest(path)}, Steps: steps}
	for i := range steps {
		t.Probe.Steps = append(t.Probe.Steps, (&block.Value{}).WithField(path, block.Expr(fmt.Sprint(i+1))))
	}
	return t
}

func unknown(t *Trial) *Trial {
	t.Probe.Unknown = true
	return t
}

func subject(afterDestroy string) *Trial {
	return &Trial{Probe: probe.Probe{Steps: []*block.Value{{}}, Checks: probe.Gone}, Steps: []*Step{made()}, AfterDestroy: &Plan{Action: afterDestroy}}
}

func made() *Step { return &Step{Action: "create", Next: &Plan{}} }

func drifted(drift *Plan) *Step { return &Step{Action: "update", Next: &Plan{}, Drift: drift} }

func imported(plan *Plan) *Step { return &Step{Action: "create", Next: &Plan{}, Import: plan} }

func crashed() *Step { return &Step{Outcome: Outcome{Crash: "panic: nil\nin main.send\nat send.go:1"}} }

func judged(trials ...*Trial) (keys []string) {
	suspicions, _ := Judge(schema, trials, []string{"force"})
	for _, s := range suspicions {
		keys = append(keys, string(s.Kind)+" "+s.Path)
	}
	return keys
}

type verdictCase struct {
	name, want string
	trials     []*Trial
}

func verdictCases() []verdictCase {
	respelled := update(`{"note": "a"}`, `{"note": "A"}`)
	refused := &Step{Outcome: failure("Invalid", "no")}
	return []verdictCase{
		{"a refusal", "", []*Trial{trialOf("note", refused)}},
		{"a diff on another attribute than the probe's", "perpetual-diff note", []*Trial{trialOf("size", &Step{Next: respelled})}},
		{"a diff in a reordered list", "perpetual-diff user", []*Trial{trialOf("note", &Step{Next: update(`{"user": [{"name": "a"}, {"name": "b"}]}`, `{"user": [{"name": "b"}, {"name": "a"}]}`)})}},
		{"a diff in an element", "perpetual-diff user.name", []*Trial{trialOf("note", &Step{Next: update(`{"user": [{"name": "a"}]}`, `{"user": [{"name": "A"}]}`)})}},
		{"an ignored diff", "", []*Trial{trialOf("note", &Step{Next: update(`{"force": true}`, `{}`)})}},
		{"a wrong result and its diff", "inconsistent-result tags", []*Trial{
			trialOf("tags", &Step{Outcome: failure("Provider produced inconsistent result after apply", `new value: .tags["a.b"]: was x`)}),
			trialOf("tags", &Step{Next: update(`{"tags": {"a": "x"}}`, `{"tags": {"a": "X"}}`)}),
		}},
		{"a blind Read", "missed-drift ids", []*Trial{trialOf("ids", made(), drifted(&Plan{}))}},
		{"a Read that sees", "", []*Trial{trialOf("note", made(), drifted(respelled))}},
		{"a Read that stores a twin", "", []*Trial{trialOf("size", made(), drifted(&Plan{Refreshed: update(`{"effective_size": 1}`, `{"effective_size": 2}`).Differences}))}},
		{"an import that lacks a value", "import-gap size", []*Trial{trialOf("size", imported(update(`{}`, `{"size": 1}`)))}},
		{"an import that lacks a secret", "", []*Trial{trialOf("password", imported(update(`{}`, `{"password": "x"}`)))}},
		{"an import in another spelling", "", []*Trial{trialOf("note", imported(respelled))}},
		{"unknown fails alone", "unknown-value size", []*Trial{trialOf("size", made()), unknown(trialOf("size", refused))}},
		{"unknown fails as the literal does", "", []*Trial{trialOf("note", refused), unknown(trialOf("note", refused))}},
		{"an ephemeral value", "", []*Trial{trialOf("password", made()), unknown(trialOf("password", &Step{Outcome: failure("Invalid use of ephemeral value", "")}))}},
		{"a crash for one attribute", "crash ids", []*Trial{trialOf("ids", crashed()), trialOf("ids", made(), crashed())}},
		{"one crash for many attributes", "crash ", []*Trial{trialOf("ids", crashed()), trialOf("tags", crashed()), trialOf("note", crashed())}},
	}
}

func TestVerdicts(t *testing.T) {
	for _, c := range verdictCases() {
		got := judged(append([]*Trial{subject("create")}, c.trials...)...)
		if want := slices.DeleteFunc([]string{c.want}, func(s string) bool { return s == "" }); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", c.name, got, want)
		}
	}
}

func TestDefaultThatShowsOnlyBesideAnotherChangeIsNoImportGap(t *testing.T) {
	both := trialOf("note", imported(update(`{}`, `{"note": "a", "size": 0}`)))
	for name, c := range map[string]struct {
		ofSubject *Plan
		want      []string
	}{
		"the subject imports cleanly": {&Plan{}, []string{"import-gap note"}},
		"the subject lacks it too":    {update(`{}`, `{"size": 0, "password": "x"}`), []string{"import-gap note", "import-gap size"}},
		"the subject is not imported": {nil, []string{"import-gap note", "import-gap size"}},
	} {
		base := subject("create")
		base.Steps[0].Import = c.ofSubject
		if got := judged(base, both); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestGoneIsAFaultOnlyIfThereIsARemoteObject(t *testing.T) {
	if got := judged(subject(""), trialOf("note", made(), drifted(&Plan{}))); len(got) > 0 {
		t.Errorf("with no sign of a server, got %q", got)
	}
	if got := judged(subject(""), trialOf("note", made(), drifted(update(`{"note": "a"}`, `{"note": "b"}`)))); !slices.Equal(got, []string{"gone "}) {
		t.Errorf("with a Read that sees drift, got %q", got)
	}
}

func TestVerdictDependsOnNeitherOrderNorRepeats(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		var trials []*Trial
		for _, c := range verdictCases() {
			if r.IntN(3) == 0 {
				trials = append(trials, c.trials...)
			}
		}
		want := judged(append([]*Trial{subject("create")}, trials...)...)
		trials = append(trials, trials...)
		r.Shuffle(len(trials), func(i, j int) { trials[i], trials[j] = trials[j], trials[i] })
		if got := judged(append([]*Trial{subject("create")}, trials...)...); !slices.Equal(got, want) || len(slices.Compact(got)) < len(want) {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}

func TestServerShowsNothing(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          bool
	}{
		{`{"id": 1, "updated_at": 1}`, `{"id": 1, "updated_at": 2}`, true},
		{`{"spec": {"on": true}}`, `{"spec": {"on": false}}`, false},
		{`{"data": {"version": 1}}`, `{"data": {"version": 2}}`, true},
		{`{"version": "1.4"}`, `{"version": "2.1"}`, false},
		{`{"on": true}`, `{}`, false},
		{`{"tags": null}`, `{"tags": {}}`, true},
		{`{"Force": true}`, `{"Force": true}`, false},
		{`<on>1</on>`, `<on>0</on>`, false},
	} {
		trial := trialOf("force", &Step{Answers: [][]byte{[]byte(c.before)}}, &Step{Answers: [][]byte{[]byte(c.after)}})
		if got := ServerShowsNothing(Symptom{Kind: MissedDrift, Trial: trial, Step: 1}); got != c.want {
			t.Errorf("%s then %s: got %t", c.before, c.after, got)
		}
	}
	if ServerShowsNothing(Symptom{Kind: MissedDrift, Trial: trialOf("force", made(), made()), Step: 1}) {
		t.Error("no answers at all are taken for evidence")
	}
	// A flag may turn Read off.
	for answer, want := range map[string]bool{`{"id": 1}`: true, `{"force": false}`: false} {
		asked := &Step{Answers: [][]byte{[]byte(answer)}}
		for _, trial := range []*Trial{trialOf("force", made(), asked), trialOf("force", asked, made())} {
			if got := ServerShowsNothing(Symptom{Kind: MissedDrift, Trial: trial, Step: 1}); got != want {
				t.Errorf("%s in only one step: got %t", answer, got)
			}
		}
	}
}
