package redact

import (
	"iter"

	"github.com/providerkit/providerkit/internal/escape"
)

// maxLayers is how many escapes deep a secret is found. A URL in a JSON body in
// a JSON error, printed with %q, takes four.
const maxLayers = 4

// A view is a message with some layers of escapes undone. Languages differ in
// what they escape and how, but all decode to the same text, so searching views
// needs no list of spellings.
type view struct {
	text string
	// origin[i] is where text[i] came from in the message. It has one more
	// entry, for the end.
	origin []int
}

// views yields the message, and then each different decoding of it.
func views(message string) iter.Seq[view] {
	return func(yield func(view) bool) {
		whole := view{message, make([]int, len(message)+1)}
		for i := range whole.origin {
			whole.origin[i] = i
		}
		seen := map[string]bool{message: true}
		level := []view{whole}
		for depth := 0; len(level) > 0; depth++ {
			var next []view
			for _, v := range level {
				if !yield(v) {
					return
				}
				if depth == maxLayers {
					continue
				}
				for _, scheme := range escape.Schemes() {
					text, origin := scheme.Decode(v.text)
					if seen[text] {
						continue
					}
					seen[text] = true
					for i, at := range origin {
						origin[i] = v.origin[at]
					}
					next = append(next, view{text, origin})
				}
			}
			level = next
		}
	}
}
