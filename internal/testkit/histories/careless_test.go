package histories

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/objectplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
)

// An author is a way to write a resource. The careless ones have never heard of PlanToSend or
// ReplaceOnChange: they write RequiresReplace, and put UseStateForUnknown on what a rule plans.
type author string

const (
	careful         author = ""
	sendsPlan       author = "a careless author, who sends req.Plan"
	sendsDifference author = "a careless author, who sends its difference from req.State"
)

var authors = []author{careful, sendsPlan, sendsDifference}

// replaceOnChange reports whether the author writes that option for a value that is fixed.
func (a author) replaceOnChange(fixed bool) bool { return fixed && a == careful }

// requiresReplace is what a careless author writes in its place.
func (a author) requiresReplace(fixed bool, k kind) []any {
	return when(fixed && a != careful, map[kind]any{
		text: stringplanmodifier.RequiresReplace(), number: int64planmodifier.RequiresReplace(), boolean: boolplanmodifier.RequiresReplace(),
		textList: listplanmodifier.RequiresReplace(), textSet: setplanmodifier.RequiresReplace(), textMap: mapplanmodifier.RequiresReplace(),
		record: objectplanmodifier.RequiresReplace(),
	}[k])
}

func (a author) useState(k kind) []any {
	return when(a != careful, map[kind]any{
		text: stringplanmodifier.UseStateForUnknown(), number: int64planmodifier.UseStateForUnknown(), boolean: boolplanmodifier.UseStateForUnknown(),
		textList: listplanmodifier.UseStateForUnknown(), textSet: setplanmodifier.UseStateForUnknown(), textMap: mapplanmodifier.UseStateForUnknown(),
		record: objectplanmodifier.UseStateForUnknown(),
	}[k])
}

// A difference has, for one object, what an Update was given and what the model knows. The
// server of the histories takes whole requests, so a PATCH is judged by what it would hold.
type difference struct {
	plan, state    object // as Update was given them
	before, after  object // the stored state, by the model
	server, config object // before the write
}

// faults names each attribute that a PATCH of the difference would get wrong.
func (d difference) faults(fields []field) (faults []string) {
	for _, f := range fields {
		if n, ok := f.(*nest); ok {
			faults = append(faults, d.faultsIn(n)...)
			continue
		}
		for _, a := range f.attributes(naming{}) {
			if fault := d.fault(f, a); fault != "" {
				faults = append(faults, fmt.Sprintf("  %s is %s in the plan and %s in the state, so %s", a.id, show(d.plan[a.id]), show(d.state[a.id]), fault))
			}
		}
	}
	return faults
}

func (d difference) faultsIn(n *nest) (faults []string) {
	for _, e := range n.elements(d.plan[n.id]) {
		in := func(o object) object {
			inner, _ := n.find(o[n.id], e.key)
			return inner
		}
		// An element that is new is sent whole.
		if inner := (difference{e.object, in(d.state), in(d.before), in(d.after), in(d.server), in(d.config)}); inner.state != nil {
			faults = append(faults, inner.faults(n.fields)...)
		}
	}
	return faults
}

func (d difference) fault(f field, a attribute) string {
	planned := d.plan[a.id]
	if a.helper || a.writeOnly || a.mode == computed || planned == unknown {
		return ""
	}
	patched, edited := !equal(planned, d.state[a.id]), !equal(d.before[a.id], d.after[a.id]) && (a.mode != either || a.fallback != nil || d.config[a.id] != nil)
	var news, keptIfNull, mayBeDue bool
	switch f := f.(type) {
	case *pair:
		has := d.server[f.twin()]
		news = planned != nil && !f.Same.alike(d.after[a.id], d.before[a.id]) && !f.has(planned, has) && (f.Shared || !f.satisfies(planned, has))
		mayBeDue = f.owned(d.before) && !f.owned(d.after)
	case *secret:
		news = planned != nil && !f.Replaces && !f.Same.alike(planned, d.before[a.id]) && !equal(planned, d.server[a.id]) && (!f.KeepsEmpty || !isEmpty(planned))
		keptIfNull = f.OnlyIf == "" && f.Hiding != partly
	case *createOnly:
		keptIfNull = true
	case *plain:
		news = !equal(planned, d.server[a.id]) && !isEmpty(planned)
	}
	switch {
	case patched && planned == nil && keptIfNull:
		return "a secret would be cleared"
	case patched && !edited && !mayBeDue:
		return "it would be sent, although nobody edited it"
	case !patched && edited && news:
		return "the edit would be lost"
	}
	return ""
}
