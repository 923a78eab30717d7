package value

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// most tries every way to pair the rows from i on, and returns the most pairs that any has.
func most(fits [][]bool, i int, taken uint) (pairs int) {
	if i == len(fits) {
		return 0
	}
	pairs = most(fits, i+1, taken)
	for j, ok := range fits[i] {
		if ok && taken&(1<<j) == 0 {
			pairs = max(pairs, 1+most(fits, i+1, taken|1<<j))
		}
	}
	return pairs
}

func TestPairFindsAsManyPartnersAsThereCanBe(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() []int { return random.Perm(7)[:random.IntN(7)] }
	for range 3000 {
		x, y := some(), some()
		fits := make([][]bool, len(x))
		for i := range x {
			for range y {
				fits[i] = append(fits[i], random.IntN(3) == 0)
			}
		}
		pairs, taken := 0, map[int]bool{}
		for i, j := range PairBy(x, y, strconv.Itoa, func(i, j int) bool { return fits[i][j] }) {
			if j == Unpaired {
				continue
			}
			if !fits[i][j] || taken[j] {
				t.Fatalf("%d is paired with %d, which does not fit or is taken, in %v", i, j, fits)
			}
			pairs, taken[j] = pairs+1, true
		}
		if want := most(fits, 0, 0); pairs != want {
			t.Fatalf("got %d pairs, want %d, in %v", pairs, want, fits)
		}
	}
}

func TestPairComparesAShuffledListInLinearTime(t *testing.T) {
	random, comparisons := rand.New(rand.NewPCG(1, 2)), 0
	x, y := random.Perm(1000), random.Perm(1000)
	partners := PairBy(x, y, strconv.Itoa, func(i, j int) bool { comparisons++; return x[i] == y[j] })
	if slices.Contains(partners, Unpaired) || comparisons > 2*len(x) {
		t.Errorf("%d comparisons gave %v", comparisons, partners)
	}
}
