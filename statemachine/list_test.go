package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/providerkit/providerkit/statemachine"
)

// itemsBut shows items at v1, except for these versions. An empty one is no item.
func itemsBut(versions map[int]string) func(int) *item {
	return func(id int) *item {
		switch version, odd := versions[id]; {
		case !odd:
			return &item{id, "v1", "available"}
		case version != "":
			return &item{id, version, "available"}
		}
		return nil
	}
}

func TestARefreshOfAThousandObjectsMakesAFiftiethOfTheCalls(t *testing.T) {
	backwards := slices.Sorted(slices.Values(some(1000, 1000)))
	slices.Reverse(backwards)
	for _, ids := range [][]int{some(1000, 1000), backwards} {
		for _, few := range []int{1, 10, 100} {
			virtually(t, func(_ context.Context, t *testing.T) {
				a := &account{size: 1000, latency: 50 * time.Millisecond}
				took := a.refresh(t, a.list(), ids, few)
				wantBetween(t, "calls", a.calls(), 10, 20)
				wantBetween(t, "time taken", took, 0, time.Second)
			})
		}
	}
}

func TestARefreshIsRightAndAtWorstTwiceAsCostly(t *testing.T) {
	for seed := range uint64(150) {
		virtually(t, func(_ context.Context, t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			size := []int{1, 40, 700, 5000, 50_000}[random.IntN(5)]
			ids := some(1+random.IntN(min(size, []int{3, 30, 300}[random.IntN(3)])), size)
			actual, listed := map[int]string{}, map[int]string{}
			for _, id := range ids[:random.IntN(len(ids)+1)] {
				if listed[id] = []string{"", "v0", "v2"}[random.IntN(3)]; random.IntN(2) == 0 {
					actual[id] = []string{"", "v2", "v3"}[random.IntN(3)]
				}
			}
			a := &account{size: size, latency: time.Duration(random.IntN(2000)) * time.Millisecond, real: itemsBut(actual), listed: itemsBut(listed)}
			a.refresh(t, a.list(), ids, 1+random.IntN(20))
			wantBetween(t, fmt.Sprint("seed ", seed, ": calls"), a.calls(), 1, 2*int64(len(ids)))
		})
	}
}

func TestAListThatDoesNotWorkFallsBackOnGets(t *testing.T) {
	type page = func(context.Context, int) ([]*item, string, error)
	fails := func(err error) page {
		return func(context.Context, int) ([]*item, string, error) { return nil, "", err }
	}
	stranger := []*item{{id: -1}}
	for name, c := range map[string]struct {
		page  page
		calls int
		takes time.Duration
	}{
		"forbidden":          {fails(errForbidden), 1, 0},
		"no such route":      {fails(statemachine.ErrNotFound), 1, 0},
		"failing":            {fails(statemachine.Retryable(errServer)), 3, time.Second},
		"throttled for long": {fails(statemachine.RetryAfter(errThrottled, time.Hour)), 1, 0},
		"hanging":            {func(ctx context.Context, _ int) ([]*item, string, error) { <-ctx.Done(); return nil, "", ctx.Err() }, 1, 30 * time.Second},
		"a token that loops": {func(context.Context, int) ([]*item, string, error) { return stranger, "again", nil }, 2, 0},
		"one page, for ever": {func(_ context.Context, n int) ([]*item, string, error) { return stranger, strconv.Itoa(n), nil }, 11, 0},
		"new pages, for ever": {func(_ context.Context, n int) ([]*item, string, error) {
			return []*item{{id: -n}}, strconv.Itoa(n), nil
		}, 200, 0},
	} {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(_ context.Context, t *testing.T) {
				a, calls := &account{size: 200}, 0
				list := a.list()
				list.Page = func(ctx context.Context, _, _ string) ([]*item, string, error) { calls++; return c.page(ctx, calls) }
				wantBetween(t, "time taken", a.refresh(t, list, some(200, 200), 10), 0, c.takes)
				wantEqual(t, "gets", a.gets.Load(), 200)
				wantBetween(t, "pages", calls, 1, c.calls)
			})
		})
	}
}

func TestOneThrottledPageDoesNotEndTheList(t *testing.T) {
	virtually(t, func(_ context.Context, t *testing.T) {
		a, calls := &account{size: 1000, latency: 50 * time.Millisecond}, 0
		list := a.list()
		list.Page = func(ctx context.Context, scope, token string) ([]*item, string, error) {
			if calls++; calls == 3 {
				return nil, "", statemachine.RetryAfter(errThrottled, 2*time.Second)
			}
			return a.page(ctx, scope, token)
		}
		wantBetween(t, "time taken", a.refresh(t, list, some(1000, 1000), 10), 2*time.Second, 3*time.Second)
		wantBetween(t, "calls", a.calls(), 10, 20)
	})
}

func TestWhatAListMayAnswer(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		a := &account{size: 100, latency: time.Second}
		list := a.list()
		fromList := func(scope string, id int) bool {
			before := a.gets.Load()
			wantErr(t, errOf(list.Confirm(scope, id, a.get(id), isV1)(ctx)), nil)
			return a.gets.Load() == before
		}
		wantEqual(t, "the first Read", fromList("", 0), false)
		time.AfterFunc(time.Second/2, func() { list.Forget("", 1) })
		wantEqual(t, "one written while its page was in flight", fromList("", 1), false)
		wantEqual(t, "a later Read", fromList("", 2), true)
		wantEqual(t, "the same again", fromList("", 2), false)
		wantEqual(t, "another scope", fromList("other", 3), false)
		list.Forget("", 4)
		wantEqual(t, "one written since", fromList("", 4), false)
		list.Watch("", 5, a.get(5))
		wantEqual(t, "one awaited since", fromList("", 5), false)
		wantEqual(t, "pages", a.pages.Load(), 1)

		time.Sleep(2 * time.Minute)
		wantEqual(t, "a Read after two minutes", fromList("", 6), false)
		wantEqual(t, "the next", fromList("", 7), true)
		wantEqual(t, "one written before that list, which may lag", fromList("", 4), false)
		wantEqual(t, "pages", a.pages.Load(), 2)

		before := a.gets.Load()
		wantErr(t, errOf(list.Confirm("", 8, a.get(8), nil)(ctx)), nil)
		wantEqual(t, "gets with no prior state", a.gets.Load()-before, 1)
	})
}

func TestAListHoldsFewObjectsAndNotForLong(t *testing.T) {
	virtually(t, func(_ context.Context, t *testing.T) {
		var listed []weak.Pointer[item]
		a := &account{size: 1_000_000, latency: 50 * time.Millisecond}
		a.listed = func(id int) *item {
			i := &item{id: -1 - id}
			listed = append(listed, weak.Make(i))
			return i
		}
		alive := func() int {
			runtime.GC()
			return len(slices.DeleteFunc(slices.Clone(listed), func(p weak.Pointer[item]) bool { return p.Value() == nil }))
		}
		list := a.list()
		a.refresh(t, list, some(3000, 3000), 10)
		wantBetween(t, "held", alive(), 20_000, 20_100)
		time.Sleep(3 * time.Minute)
		wantEqual(t, "held later", alive(), 0)
		runtime.KeepAlive(list)
	})
}

func TestAReadThatIsCutShortLeavesTheListToTheOthers(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		a := &account{size: 100}
		list := a.list()
		list.Page = func(ctx context.Context, scope, token string) ([]*item, string, error) {
			if _, err := readyAfter(0, 2*time.Second)(ctx); err != nil {
				return nil, "", err
			}
			return a.page(ctx, scope, token)
		}
		for id, ctx := range []context.Context{ctx, within(t, time.Second), ctx} {
			_, _, err := items.Read(ctx, list.Confirm("", id, a.get(id), isV1))
			wantErr(t, err, nil)
		}
		wantEqual(t, "gets", a.gets.Load(), 2)
	})
}

func TestWaitsShareAListAndAreNeverEndedByIt(t *testing.T) {
	for name, c := range map[string]struct {
		size, few    int
		stale        time.Duration // negative for a list that says "available" too soon
		calls, lagBy float64
	}{
		"a fresh list":        {100, 10, 0, 0.45, 1},
		"all at once":         {100, 100, 0, 0.25, 1.1},
		"a list that lags":    {100, 10, 10 * time.Second, 0.5, 3.5},
		"a frozen list":       {100, 10, 24 * time.Hour, 0.5, 45},
		"a list that is rash": {100, 10, -time.Hour, 2, 1.2},
		"a huge account":      {50_000, 10, 0, 1.2, 1.3},
		"three at a time":     {100, 3, 0, 1.2, 1.2},
		"two at a time":       {100, 2, 0, 1.05, 1.3},
	} {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(_ context.Context, t *testing.T) {
				shared, plain, ids := &account{size: c.size}, &account{size: c.size}, some(100, c.size)
				lag := shared.apply(t, shared.list(), ids, c.few, 5*time.Minute, c.stale)
				plain.apply(t, nil, ids, c.few, 5*time.Minute, 0)
				wantBetween(t, "calls", float64(shared.calls())/float64(plain.calls()), 0, c.calls)
				wantBetween(t, "lag", lag, 0, times(5*time.Second, c.lagBy))
			})
		})
	}
}

func TestWaitsOutlastAListThatLacksThemOrFails(t *testing.T) {
	for _, answer := range []string{"available", "403", "404", "500", "hang"} {
		virtually(t, func(_ context.Context, t *testing.T) {
			shared, plain, ids := &account{size: 40}, &account{size: 40}, some(40, 40)
			list := shared.list()
			list.Page = func(ctx context.Context, _, _ string) ([]*item, string, error) {
				shared.pages.Add(1)
				return nil, "", errOf(answers(answer).get(ctx))
			}
			lag := shared.apply(t, list, ids, 10, 5*time.Minute, 0)
			plain.apply(t, nil, ids, 10, 5*time.Minute, 0)
			wantBetween(t, answer+": calls", float64(shared.calls())/float64(plain.calls()), 0.8, 1.2)
			wantBetween(t, answer+": lag", lag, 0, 8*time.Second)
		})
	}
}

func TestAWaitsLastPollDoesNotRelyOnTheList(t *testing.T) {
	virtually(t, func(_ context.Context, t *testing.T) {
		ready := time.Now().Add(170 * time.Second)
		a := &account{size: 10, real: func(id int) *item { return &item{id, "", statusAt(ready)} }, listed: func(id int) *item { return &item{id, "", "creating"} }}
		list, ctx := a.list(), within(t, 3*time.Minute)
		var group sync.WaitGroup
		for id := range a.size {
			group.Go(func() {
				if _, err := items.Settle(ctx, list.Watch("", id, a.get(id))); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		wantBetween(t, "gets", a.gets.Load(), 30, 100)
	})
}

func TestAll(t *testing.T) {
	collect := func(ctx context.Context, list *itemList) (n int, last error) {
		for _, err := range list.All(ctx, "") {
			if last = err; err == nil {
				n++
			}
		}
		return n, last
	}
	virtually(t, func(ctx context.Context, t *testing.T) {
		a, calls := &account{size: 250}, 0
		list := a.list()
		for range list.All(ctx, "") {
			break
		}
		wantEqual(t, "pages for one object", a.pages.Load(), 1)

		list.Page = func(ctx context.Context, scope, token string) ([]*item, string, error) {
			if calls++; calls%2 == 0 {
				return nil, "", statemachine.Retryable(errServer)
			}
			page, next, err := a.page(ctx, scope, token)
			return append(page, a.item(0)), next, err
		}
		wantEqual(t, "with errors and repeats", fmt.Sprint(collect(ctx, list)), "250 <nil>")

		for name, next := range map[string]func() string{"a loop": func() string { return "x" }, "new tokens": func() string { calls++; return strconv.Itoa(calls) }} {
			list.Page = func(context.Context, string, string) ([]*item, string, error) { return []*item{{}}, next(), nil }
			n, err := collect(ctx, list)
			wantEqual(t, name, n, 1)
			wantErr(t, err, err, "no last page")
		}
		for answer, want := range map[string]error{"403": errForbidden, "500": statemachine.ErrTimedOut} {
			list.Page = func(ctx context.Context, _, _ string) ([]*item, string, error) {
				return nil, "", errOf(answers(answer).get(ctx))
			}
			wantErr(t, errOf(collect(unlimited(t), list)), want)
		}
	})
}

func TestASharedListThatLacksAFunctionSaysSo(t *testing.T) {
	a := &account{size: 1}
	errs := []error{
		errOf(new(itemList).Confirm("", 0, a.get(0), isV1)(t.Context())),
		errOf((&itemList{Page: a.page}).Watch("", 0, a.get(0))(t.Context())),
		errOf(a.list().Watch("", 0, nil)(t.Context())),
	}
	for _, err := range (*itemList)(nil).All(t.Context(), "") {
		errs = append(errs, err)
	}
	wantEqual(t, "mistakes", len(slices.DeleteFunc(errs, func(err error) bool { return !errors.Is(err, statemachine.ErrInvalid) })), 4)
}
