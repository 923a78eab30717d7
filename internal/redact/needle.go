package redact

import (
	"encoding/base64"
	"net/url"
	"strconv"
	"strings"
	"unicode"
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
}

// needlesOf returns the forms of a secret that no decoding of a message undoes.
func needlesOf(secret string) []needle {
	// file() keeps a final newline and a byte order mark, which servers drop.
	trimmed := strings.TrimFunc(secret, func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
	if trimmed == "" {
		return nil
	}
	forms := []string{secret, trimmed}
	if len(trimmed) >= shortestBare {
		// A stray % or \ just before a secret makes a decoder misread its start.
		quoted := strconv.Quote(trimmed)
		forms = append(forms, url.QueryEscape(trimmed), quoted[1:len(quoted)-1])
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
	if len(trimmed) >= shortestEncoded {
		forms = append(forms, inBase64(trimmed)...)
	}

	var needles []needle
	for _, form := range forms {
		if len(form) >= shortestBare {
			needles = append(needles, needle{text: form})
			continue
		}
		for _, quote := range []string{`"`, "'", "`"} {
			needles = append(needles, needle{text: quote + form + quote, margin: len(quote)})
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
