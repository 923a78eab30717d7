package histories

import (
	"testing"
)

// The model takes no part in this verdict. Each history runs under two namings
// whose alphabetical orders are opposite, and the two runs must look alike.
func TestRenamingAttributesChangesNoResult(t *testing.T) {
	can := featuresOf(t)
	t.Parallel()
	var all []history
	for number := range batchSize / 2 {
		h := drawEntangled(*seed, number, can)
		renamed := h
		renamed.naming.reversed = true
		all = append(all, h, renamed)
	}

	seen := map[[2]int]outcome{}
	run(t, all, func(slot, step int, tr *trial) bool {
		pair := [2]int{slot / 2, step}
		other, ok := seen[pair]
		if seen[pair] = tr.got; !ok {
			return true
		}
		aspect, detail := differ(tr.got, other)
		if aspect != "" {
			t.Errorf("%sin step %d, the names change %s:\n%s", all[slot], step+1, aspect, detail)
		}
		return true
	})
	if want := len(all) / 2 * entangledLength; len(seen) != want {
		t.Errorf("%d steps ran, want %d", len(seen), want)
	}
}

const entangledLength = 5

// drawEntangled draws until some rule looks at an attribute that another rule writes.
func drawEntangled(seed uint64, number int, can features) history {
	for try := 0; ; try++ {
		if id := number<<16 + try; entangled(draw(seed, id, 0, can).fields, number%2 == 0) {
			return draw(seed, id, entangledLength, can)
		}
	}
}

func entangled(fields []field, inRead bool) bool {
	ruled := func(id string) bool {
		_, isPlain := named(fields, id).(*plain)
		return id != "" && !isPlain
	}
	for _, f := range fields {
		var inputs []ref
		switch f := f.(type) {
		case *secret:
			inputs = when(inRead, ref{id: f.OnlyIf})
		case *pair:
			inputs = when(!inRead, f.Inputs...)
		case *derived:
			inputs = when(!inRead, f.Inputs...)
		case *generated:
			inputs = when(!inRead, f.Triggers...)
		}
		for _, r := range inputs {
			if ruled(r.id) {
				return true
			}
		}
	}
	return false
}
