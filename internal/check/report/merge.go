package report

import (
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/checks"
)

// covers reports whether the fault behind a also accounts for b.
func covers(a, b Finding) bool {
	kind, other := checks.Kind(a.Kind), checks.Kind(b.Kind)
	within := a.Attribute != "" && block.Within(b.Attribute, a.Attribute)
	switch {
	case kind == checks.MissedDrift && other == checks.ImportGap:
		// What Read never stores, an import lacks.
		return within && (!a.Doubt || !b.Firm)
	case kind == checks.ImportGap && other == checks.MissedDrift:
		return within && a.Firm && b.Doubt
	case a.Doubt && !b.Doubt:
		return false
	case a.Key == b.Key:
		return true
	case kind == checks.InconsistentResult && other == checks.PerpetualDiff:
		// What Create stores wrongly, Read mostly does too.
		return within && a.Attribute == b.Attribute
	case kind == checks.UnknownValue && other == checks.UnknownValue:
		// If a child cannot be unknown, neither can its parent.
		return block.Within(a.Attribute, b.Attribute)
	}
	return kind == other && within && slices.Contains([]checks.Kind{checks.MissedDrift, checks.ImportGap, checks.Upgrade}, kind)
}

// Causes is a list of findings, with one for each cause.
type Causes []Finding

// Absorb reports whether a known finding accounts for f. That one then mentions it.
func (c Causes) Absorb(f Finding) bool {
	i := slices.IndexFunc(c, func(known Finding) bool { return covers(known, f) })
	if i < 0 {
		return false
	}
	if c[i].Kind != f.Kind && checks.Kind(f.Kind) == checks.ImportGap && !strings.Contains(c[i].Happened, "after the import") {
		c[i].Happened += "\nAn import lacks the value too. " + f.Happened
	}
	c[i].Also = append(append(c[i].Also, f.Key), f.Also...)
	return true
}

// Add returns the list with f in it, and without those that f accounts for.
func (c Causes) Add(f Finding) Causes {
	if c.Absorb(f) {
		return c
	}
	added := Causes{f}
	return append(slices.DeleteFunc(c, added.Absorb), added[0])
}

// File sorts findings into the report's three lists.
func (r *Report) File(causes Causes, accepted []Key) {
	for _, f := range causes {
		f.Resource = r.Resource
		listed := func(k Key) bool { return k.In(accepted, r.Resource) }
		switch {
		case listed(f.Key) || f.Doubt && slices.ContainsFunc(f.Also, listed):
			r.Accepted = append(r.Accepted, f)
		case f.Doubt:
			r.Doubts = append(r.Doubts, f)
		default:
			r.Findings = append(r.Findings, f)
		}
	}
}

// In reports whether a list has the key, as it is or after the resource's type.
func (k Key) In(keys []Key, resource string) bool {
	return slices.Contains(keys, k) || slices.Contains(keys, k.of(resource))
}

func (k Key) of(resource string) Key {
	return Key{k.Kind, strings.TrimSuffix(resource+"."+k.Attribute, ".")}
}

// Unfound returns the accepted keys that no finding has.
func (r *Report) Unfound(accepted []Key) []Key {
	return slices.DeleteFunc(slices.Clone(accepted), func(k Key) bool {
		return slices.ContainsFunc(slices.Concat(r.Accepted, r.Findings), func(f Finding) bool {
			return slices.ContainsFunc(append(f.Also, f.Key), func(own Key) bool { return own.In([]Key{k}, f.Resource) })
		})
	})
}
