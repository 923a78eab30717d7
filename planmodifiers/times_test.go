package planmodifiers_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	pm "github.com/providerkit/providerkit/planmodifiers"
)

// expectClasses checks that texts are equal if, and only if, they are in one row.
func expectClasses(t *testing.T, equal func(a, b string) bool, classes [][]string) {
	t.Helper()
	for i, some := range classes {
		for j, others := range classes {
			for _, a := range some {
				for _, b := range others {
					if equal(a, b) != (i == j) {
						t.Errorf("%q and %q: got %t", a, b, i != j)
					}
				}
			}
		}
	}
}

func TestEqualTime(t *testing.T) {
	expectClasses(t, pm.EqualTime, [][]string{
		{
			"2027-03-01T12:00:00Z", "2027-03-01t12:00:00.000z", "2027-03-01T12:00Z", "2027-03-01 12:00:00+00",
			"2027-03-01T17:30:00+0530", "2027-03-02T01:00:00+13:00", "Mon, 01 Mar 2027 12:00:00 GMT",
		},
		{"2027-03-01T12:00:00.001Z"},
		{"2027-03-01T12:00:00+01:00"},
		{"2027-03-01T12:00:00", "2027-03-01 12:00"},
		{"0001-01-01T00:00:00Z"},
		{"0001-01-01T00:00:00"},
		{"2027-02-30T12:00:00Z"}, {"2027-03-01"}, {"infinity"}, {""},
	})
}

func TestEqualDuration(t *testing.T) {
	expectClasses(t, pm.EqualDuration, [][]string{
		{"90m", "1h30m0s", "1.5h", "5400s", "5400000ms", "PT1H30M", "PT5400S", "90 minutes", "90min", "1 hour 30 mins", "01:30:00"},
		{"26h", "1d2h", "P1DT2H", "1 day 02:00:00", "26:00:00"},
		{"168h", "7d", "1w", "P1W", "7 days"},
		{"0", "0s", "PT0S", "00:00:00", "-0s"},
		{"1ms", "1000us", "1000µs", "0.001s", ".001s", "1000000ns"},
		{"1m", "60s", "PT1M"},
		{"-1m", "-60s", "-PT1M"},
		{"-1 day 02:00:00"}, {"-26h"},
		{"200000d", "4800000h"}, {"200001d"},
		{"P1M"}, {"1M"}, {"30d"}, {"60"}, {"P"}, {"-"}, {"1 mon"}, {"1h30"}, {"01:30"}, {"1mss"}, {""},
	})
}

func TestEqualDurationAgreesWithGo(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 9))
	for range 1000 {
		d := time.Duration(rng.Int64() >> rng.IntN(63) * int64(1-2*rng.IntN(2)))
		if !pm.EqualDuration(d.String(), fmt.Sprintf("%dns", d)) || pm.EqualDuration(d.String(), (d-1).String()) {
			t.Fatalf("%s was misread", d)
		}
	}
}
