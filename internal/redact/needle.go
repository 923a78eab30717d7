package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/providerkit/providerkit/internal/escape"
)

const (
	// shortestBare keeps a secret such as "a" from garbling a message, and from
	// being given away by the gaps that it would leave.
	shortestBare = 4

	// shortestEncoded keeps the base64 of a secret from matching a word.
	shortestEncoded = 8

	// shortestLine is the length from which one line of a longer secret is worth
	// hiding alone. A parser quotes the line that it stopped at.
	shortestLine = 16

	byteOrderMark = '\uFEFF'
)

// A needle is a text to look for. The margin at each end of it must be there
// too, but is not masked.
type needle struct {
	text   string
	margin int
	// loose lets the text's special characters be escaped in any way.
	loose bool
}

// escaped returns where the needle is in text with its special characters escaped,
// less the margins.
func (n needle) escaped(text string) []escape.Span {
	if !n.loose {
		return nil
	}
	quote, secret := n.text[:n.margin], n.text[n.margin:len(n.text)-n.margin]
	return slices.DeleteFunc(escape.Find(text, secret), func(s escape.Span) bool {
		return !strings.HasSuffix(text[:s.Start], quote) || !strings.HasPrefix(text[s.End:], quote)
	})
}

// needlesOf returns the forms of a secret that no decoding of a message undoes.
func needlesOf(secret string) []needle {
	// file() keeps a final newline and a byte order mark, which servers drop.
	trimmed := strings.TrimFunc(secret, func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
	if trimmed == "" {
		return nil
	}
	forms := []string{secret, trimmed}
	// Nothing marks the end of an escape that begins or ends the secret.
	if core := strings.TrimFunc(trimmed, escape.Special); escape.Distinctive(core) && core != trimmed {
		forms = append(forms, core)
	}
	if lines := strings.Split(strings.ReplaceAll(trimmed, "\r\n", "\n"), "\n"); len(lines) > 1 {
		for _, ending := range []string{"\n", "\r\n", " ", ""} {
			forms = append(forms, strings.Join(lines, ending))
		}
		for _, line := range lines {
			if line = strings.TrimSpace(line); len(line) >= shortestLine {
				forms = append(forms, line)
			}
		}
	}

	var needles []needle
	if len(trimmed) >= shortestBare {
		// A stray % or \ just before a secret makes a decoder misread its start.
		quoted := strconv.Quote(trimmed)
		needles = append(needles, needle{text: url.QueryEscape(trimmed)}, needle{text: quoted[1 : len(quoted)-1]})
	}
	if len(trimmed) >= shortestEncoded {
		for _, digits := range inBase64(trimmed) {
			needles = append(needles, needle{text: digits})
		}
	}
	for _, form := range forms {
		// White space around a secret would match whatever follows it.
		loose := form == strings.TrimSpace(form)
		if len(form) >= shortestBare {
			needles = append(needles, needle{text: form, loose: loose})
			continue
		}
		for _, quote := range []string{`"`, "'", "`"} {
			needles = append(needles, needle{text: quote + form + quote, margin: len(quote), loose: loose})
		}
	}
	return needles
}

// inBase64 returns the digits that the secret alone decides, for each of the
// three offsets at which it can stand in a longer text, such as "user:password".
func inBase64(secret string) []string {
	var forms []string
	for offset := range 3 {
		data := append(make([]byte, offset), secret...)
		first, end := (offset*8+5)/6, len(data)*8/6
		for _, alphabet := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			forms = append(forms, alphabet.EncodeToString(data)[first:end])
		}
	}
	return forms
}
