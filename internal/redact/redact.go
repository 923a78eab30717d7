// Package redact takes secrets out of messages. APIs quote the request in their
// errors, and the usual provider passes the text on.
//
// A secret is found as it is, without the white space around it, with other line
// endings, in base64, and however its special characters were escaped, as
// [escape.Find] describes. One that was cut short, hashed or otherwise transformed is
// not found.
package redact

import (
	"index/suffixarray"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/escape"
	"github.com/providerkit/providerkit/internal/value"
)

// Mask stands where a secret stood.
const Mask = "(redacted)"

// A Scrubber replaces a fixed set of secrets with [Mask]. It is safe for
// concurrent use, and its zero value changes nothing.
type Scrubber struct{ needles []needle }

// New returns a Scrubber for the secrets. It ignores a blank one. One of fewer
// than four bytes is in most sentences by chance, so it counts only in quotes.
func New(secrets ...string) Scrubber {
	var s Scrubber
	seen := map[needle]bool{}
	for _, secret := range secrets {
		for _, n := range needlesOf(secret) {
			if !seen[n] {
				seen[n] = true
				s.needles = append(s.needles, n)
			}
		}
	}
	return s
}

// Text returns text without the secrets. Those that overlap or touch become one
// [Mask], so no part of either is left.
func (s Scrubber) Text(text string) string {
	if len(s.needles) == 0 {
		return text
	}
	// reach[i] is the end of the longest secret that starts at text[i].
	reach := make([]int, len(text))
	for v := range views(text) {
		cover := func(start, end int) { reach[v.origin[start]] = max(reach[v.origin[start]], v.origin[end]) }
		// An index finds overlapping matches too, without a pass for each secret.
		index := suffixarray.New([]byte(v.text))
		// A message may be scrubbed twice, and a secret may be part of the mask.
		for _, at := range index.Lookup([]byte(Mask), -1) {
			cover(at, at+len(Mask))
		}
		for _, n := range s.needles {
			for _, at := range index.Lookup([]byte(n.text), -1) {
				cover(at+n.margin, at+len(n.text)-n.margin)
			}
			if run := escape.LongestRun(n.text); run == "" || len(index.Lookup([]byte(run), 1)) > 0 {
				for _, span := range n.escaped(v.text) {
					cover(span.Start, span.End)
				}
			}
		}
	}

	var clean strings.Builder
	maskedTo := -1
	for i, end := range reach {
		if end > i {
			if i > maskedTo {
				clean.WriteString(Mask)
			}
			maskedTo = max(maskedTo, end)
		}
		if i >= maskedTo {
			clean.WriteByte(text[i])
		}
	}
	return clean.String()
}

// FoundInAnyCase reports whether text holds a secret, if case is ignored.
func (s Scrubber) FoundInAnyCase(text string) bool {
	fold := func(s string) string { return strings.ToLower(strings.ToUpper(s)) }
	for v := range views(text) {
		folded := fold(v.text)
		for _, n := range s.needles {
			if n.text = fold(n.text); strings.Contains(folded, n.text) || len(n.escaped(folded)) > 0 {
				return true
			}
		}
	}
	return false
}

// Diagnostics returns a copy of diags without the secrets. Each keeps its
// severity and its path, and one that holds no secret is returned as it is.
func (s Scrubber) Diagnostics(diags diag.Diagnostics) diag.Diagnostics {
	diags = slices.Clone(diags)
	for i, d := range diags {
		if d == nil {
			continue
		}
		summary, detail := s.Text(d.Summary()), s.Text(d.Detail())
		if summary == d.Summary() && detail == d.Detail() {
			continue
		}
		diags[i] = diag.NewWarningDiagnostic(summary, detail)
		if d.Severity() == diag.SeverityError {
			diags[i] = diag.NewErrorDiagnostic(summary, detail)
		}
		if placed, ok := d.(diag.DiagnosticWithPath); ok {
			diags[i] = diag.WithPath(placed.Path(), diags[i])
		}
	}
	return diags
}

// Texts returns every known string and number inside v, in no fixed order. The keys
// of a map are names, and are left out.
func Texts(v tftypes.Value) []string {
	if s, ok := value.String(v); ok {
		return []string{s}
	}
	if n, ok := value.Number(v); ok {
		return []string{n.Text('f', -1)}
	}
	var all []string
	for _, part := range value.Fields(v) {
		all = append(all, Texts(part)...)
	}
	for _, part := range value.Elements(v) {
		all = append(all, Texts(part)...)
	}
	return all
}
