package align

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// Objects returns the objects that the subject has in a nested attribute of o.
func (o *Object) Objects(a *schematree.Attribute) []*Object {
	objects, ok := o.nested[a]
	if !ok {
		if o.nested == nil {
			o.nested = map[*schematree.Attribute][]*Object{}
		}
		objects = o.split(o.Place(a))
		o.nested[a] = objects
	}
	return objects
}

func (o *Object) split(p Place) (objects []*Object) {
	add := func(at value.Step, key string, config, prior, plan, subject tftypes.Value) *Object {
		inner := &Object{
			tree: o.tree, Of: p.Attribute, Parent: o, At: at, Key: key, PriorKey: key,
			New:     o.New || prior.IsNull() && p.Nesting != schematree.Single,
			Shifted: o.Shifted, Positional: o.Positional, Guessed: o.Guessed, Unmatched: o.Unmatched,
		}
		if !p.Plan.IsKnown() {
			plan = value.Unknown()
		}
		inner.fill(config, prior, plan, subject)
		objects = append(objects, inner)
		return inner
	}

	relation, elements := o.tree.relations[p.Attribute], value.Elements(p.Value)
	switch {
	case !value.Present(p.Value):
	case p.Nesting == schematree.Single:
		add(value.Step{}, ".", p.Config, p.Prior, p.Plan, p.Value)
	case p.Nesting == schematree.Map:
		config, prior, plan, subject := value.Fields(p.Config), value.Fields(p.Prior), value.Fields(p.Plan), value.Fields(p.Value)
		for _, name := range slices.Sorted(maps.Keys(subject)) {
			add(value.Step{Name: name}, strconv.Quote(name), config[name], prior[name], plan[name], subject[name])
		}
	case relation.Keys != nil:
		m := o.tree.match(relation, p)
		for i, element := range elements {
			config, prior := value.Element(p.Config, m.config[i]), value.Element(p.Prior, m.prior[i])
			lost := o.tree.planning && m.config[i] == value.Unpaired && p.Configurable() && !p.Config.IsNull()
			if lost {
				config = element // The plan is the nearest thing to hand.
			}
			inner := add(value.Step{Index: i}, m.keys[i], config, prior, value.Element(p.Plan, m.plan[i]), element)
			inner.Unmatched = inner.Unmatched || lost
			if j := m.prior[i]; j != value.Unpaired {
				inner.PriorKey = m.priorKeys[j]
				inner.Shifted = inner.Shifted || p.Nesting == schematree.List && j != i
			}
		}
	case p.Nesting == schematree.List:
		for i, element := range elements {
			inner := add(value.Step{Index: i}, strconv.Itoa(i), value.Element(p.Config, i), value.Element(p.Prior, i), value.Element(p.Plan, i), element)
			inner.Positional = inner.Positional || relation.ByPosition
			inner.Guessed = inner.Guessed || !relation.ByPosition
		}
	default: // Neither we nor the framework can find an element of a set with no key.
		for i, element := range elements {
			var config tftypes.Value
			if o.tree.planning {
				config = element
			}
			inner := add(value.Step{Index: i}, "", config, tftypes.Value{}, tftypes.Value{}, element)
			inner.Guessed, inner.Unmatched = true, true
		}
	}
	return objects
}

// A match has, for each of the subject's elements, its index in the other values.
type match struct {
	config, prior, plan []int
	keys, priorKeys     []string
}

func (t *tree) match(r *equivalence.Relation, p Place) match {
	subject, config, prior := r.Index(value.Elements(p.Value)), r.Index(value.Elements(p.Config)), r.Index(value.Elements(p.Prior))
	n := len(subject.Elements)
	find := func(other equivalence.Index) []int { return value.Invert(r.Pair(t.ctx, other, subject), n) }
	m := match{keys: subject.Keys, priorKeys: prior.Keys, plan: value.Invert(nil, n)}

	switch {
	case !t.planning:
		m.config, m.prior, m.plan = find(config), find(prior), find(r.Index(value.Elements(p.Plan)))
		if r.ComputedKeys() && p.Nesting == schematree.List && len(config.Elements) == len(value.Elements(p.Plan)) {
			m.config = m.plan // The plan has the keys that the configuration leaves out.
		}
		return m
	case !r.ComputedKeys() || !value.Present(p.Config):
		m.config, m.prior = find(config), find(prior)
		for i := range min(n, len(config.Elements)) {
			// Its key is not known yet, but a list's configuration is in the plan's order.
			if subject.Keys[i] == "" && p.Nesting == schematree.List {
				m.config[i] = i
			}
		}
		return m
	case p.Nesting == schematree.Set:
		m.config = value.Invert(r.PairPlanned(t.ctx, config.Elements, subject.Elements), n)
	default:
		m.config = value.Invert(nil, n)
		for i := range min(n, len(config.Elements)) {
			m.config[i] = i
		}
	}

	// The framework plans a Computed key by position or not at all, so only the
	// configuration can say which element this is.
	priors := r.Pair(t.ctx, config, prior)
	m.prior = value.Invert(nil, n)
	for i, c := range m.config {
		if c != value.Unpaired && r.KeyKnown(config.Elements[c]) {
			m.prior[i] = priors[c]
		}
	}
	return m
}

// join returns the value of a nested attribute with the edits to its objects.
func join(a *schematree.Attribute, old tftypes.Value, objects []*Object) (_ tftypes.Value, edited bool) {
	if !slices.ContainsFunc(objects, func(o *Object) bool { return o.stale }) {
		return old, false
	}
	switch a.Nesting {
	case schematree.Single:
		return objects[0].Value(), true
	case schematree.Map:
		entries := make(map[string]tftypes.Value, len(objects))
		for _, o := range objects {
			entries[o.At.Name] = o.Value()
		}
		return tftypes.NewValue(old.Type(), entries), true
	}
	elements := make([]tftypes.Value, len(objects))
	for i, o := range objects {
		elements[i] = o.Value()
	}
	return tftypes.NewValue(old.Type(), elements), true
}
