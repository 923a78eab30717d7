package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/providerkit/providerkit/internal/check/verdict"
)

// ParseAccepted reads a list of known findings. Each line has a kind and, unless
// the finding is about the whole resource, an attribute. A # begins a comment.
func ParseAccepted(text string) ([]Key, error) {
	if !utf8.ValidString(text) {
		return nil, fmt.Errorf("it is not in UTF-8")
	}
	var keys []Key
	for i, line := range strings.Split(strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		if len(words) > 2 || !slices.Contains(verdict.Kinds(), verdict.Kind(words[0])) {
			return nil, fmt.Errorf("line %d, %q, must be a kind and an attribute, as in \"missed-drift tags\"; the kinds are %s", i+1, strings.TrimSpace(line), verdict.Kinds())
		}
		keys = append(keys, Key{words[0], strings.Join(words[1:], "")})
	}
	return keys, nil
}
