package histories

import (
	"fmt"
	"strings"
)

// A failure is the first way in which a history left the model's path.
type failure struct {
	history
	step           int
	aspect, detail string
}

// aspects spells what can be seen of a step, in the order in which it happens.
func (o outcome) aspects() [][2]string {
	spell := func(o object) string {
		if o == nil {
			return "none"
		}
		return show(o)
	}
	return [][2]string{
		{"the state after Read", spell(o.refreshed)},
		{"the planned action", o.action},
		{"the planned values", spell(o.plan)},
		{"the request", spell(o.request)},
		{"the error", o.failure},
		{"the warnings", strings.Join(sortedKeys(o.warnings), "; ")},
		{"the server's object", spell(o.server)},
		{"the state", spell(o.state)},
	}
}

// differ names the first aspect in which two outcomes differ.
func differ(got, want outcome) (aspect, detail string) {
	wanted := want.aspects()
	for i, a := range got.aspects() {
		if a[1] != wanted[i][1] {
			return a[0], fmt.Sprintf("   got %s\n  want %s", a[1], wanted[i][1])
		}
	}
	return "", ""
}

// disagreement compares a step with the model's prediction.
func (tr *trial) disagreement() (aspect, detail string) {
	if tr.leaks != nil {
		return "a leak", "  a secret is in " + strings.Join(tr.leaks, "\n  and in ")
	}
	// After an import, Read is right to store a secret that the API returns.
	if stored := show(list{tr.got.refreshed, tr.got.state}); tr.origin != imported && strings.Contains(stored, writeOnlyMark) {
		return "a leak", "  a write-only secret is in state: " + stored
	}
	want := tr.want
	// Nothing is promised of a tainted object's values, since it is replaced.
	if tr.wasTainted {
		want.refreshed = tr.got.refreshed
	}
	if tr.tainted && tr.got.state != nil {
		want.state = tr.got.state
	}
	want.warnings = warnings{}
	for said, certain := range tr.want.warnings {
		if certain || tr.got.warnings[said] {
			want.warnings[said] = true
		}
	}
	if tr.older {
		want.plan, want.request = tr.got.plan, nil
	}
	if aspect, detail = differ(tr.got, want); tr.got.action != want.action {
		detail += "\n  the plan: " + show(tr.got.plan)
	}
	if aspect != "" && tr.errors != nil && tr.got.failure != want.failure {
		detail += "\n  errors: " + strings.Join(tr.errors, "\n  ")
	}
	return aspect, detail
}
