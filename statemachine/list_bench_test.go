package statemachine_test

import (
	"context"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

type item struct {
	id              int
	version, status string
}

var items = statemachine.Machine[*item, string]{
	Status: func(i *item) string { return i.status },
	Stable: []string{"available"},
	Failed: []string{"failed"},
}

// An account is an API with numbered items, listed 100 to a page.
type account struct {
	size        int
	latency     time.Duration
	real        func(id int) *item // what a get shows, if not an available item
	listed      func(id int) *item // what the list shows, if not the same
	gets, pages atomic.Int64
}

func (a *account) item(id int) *item {
	if a.real != nil {
		return a.real(id)
	}
	return &item{id, "v1", "available"}
}

func (a *account) get(id int) statemachine.Getter[*item] {
	return func(context.Context) (*item, error) {
		a.gets.Add(1)
		time.Sleep(a.latency)
		if i := a.item(id); i != nil {
			return i, nil
		}
		return nil, statemachine.ErrNotFound
	}
}

func (a *account) page(_ context.Context, _, token string) (page []*item, next string, err error) {
	a.pages.Add(1)
	show := a.item
	if a.listed != nil {
		show = a.listed
	}
	first, _ := strconv.Atoi(token)
	for id := first; id < min(first+pageSize, a.size); id++ {
		page = append(page, show(id))
	}
	if first+pageSize < a.size {
		next = strconv.Itoa(first + pageSize)
	}
	time.Sleep(a.latency)
	return page, next, nil
}

func (a *account) calls() int64 { return a.gets.Load() + a.pages.Load() }

type itemList = statemachine.SharedList[int, *item]

func (a *account) list() *itemList {
	return &itemList{Page: a.page, Key: func(i *item) int { return i.id }}
}

func isV1(i *item) bool { return i.version == "v1" }

// some draws ids of an account, in random order.
func some(n, of int) []int { return rand.New(rand.NewPCG(uint64(n), uint64(of))).Perm(of)[:n] }

// refresh reads items whose prior state is v1, and checks that each Read ends as a get
// would have.
func (a *account) refresh(t *testing.T, list *itemList, ids []int, few int) time.Duration {
	start := time.Now()
	atOnce(few, len(ids), func(i int) {
		got, _, err := items.Read(t.Context(), list.Confirm("", ids[i], a.get(ids[i]), isV1))
		if want := a.item(ids[i]); want == nil {
			wantEqual(t, "a missing item's error", err.Error(), "not found")
		} else if err != nil || *got != *want {
			t.Errorf("read %v, %v, want %v", got, err, want)
		}
	})
	return time.Since(start)
}

// apply waits for new items that each take about this long, and returns the mean lag.
// The list shows what was so stale ago.
func (a *account) apply(t *testing.T, list *itemList, ids []int, few int, takes, stale time.Duration) time.Duration {
	ready, ops := make([]atomic.Int64, a.size), siblings(1, len(ids), few, takes, 0.25).runs[0]
	at := func(ago time.Duration) func(int) *item {
		return func(id int) *item { return &item{id, "v1", statusAt(time.Unix(0, ready[id].Load()).Add(ago))} }
	}
	a.real, a.listed = at(0), at(stale)
	var lag atomic.Int64
	atOnce(few, len(ids), func(i int) {
		id, done := ids[i], time.Now().Add(ops[i].takes)
		ready[id].Store(done.UnixNano())
		if _, err := items.Settle(t.Context(), list.Watch("", id, a.get(id))); err != nil || time.Now().Before(done) {
			t.Errorf("the wait ended %s after its operation, with error %v", time.Since(done), err)
		}
		lag.Add(int64(time.Since(done)))
	})
	return time.Duration(lag.Load() / int64(len(ids)))
}

// BenchmarkRefresh reads a workspace's objects ten at a time, with 50 ms of latency,
// through a SharedList and by plain gets. It runs in virtual time.
func BenchmarkRefresh(b *testing.B) {
	for _, c := range []struct {
		owned, of   int
		calls, time float64 // the limits, as ratios
	}{
		{1000, 1000, 0.02, 0.2}, {5000, 5000, 0.03, 0.2}, {50_000, 50_000, 0.3, 0.35}, {1000, 5000, 0.15, 0.7},
		{300, 50_000, 2, 2}, {30, 50_000, 2, 10}, {3, 50_000, 2, 5},
	} {
		shared, plain := &account{size: c.of, latency: 50 * time.Millisecond}, &account{size: c.of, latency: 50 * time.Millisecond}
		var ours, theirs time.Duration
		b.Run(strconv.Itoa(c.owned)+"-of-"+strconv.Itoa(c.of), func(b *testing.B) {
			if ours == 0 {
				inVirtualTime(b, func(t *testing.T) {
					ours, theirs = shared.refresh(t, shared.list(), some(c.owned, c.of), 10), plain.refresh(t, nil, some(c.owned, c.of), 10)
				})
			}
			reportBesideGets(b, shared, plain, "time-s", ours, theirs, c.calls, c.time)
		})
	}
}

// BenchmarkWatch waits for 200 new objects, ten at a time, through a SharedList and
// by plain gets. It runs in virtual time.
func BenchmarkWatch(b *testing.B) {
	for _, c := range []struct {
		name       string
		size       int
		takes      time.Duration
		calls, lag float64 // the limits, as ratios
	}{
		{"5m/two-pages", 200, 5 * time.Minute, 0.6, 1},
		{"30s/two-pages", 200, 30 * time.Second, 0.9, 1},
		{"5m/500-pages", 50_000, 5 * time.Minute, 1.2, 1.2},
	} {
		shared, plain := &account{size: c.size}, &account{size: c.size}
		var ours, theirs time.Duration
		b.Run(c.name, func(b *testing.B) {
			if ours == 0 {
				inVirtualTime(b, func(t *testing.T) {
					ids := some(200, c.size)
					ours, theirs = shared.apply(t, shared.list(), ids, 10, c.takes, 0), plain.apply(t, nil, ids, 10, c.takes, 0)
				})
			}
			reportBesideGets(b, shared, plain, "lag-s", ours, theirs, c.calls, c.lag)
		})
	}
}

func reportBesideGets(b *testing.B, shared, plain *account, unit string, ours, theirs time.Duration, callLimit, timeLimit float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(shared.calls()), "calls")
	b.ReportMetric(float64(plain.calls()), "calls-gets")
	b.ReportMetric(ours.Seconds(), unit)
	b.ReportMetric(theirs.Seconds(), unit+"-gets")
	if float64(shared.calls()) > callLimit*float64(plain.calls()) || ours > times(theirs, timeLimit) {
		b.Errorf("%d calls to %d, and %s to %s: the ratios may be %v and %v at most", shared.calls(), plain.calls(), ours, theirs, callLimit, timeLimit)
	}
}
