package probe

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

var (
	// What follows such a phrase lists the allowed values, up to the refused one.
	listing     = regexp.MustCompile(`(?is)(?:one of|either|(?:valid|allowed|supported|possible|accepted) (?:values|options|types|choices))(?: are| include| is)?:?\s*(.*?)(?:[,;]? (?:but )?got\b|\.(?:\s|$)|\n\n|$)`)
	demand      = regexp.MustCompile(`must be ((?:"[^"]*"(?:,? or |, )?)+)`)
	quotedWord  = regexp.MustCompile("[\"'`]([^\"'`\\s,]{1,60})[\"'`]")
	separator   = regexp.MustCompile(`[\s,|\[\]()]+`)
	plainWord   = regexp.MustCompile(`^[\w.+-]+$`)
	lowerBound  = regexp.MustCompile(`(?i)(?:at least|between|range|greater than(?: or equal to)?|minimum(?: of| is)?) \(?(-?\d+)`)
	upperBound  = regexp.MustCompile(`(?i)(?:at most|\d+ (?:and|-|to)|less than or equal to|maximum(?: of| is)?) \(?(-?\d+)`)
	aboutOthers = regexp.MustCompile(`(?i)only one of|one of .* must be specified|attribute combination|none of`)
)

// namedIn returns the values that a refusal says are allowed, as the stock OneOf
// validators and many APIs do.
func namedIn(message string) []string {
	match := listing.FindStringSubmatch(message)
	if match == nil {
		match = demand.FindStringSubmatch(message)
	}
	if match == nil || aboutOthers.MatchString(message) {
		return nil
	}
	if words := quotedIn(match[1]); len(words) > 0 {
		return words
	}
	var words []string
	for _, word := range separator.Split(match[1], -1) {
		if plainWord.MatchString(word) && word != "or" && word != "and" {
			words = append(words, word)
		}
	}
	return words
}

// namedInDescription takes only words in quotes, since a description is prose.
func namedInDescription(description string) []string {
	if match := listing.FindStringSubmatch(description); match != nil && !aboutOthers.MatchString(description) {
		return quotedIn(match[1])
	}
	return nil
}

func quotedIn(text string) (words []string) {
	for _, match := range quotedWord.FindAllStringSubmatch(text, -1) {
		words = append(words, match[1])
	}
	return words
}

// boundsIn returns values at the limits that a refusal names: numbers, or strings
// of that length.
func boundsIn(t cty.Type, message string) (words []string) {
	bound := func(pattern *regexp.Regexp) (int, bool) {
		match := pattern.FindStringSubmatch(message)
		if match == nil {
			return 0, false
		}
		n, err := strconv.Atoi(match[1])
		return n, err == nil
	}
	low, hasLow := bound(lowerBound)
	high, hasHigh := bound(upperBound)
	switch {
	case t == cty.Number && hasLow && hasHigh:
		// The upper limit itself may be the dearest object that there is.
		return []string{strconv.Itoa(low), strconv.Itoa(min(low+1, high)), strconv.Itoa(min(low+2, high))}
	case t == cty.Number && hasLow:
		return []string{strconv.Itoa(low + 1), strconv.Itoa(2*low + 2)}
	case t == cty.Number && hasHigh:
		return []string{strconv.Itoa(high), strconv.Itoa(high - 1)}
	case t == cty.String && strings.Contains(message, "length") && (hasLow || hasHigh):
		length := max(low, min(high, 4))
		if length < 1 || length > 256 {
			return nil
		}
		return []string{strings.Repeat("Zu", length)[:length], strings.Repeat("Al", length)[:length]}
	}
	return nil
}
