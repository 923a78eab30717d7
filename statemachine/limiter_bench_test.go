package statemachine_test

import (
	"context"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/time/rate"

	"github.com/providerkit/providerkit/statemachine"
)

// A quota makes the function by which a server decides whether to accept a request.
type quota func() (allow func() bool)

func bucket(perSecond float64, burst int) quota {
	return func() func() bool { return rate.NewLimiter(rate.Limit(perSecond), burst).Allow }
}

// fixedWindow counts in whole seconds, of which the first has partly passed.
func fixedWindow(limit int, passed time.Duration) quota {
	return func() func() bool {
		start, counts := time.Now().Add(-passed), map[time.Duration]int{}
		return func() bool {
			second := time.Since(start).Truncate(time.Second)
			counts[second]++
			return counts[second] <= limit
		}
	}
}

func slidingWindow(limit int) quota {
	return func() func() bool {
		var accepted []time.Time
		return func() bool {
			if len(accepted) >= limit && time.Since(accepted[len(accepted)-limit]) < time.Second {
				return false
			}
			accepted = append(accepted, time.Now())
			return true
		}
	}
}

// A rush is objects that are created ten at a time, each with a POST and some GETs,
// behind a server that refuses with "Retry-After: 1".
type rush struct {
	quota         quota
	objects, gets int
	latency       time.Duration // each request takes from 0.8 to 1.2 times this
}

type rushResult struct {
	took    time.Duration
	refused float64 // as a share of all requests
	failed  int64   // objects
}

// A sender makes the function with which all objects send their requests.
type sender func(*http.Client) func(ctx context.Context, method string) error

func withLimiter(perSecond float64) sender {
	return func(client *http.Client) func(context.Context, string) error {
		limiter := &statemachine.Limiter{PerSecond: perSecond}
		return func(ctx context.Context, method string) error {
			return writers["Retry"](ctx, func(ctx context.Context) error {
				return limiter.Do(ctx, func(ctx context.Context) error { return send(ctx, client, method, "/") })
			})
		}
	}
}

func retryableHTTP(client *http.Client) func(context.Context, string) error {
	retrying := retryablehttp.NewClient()
	retrying.HTTPClient, retrying.Logger = client, nil
	client = retrying.StandardClient()
	return func(ctx context.Context, method string) error { return send(ctx, client, method, "/") }
}

// run must be called in virtual time.
func (r rush) run(t *testing.T, s sender) rushResult {
	var (
		mu           sync.Mutex
		all, refused float64
		failed       atomic.Int64
	)
	allow, random := r.quota(), rand.New(rand.NewPCG(1, 0))
	request := s(serve(t, func(w http.ResponseWriter, _ *http.Request) {
		mu.Lock()
		there, back := times(r.latency, 0.4+0.2*random.Float64()), times(r.latency, 0.4+0.2*random.Float64())
		mu.Unlock()
		time.Sleep(there)
		mu.Lock()
		if all++; !allow() {
			refused++
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		mu.Unlock()
		time.Sleep(back)
	}))
	start := time.Now()
	atOnce(10, r.objects, func(int) {
		err := request(t.Context(), http.MethodPost)
		for i := 0; i < r.gets && err == nil; i++ {
			err = request(t.Context(), http.MethodGet)
		}
		if err != nil {
			failed.Add(1)
		}
	})
	return rushResult{time.Since(start), refused / all, failed.Load()}
}

// least is the time in which a client that knew the server's mind would be done. It
// must be called in virtual time.
func (r rush) least() time.Duration {
	allow, start := r.quota(), time.Now()
	var mu sync.Mutex
	atOnce(10, r.objects*(1+r.gets), func(int) {
		for allowed := false; !allowed; {
			mu.Lock()
			allowed = allow()
			mu.Unlock()
			if !allowed {
				time.Sleep(5 * time.Millisecond)
			}
		}
		time.Sleep(r.latency)
	})
	return time.Since(start)
}

// atOnce calls f for each number below n, a few at a time, as the CLI works.
func atOnce(few, n int, f func(i int)) {
	slots := make(chan struct{}, few)
	var group sync.WaitGroup
	for i := range n {
		slots <- struct{}{}
		group.Go(func() { f(i); <-slots })
	}
	group.Wait()
}

// BenchmarkRateLimit creates 200 objects against servers that allow 20 requests a
// second. Times are multiples of the least possible. It runs in virtual time, and
// fails if ours passes the row's limit, or more than 5% of our requests are refused.
func BenchmarkRateLimit(b *testing.B) {
	const usual = 50 * time.Millisecond
	for _, c := range []struct {
		name      string
		rush      rush
		perSecond float64
		limit     float64
	}{
		{"bucket-of-20", rush{bucket(20, 20), 200, 1, usual}, 0, 1.15},
		{"fixed-window", rush{fixedWindow(20, time.Second/2), 200, 1, usual}, 0, 1.15},
		{"sliding-window", rush{slidingWindow(20), 200, 1, usual}, 0, 1.15},
		{"bucket-of-10", rush{bucket(20, 10), 200, 1, usual}, 0, 1.15},
		{"bucket-of-5", rush{bucket(20, 5), 200, 1, usual}, 0, 1.15},
		{"bucket-of-5/told", rush{bucket(20, 5), 200, 1, usual}, 20, 1.05},
		{"bucket-of-20/post-only", rush{bucket(20, 20), 200, 0, usual}, 0, 1.15},
		{"sliding-window/post-only", rush{slidingWindow(20), 200, 0, usual}, 0, 1.2},
		{"sliding-window/250ms", rush{slidingWindow(20), 200, 1, 5 * usual}, 0, 1.4},
		{"100-a-second-bucket-of-10", rush{bucket(100, 10), 200, 1, usual}, 0, 6},
	} {
		var (
			ours, theirs rushResult
			least        time.Duration
		)
		b.Run(c.name, func(b *testing.B) {
			if b.N == 1 {
				inVirtualTime(b, func(t *testing.T) {
					ours, theirs, least = c.rush.run(t, withLimiter(c.perSecond)), c.rush.run(t, retryableHTTP), c.rush.least()
				})
			}
			b.ReportMetric(0, "ns/op")
			for name, result := range map[string]rushResult{"": ours, "-retryablehttp": theirs} {
				b.ReportMetric(float64(result.took)/float64(least), "time"+name)
				b.ReportMetric(100*result.refused, "%refused"+name)
				b.ReportMetric(float64(result.failed), "failed"+name)
			}
			if ours.took > times(least, c.limit) || ours.refused > 0.05 || ours.failed > 0 {
				b.Errorf("got %+v, and the least time is %s", ours, least)
			}
		})
	}
}
