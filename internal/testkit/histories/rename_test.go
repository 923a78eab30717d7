package histories

import (
	"testing"
)

// The model takes no part in this verdict. Each history runs under two namings
// whose alphabetical orders are opposite, and the two runs must look alike.
func TestRenamingAttributesChangesNoResult(t *testing.T) {
	can := featuresOf(t)
	t.Parallel()
	originals := []history{hiddenByTheServer()}
	for number := range batchSize/2 - 1 {
		originals = append(originals, drawEntangled(*seed, number, can))
	}
	var all []history
	for _, h := range originals {
		renamed := h
		renamed.naming.reversed = true
		all = append(all, h, renamed)
	}

	seen := map[[2]int]outcome{}
	run(t, all, func(slot, step int, tr *trial) bool {
		if got := tr.got.refreshed["secret"]; slot < 2 && step > 0 && got != hiddenSecret {
			t.Errorf("%sin step %d, the secret became %s", all[slot], step+1, show(got))
		}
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

const hiddenSecret = secretMark + "one"

// hiddenByTheServer has a secret with OnlyIf, whose flag is the request of a pair.
// In Read the pair puts the user's flag back over the server's. A secret whose rule
// saw that, because its name came later, would store the mask.
func hiddenByTheServer() history {
	flag := &pair{ordinary: ordinary{"hidden"}, Kind: boolean, Mode: optional}
	value := &secret{ordinary: ordinary{"secret"}, Kind: text, Hiding: masked, OnlyIf: flag.id}
	serverSays := func(hidden bool) step {
		return step{{what: drifts, field: flag.id, values: object{flag.twin(): hidden}}}
	}
	return history{
		fields: append(basicFields(), flag, value),
		steps: []step{
			{{what: edits, field: value.id, values: object{value.id: hiddenSecret}}},
			serverSays(true), nil, serverSays(false), serverSays(true),
		},
	}
}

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
