package planmodifiers

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/value"
)

// perElement is a pair of lists or sets, in which the user owns only the requested elements.
type perElement struct {
	element    whole
	collection *equivalence.Relation
}

// find returns the index in other of each requested element, or value.Unpaired.
func (p perElement) find(ctx context.Context, requested, other tftypes.Value) []int {
	mine, theirs := value.Elements(requested), value.Elements(other)
	if r := p.collection; r.Keys != nil {
		return r.Pair(ctx, r.Index(mine), r.Index(theirs))
	}
	return value.Pair(mine, theirs, func(i, j int) bool { return !mine[i].IsNull() && p.element.satisfied(ctx, mine[i], theirs[j]) })
}

// counterparts returns the element of other for each requested one, or null.
func (p perElement) counterparts(ctx context.Context, requested, other tftypes.Value) (found []tftypes.Value) {
	for _, j := range p.find(ctx, requested, other) {
		found = append(found, value.Element(other, j))
	}
	return found
}

// anyElement reports whether the test holds for the index of any element of v.
func anyElement(v tftypes.Value, test func(i int, element tftypes.Value) bool) bool {
	for i, element := range value.Elements(v) {
		if !element.IsNull() && test(i, element) {
			return true
		}
	}
	return false
}

func (p perElement) satisfied(ctx context.Context, requested, effective tftypes.Value) bool {
	has := p.counterparts(ctx, requested, effective)
	return requested.IsKnown() && !anyElement(requested, func(i int, want tftypes.Value) bool { return !p.element.satisfied(ctx, want, has[i]) })
}

func (p perElement) drifted(ctx context.Context, requested, baseline, remote tftypes.Value) tftypes.Value {
	had, has := p.counterparts(ctx, requested, baseline), p.counterparts(ctx, requested, remote)
	return editElements(requested, func(i int, want tftypes.Value) tftypes.Value { return p.element.drifted(ctx, want, had[i], has[i]) })
}

func (p perElement) unmet(ctx context.Context, requested, remote tftypes.Value) tftypes.Value {
	has := p.counterparts(ctx, requested, remote)
	return editElements(requested, func(i int, want tftypes.Value) tftypes.Value { return p.element.unmet(ctx, want, has[i]) })
}

// editElements edits the elements that are not null. One that becomes null is removed.
func editElements(v tftypes.Value, edit func(i int, element tftypes.Value) tftypes.Value) tftypes.Value {
	if !value.Present(v) {
		return v
	}
	kept := []tftypes.Value{}
	for i, element := range value.Elements(v) {
		if element.IsNull() {
			kept = append(kept, element)
		} else if element = edit(i, element); !element.IsNull() {
			kept = append(kept, element)
		}
	}
	return value.Rebuild(v, kept)
}

func (p perElement) toSend(ctx context.Context, prior, planned, effective tftypes.Value) tftypes.Value {
	if !planned.IsKnown() || planned.IsNull() && len(value.Elements(effective)) == 0 {
		return effective
	}
	elements, was, found := []tftypes.Value{}, p.counterparts(ctx, planned, prior), p.find(ctx, planned, effective)
	for i, want := range value.Elements(planned) {
		if !want.IsNull() {
			elements = append(elements, p.element.toSend(ctx, was[i], want, value.Element(effective, found[i])))
		}
	}
	users := make([]bool, len(value.Elements(effective)))
	for _, j := range slices.Concat(found, p.find(ctx, prior, effective)) {
		if j != value.Unpaired {
			users[j] = true
		}
	}
	for j, element := range value.Elements(effective) {
		if !users[j] {
			elements = append(elements, element)
		}
	}
	return value.Rebuild(planned, elements)
}

func (p perElement) has(ctx context.Context, toSend, effective tftypes.Value) bool {
	mine, theirs := value.Elements(toSend), value.Elements(effective)
	partners := value.Pair(mine, theirs, func(i, j int) bool { return p.element.same(ctx, mine[i], theirs[j]) })
	return len(mine) == len(theirs) && !slices.Contains(partners, value.Unpaired)
}

func (p perElement) swallows(ctx context.Context, prior, planned, effective tftypes.Value) bool {
	was, has := p.counterparts(ctx, planned, prior), p.counterparts(ctx, planned, effective)
	return anyElement(planned, func(i int, want tftypes.Value) bool { return p.element.swallows(ctx, was[i], want, has[i]) })
}

func (p perElement) ignored(ctx context.Context, prior, planned, _, remote tftypes.Value) bool {
	kept, wanted := p.find(ctx, prior, remote), value.Invert(p.find(ctx, planned, remote), len(value.Elements(remote)))
	stays := value.Invert(p.find(ctx, planned, prior), len(kept))
	return planned.IsKnown() && anyElement(prior, func(i int, _ tftypes.Value) bool {
		return stays[i] == value.Unpaired && kept[i] != value.Unpaired && wanted[kept[i]] == value.Unpaired
	})
}

func (p perElement) additions(ctx context.Context, planned, baseline tftypes.Value) (names []string) {
	all := p.names(planned)
	for i, j := range p.find(ctx, planned, baseline) {
		if j == value.Unpaired {
			names = append(names, all[i])
		}
	}
	return names
}

func (p perElement) claim(requested, remote tftypes.Value, marks string) tftypes.Value {
	elements, owned := slices.Clone(value.Elements(requested)), p.names(requested)
	for j, name := range p.names(remote) {
		if marked(marks, name) && !slices.Contains(owned, name) {
			elements = append(elements, value.Element(remote, j))
		}
	}
	if len(elements) == len(owned) {
		return requested
	}
	return value.Rebuild(remote, elements)
}

func (p perElement) names(v tftypes.Value) (names []string) {
	if p.collection.Keys != nil {
		return p.collection.Index(value.Elements(v)).Keys
	}
	for _, element := range value.Elements(v) {
		names = append(names, value.Show(element))
	}
	return names
}
