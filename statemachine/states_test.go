package statemachine_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/statemachine"
)

type states = statemachine.States[*object, string]

// power declares states whose actions call do with the status that they lead to.
func power(do func(to string)) states {
	to := func(status string, from ...string) []action {
		return []action{{From: from, Do: func(context.Context, *object) error { do(status); return nil }}}
	}
	return states{Machine: machine(), Default: "on", Values: []statemachine.State[*object, string]{
		{Name: "on", Description: "Serves requests.", Goal: goal{Want: []string{"available"}, Actions: to("available", "stopped", "suspended")}},
		{Name: "off", Goal: goal{Want: []string{"stopped"}, Actions: to("stopped", "available")}},
		{Name: "retired", Final: true, Goal: goal{Want: []string{"stopped"}, Actions: to("stopped", "available")}},
		{Name: "purged", Goal: goal{Gone: true, Actions: to("404", "available", "stopped")}},
	}}
}

func value(word string) types.String {
	switch word {
	case "null":
		return types.StringNull()
	case "unknown":
		return types.StringUnknown()
	}
	return types.StringValue(word)
}

func TestStatesChooseWhatToStore(t *testing.T) {
	for name, c := range map[string]struct {
		call, answers string // the method, with the prior and planned states that it takes
		stores, drove string // the state and status; where the actions led
		err           error
	}{
		"a prior state that is met stays":       {"read retired", "stopped", "retired stopped", "", nil},
		"also in a passing status":              {"read on", "modifying", "on modifying", "", nil},
		"drift gives the first that is met":     {"read on", "stopping", "off stopping", "", nil},
		"so does import":                        {"read null", "stopped", "off stopped", "", nil},
		"a status that none wants is drift":     {"read on", "suspended", "null suspended", "", nil},
		"an undeclared status is not":           {"read on", "odd", "on odd", "", nil},
		"a failed status is no error":           {"read on", "failed", "on failed", "", nil},
		"a missing object is not purged":        {"read on", "404", "on null", "", statemachine.ErrNotFound},
		"a purged one stays purged":             {"read purged", "403", "purged purged", "", nil},
		"create drives":                         {"create off", "404 creating available stopped", "off stopped", "stopped", nil},
		"create with no state settles":          {"create unknown", "creating stopping stopped", "off stopped", "", nil},
		"what has yet to appear is not purged":  {"create purged", "404 available 404", "purged purged", "404", nil},
		"a failed create leaves no unknown":     {"create unknown", "403", "null null", "", errForbidden},
		"a create that times out tells where":   {"create on", "creating", "null creating", "", context.DeadlineExceeded},
		"update drives":                         {"update off on", "stopped available", "on available", "available", nil},
		"update may only record":                {"update off retired", "stopped", "retired stopped", "", nil},
		"an unchanged state is not driven":      {"update on on", "stopped", "on stopped", "", nil},
		"a failed update does not claim it":     {"update off on", "stopped", "off stopped", "available", context.DeadlineExceeded},
		"nor does one that never got an answer": {"update off on", "403", "off null", "", errForbidden},
		"a state that is not declared":          {"update off dim", "stopped", "off null", "", statemachine.ErrInvalid},
	} {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(ctx context.Context, t *testing.T) {
				var (
					drove string
					seen  statemachine.Observation[*object]
					err   error
				)
				s, get := power(func(to string) { drove += to }), answers(strings.Fields(c.answers)...).get
				switch call := strings.Fields(c.call); call[0] {
				case "read":
					seen, err = s.Read(ctx, get, value(call[1]))
				case "create":
					seen, err = s.Create(ctx, get, value(call[1]))
				case "update":
					seen, err = s.Update(ctx, get, value(call[1]), value(call[2]))
				}
				wantErr(t, err, c.err)
				state, status, _ := strings.Cut(c.stores, " ")
				wantEqual(t, "state", seen.State, value(state))
				wantEqual(t, "status", seen.Status, value(status))
				wantEqual(t, "found", seen.Found, status != "null" && status != "purged")
				wantEqual(t, "actions", drove, c.drove)
			})
		})
	}
}

func validate(s states, config string) string {
	var resp validator.StringResponse
	req := validator.StringRequest{Path: path.Root("power"), ConfigValue: value(config)}
	s.StateAttribute().Validators[0].ValidateString(context.Background(), req, &resp)
	var text strings.Builder
	for _, d := range resp.Diagnostics {
		text.WriteString(d.Summary() + ": " + d.Detail())
	}
	return text.String()
}

func TestTheValidatorPointsToWhatWasMeant(t *testing.T) {
	for _, config := range []string{"on", "purged", "null", "unknown"} {
		wantEqual(t, config, validate(power(nil), config), "")
	}
	for config, hint := range map[string]string{
		"":          "",
		"dim":       "",
		"ON\n":      `Did you mean "on"?`,
		"Stopping":  `"stopping" is a passing status, which the object goes through by itself. Did you mean "off"?`,
		"deleting":  `"deleting" is a passing status, which the object goes through by itself.`,
		"available": `"available" is a status that the API reports, not a state that can be set. Did you mean "on"?`,
		"failed":    `"failed" is the status of an object that has failed.`,
	} {
		got, gotHint, _ := strings.Cut(validate(power(nil), config), "\n\n")
		wantEqual(t, config, got, `Invalid Attribute Value: Attribute power value must be "on", "off", "retired" or "purged", got: `+strconv.Quote(config)+".")
		wantEqual(t, config, gotHint, hint)
	}
}

func TestContradictoryStatesAreReportedEverywhere(t *testing.T) {
	for says, spoil := range map[string]func(*states){
		"Machine.Status is nil":                func(s *states) { s.Machine.Status = nil },
		"Machine.Stable is empty":              func(s *states) { s.Machine.Stable, s.Machine.Transient = nil, nil },
		"States.Values is empty":               func(s *states) { s.Values = nil },
		`"on" in States.Values is empty or re`: func(s *states) { s.Values[1].Name = "on" },
		`States.Default is "up"`:               func(s *states) { s.Default = "up" },
		`leave it zero for none (state "off")`: func(s *states) { s.Values[1].Goal.Hold = -time.Second },
		`"off" wants no stable status`:         func(s *states) { s.Values[1].Goal.Want = []string{"stopping"} },
	} {
		s, get := power(nil), answers("available").get
		spoil(&s)
		wantErr(t, s.Check(), statemachine.ErrInvalid, says)
		wantErr(t, errOf(s.Read(t.Context(), get, value("on"))), statemachine.ErrInvalid, says)
		wantErr(t, errOf(s.Create(t.Context(), get, value("on"))), statemachine.ErrInvalid, says)
		if got := validate(s, "null"); !strings.HasPrefix(got, "Invalid Provider Implementation") || !strings.Contains(got, says) {
			t.Errorf("the validator says %q, want %q", got, says)
		}
	}
}

func TestTheAttributesAreDocumentedFromTheDeclaration(t *testing.T) {
	s := power(nil)
	wantEqual(t, "state", s.StateAttribute().MarkdownDescription, "The state to keep the object in. Defaults to `on`.\n\n"+
		"  - `on`: Serves requests\n  - `off`\n  - `retired` (leaving this state replaces the object)\n  - `purged` (leaving this state replaces the object)")
	wantEqual(t, "status", s.StatusAttribute().Description, `The status that the API last reported, such as "available", "stopped", "suspended", `+
		`"modifying", "stopping", "deleting" or "failed". It is "purged" once that state is reached. An object that is "failed" is replaced.`)
	wantEqual(t, "validator", s.StateAttribute().Validators[0].MarkdownDescription(t.Context()), "value must be `on`, `off`, `retired` or `purged`")
}

func TestAnUpdateThatIsTriedAgainOutlastsTheEarlierFailure(t *testing.T) {
	s, on := power(nil), value("on")
	s.RetryUpdate = []string{"update-failed"}
	wantErr(t, s.Check(), statemachine.ErrInvalid, "not in Machine.Failed")
	s.Machine.Failed, s.Machine.Hold = []string{"failed", "update-failed"}, 10*time.Second
	if text := s.StatusAttribute().Description; !strings.HasSuffix(text, `"failed" is replaced. An object that is "update-failed" is updated again.`) {
		t.Errorf("the status is described as %q", text)
	}

	for list, want := range map[string]error{"update-failed update-failed modifying available": nil, "update-failed": statemachine.ErrFailed} {
		virtually(t, func(ctx context.Context, t *testing.T) {
			words := strings.Fields(list)
			seen, err := s.Update(ctx, answers(words...).get, on, on)
			wantErr(t, err, want)
			wantEqual(t, "state", seen.State, on)
			wantEqual(t, "status", seen.Status.ValueString(), words[len(words)-1])
		})
	}
}
