package planmodifiers

import (
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/providerkit/providerkit/internal/timetext"
)

// EqualTime reports whether a and b are the same instant, whatever their zones and
// trailing zeros. Give it to [KeepSpelling]. It reads RFC 3339, also with a space for the
// T and with an offset such as +01 or +0100, and the dates of HTTP.
//
// A time with no zone equals only another with none, since the server's zone is not
// known. Text that is no time equals only itself.
func EqualTime(a, b string) bool {
	x, xZoned, okX := parseTime(a)
	y, yZoned, okY := parseTime(b)
	return a == b || okX && okY && xZoned == yZoned && x.Equal(y)
}

func parseTime(text string) (t time.Time, zoned, ok bool) {
	if t, err := time.Parse("Mon, 02 Jan 2006 15:04:05 GMT", text); err == nil {
		return t, true, true
	}
	text = strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, zone := range []string{"Z07:00", "Z0700", "Z07", ""} {
		for _, clock := range []string{"15:04:05", "15:04"} {
			if t, err := time.Parse("2006-01-02T"+clock+zone, text); err == nil {
				return t, zone != "", true
			}
		}
	}
	return t, false, false
}

// EqualDuration reports whether a and b are the same length of time. Give it to
// [KeepSpelling]. It reads Go's "1h30m", ISO 8601's "PT1H30M", words as in "90 minutes",
// and a clock's "01:30:00". A day is 24 hours, and a week is 7 days.
//
// Months and years have no fixed length, and a bare number other than 0 has no unit. So
// those, like any other text, equal only themselves.
func EqualDuration(a, b string) bool {
	x, y := parseDuration(a), parseDuration(b)
	return a == b || x != nil && y != nil && x.Cmp(y) == 0
}

const amount = `(\d+(?:\.\d*)?|\.\d+)`

var (
	isoDuration = regexp.MustCompile(`^P(?:[\d.]+[WD])*(?:T(?:[\d.]+[HMS])+)?$`)
	clockTime   = regexp.MustCompile(`(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$`)
	term        = regexp.MustCompile(`^` + amount + ` ?([a-zµμ]+) ?`)
)

// parseDuration returns nanoseconds, or nil. A time.Duration would overflow at 292 years.
func parseDuration(text string) *big.Rat {
	text, negative := strings.CutPrefix(text, "-")
	switch {
	case text == "0":
		return new(big.Rat)
	case isoDuration.MatchString(text):
		text = strings.ToLower(strings.Replace(text[1:], "T", "", 1))
	case negative && strings.Contains(text, " "):
		return nil // Some take the sign to be that of the first term alone.
	}
	var total *big.Rat
	for text = clockTime.ReplaceAllString(text, "${1}h${2}m${3}s"); text != ""; {
		match := term.FindStringSubmatch(text)
		if match == nil || timetext.Unit(match[2]) == 0 {
			return nil
		}
		n, ok := new(big.Rat).SetString(match[1])
		if !ok {
			return nil
		}
		if n.Mul(n, big.NewRat(int64(timetext.Unit(match[2])), 1)); total != nil {
			n.Add(n, total)
		}
		total, text = n, text[len(match[0]):]
	}
	if total != nil && negative {
		total.Neg(total)
	}
	return total
}
