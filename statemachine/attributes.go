package statemachine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// StateAttribute returns the settable attribute, with its documentation, default
// and validator. Give it any name, and append to it freely.
//
// A change from a final state plans a replacement, as does an unknown value while
// the state is final. An unset value takes the Default, or else keeps what Read
// stored. The validator accepts null, and waits while the value is unknown.
func (s States[T, S]) StateAttribute() schema.StringAttribute {
	const leavesFinal = "Leaving a final state replaces the object."
	a := schema.StringAttribute{
		Optional:            true,
		Computed:            true,
		Description:         s.describeStates(`"`),
		MarkdownDescription: s.describeStates("`"),
		Validators:          []validator.String{stateValidator[T, S]{s}},
		PlanModifiers: []planmodifier.String{
			stringplanmodifier.UseStateForUnknown(),
			stringplanmodifier.RequiresReplaceIf(s.replaceIfFinal, leavesFinal, leavesFinal),
		},
	}
	if s.Default != "" {
		a.Default = stringdefault.StaticString(s.Default)
	}
	return a
}

// StatusAttribute returns the computed attribute for the API's own word. It is
// unknown in the plan of every create and update.
//
// A failed status plans a replacement, or an update if it is in RetryUpdate. It is
// never an error at plan time, which would also block -replace and destroy.
func (s States[T, S]) StatusAttribute() schema.StringAttribute {
	return schema.StringAttribute{
		Computed:            true,
		Description:         s.describeStatuses(`"`),
		MarkdownDescription: s.describeStatuses("`"),
		PlanModifiers:       []planmodifier.String{cureFailure[S]{s.Machine.Failed, s.RetryUpdate}},
	}
}

func (s State[T, S]) final() bool { return s.Final || s.Goal.Gone }

func (s States[T, S]) replaceIfFinal(_ context.Context, req planmodifier.StringRequest, resp *stringplanmodifier.RequiresReplaceIfFuncResponse) {
	prior, _ := s.find(req.StateValue.ValueString())
	resp.RequiresReplace = prior.final()
}

// cureFailure plans the replacement or the update of an object that has failed.
type cureFailure[S comparable] struct{ failed, updated []S }

func (m cureFailure[S]) Description(context.Context) string {
	if len(m.updated) > 0 {
		return "An object that has failed is updated again or replaced."
	}
	return "An object that has failed is replaced."
}

func (m cureFailure[S]) MarkdownDescription(ctx context.Context) string { return m.Description(ctx) }

func (m cureFailure[S]) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	status := req.StateValue.ValueString()
	if req.StateValue.IsNull() || !prints(m.failed, status) {
		return
	}
	// The CLI neither updates nor replaces unless some value changes.
	resp.PlanValue = types.StringUnknown()
	resp.RequiresReplace = !prints(m.updated, status)
}

// prints reports whether one of the statuses prints as word.
func prints[S comparable](statuses []S, word string) bool {
	return slices.ContainsFunc(statuses, func(status S) bool { return fmt.Sprint(status) == word })
}

// describeStates documents the state attribute, with mark around each value.
func (s States[T, S]) describeStates(mark string) string {
	text := "The state to keep the object in. If unset, the object is left as it is.\n"
	if s.Default != "" {
		text = "The state to keep the object in. Defaults to " + mark + s.Default + mark + ".\n"
	}
	for _, state := range s.Values {
		text += "\n  - " + mark + state.Name + mark
		if state.Description != "" {
			text += ": " + strings.TrimSuffix(state.Description, ".")
		}
		if state.final() {
			text += " (leaving this state replaces the object)"
		}
	}
	return text
}

// describeStatuses documents the status attribute, with mark around each value.
func (s States[T, S]) describeStatuses(mark string) string {
	var all []string
	for _, class := range s.Machine.classes() {
		for _, status := range class.statuses {
			all = append(all, fmt.Sprint(status))
		}
	}
	for _, status := range s.Machine.Pending {
		if word := fmt.Sprint(status); !slices.Contains(all, word) {
			all = append(all, word)
		}
	}
	sentences := []string{"The status that the API last reported, such as " + either(all) + "."}
	for _, state := range s.Values {
		if state.Goal.Gone {
			sentences = append(sentences, "It is "+quote(state.Name)+" once that state is reached.")
		}
	}
	replaced := slices.DeleteFunc(slices.Clone(s.Machine.Failed), func(status S) bool { return slices.Contains(s.RetryUpdate, status) })
	if len(replaced) > 0 {
		sentences = append(sentences, "An object that is "+either(replaced)+" is replaced.")
	}
	if len(s.RetryUpdate) > 0 {
		sentences = append(sentences, "An object that is "+either(s.RetryUpdate)+" is updated again.")
	}
	return strings.ReplaceAll(strings.Join(sentences, " "), `"`, mark)
}

type stateValidator[T any, S comparable] struct{ States[T, S] }

func (v stateValidator[T, S]) Description(context.Context) string {
	names := make([]string, len(v.Values))
	for i, state := range v.Values {
		names[i] = state.Name
	}
	return "value must be " + either(names)
}

func (v stateValidator[T, S]) MarkdownDescription(ctx context.Context) string {
	return strings.ReplaceAll(v.Description(ctx), `"`, "`")
}

func (v stateValidator[T, S]) ValidateString(ctx context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if err := v.Check(); err != nil {
		resp.Diagnostics.Append(diag.WithPath(req.Path, Diagnostic("attribute "+req.Path.String(), err)))
		return
	}
	value := req.ConfigValue.ValueString()
	if _, ok := v.find(value); ok || req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	resp.Diagnostics.AddAttributeError(req.Path, "Invalid Attribute Value",
		fmt.Sprintf("Attribute %s %s, got: %q.%s", req.Path, v.Description(ctx), value, v.hint(value)))
}

// hint explains a value that is nearly a state, or is a status and not a state.
func (v stateValidator[T, S]) hint(value string) string {
	resembles := func(word string) bool { return strings.EqualFold(word, strings.TrimSpace(value)) }
	for _, state := range v.Values {
		if resembles(state.Name) {
			return fmt.Sprintf("\n\nDid you mean %q?", state.Name)
		}
	}

	m := v.Machine
	statuses := slices.Concat(m.Stable, m.transient(), m.Removing, m.Failed, m.Pending)
	i := slices.IndexFunc(statuses, func(status S) bool { return resembles(fmt.Sprint(status)) })
	if i < 0 {
		return ""
	}
	status, kind := statuses[i], "a passing status, which the object goes through by itself"
	switch {
	case m.stable(status):
		kind = "a status that the API reports, not a state that can be set"
	case m.failed(status):
		kind = "the status of an object that has failed"
	}
	hint := fmt.Sprintf("\n\n%s is %s.", quote(status), kind)
	if state := v.choose(status, types.StringNull()); !state.IsNull() {
		hint += fmt.Sprintf(" Did you mean %s?", state)
	}
	return hint
}
