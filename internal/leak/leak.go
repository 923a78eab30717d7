// Package leak finds a secret, or an unsalted digest of it, in what a provider
// gives out. It looks under base64, hex, and escapes of any kind.
package leak

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/escape"
)

// maxLayers is how many encodings deep a search looks. A base64 digest in a JSON
// record in private state, quoted in a log entry, takes four.
const maxLayers = 5

// A Search looks for a secret by decoding whatever could be encoded, which finds
// it under any stack of encodings without listing their combinations.
type Search struct {
	secret  string
	needles []needle
	// shortest is the length of the shortest needle. No encoding shrinks one.
	shortest int
}

type needle struct{ name, data string }

// For returns the search for a secret, which must not be empty.
// White space around it, such as the newline that file() keeps, may have been dropped.
func For(secret string) Search {
	bare := cmp.Or(strings.TrimSpace(secret), secret)
	s := Search{secret: bare, shortest: min(len(bare), md5.Size), needles: []needle{{"its value", bare}}}
	for _, form := range slices.Compact([]string{secret, bare}) {
		b := []byte(form)
		m, s1, s256, s512 := md5.Sum(b), sha1.Sum(b), sha256.Sum256(b), sha512.Sum512(b)
		s.needles = append(s.needles,
			needle{"its MD5", string(m[:])}, needle{"its SHA-1", string(s1[:])},
			needle{"its SHA-256", string(s256[:])}, needle{"its SHA-512", string(s512[:])})
	}
	return s
}

// In reports whether data holds the secret, and in which form, such as
// "its SHA-256, in hex, in base64". The form with the fewest layers wins.
func (s Search) In(data string) (form string, found bool) {
	type text struct{ data, layers string }
	seen := map[string]bool{data: true}
	level := []text{{data: data}}
	for depth := 0; len(level) > 0; depth++ {
		var next []text
		for _, t := range level {
			for _, n := range s.needles {
				if strings.Contains(t.data, n.data) && (form == "" || n.data == s.secret) {
					return n.name + t.layers, true
				}
			}
			if form == "" && len(escape.Find(t.data, s.secret)) > 0 {
				form = "its value, escaped" + t.layers // unless a decoding can name the escapes
			}
			if depth == maxLayers {
				continue
			}
			s.decodings(t.data, func(layer, decoded string) {
				if len(decoded) >= s.shortest && !seen[decoded] {
					seen[decoded] = true
					next = append(next, text{decoded, ", " + layer + t.layers})
				}
			})
		}
		level = next
	}
	return form, form != ""
}

// decodings yields every reading of data with one layer of encoding removed. An
// encoded value may start anywhere in a run of its alphabet, so each run is read
// at every alignment. What decodes before an error is still worth a search.
func (s Search) decodings(data string, yield func(layer, decoded string)) {
	for _, run := range runs(data, base64Digit, s.shortest) {
		for start := range min(4, len(run)) {
			digits := run[start:]
			if len(digits)%4 == 1 {
				digits = digits[:len(digits)-1]
			}
			decoded, _ := base64.RawStdEncoding.DecodeString(digits)
			yield("in base64", string(decoded))
		}
	}
	for _, run := range runs(data, hexDigit, 2*s.shortest) {
		for start := range 2 {
			decoded, _ := hex.DecodeString(run[start:])
			yield("in hex", string(decoded))
		}
	}
	for _, scheme := range escape.Schemes() {
		decoded, _ := scheme.Decode(data)
		yield(scheme.Name, decoded)
	}
}

// What a digit function returns for a byte that is no digit.
const (
	endsRun   = 0
	separator = 1 // is dropped, and the run goes on
)

// runs returns the runs in data of at least shortest digits.
func runs(data string, digit func(byte) byte, shortest int) []string {
	var all []string
	var run []byte
	for _, c := range []byte(data + "\x00") {
		switch d := digit(c); d {
		case separator:
		case endsRun:
			if len(run) >= shortest {
				all = append(all, string(run))
			}
			run = run[:0]
		default:
			run = append(run, d)
		}
	}
	return all
}

// base64Digit reads both alphabets as the standard one, and joins wrapped lines.
func base64Digit(c byte) byte {
	switch {
	case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '+', c == '/':
		return c
	case c == '-':
		return '+'
	case c == '_':
		return '/'
	case c == '\n', c == '\r':
		return separator
	}
	return endsRun
}

// hexDigit also reads fingerprints, which have colons or spaces between bytes.
func hexDigit(c byte) byte {
	switch {
	case 'a' <= c && c <= 'f', 'A' <= c && c <= 'F', '0' <= c && c <= '9':
		return c
	case c == ':', c == ' ':
		return separator
	}
	return endsRun
}

// Text returns the strings, numbers and keys in a value, with a NUL after each,
// for [Search.In].
func Text(value tftypes.Value) string {
	var b strings.Builder
	_ = tftypes.Walk(value, func(at *tftypes.AttributePath, v tftypes.Value) (bool, error) { // fails only if this function does
		var text string
		var number big.Float
		switch key := at.LastStep().(type) {
		case tftypes.ElementKeyString:
			b.WriteString(string(key) + "\x00")
		case tftypes.AttributeName: // a key of the user's, in a dynamic attribute
			b.WriteString(string(key) + "\x00")
		}
		switch {
		case v.IsNull() || !v.IsKnown():
		case v.Type().Is(tftypes.String) && v.As(&text) == nil:
			b.WriteString(text + "\x00")
		case v.Type().Is(tftypes.Number) && v.As(&number) == nil:
			b.WriteString(number.Text('f', -1) + "\x00")
		}
		return true, nil
	})
	return b.String()
}
