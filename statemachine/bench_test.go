package statemachine_test

import (
	"testing"
	"testing/synctest"
	"time"
)

// These benchmarks count calls and lag in virtual time, so each runs once and
// reports no ns/op. Both waiters meet the same completion times. A benchmark fails
// if either of its ratios to SDKv2 passes its limit.

func BenchmarkDefault(b *testing.B) {
	band := cost{1.02, 1.02}
	compare(b, "all", recorded(b, 500, 0, patience), setup{}, cost{0.95, 0.90})
	compare(b, "under-30s", recorded(b, 500, 0, 30*time.Second), setup{}, band)
	compare(b, "30s-to-1m", recorded(b, 5000, 30*time.Second, time.Minute), setup{}, band)
	compare(b, "longer", recorded(b, 3000, time.Minute, patience), setup{}, band)
}

func BenchmarkExpected(b *testing.B) {
	w := recorded(b, 500, 0, patience)
	compare(b, "right", w, setup{hint: 1}, cost{0.75, 0.95})
	compare(b, "5x-too-long", w, setup{hint: 5}, cost{0.60, 2})
	compare(b, "5x-too-short", w, setup{hint: 0.2}, cost{0.95, 1})
	compare(b, "5m", siblings(1, 2000, 1, 5*time.Minute, 0.25), setup{hint: 1}, cost{0.80, 0.90})
}

func BenchmarkLearned(b *testing.B) {
	const takes = 5 * time.Minute
	w := siblings(10, 200, 10, takes, 0.1)
	compare(b, "alone", w, setup{learn: true}, cost{0.40, 1})
	compare(b, "poller", w, setup{learn: true, poller: true}, cost{0.10, 1})
	compare(b, "5x-too-long", w, setup{learn: true, taught: takes * 5}, cost{0.50, 1.4})
	compare(b, "5x-too-short", w, setup{learn: true, taught: takes / 5}, cost{0.50, 1})

	first := siblings(100, 10, 10, takes, 0.1)
	compare(b, "5x-too-long-first-ten", first, setup{learn: true, taught: takes * 5}, cost{0.30, 6})
	compare(b, "5x-too-short-first-ten", first, setup{learn: true, taught: takes / 5}, cost{1, 2})
}

func BenchmarkPoller(b *testing.B) {
	const takes = 5 * time.Minute
	shared, few, many := setup{poller: true}, cost{1.0 / 4, 1}, cost{1.0 / 60, 1.05}
	compare(b, "5m/ten-at-a-time", siblings(3, 1000, 10, takes, 0.25), shared, few)
	compare(b, "5m/all-at-once", siblings(3, 1000, 1000, takes, 0.25), shared, many)
	compare(b, "500ms-1h/ten-at-a-time", strangers(3, 1000, 10), shared, few)
	compare(b, "500ms-1h/all-at-once", strangers(3, 1000, 1000), shared, many)
}

// BenchmarkOtherDurations has operations that the schedule was not tuned on.
func BenchmarkOtherDurations(b *testing.B) {
	for _, median := range []time.Duration{time.Second, 10 * time.Second, 45 * time.Second, 5 * time.Minute, 30 * time.Minute} {
		w := siblings(1, 2000, 1, median, 0.35)
		compare(b, median.String()+"/default", w, setup{}, cost{1.03, 1.5})
		compare(b, median.String()+"/expected", w, setup{hint: 1}, cost{0.90, 2.5})
	}
}

func compare(b *testing.B, name string, w workload, s setup, limit cost) {
	var ours, theirs cost
	b.Run(name, func(b *testing.B) {
		if b.N == 1 { // Larger values of N only repeat the report.
			inVirtualTime(b, func(t *testing.T) { ours, theirs = w.measure(t, s.contend), w.measure(t, sdk) })
		}
		ratio := cost{ours.calls / theirs.calls, ours.lag / theirs.lag}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ours.calls, "calls")
		b.ReportMetric(theirs.calls, "calls-sdk")
		b.ReportMetric(ratio.calls, "calls/sdk")
		b.ReportMetric(ours.lag, "lag-s")
		b.ReportMetric(theirs.lag, "lag-s-sdk")
		b.ReportMetric(ratio.lag, "lag/sdk")
		if !(ratio.calls <= limit.calls && ratio.lag <= limit.lag) { // NaN fails too.
			b.Errorf("the ratios to SDKv2 are %+.3v, and may be %+.3v at most", ratio, limit)
		}
	})
}

// inVirtualTime borrows a testing.T, since synctest accepts no testing.B. With
// -count it calls f that many times.
func inVirtualTime(b *testing.B, f func(*testing.T)) {
	all := func(string, string) (bool, error) { return true, nil }
	if !testing.RunTests(all, []testing.InternalTest{{Name: "VirtualTime", F: func(t *testing.T) { synctest.Test(t, f) }}}) {
		b.FailNow()
	}
}
