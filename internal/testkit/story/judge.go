package story

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/value"
)

// judge returns what went otherwise than the step says.
func (a *actor) judge(applied, planned outcome, state cloudtest.Object) (wrong []string) {
	expect := func(what, got, want string) {
		if got != want {
			wrong = append(wrong, fmt.Sprintf("%s: got %s; want %s", what, cmp.Or(got, "none"), cmp.Or(want, "none")))
		}
	}
	step, failure := a.step, ""
	if step.Fault != 0 {
		failure = "Write Failed: " + cloudtest.Outage
	}
	expect("the action", applied.change(), step.Plans)
	expect("the errors", strings.Join(append(applied.errors, planned.errors...), "; "), failure)
	expect("the warnings", strings.Join(slices.Compact(slices.Sorted(slices.Values(applied.warnings))), "; "), step.Says)
	if step.Fault == 0 && (planned.change() != Nothing) != step.Unsettled {
		wrong = append(wrong, "the next plan: got "+planned.change())
	}

	given := cmp.Or(a.update.Load(), &update{changed: "no Update"})
	if step.Changed != "" {
		expect("the changes", cmp.Or(given.changed, "-"), step.Changed)
	}
	read, _ := Parse("state = " + value.Show(given.prior))["state"].(cloudtest.Object)

	var sent cloudtest.Object
	if requests := a.Requests(); len(requests) > 0 {
		sent = requests[len(requests)-1]
	}
	for _, check := range []struct {
		where, want string
		got         cloudtest.Object
	}{{"what was read", step.Read, read}, {"the request", step.Sent, sent}, {"the server", step.Server, a.Stored(a.id())}, {"state", step.State, state}} {
		for name, want := range Parse(check.want) {
			expect(name+" in "+check.where, show(innermost(check.got)[name]), show(want))
		}
	}
	if wrong != nil {
		wrong = append(wrong, "state has "+show(state))
	}
	return wrong
}

func (o outcome) change() string {
	if o.action == "" || o.action == "import" || o.action == "move" {
		return Nothing
	}
	return o.action
}

// show spells a value without the null fields of its objects, which a request leaves out.
func show(v any) string {
	var tidy func(any)
	tidy = func(v any) {
		switch v := v.(type) {
		case cloudtest.Object:
			maps.DeleteFunc(v, func(_ string, field any) bool { tidy(field); return field == nil })
		case []any:
			for _, element := range v {
				tidy(element)
			}
		}
	}
	tidy(v)
	encoded, _ := json.Marshal(v)
	return string(encoded)
}
