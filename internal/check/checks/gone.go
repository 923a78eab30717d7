package checks

import (
	"cmp"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// Gone is a resource that does not cope with the loss of its object.
const Gone Kind = "gone"

var gone = Check{
	Kind: Gone,
	Symptoms: func(_ *block.Attribute, t *trial.Trial) (found []Symptom) {
		add := func(stage Stage, happened string) {
			found = append(found, Symptom{Trial: t, Step: len(t.Steps) - 1, Stage: stage, Happened: happened})
		}
		switch plan := t.AfterDestroy; {
		case plan == nil || plan.Crash != "":
		case plan.Failed():
			add(PlanningGone, "The plan fails: "+plan.Errors[0].String())
		case plan.Action != "create":
			add(PlanningGone, "The plan does not create the object, so Read kept it in state.")
		}
		if again := t.DestroyAgain; again.Crash == "" && again.Failed() {
			add(DestroyingAgain, "The second destroy fails: "+again.Errors[0].String())
		}
		if t.Late && len(found) == 0 {
			add(PlanningGone, "Read still found the object right after its destroy, and no longer a little later.")
		}
		return found
	},
	Weigh: func(e *Evidence, all []Symptom) []Symptom {
		if e.local() {
			return nil
		}
		return all
	},
	Doubt: func(_ *Evidence, s Symptom) string {
		return when(s.Trial.Late && s.Stage == PlanningGone,
			"The API deletes in the background. If it refuses the same name until then, a replacement will fail: make Delete wait until the object is gone. If not, accept this.")
	},
	Explain: func(_ *block.Attribute, s Symptom) (string, string) {
		if s.Stage == DestroyingAgain {
			return "Destroying an object that is already gone succeeds.", `Make Delete take "not found" for success, as that of a lifecycle.Resource does.`
		}
		return "Once the object is gone from the server, a plan creates it again.",
			`Make Read call resp.State.RemoveResource (in SDKv2, d.SetId("")) when the API answers "not found", and check that Delete really deletes. In a lifecycle.Resource, let Get return statemachine.ErrNotFound.`
	},
	Unchecked: func(e *Evidence) string {
		return cmp.Or(when(e.local(), seemsLocal), when(e.Subject.AfterDestroy == nil, "The subject was not taken that far."))
	},
}
