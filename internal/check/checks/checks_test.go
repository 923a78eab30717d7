package checks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/trial"
)

type (
	Plan    = trial.Plan
	Step    = trial.Step
	Trial   = trial.Trial
	Outcome = trial.Outcome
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
			"key_wo": {AttributeType: cty.String, Optional: true, WriteOnly: true},
			"ids":    optional(cty.List(cty.String)), "tags": optional(cty.Map(cty.String)),
			"effective_tags": {AttributeType: cty.Map(cty.String), Computed: true},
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
	return &Plan{Action: "update", Differences: trial.Differences(schema, &tfjson.Change{Before: decode(before), After: decode(after)})}
}

func failing(summary, detail string) Outcome {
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

func refused() *Step { return &Step{Outcome: failing("Invalid", "no")} }

func respelled() *Plan { return update(`{"note": "a"}`, `{"note": "A"}`) }

// evidence takes the first trial for the subject's, if it is one, and adds a sound one if not.
func evidence(trials ...*Trial) *Evidence {
	if len(trials) == 0 || !trials[0].Probe.Checks.Has(probe.Gone) {
		trials = append([]*Trial{subject("create")}, trials...)
	}
	e := &Evidence{Schema: schema, Subject: trials[0]}
	e.Add(trials...)
	return e
}

// verdict lists the attributes at fault, with * for the resource and ? after a doubt.
func verdict(c Check, trials ...*Trial) string {
	var paths []string
	e := evidence(trials...)
	for _, s := range c.Judge(e) {
		paths = append(paths, cmp.Or(s.Path, "*")+when(c.Doubt != nil && c.Doubt(e, s.Symptoms[0]) != "", "?"))
	}
	return strings.Join(paths, " ")
}

// A row is some trials, and the verdict on them.
type row struct {
	want   string
	trials []*Trial
}

func gives(want string, trials ...*Trial) row { return row{want, trials} }

// table also sees that no verdict depends on the order of the trials, or on repeats.
func table(t *testing.T, c Check, rows map[string]row) {
	t.Helper()
	for name, r := range rows {
		trials := append(slices.Clone(r.trials), r.trials...)
		slices.Reverse(trials[1:])
		if got, again := verdict(c, r.trials...), verdict(c, trials...); got != r.want || again != r.want {
			t.Errorf("%s: got %q, and %q in another order; want %q", name, got, again, r.want)
		}
	}
}

func TestRefusalOrSoundTrialIsNoFaultOfAnyKind(t *testing.T) {
	for _, c := range append(All(), Upgrades) {
		table(t, c, map[string]row{string(c.Kind): gives("", trialOf("note", refused()), trialOf("size", made(), made()))})
	}
}

func TestCrash(t *testing.T) {
	inDestroy := trialOf("size", made())
	inDestroy.Destroy = crashed().Outcome
	table(t, crash, map[string]row{
		"for one attribute":    gives("ids", trialOf("ids", crashed()), trialOf("ids", made(), crashed())),
		"for many attributes":  gives("*", trialOf("ids", crashed()), trialOf("tags", crashed()), trialOf("note", crashed())),
		"for a parent's child": gives("user", trialOf("user", crashed()), trialOf("user.name", crashed())),
		"in a destroy":         gives("size", inDestroy),
		"in an import":         gives("size", trialOf("size", imported(&Plan{Outcome: crashed().Outcome}))),
	})
}

func TestLeak(t *testing.T) {
	logged := trialOf("note", made())
	logged.Leaks = []trial.Sighting{{Attribute: schema.Child("password"), Place: trial.InLog}}
	table(t, leak, map[string]row{
		"in the log":      gives("password", logged),
		"left in a state": gives("key_wo", trialOf("key_wo", &Step{Outcome: failing("Provider produced invalid object", "a value for a write-only attribute")})),
	})
}

func TestOrphanIsSoughtAtEachRequestUntilOneIsFound(t *testing.T) {
	e := evidence()
	e.Subject.Requests = 4
	var failedAt []int
	for next := orphan.Needs(e); len(next) > 0; next = orphan.Needs(e) {
		failedAt = append(failedAt, next[0].FailFrom)
		e.Add(&Trial{Probe: next[0], Steps: []*Step{refused()}, Unsaved: when(next[0].FailFrom == 3, "POST /")})
	}
	if !slices.Equal(failedAt, []int{2, 3}) || len(orphan.Judge(e)) != 1 {
		t.Errorf("failed from %v, with %d suspicions", failedAt, len(orphan.Judge(e)))
	}
}

func TestLostWrite(t *testing.T) {
	sends := func(action string, sent bool) *Step {
		return &Step{Action: action, Next: &Plan{}, Sent: map[*block.Attribute]bool{schema.Child("key_wo"): sent}}
	}
	table(t, lostWrite, map[string]row{
		"Update sends it":          gives("", trialOf("key_wo", sends("create", true), sends("update", true))),
		"Update does not":          gives("key_wo", trialOf("key_wo", sends("create", true), sends("update", false))),
		"nothing is planned":       gives("key_wo?", trialOf("key_wo", sends("create", true), sends("", false))),
		"it is sent as a digest":   gives("", trialOf("key_wo", sends("create", false), sends("update", false))),
		"no requests were watched": gives("", trialOf("key_wo", made(), drifted(nil))),
	})
	if got := lostWrite.Unchecked(evidence(trialOf("key_wo", made(), drifted(nil)))); !strings.Contains(got, "delivery of key_wo") {
		t.Errorf("without a proxy, the summary has %q", got)
	}
}

func TestInconsistentResult(t *testing.T) {
	wrong := func(path string, next *Plan) *Step {
		return &Step{Outcome: failing("Provider produced inconsistent result after apply", "new value: "+path+": was x"), Next: next}
	}
	table(t, inconsistentResult, map[string]row{
		"in a map":                 gives("tags", trialOf("note", wrong(`.tags["a.b"]`, nil))),
		"the next plan knows more": gives("user.name", trialOf("note", wrong(".user", update(`{"user": [{"name": "a"}]}`, `{"user": [{"name": "A"}]}`)))),
		"in an earlier step":       gives("", trialOf("note", wrong(".note", nil), made())),
		"of an unknown value":      gives("", unknown(trialOf("note", wrong(".note", nil)))),
	})
}

func TestPerpetualDiff(t *testing.T) {
	lost := subject("create")
	lost.Steps[0].Next = &Plan{Action: "create"}
	table(t, perpetualDiff, map[string]row{
		"on another attribute than the probe's": gives("note", trialOf("size", &Step{Next: respelled()})),
		"a reordered list":                      gives("user", trialOf("note", &Step{Next: update(`{"user": [{"name": "a"}, {"name": "b"}]}`, `{"user": [{"name": "b"}, {"name": "a"}]}`)})),
		"in an element":                         gives("user.name", trialOf("note", &Step{Next: update(`{"user": [{"name": "a"}]}`, `{"user": [{"name": "A"}]}`)})),
		"the subject has it too":                gives("*", lost, trialOf("note", &Step{Next: &Plan{Action: "create"}})),
	})
}

func TestUnknownValue(t *testing.T) {
	table(t, unknownValue, map[string]row{
		"it fails alone":               gives("size", trialOf("size", made()), unknown(trialOf("size", refused()))),
		"it fails as the literal does": gives("", trialOf("note", refused()), unknown(trialOf("note", refused()))),
		"both have a diff":             gives("", trialOf("note", &Step{Next: respelled()}), unknown(trialOf("note", &Step{Next: respelled()}))),
		"an ephemeral value":           gives("", trialOf("password", made()), unknown(trialOf("password", &Step{Outcome: failing("Invalid use of ephemeral value", "")}))),
	})
}

func TestGone(t *testing.T) {
	late, twice := subject("create"), subject("create")
	late.Late, twice.DestroyAgain = true, failing("Not Found", "")
	table(t, gone, map[string]row{
		"no sign of a server":    gives("", subject(""), trialOf("note", made(), drifted(&Plan{}))),
		"a Read that sees drift": gives("*", subject(""), trialOf("note", made(), drifted(respelled()))),
		"a delete that is late":  gives("*?", late),
		"a second destroy fails": gives("*", twice),
	})
}

func TestMissedDrift(t *testing.T) {
	answering := func(path, before, after string) *Trial {
		t := trialOf(path, made(), drifted(&Plan{}))
		for i, answer := range []string{before, after} {
			if answer != "" {
				t.Steps[i].Answers = [][]byte{[]byte(answer)}
			}
		}
		return t
	}
	removal := func(path string) *Trial {
		t := trialOf(path, made(), drifted(&Plan{}))
		t.Probe.Steps[1] = &block.Value{}
		return t
	}
	table(t, missedDrift, map[string]row{
		"a blind Read":                       gives("ids", answering("ids", "", "")),
		"a Read that sees":                   gives("", trialOf("note", made(), drifted(respelled()))),
		"a Read that stores a twin":          gives("", trialOf("size", made(), drifted(&Plan{Refreshed: update(`{"effective_size": 1}`, `{"effective_size": 2}`).Differences}))),
		"no sign of a server":                gives("", subject(""), answering("ids", "", "")),
		"a removal that may be ignored":      gives("", removal("note")),
		"a removal, and no import has it":    gives("note", removal("note"), trialOf("note", imported(update(`{}`, `{"note": "a"}`)))),
		"the same, of a request with a twin": gives("", removal("size"), trialOf("size", imported(update(`{}`, `{"size": 1}`)))),
		"a flag":                             gives("force?", answering("force", "", "")),
		"a flag that the server names":       gives("force", answering("force", `{"Force": true}`, `{"Force": true}`)),
		"a flag under another name":          gives("force", answering("force", `{"spec": {"on": true}}`, `{"spec": {"on": false}}`)),
		"answers that are no JSON":           gives("force", answering("force", `<on>1</on>`, `<on>0</on>`)),
		"only a stamp changes":               gives("ids?", answering("ids", `{"id": 1, "updated_at": 1}`, `{"id": 1, "updated_at": 2}`)),
		"only a counter changes":             gives("ids?", answering("ids", `{"data": {"version": 1}}`, `{"data": {"version": 2}}`)),
		"a version that is no counter":       gives("ids", answering("ids", `{"version": "1.4"}`, `{"version": "2.1"}`)),
		"null becomes empty":                 gives("ids?", answering("ids", `{"tags": null}`, `{"tags": {}}`)),
		"a flag that turns Read off":         gives("force?", answering("force", `{"id": 1}`, "")),
		"such a flag that the server has":    gives("force", answering("force", "", `{"force": false}`)),
	})
}

func TestImportGap(t *testing.T) {
	importing := func(byID, byIdentity *Plan) *Trial {
		t := subject("create")
		t.Steps[0].Import, t.Steps[0].ByIdentity = byID, byIdentity
		return t
	}
	both, fails := trialOf("note", imported(update(`{}`, `{"note": "a", "size": 0}`))), &Plan{Outcome: failing("No", "")}
	replaced := update(`{}`, `{"force": true}`)
	replaced.Differences[0].Replaces = true
	table(t, importGap, map[string]row{
		"a value is lacking":                gives("size", trialOf("size", imported(update(`{}`, `{"size": 1}`)))),
		"a map with a twin":                 gives("tags?", trialOf("tags", imported(update(`{}`, `{"tags": {"a": "b"}}`)))),
		"a secret is lacking":               gives("", trialOf("password", imported(update(`{}`, `{"password": "x"}`)))),
		"another spelling":                  gives("", trialOf("note", imported(respelled()))),
		"a flag that is set":                gives("force?", trialOf("force", imported(update(`{}`, `{"force": true}`)))),
		"a flag that replaces":              gives("force", trialOf("force", imported(replaced))),
		"a flag that is not set":            gives("force", importing(update(`{}`, `{"force": false}`), nil)),
		"a zero beside another change":      gives("note", importing(&Plan{}, nil), both),
		"a zero that the subject lacks too": gives("note size", importing(update(`{}`, `{"size": 0, "password": "x"}`), nil), both),
		"only the identity fails":           gives("*", importing(&Plan{}, fails)),
		"only the identity lacks a value":   gives("size", importing(&Plan{}, update(`{}`, `{"size": 1}`))),
		"there is no import of either kind": gives("", importing(fails, fails)),
	})
}

func TestUpgrade(t *testing.T) {
	upgraded := func(path string, old, now *Plan, more ...*Step) *Trial {
		t := trialOf(path, append([]*Step{{Action: "create", Next: old, Upgraded: now}}, more...)...)
		t.Probe.Checks = probe.Upgrade
		return t
	}
	restored := func() *Plan { return &Plan{Refreshed: update(`{"expires": "a"}`, `{"expires": "b"}`).Differences} }
	replaced := respelled()
	replaced.Action, replaced.Differences[0].Replaces = "replace", true
	stale, stuck := upgraded("note", &Plan{}, &Plan{}), upgraded("note", &Plan{}, &Plan{})
	stale.Steps[0].Unrefreshed, stale.Steps[0].UpgradedUnrefreshed, stuck.Destroy = &Plan{}, respelled(), failing("No", "")
	everywhere := upgraded("", &Plan{}, &Plan{Outcome: failing("Unable to Read Previously Saved State", "")})
	everywhere.Probe.Attribute, everywhere.Probe.Checks = nil, probe.Upgrade|probe.Gone
	table(t, Upgrades, map[string]row{
		"a new diff":                    gives("note", upgraded("size", &Plan{}, respelled())),
		"an old diff":                   gives("", upgraded("size", respelled(), respelled())),
		"an old diff that now replaces": gives("note", upgraded("size", respelled(), replaced)),
		"a diff without a refresh":      gives("note", stale),
		"a changed stored value":        gives("expires", upgraded("size", &Plan{}, restored())),
		"one that every Read changes":   gives("", upgraded("size", restored(), restored())),
		"a refused value":               gives("size", upgraded("size", &Plan{}, &Plan{Outcome: failing("Invalid", "no")})),
		"a refusal that names another":  gives("note", upgraded("size", &Plan{}, &Plan{Outcome: failing("Invalid", "Attribute note must be short")})),
		"an error for every object":     gives("*", everywhere, upgraded("size", &Plan{}, everywhere.Steps[0].Upgraded)),
		"an edit that used to work":     gives("size", upgraded("size", &Plan{}, &Plan{}, refused()), trialOf("size", made(), made())),
		"an edit that never did":        gives("", upgraded("size", &Plan{}, &Plan{}, refused()), trialOf("size", made(), refused())),
		"a destroy that fails":          gives("note", stuck),
	})
}
