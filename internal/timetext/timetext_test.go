package timetext_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/providerkit/providerkit/internal/timetext"
)

func TestSpellings(t *testing.T) {
	for want, got := range map[string]string{
		"0s":                   timetext.Duration(0),
		"1h":                   timetext.Duration(time.Hour),
		"1h30m":                timetext.Duration(90 * time.Minute),
		"1h0m10s":              timetext.Duration(time.Hour + 10*time.Second),
		"12ms":                 timetext.About(12345 * time.Microsecond),
		"1.2s":                 timetext.About(1234 * time.Millisecond),
		"2m":                   timetext.About(119876 * time.Millisecond),
		"2030-01-02T02:04:05Z": timetext.Time(time.Date(2030, 1, 2, 3, 4, 5, 999e6, time.FixedZone("", 3600))),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDurationReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, unit := range []time.Duration{time.Nanosecond, time.Millisecond, time.Second, time.Minute, time.Hour} {
		for range 1000 {
			want := time.Duration(random.IntN(20000)-10000) * unit
			if got, err := time.ParseDuration(timetext.Duration(want)); err != nil || got != want {
				t.Fatalf("%v was spelled %q", want, timetext.Duration(want))
			}
		}
	}
}
