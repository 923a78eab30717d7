package checks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// Orphan is an object that a failed Create leaves in no state.
const Orphan Kind = "orphan"

var orphan = Check{
	Kind:  Orphan,
	Needs: nextFailure,
	Symptoms: func(_ *block.Attribute, t *trial.Trial) []Symptom {
		if t.Unsaved == "" {
			return nil
		}
		return []Symptom{{Trial: t, Happened: fmt.Sprintf("%s succeeded and request %d failed. The apply ended with an error and saved no state.", t.Unsaved, t.Probe.FailFrom)}}
	},
	Explain: func(*block.Attribute, Symptom) (string, string) {
		return "A Create that fails after its first write saves the object, so that it can be destroyed.",
			"Save the id to state right after the first write, before any wait or further request. Terraform then keeps the object as tainted. A lifecycle.Resource does so as soon as the API has accepted the object."
	},
	Unchecked: func(e *Evidence) string {
		return cmp.Or(
			when(!e.Proxied, "It needs -api."),
			when(e.Subject.Requests == 0, "Create made no request through the proxy. Give var.api to the provider as its endpoint."),
			when(!slices.ContainsFunc(e.Trials, func(t *trial.Trial) bool { return t.Probe.FailFrom > 0 }), "No Create was seen to make a second request, so none was failed halfway."))
	},
}

// nextFailure fails the subject's Create at each of its requests in turn, and then the
// Create that made the most requests, if that is another. It stops at the first orphan.
func nextFailure(e *Evidence) []probe.Probe {
	// A Create that polls can make any number, and they are all alike.
	const mostRequests = 8
	longest, tried := e.Subject, map[string]bool{}
	for _, t := range e.Trials {
		if tried[t.Probe.Title] = true; t.Unsaved != "" {
			return nil
		}
		if t.Requests > longest.Requests && len(t.Probe.Steps) == 1 && plain(t) && !t.Steps[0].Failed() {
			longest = t
		}
	}
	for _, t := range []*trial.Trial{e.Subject, longest} {
		for n := 2; n <= min(t.Requests, mostRequests); n++ {
			p := probe.Probe{Title: fmt.Sprintf("%s, failing from request %d on", t.Probe.Title, n), Attribute: t.Probe.Attribute, Steps: t.Probe.Steps, FailFrom: n}
			if !tried[p.Title] {
				return []probe.Probe{p}
			}
		}
	}
	return nil
}
