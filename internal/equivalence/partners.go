package equivalence

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// Partners finds each of the user's elements in the answer, by its key, by what it
// holds or by its place. It returns their indexes, or [value.Unpaired].
func (r *Relation) Partners(ctx context.Context, users, answer tftypes.Value) []int {
	return comparison{ctx: ctx, unknown: true, unset: true}.partners(r, users, answer)
}

func (c comparison) partners(r *Relation, users, answer tftypes.Value) []int {
	mine, theirs := value.Elements(users), value.Elements(answer)
	if r.Keys != nil {
		return r.Pair(c.ctx, r.Index(mine), r.Index(theirs))
	}
	p := newPairing(mine, theirs)
	alike := func(i, j int) bool { return c.alike(r.Part(value.Step{Index: i}), mine[i], theirs[j]) }
	p.extend(alike)

	if !value.IsSet(answer) && !r.AnyOrder {
		// An element that has changed is still the one at its index.
		for i := range min(len(mine), len(theirs)) {
			if p.partners[i] == value.Unpaired && p.owners[i] == value.Unpaired {
				p.join(i, i)
			}
		}
		return p.partners
	}
	for _, c.passesOver = range r.mayMove() {
		p.extend(alike)
	}
	if r.ByPosition {
		p.extend(func(int, int) bool { return true }) // Left to go last, it would move all the others up.
	}
	return p.partners
}

// mayMove returns ever wider tests for the attributes in which an element may have
// changed, and still be the same one. Otherwise a status that the server moves would
// make a stranger of its element, which would lose the user's spelling and its place.
func (r *Relation) mayMove() (tests []func(*schematree.Attribute) bool) {
	if !r.nested {
		return nil
	}
	for _, test := range []func(*schematree.Attribute) bool{
		func(a *schematree.Attribute) bool { return !a.Configurable() },
		(*schematree.Attribute).ProviderChooses,
		func(a *schematree.Attribute) bool { return !a.Required },
	} {
		// Something must be passed over, and something left to go by.
		if r.attribute.Holds(test) && slices.ContainsFunc(r.attribute.Children, func(a *schematree.Attribute) bool { return !test(a) }) {
			tests = append(tests, test)
		}
	}
	return tests
}

// A pairing is built in rounds, each among the elements that are still free.
type pairing struct {
	mine, theirs     []tftypes.Value
	partners, owners []int
}

func newPairing(mine, theirs []tftypes.Value) pairing {
	return pairing{mine, theirs, value.Invert(nil, len(mine)), value.Invert(nil, len(theirs))}
}

func (p pairing) join(i, j int) { p.partners[i], p.owners[j] = j, i }

func (p pairing) extend(fits func(i, j int) bool) {
	is, mine := free(p.partners, p.mine)
	js, theirs := free(p.owners, p.theirs)
	for i, j := range value.Pair(mine, theirs, func(i, j int) bool { return fits(is[i], js[j]) }) {
		if j != value.Unpaired {
			p.join(is[i], js[j])
		}
	}
}

// only reports whether neither i nor j has another free candidate.
func (p pairing) only(i, j int, candidate func(i, j int) bool) bool {
	is, _ := free(p.partners, p.mine)
	js, _ := free(p.owners, p.theirs)
	return !slices.ContainsFunc(is, func(rival int) bool { return rival != i && candidate(rival, j) }) &&
		!slices.ContainsFunc(js, func(rival int) bool { return rival != j && candidate(i, rival) })
}

func free(partners []int, elements []tftypes.Value) (indexes []int, values []tftypes.Value) {
	for i, partner := range partners {
		if partner == value.Unpaired {
			indexes, values = append(indexes, i), append(values, elements[i])
		}
	}
	return indexes, values
}
