package histories

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
)

var (
	seed    = flag.Uint64("seed", defaultSeed, "the seed from which the histories are drawn")
	steps   = flag.Int("steps", defaultSteps, "how many steps to take in all")
	only    = flag.Int("history", -1, "run only the history with this number")
	shrinks = flag.Int("shrink", 1, "how many failures to shrink")
)

const (
	defaultSeed, defaultSteps = 1, 1000

	length    = 8  // steps in a history
	batchSize = 42 // histories in a run of the CLI, which rewrites its whole state after each
)

func featuresOf(t *testing.T) features {
	c := clitest.Require(t)
	return features{writeOnly: c.Supports(cli.WriteOnly), moves: c.Supports(cli.MoveState)}
}

func drawAll(seed uint64, steps int, can features) (all []history) {
	for number := range (steps + length - 1) / length {
		all = append(all, draw(seed, number, length, can))
	}
	return all
}

func TestRandomHistories(t *testing.T) {
	can := featuresOf(t)
	all := drawAll(*seed, *steps, can)
	if *only >= 0 {
		all = []history{draw(*seed, *only, length, can)}
	}

	var mutex sync.Mutex
	var failures []failure
	var taken int
	t.Run("batch", func(t *testing.T) {
		for chunk := range slices.Chunk(all, batchSize) {
			t.Run(fmt.Sprint(chunk[0].number), func(t *testing.T) {
				t.Parallel()
				more, count := compare(t, chunk)
				for _, f := range more {
					t.Logf("history %d disagrees on %s", f.number, f.aspect) // A long run reports the rest much later.
				}
				mutex.Lock()
				defer mutex.Unlock()
				failures, taken = append(failures, more...), taken+count
			})
		}
	})
	t.Logf("%d steps of %d histories agreed with the model, and %d did not", taken, len(all), len(failures))

	slices.SortFunc(failures, func(a, b failure) int { return a.number - b.number })
	for i, f := range failures {
		t.Run("failure", func(t *testing.T) {
			t.Parallel()
			if f.steps = f.steps[:f.step+1]; i < *shrinks {
				f = shrink(t, f)
			}
			t.Errorf("-seed %d -history %d:\n%sin step %d, %s:\n%s", *seed, f.number, f.history, f.step+1, f.aspect, f.detail)
		})
	}
}

// compare runs the histories, and counts the steps that went as the model said.
func compare(t *testing.T, histories []history) (failures []failure, agreed int) {
	run(t, histories, func(slot, step int, tr *trial) bool {
		aspect, detail := tr.disagreement()
		if aspect != "" {
			failures = append(failures, failure{histories[slot], step, aspect, detail})
			return false
		}
		agreed++
		return true
	})
	return failures, agreed
}

// valid reports whether the schema loads, and the docs say what each step does.
func (h history) valid() bool {
	return h.check() == nil && len(h.steps) > 0 && !slices.ContainsFunc(h.scripts(), func(sc script) bool { return sc.open != "" })
}

func (h history) check() error {
	return providerkit.CheckProvider(context.Background(), fake.Provider{Managed: providerkit.Wrap((&trial{history: h}).factories()...)})
}

func TestDrawnSchemasLoad(t *testing.T) {
	for number := range 500 {
		h := draw(*seed, number, 0, features{writeOnly: true})
		if err := h.check(); err != nil {
			t.Fatalf("%v\n%s", err, h)
		}
	}
}

// The model could share a fault with the engine. So it has to keep, by itself,
// the promise behind all the others: an apply that succeeds leaves nothing to do.
func TestModelConverges(t *testing.T) {
	for number := range 300 {
		h := draw(*seed, number, length, features{writeOnly: true, moves: true})
		w := newWorld(h)
		for i, s := range h.steps {
			sc := w.take(s)
			excused := sc.want.failure != "" || sc.older || slices.ContainsFunc(sortedKeys(sc.want.warnings), func(said string) bool {
				return strings.HasPrefix(said, movedAnyway) // which says that the next plan shows the move
			})
			if next := w.clone().take(nil).want; !excused && next.action != noOp {
				h.steps = append(h.steps[:i+1:i+1], nil)
				t.Errorf("history %d does not converge:\n%sstate %s\n plan %s", number, h, show(next.refreshed), show(next.plan))
				break
			}
		}
	}
}
