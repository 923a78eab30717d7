package escape

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A pattern is a secret, split for [Find].
type pattern struct {
	parts       []string // each a run of letters and digits, or one special character
	plain       int      // the total length of the runs
	distinctive bool
}

// A Span is the offsets of a match.
type Span struct{ Start, End int }

const (
	// reach is how many bytes an escape may put on each side of a character. A quote that
	// has been through a shell twice takes thirteen in all.
	reach = 16
	// namedFrom is how many letters and digits a secret needs before a name counts.
	namedFrom = 4
	// distinctiveFrom is how many it needs to be distinctive.
	distinctiveFrom = 8
)

var (
	part = regexp.MustCompile(`(?s)[[:alnum:]]+|.`)
	word = regexp.MustCompile(`^(?:[A-Z]?[a-z]+|[A-Z]+|[0-9]+)$`)
)

// Special reports whether a language might escape r.
func Special(r rune) bool { return r >= utf8.RuneSelf || !isAlnum(byte(r)) } //nolint:gosec // It is ASCII by then.

// Distinctive reports whether a secret's letters and digits alone would not be in a
// message by chance: they are many, and are not just words and numbers.
func Distinctive(secret string) bool {
	runs := strings.FieldsFunc(secret, Special)
	return len(strings.Join(runs, "")) >= distinctiveFrom && slices.ContainsFunc(runs, func(run string) bool { return !word.MatchString(run) })
}

// LongestRun returns the longest run of letters and digits in a secret, which every
// match holds.
func LongestRun(secret string) (longest string) {
	for run := range strings.FieldsFuncSeq(secret, Special) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

// Find returns where text holds a secret, however its special characters were escaped.
// Languages leave ASCII letters and digits alone, so those must stand as they are. Any
// other character is special, and may stand as
//
//   - itself among punctuation, as when it is doubled, quoted or given a prefix;
//   - its number, in octal, decimal or hex, after punctuation and perhaps a word;
//   - a name after punctuation, as in `n or <apos>.
//
// A name proves nothing, so it counts only between two other parts of the secret. It
// may follow punctuation that joins ordinary words, or be missing altogether, only if
// the secret is [Distinctive].
//
// Matches may overlap. Each is as short as it can be, so that it leaves out the quotes
// around the secret. A secret with no special character is left to a plain search.
func Find(text, secret string) (spans []Span) {
	if !strings.ContainsFunc(secret, Special) || !strings.Contains(text, LongestRun(secret)) {
		return nil
	}
	p := pattern{part.FindAllString(secret, -1), len(strings.Join(strings.FieldsFunc(secret, Special), "")), Distinctive(secret)}
	// All readings advance together, so the work does not multiply with each character.
	starts, next := map[int]int{}, map[int]int{} // by the offset that a reading has reached
	for at := range len(text) {
		p.read(text, at, 0, func(end int) { starts[end] = at })
	}
	for i := 1; i < len(p.parts) && len(starts) > 0; i++ {
		for at, start := range starts {
			p.read(text, at, i, func(end int) { next[end] = max(next[end], start) })
		}
		starts, next = next, starts
		clear(next)
	}
	found := map[int]bool{}
	for _, end := range slices.Sorted(maps.Keys(starts)) {
		if start := starts[end]; !found[start] {
			found[start], spans = true, append(spans, Span{start, end})
		}
	}
	return spans
}

// read yields each offset at which part i can end, if it starts at the given one.
func (p pattern) read(text string, at, i int, yield func(end int)) {
	rest, part := text[at:], p.parts[i]
	if isAlnum(part[0]) {
		if strings.HasPrefix(rest, part) {
			yield(at + len(part))
		}
		return
	}
	inside := i > 0 && i < len(p.parts)-1
	// closed yields the end of an escape, and the ends of the punctuation after it.
	closed := func(length int, closes func(byte) bool) {
		if yield(at + length); i < len(p.parts)-1 {
			for n := range span(rest[length:], closes) {
				yield(at + length + n + 1)
			}
		}
	}

	pads := isPunct
	if isSpace(part[0]) { // Lines get indented and wrapped.
		pads = isFiller
	}
	for n := range span(rest, pads) + 1 {
		if strings.HasPrefix(rest[n:], part) {
			closed(n+len(part), pads)
		}
	}
	if strings.HasPrefix(rest, part+part) {
		closed(2*len(part), pads)
	}
	for _, length := range numbered(rest, part, inside) {
		closed(length, isFiller)
	}
	if !inside || p.plain < namedFrom {
		return
	}
	opens, closes := opensName, closesName
	if p.distinctive {
		opens, closes = isPunct, isPunct
		closed(0, isFiller)
	}
	// After the character itself, a word is a word.
	if n := span(rest, isPunct); n > 0 && opens(rest[n-1]) && (rest[:n] != part || opensName(part[0])) {
		for letters := range span(rest[n:], isAlnum) {
			closed(n+letters+1, closes)
		}
	}
}

// span counts the bytes at the start of text that pass the test, up to [reach].
func span(text string, test func(byte) bool) (n int) {
	for n < min(len(text), reach) && test(text[n]) {
		n++
	}
	return n
}

// joiners stand between ordinary words, in names, paths, addresses and sentences.
const joiners = "-_./:,@="

func closesName(c byte) bool { return isPunct(c) && strings.IndexByte(joiners, c) < 0 }
func opensName(c byte) bool  { return closesName(c) && c != '"' && c != '\'' }

func isAlnum(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
func isPunct(c byte) bool  { return '!' <= c && c <= '~' && !isAlnum(c) }
func isSpace(c byte) bool  { return c == ' ' || '\t' <= c && c <= '\r' }
func isFiller(c byte) bool { return isPunct(c) || isSpace(c) }
