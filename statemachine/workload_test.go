package statemachine_test

import (
	"context"
	"encoding/csv"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/retry"

	"github.com/providerkit/providerkit/statemachine"
)

const (
	patience = 24 * time.Hour
	pageSize = 100
)

// An operation is one thing to wait for.
type operation struct {
	takes   time.Duration
	typical time.Duration // what an author who had timed others of its kind would expect
}

// A workload is a number of runs of a provider, in each of which some operations
// are awaited, atOnce at a time.
type workload struct {
	runs   [][]operation
	atOnce int
}

// siblings are runs of operations whose durations are lognormal.
func siblings(runs, each, atOnce int, median time.Duration, sigma float64) workload {
	return drawn(runs, each, atOnce, func(quantile float64) time.Duration {
		return times(median, math.Exp(sigma*math.Sqrt2*math.Erfinv(2*quantile-1)))
	})
}

// strangers are runs of operations whose durations are log-uniform, from half a
// second to an hour.
func strangers(runs, each, atOnce int) workload {
	return drawn(runs, each, atOnce, func(quantile float64) time.Duration { return times(time.Second/2, math.Pow(7200, quantile)) })
}

// drawn takes each operation of a run from its own slice of a distribution, in
// random order.
func drawn(runs, each, atOnce int, at func(quantile float64) time.Duration) workload {
	w := workload{make([][]operation, runs), atOnce}
	for seed := range w.runs {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		for _, i := range random.Perm(each) {
			w.runs[seed] = append(w.runs[seed], operation{at((float64(i) + random.Float64()) / float64(each)), at(0.5)})
		}
	}
	return w
}

// recorded draws as many operations from each kind in testdata/durations.csv, each
// between the times at which it was seen pending and done. It keeps those that take
// at least from and less than to.
func recorded(tb testing.TB, draws int, from, to time.Duration) workload {
	var kept []operation
	random := rand.New(rand.NewPCG(1, 0))
	for _, rows := range recordedKinds(tb) {
		typical := make([]time.Duration, len(rows))
		for i := range rows {
			typical[i] = medianOf(slices.Concat(rows[:i], rows[i+1:]))
		}
		for draw := range draws {
			i, within := math.Modf(float64(len(rows)) * (float64(draw) + random.Float64()) / float64(draws))
			row := rows[int(i)]
			if takes := row.pendingAt + times(row.doneBy-row.pendingAt, within); from <= takes && takes < to {
				kept = append(kept, operation{takes, typical[int(i)]})
			}
		}
	}
	return workload{[][]operation{kept}, 1}
}

type recording struct{ pendingAt, doneBy time.Duration }

func recordedKinds(tb testing.TB) (kinds [][]recording) {
	file, err := os.Open("testdata/durations.csv")
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		tb.Fatal(err)
	}
	seconds := func(text string) time.Duration {
		d, err := time.ParseDuration(text + "s")
		if err != nil {
			tb.Fatal(err)
		}
		return d
	}
	for i, row := range rows[1:] {
		if row[0] != rows[i][0] { // The file is sorted by kind.
			kinds = append(kinds, nil)
		}
		kinds[len(kinds)-1] = append(kinds[len(kinds)-1], recording{seconds(row[1]), seconds(row[2])})
	}
	return kinds
}

func medianOf(rows []recording) time.Duration {
	var middles []time.Duration
	for _, row := range rows {
		middles = append(middles, (row.pendingAt+row.doneBy)/2)
	}
	slices.Sort(middles)
	return (middles[len(middles)/2] + middles[(len(middles)-1)/2]) / 2
}

func times(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }

// A contender makes the function that waits in one run. It counts its API calls.
type contender func(calls *atomic.Int64) func(context.Context, operation) error

func sdk(calls *atomic.Int64) func(context.Context, operation) error {
	return func(ctx context.Context, op operation) error {
		ready := time.Now().Add(op.takes)
		conf := retry.StateChangeConf{
			Pending: []string{"creating"}, Target: []string{"available"}, Timeout: patience,
			Refresh: func() (any, string, error) {
				calls.Add(1)
				return op, statusAt(ready), nil
			},
		}
		return errOf(conf.WaitForStateContext(ctx))
	}
}

// A setup says how statemachine is used.
type setup struct {
	hint   float64       // Expected, as a multiple of the typical duration
	learn  bool          // whether the waits of a run share a Durations
	taught time.Duration // if not zero, it has first learned from 24 waits of about this long
	poller bool          // which pays one call for each page of ids
}

func (s setup) contend(calls *atomic.Int64) func(context.Context, operation) error {
	m := machine()
	if s.learn {
		m.Learned = new(statemachine.Durations)
	}
	if s.taught > 0 {
		for _, op := range siblings(1, 24, 1, s.taught, 0.1).runs[0] {
			_, _ = m.WaitFor(context.Background(), readyAfter(op.takes, 0), "available")
		}
	}
	poller := &statemachine.Poller[*time.Time, *object]{List: func(_ context.Context, keys []*time.Time) (map[*time.Time]*object, error) {
		calls.Add(int64((len(keys) + pageSize - 1) / pageSize))
		objects := make(map[*time.Time]*object, len(keys))
		for _, ready := range keys {
			objects[ready] = &object{status: statusAt(*ready)}
		}
		return objects, nil
	}}
	return func(ctx context.Context, op operation) error {
		m, ready := m, time.Now().Add(op.takes)
		m.Expected = times(op.typical, s.hint)
		get := func(context.Context) (*object, error) {
			calls.Add(1)
			return &object{status: statusAt(ready)}, nil
		}
		if s.poller {
			get = poller.Get(&ready)
		}
		return errOf(m.WaitFor(ctx, get, "available"))
	}
}

// cost is a mean for each operation. Lag is the time in seconds from its completion
// until its wait returns.
type cost struct{ calls, lag float64 }

// measure must run in virtual time.
func (w workload) measure(t *testing.T, c contender) cost {
	quietSDK(t)
	var calls, lag atomic.Int64
	var n float64
	for _, run := range w.runs {
		wait, slots := c(&calls), make(chan struct{}, w.atOnce)
		var group sync.WaitGroup
		for _, op := range run {
			n++
			slots <- struct{}{}
			group.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				ready := time.Now().Add(op.takes)
				if err := wait(ctx, op); err != nil {
					t.Error(err)
				}
				lag.Add(int64(time.Since(ready)))
				<-slots
			})
		}
		group.Wait()
	}
	return cost{float64(calls.Load()) / n, time.Duration(lag.Load()).Seconds() / n}
}

// quietSDK discards the standard log, in which SDKv2 notes every poll.
func quietSDK(t *testing.T) {
	was := log.Writer()
	log.SetOutput(io.Discard)
	t.Cleanup(func() { log.SetOutput(was) })
}
