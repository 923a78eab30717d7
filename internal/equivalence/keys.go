package equivalence

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// An Index is the elements of a keyed list or set, with their keys.
type Index struct {
	Elements []tftypes.Value
	// Keys has each element's key as a user would write it. It is empty if the key
	// is unknown, or if two elements share it, so that neither is taken for the other.
	Keys []string
	// Shared is a key that two elements spell alike, if any do.
	Shared string
	where  map[string]int
}

// Index spells the keys of a collection's elements.
func (r *Relation) Index(elements []tftypes.Value) Index {
	x := Index{Elements: elements, Keys: make([]string, len(elements)), where: make(map[string]int, len(elements))}
	for i, e := range elements {
		key := r.keyOf(e)
		first, taken := x.where[key]
		switch {
		case key == "":
		case !taken:
			x.Keys[i], x.where[key] = key, i
		default:
			x.Keys[first] = ""
			if !r.open(e) {
				x.Shared = key
			}
		}
	}
	return x
}

func (r *Relation) keyOf(element tftypes.Value) string {
	if !r.KeyKnown(element) {
		return ""
	}
	if len(r.Keys) == 1 {
		return value.Show(r.keyPart(element, r.Keys[0]))
	}
	parts := make([]string, len(r.Keys))
	for i, name := range r.Keys {
		parts[i] = value.Show(r.keyPart(element, name))
	}
	return strings.Join(parts, ", ")
}

// KeyKnown reports whether the element is there, with no unknown in its key.
func (r *Relation) KeyKnown(element tftypes.Value) bool {
	return value.Present(element) && !slices.ContainsFunc(r.Keys, func(name string) bool { return !value.Field(element, name).IsKnown() })
}

func (r *Relation) keyPart(element tftypes.Value, name string) tftypes.Value {
	if part := value.Field(element, name); !part.IsNull() {
		return part
	}
	return r.element.fields[name].fallback
}

// openPart reports whether the user has left a part of the key to the server.
func (r *Relation) openPart(element tftypes.Value, name string) bool {
	return r.element.fields[name].attribute.ProviderChooses() && !value.Present(value.Field(element, name))
}

func (r *Relation) open(element tftypes.Value) bool {
	return value.Present(element) && slices.ContainsFunc(r.Keys, func(name string) bool { return r.openPart(element, name) })
}

// ComputedKeys reports whether a user may leave any part of the key unset.
func (r *Relation) ComputedKeys() bool {
	return r.anyKey(func(key *Relation) bool { return key.attribute.Computed && r.attribute.Configurable() })
}

// looseKeys reports whether keys that are spelled differently can be the same.
func (r *Relation) looseKeys() bool {
	return r.anyKey(func(key *Relation) bool { return key.semantic || key.declared })
}

func (r *Relation) anyKey(test func(*Relation) bool) bool {
	return slices.ContainsFunc(r.Keys, func(name string) bool { return test(r.element.fields[name]) })
}

// keysAgree compares the parts of two keys that the user did not leave open.
func (r *Relation) keysAgree(ctx context.Context, users, other tftypes.Value) bool {
	return !slices.ContainsFunc(r.Keys, func(name string) bool {
		key, a, b := r.element.fields[name], r.keyPart(users, name), r.keyPart(other, name)
		// Either of the two may be the server's spelling, as after import.
		return !r.openPart(users, name) && !key.Same(ctx, a, b) && !key.Same(ctx, b, a)
	})
}

// Clash returns a key that two of the elements share, or the empty string.
func (r *Relation) Clash(ctx context.Context, x Index) string {
	// This is quadratic, so it is kept for the keys that can need it.
	if x.Shared != "" || !r.anyKey(func(key *Relation) bool { return key.semantic || key.Spellings != nil }) {
		return x.Shared
	}
	for i, a := range x.Elements {
		if x.Keys[i] == "" || r.open(a) {
			continue
		}
		if slices.ContainsFunc(x.Elements[:i], func(b tftypes.Value) bool { return r.KeyKnown(b) && r.keysAgree(ctx, a, b) }) {
			return x.Keys[i]
		}
	}
	return ""
}

// Pair finds each of the user's elements among the others, and returns its index
// there, or [value.Unpaired]. It tries the surest evidence first.
func (r *Relation) Pair(ctx context.Context, users, others Index) []int {
	p := newPairing(users.Elements, others.Elements)
	for i, key := range users.Keys {
		if j, ok := others.where[key]; ok && others.Keys[j] != "" {
			p.join(i, j)
		}
	}
	if r.looseKeys() {
		p.extend(func(i, j int) bool {
			return users.Keys[i] != "" && others.Keys[j] != "" && !r.open(p.mine[i]) && r.keysAgree(ctx, p.mine[i], p.theirs[j])
		})
	}
	if !r.ComputedKeys() {
		return p.partners
	}

	// An element whose key the server chooses is known by what else it holds.
	candidate := func(i, j int) bool {
		return r.open(p.mine[i]) && value.Present(p.theirs[j]) && r.keysAgree(ctx, p.mine[i], p.theirs[j])
	}
	for _, unanswered := range []bool{false, true} {
		c := comparison{ctx: ctx, unknown: true, unanswered: unanswered, unset: true}
		p.extend(func(i, j int) bool { return candidate(i, j) && c.alike(r.element, p.mine[i], p.theirs[j]) })
	}
	// Failing that it was edited, if only one element can be the one that it was.
	p.extend(func(i, j int) bool { return candidate(i, j) && p.only(i, j, candidate) })
	return p.partners
}

// PairPlanned finds each configured element of a set in the plan that the framework
// made of it, where a Computed key may be unknown, or overwritten by its Default.
func (r *Relation) PairPlanned(ctx context.Context, configured, planned []tftypes.Value) []int {
	p, c := newPairing(configured, planned), comparison{ctx: ctx, unknown: true, unset: true}
	for _, passOverDefaults := range []bool{false, true} {
		p.extend(func(i, j int) bool {
			for name, mine := range value.Fields(configured[i]) {
				part := r.element.fields[name]
				if mine.IsNull() {
					mine = part.fallback
				}
				overwritten := passOverDefaults && (part.attribute.HasDefault() || part.nested)
				if !mine.IsNull() && !overwritten && !c.alike(part, mine, value.Field(planned[j], name)) {
					return false
				}
			}
			return true
		})
	}
	return p.partners
}
