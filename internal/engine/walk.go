package engine

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// An object is the resource or one nested object of it, lined up with the same
// object in the configuration, the prior state and the plan.
type object struct {
	call   *call
	of     *Attribute
	parent *object
	element

	config, prior, plan tftypes.Value
	fields              map[string]tftypes.Value // of the value being edited; copied at the first change
	edited              bool

	isNew   bool // it is, or is inside, an element that the prior state lacks
	moved   bool // it is, or is inside, a list element whose index changed
	guessed bool // it is, or is inside, an element of a list or set without a key
}

// An element is one object of a nested attribute's value.
type element struct {
	value tftypes.Value
	at    value.Step
	key   string // its identity among the others; empty if that cannot be told
}

// walk visits the attributes of the value being edited, outermost first, and
// reports whether any was set. With ruledOnly it keeps to those that lead to a rule.
func (c *call) walk(ruledOnly bool, visit func(Slot)) bool {
	root := &object{
		call: c, of: c.engine.root, element: element{value: c.value},
		config: c.config, prior: c.prior, plan: c.plan, isNew: c.prior.IsNull(),
	}
	c.value = root.walk(ruledOnly, visit)
	return root.edited
}

func (o *object) walk(ruledOnly bool, visit func(Slot)) tftypes.Value {
	if !value.Present(o.value) {
		return o.value
	}
	o.fields = value.Fields(o.value)
	attributes := o.of.children
	if ruledOnly {
		attributes = o.of.ruled
	}
	for _, a := range attributes {
		visit(o.slot(a))
		if a.nesting != flat && (!ruledOnly || len(a.ruled) > 0) {
			o.descend(o.slot(a), ruledOnly, visit)
		}
	}
	if !o.edited {
		return o.value
	}
	return tftypes.NewValue(o.value.Type(), o.fields)
}

func (o *object) descend(s Slot, ruledOnly bool, visit func(Slot)) {
	elements := s.split(s.Value)
	if len(elements) == 0 {
		return
	}
	configs, priors := s.index(s.Config), s.index(s.Prior)
	var plans map[string]element
	if !o.call.planning {
		plans = s.index(s.Plan)
	}
	edited := false
	for i, e := range elements {
		prior, existed := priors[e.key]
		child := &object{
			call: o.call, of: s.Attribute, parent: o, element: e,
			config: configs[e.key].value, prior: prior.value, plan: plans[e.key].value,
			isNew:   o.isNew || !existed && s.nesting != single,
			moved:   o.moved || existed && s.nesting == inList && prior.at != e.at,
			guessed: o.guessed || s.keys == nil && (s.nesting == inList || s.nesting == inSet),
		}
		if !s.Plan.IsKnown() {
			child.plan = value.Unknown()
		}
		if e.key == "" && o.call.planning {
			// Its key is not known yet. A list's configuration is in the plan's
			// order; for a set the plan is the nearest thing to hand.
			child.config = e.value
			if configured := value.Elements(s.Config); s.nesting == inList && i < len(configured) {
				child.config = configured[i]
			}
		}
		elements[i].value = child.walk(ruledOnly, visit)
		edited = edited || child.edited
	}
	if edited {
		s.replace(s.join(s.Value.Type(), elements))
	}
}

// split returns the objects in a value of the nested attribute a. Elements that
// share a key lose it, so that neither is taken for the other.
func (a *Attribute) split(v tftypes.Value) []element {
	if !value.Present(v) {
		return nil
	}
	var elements []element
	switch a.nesting {
	case single:
		return []element{{value: v, key: "."}}
	case inMap:
		fields := value.Fields(v)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			elements = append(elements, element{fields[name], value.Step{Name: name}, strconv.Quote(name)})
		}
		return elements
	}
	sequence := value.Elements(v)
	elements, first := slices.Grow(elements, len(sequence)), make(map[string]int, len(sequence))
	for i, e := range sequence {
		key := a.keyOf(e, i)
		if twin, taken := first[key]; taken {
			elements[twin].key, key = "", ""
		} else {
			first[key] = i
		}
		elements = append(elements, element{e, value.Step{Index: i}, key})
	}
	return elements
}

func (a *Attribute) keyOf(element tftypes.Value, index int) string {
	if a.keys == nil && a.nesting == inList {
		return strconv.Itoa(index)
	}
	parts := make([]string, len(a.keys))
	for i, key := range a.keys {
		part := value.Fields(element)[key.Name]
		if !value.Present(element) || !part.IsKnown() {
			return ""
		}
		parts[i] = value.Show(part)
	}
	return strings.Join(parts, ", ")
}

// index returns the elements of v by key. Every walk needs those of the same lists
// and sets, so the call remembers them. Values are never edited in place, which
// makes the address of the first element an identity.
func (s Slot) index(v tftypes.Value) map[string]element {
	var first *tftypes.Value
	if sequence := value.Elements(v); len(sequence) > 0 {
		first = &sequence[0]
	}
	known := s.object.call.indexes
	if index, ok := known[indexed{s.Attribute, first}]; ok {
		return index
	}
	elements := s.split(v)
	index := make(map[string]element, len(elements))
	for _, e := range elements {
		if e.key != "" {
			index[e.key] = e
		}
	}
	if first != nil {
		known[indexed{s.Attribute, first}] = index
	}
	return index
}

// indexed identifies a value of a list or set attribute.
type indexed struct {
	of    *Attribute
	first *tftypes.Value
}

// join is the inverse of split.
func (a *Attribute) join(t tftypes.Type, elements []element) tftypes.Value {
	switch a.nesting {
	case single:
		return elements[0].value
	case inMap:
		fields := make(map[string]tftypes.Value, len(elements))
		for _, e := range elements {
			fields[e.at.Name] = e.value
		}
		return tftypes.NewValue(t, fields)
	}
	values := make([]tftypes.Value, len(elements))
	for i, e := range elements {
		values[i] = e.value
	}
	return tftypes.NewValue(t, values)
}
