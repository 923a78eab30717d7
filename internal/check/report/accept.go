package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/providerkit/providerkit/internal/check/checks"
)

// ParseAccepted reads a list of known findings. Each line has a kind and, unless
// the finding is about the whole resource, an attribute. The attribute may follow
// a resource type and a dot, or the type may begin the line. A # begins a comment.
func ParseAccepted(text string) ([]Key, error) {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return nil, errors.New("it is not in UTF-8: save it again as UTF-8")
	}
	var keys []Key
	for i, line := range strings.Split(strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		isKind := func(word string) bool { return slices.Contains(checks.Kinds(), checks.Kind(word)) }
		if len(words) > 1 && len(words) < 4 && !isKind(words[0]) && isKind(words[1]) {
			words = []string{words[1], strings.Join(append([]string{strings.TrimSuffix(words[0], ":")}, words[2:]...), ".")}
		}
		if len(words) > 2 || !isKind(words[0]) {
			return nil, fmt.Errorf("line %d, %q, must be a kind and an attribute, as in \"missed-drift tags\"; the kinds are %s", i+1, strings.TrimSpace(line), checks.Kinds())
		}
		keys = append(keys, Key{words[0], strings.Join(words[1:], "")})
	}
	return keys, nil
}
