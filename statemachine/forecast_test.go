package statemachine

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestAnIntervalIsBoundedWhateverTheHintAndLessons(t *testing.T) {
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 2))
		// Any order of size up to a century, or zero.
		duration := func() time.Duration { return time.Duration(math.Pow(3e18, random.Float64()*1.1-0.1)) }
		learned := new(Durations)
		for range random.IntN(3) * random.IntN(20) {
			a, b := duration(), duration()
			learned.add(min(a, b), max(a, b))
		}
		f, elapsed := newForecast(duration(), learned.all()), duration()

		most := min(6*rootInterval(elapsed), 80*time.Second)
		switch {
		case len(f.peaks) == 0:
			most = 10 * time.Second
		case f.lessons == 0:
			most = min(most/2, 25*time.Second)
		}
		if got := f.interval(elapsed); got < shortestInterval || got > most {
			t.Fatalf("seed %d: an interval of %s after %s, want from %s to %s; forecast %+v", seed, got, elapsed, shortestInterval, most, f)
		}
	}
}

func TestDurationsKeepsOnlyTheLatestLessons(t *testing.T) {
	var d Durations
	for i := range time.Duration(1000) {
		d.add(i, i+1)
	}
	if all := d.all(); len(all) != maxLessons || cap(all) > 2*maxLessons || all[0].doneBy != 1001-maxLessons {
		t.Errorf("kept %v, with room for %d", all, cap(all))
	}
}
