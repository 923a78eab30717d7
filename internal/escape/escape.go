// Package escape sees through the escapes that a secret meets on its way into a message.
//
// [Find] finds a secret however its special characters were escaped. A [Scheme]
// undoes one of the few kinds that also escape letters, or pile up in layers. Unlike a
// parser it takes any text, and leaves alone what it cannot read.
package escape

import (
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// A Scheme is one family of escapes.
type Scheme struct {
	// Name describes text that is escaped in this way, as in "URL-escaped".
	Name string

	starts   string // the bytes with which an escape can begin
	pattern  *regexp.Regexp
	unescape func(escape string) string
}

var (
	// The escapes of JSON, Go, Python and Rust. A surrogate pair is one escape.
	backslash = regexp.MustCompile(`^\\(?:u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|u[[:xdigit:]]{4}|` +
		`U[[:xdigit:]]{8}|u\{[[:xdigit:]]{1,6}\}|x[[:xdigit:]]{2}|[abfnrtv[:punct:]])`)
	percent = regexp.MustCompile(`^(?:%[[:xdigit:]]{2}|\+)`)
	entity  = regexp.MustCompile(`^&#?[[:alnum:]]{1,8};`)
)

// Schemes returns every scheme. There are two for URLs, because a plus sign is a
// space in a query and itself in a path.
func Schemes() []Scheme {
	return []Scheme{
		{"escaped", `\`, backslash, unescapeBackslash},
		{"URL-escaped", "%", percent, unescapePercent},
		{"URL-escaped", "%+", percent, unescapePercent},
		{"HTML-escaped", "&", entity, html.UnescapeString},
	}
}

// Decode undoes one layer of escapes. origin[i] is the offset in text from which
// decoded[i] came, and a last entry holds len(text). It is nil if text has no
// byte that could begin an escape.
func (s Scheme) Decode(text string) (decoded string, origin []int) {
	if !strings.ContainsAny(text, s.starts) {
		return text, nil
	}
	out := make([]byte, 0, len(text))
	origin = make([]int, 0, len(text)+1)
	for i := 0; i < len(text); {
		read, written := text[i:i+1], text[i:i+1]
		if strings.IndexByte(s.starts, text[i]) >= 0 {
			if escape := s.pattern.FindString(text[i:min(i+longest, len(text))]); escape != "" {
				read, written = escape, s.unescape(escape)
			}
		}
		out = append(out, written...)
		for range len(written) {
			origin = append(origin, i)
		}
		i += len(read)
	}
	return string(out), append(origin, len(text))
}

// longest is the length of the longest escape, a surrogate pair.
const longest = len(`\ud83d\ude00`)

func unescapeBackslash(escape string) string {
	if digits, ok := strings.CutPrefix(escape, `\u{`); ok {
		escape = `\U` + strings.Repeat("0", 9-len(digits)) + strings.TrimSuffix(digits, "}")
	}
	if text, err := strconv.Unquote(`"` + escape + `"`); err == nil {
		return text
	}
	var text string
	if json.Unmarshal([]byte(`"`+escape+`"`), &text) == nil {
		return text
	}
	return escape[1:] // such as \' or \$
}

func unescapePercent(escape string) string {
	text, _ := url.QueryUnescape(escape) // the pattern admits nothing invalid
	return text
}
