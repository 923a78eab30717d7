package value

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Unpaired stands for the index of a partner that an element does not have.
const Unpaired = -1

// Pair gives as many elements of x as it can a partner in y that fits, and
// returns the index of each one's partner. It prefers the element at the same
// index, and then an equal one, so the usual cases take linear time.
func Pair(x, y []tftypes.Value, fits func(i, j int) bool) []int { return PairBy(x, y, Show, fits) }

// PairBy is [Pair] for elements of any type, which are equal if their text is.
func PairBy[E any](x, y []E, show func(E) string, fits func(i, j int) bool) []int {
	m := matching{ofX: slices.Repeat([]int{Unpaired}, len(x)), ofY: slices.Repeat([]int{Unpaired}, len(y)), fits: fits}
	for i := range min(len(x), len(y)) {
		m.offer(i, i)
	}
	if !slices.Contains(m.ofX, Unpaired) || !slices.Contains(m.ofY, Unpaired) {
		return m.ofX
	}

	free := map[string][]int{}
	for j, partner := range m.ofY {
		if partner == Unpaired {
			text := show(y[j])
			free[text] = append(free[text], j)
		}
	}
	for i, partner := range m.ofX {
		if partner != Unpaired {
			continue
		}
		if text := show(x[i]); len(free[text]) > 0 && m.offer(i, free[text][0]) {
			free[text] = free[text][1:]
		}
	}

	for i, partner := range m.ofX {
		if partner == Unpaired {
			m.makeRoom(i, make([]bool, len(y)))
		}
	}
	return m.ofX
}

// Invert turns the partners that [Pair] found for x into those of the n elements of y.
func Invert(partners []int, n int) []int {
	inverse := slices.Repeat([]int{Unpaired}, n)
	for i, j := range partners {
		if j != Unpaired {
			inverse[j] = i
		}
	}
	return inverse
}

type matching struct {
	ofX, ofY []int
	fits     func(i, j int) bool
}

func (m matching) offer(i, j int) bool {
	if m.ofY[j] != Unpaired || !m.fits(i, j) {
		return false
	}
	m.ofX[i], m.ofY[j] = j, i
	return true
}

// makeRoom finds i a partner, if need be by moving others to their second choice.
// Taking the first that fits is not enough: {host} fits both {host, 443} and
// {host, 80}, and must leave the former to the request for port 443.
func (m matching) makeRoom(i int, tried []bool) bool {
	for j := range m.ofY {
		if m.offer(i, j) {
			return true
		}
	}
	for j, rival := range m.ofY {
		if tried[j] || rival == Unpaired || rival == i || !m.fits(i, j) {
			continue
		}
		tried[j] = true
		if m.makeRoom(rival, tried) {
			m.ofX[i], m.ofY[j] = j, i
			return true
		}
	}
	return false
}
