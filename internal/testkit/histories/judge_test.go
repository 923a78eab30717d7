package histories

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
)

// A failure is the first way in which a history left the model's path.
type failure struct {
	history
	step           int
	aspect, detail string
}

// An aspect is one of the things that can be seen of a step.
type aspect struct {
	name  string
	value any
}

// aspects lists them in the order in which they happen.
func (o outcome) aspects() []aspect {
	orNone := func(o object) any {
		if o == nil {
			return nil
		}
		return o
	}
	return []aspect{
		{"the state after Read", orNone(o.refreshed)},
		{"the planned action", o.action},
		{"the planned values", orNone(o.plan)},
		{"the request", orNone(o.request)},
		{"the error", o.failure},
		{"the warnings", strings.Join(sortedKeys(o.warnings), "; ")},
		{"the server's object", orNone(o.server)},
		{"the state", orNone(o.state)},
	}
}

// differ names the first aspect in which two outcomes differ.
func differ(got, want outcome) (name, detail string) {
	wanted := want.aspects()
	for i, a := range got.aspects() {
		if lines := differences("", a.value, wanted[i].value); lines != nil {
			return a.name, strings.Join(lines, "\n")
		}
	}
	return "", ""
}

// differences has a line for each part in which two values differ.
func differences(at string, got, want any) (lines []string) {
	if equal(got, want) {
		return nil
	}
	if mine, theirs := parts(got), parts(want); mine != nil && theirs != nil {
		both := maps.Clone(mine)
		maps.Copy(both, theirs)
		for _, key := range sortedKeys(both) {
			lines = append(lines, differences(at+"/"+key, mine[key], theirs[key])...)
		}
	}
	if lines == nil {
		return []string{fmt.Sprintf("  %s got %s, want %s", at, show(got), show(want))}
	}
	return lines
}

// parts takes an object, or a collection of objects, apart.
func parts(v any) map[string]any {
	all := map[string]any{}
	switch v := v.(type) {
	case object:
		return v
	case dict:
		all = v
	}
	for i, item := range items(v) {
		all[strconv.Itoa(i)] = item
	}
	for _, part := range all {
		if _, ok := part.(object); ok {
			return all
		}
	}
	return nil
}

// disagreement compares a step with the model's prediction.
func (tr *trial) disagreement() (aspect, detail string) {
	if tr.leaks != nil {
		return "a leak", "  a secret is in " + strings.Join(tr.leaks, "\n  and in ")
	}
	// After an import, Read is right to store a secret that the API returns.
	if stored := show(list{tr.got.refreshed, tr.got.state}); !tr.wasImported && strings.Contains(stored, writeOnlyMark) {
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
	if aspect == "" && tr.given != nil && want.failure == "" {
		tr.given.before, tr.given.after = want.refreshed, want.state
		if faults := tr.given.faults(tr.fields); faults != nil {
			return "the difference", strings.Join(faults, "\n")
		}
	}
	return aspect, detail
}
