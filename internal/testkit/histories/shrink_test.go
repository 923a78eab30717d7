package histories

import (
	"slices"
	"testing"
)

// shrink cuts a failure down until no step, field or event can go. A library
// for property tests would try one candidate at a time, at a second for each
// step. Here a whole batch of candidates shares each run of the CLI.
func shrink(t *testing.T, f failure) failure {
	for {
		candidates := slices.DeleteFunc(f.smaller(), func(h history) bool { return !h.valid() })
		best := f
		for chunk := range slices.Chunk(candidates, batchSize/2) {
			failures, _ := compare(t, chunk)
			for _, other := range failures {
				if other.steps = other.steps[:other.step+1]; other.aspect == f.aspect && other.size() < best.size() {
					best = other
				}
			}
			if best.size() < f.size() {
				break
			}
		}
		if best.size() == f.size() {
			return f
		}
		f = best
	}
}

func (h history) size() int {
	return 1000*len(h.steps) + 20*len(paths(h.fields)) + len(slices.Concat(h.steps...))
}

// smaller lists the histories that lack something of this one, the boldest cuts first.
func (h history) smaller() (all []history) {
	withFields := func(fields []field) {
		c := h
		c.fields, c.steps = fields, nil
		for _, s := range h.steps {
			c.steps = append(c.steps, slices.DeleteFunc(slices.Clone(s), func(e event) bool { return !e.concerns(fields) }))
		}
		all = append(all, c)
	}
	withSteps := func(parts ...[]step) {
		c := h
		c.steps = slices.Concat(parts...)
		all = append(all, c)
	}
	// merged lets the edits of some steps happen in the step after them.
	merged := func(from, to int) {
		kept := slices.DeleteFunc(slices.Concat(h.steps[from:to]...), func(e event) bool { return e.what != edits && e.what != older })
		withSteps(h.steps[:from], []step{append(kept, h.steps[to]...)}, h.steps[to+1:])
	}

	for _, f := range h.fields[fixedFields:] {
		if len(h.fields) > fixedFields+2 {
			withFields(append(slices.Clone(h.fields[:fixedFields]), f))
		}
	}
	for to := len(h.steps) - 1; to > 1; to-- {
		merged(0, to)
	}
	for i := range len(h.steps) - 1 {
		merged(i, i+1)
		withSteps(h.steps[:i], h.steps[i+1:])
		withSteps(h.steps[:i], []step{slices.Concat(h.steps[i], h.steps[i+1])}, h.steps[i+2:])
	}
	for _, p := range paths(h.fields)[fixedFields:] {
		withFields(without(h.fields, p))
	}
	for i, s := range h.steps {
		for j := range s {
			withSteps(h.steps[:i], []step{slices.Delete(slices.Clone(s), j, j+1)}, h.steps[i+1:])
		}
	}
	return all
}

// fixedFields counts the id and the etag, with which every schema begins.
const fixedFields = 2

func (e event) concerns(fields []field) bool {
	fields, _ = descend(fields, nil, e.at)
	return e.field == "" || slices.ContainsFunc(attributesOf(fields, naming{}), func(a attribute) bool { return a.id == e.field })
}

// paths lists the indexes that lead to each field but the keys.
func paths(fields []field) (all [][]int) {
	for i, f := range fields {
		all = append(all, when(f.name() != keyID, []int{i})...)
		if n, ok := f.(*nest); ok {
			for _, inner := range paths(n.fields) {
				all = append(all, append([]int{i}, inner...))
			}
		}
	}
	return all
}

func without(fields []field, p []int) []field {
	fields = slices.Clone(fields)
	if len(p) == 1 {
		return slices.Delete(fields, p[0], p[0]+1)
	}
	n := *fields[p[0]].(*nest)
	n.fields = without(n.fields, p[1:])
	fields[p[0]] = &n
	return fields
}
