package engine

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// shortestScrubbed keeps a value such as "a" from garbling a message, and from
// being given away by the gaps that it would leave.
const shortestScrubbed = 4

// scrub takes the secrets that have a rule out of the diagnostics. APIs quote the
// request in their errors, and the usual provider passes the text on.
func (c *call) scrub() {
	if len(*c.diags) == 0 || !c.hasRules() {
		return
	}
	var spellings []string
	for _, holder := range []tftypes.Value{c.config, c.prior} {
		search := *c
		search.value = holder
		search.walk(false, func(s Slot) {
			if s.owner != nil && (s.Sensitive || s.WriteOnly) {
				spellings = appendSpellings(spellings, s.Value)
			}
		})
	}
	// The longest goes first, in case one secret begins with another.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, spelling := range spellings {
		pairs = append(pairs, spelling, "(redacted)")
	}
	replacer := strings.NewReplacer(pairs...)

	for i, d := range *c.diags {
		summary, detail := replacer.Replace(d.Summary()), replacer.Replace(d.Detail())
		if summary == d.Summary() && detail == d.Detail() {
			continue
		}
		var clean diag.Diagnostic = diag.NewWarningDiagnostic(summary, detail)
		if d.Severity() == diag.SeverityError {
			clean = diag.NewErrorDiagnostic(summary, detail)
		}
		if placed, ok := d.(diag.DiagnosticWithPath); ok {
			clean = diag.WithPath(placed.Path(), clean)
		}
		(*c.diags)[i] = clean
	}
}

func appendSpellings(spellings []string, v tftypes.Value) []string {
	for _, part := range value.Fields(v) {
		spellings = appendSpellings(spellings, part)
	}
	for _, part := range value.Elements(v) {
		spellings = appendSpellings(spellings, part)
	}
	s, _ := value.String(v)
	if len(s) < shortestScrubbed {
		return spellings
	}
	spellings = append(spellings, s, url.QueryEscape(s))
	inJSON, _ := json.Marshal(s)
	for _, quoted := range []string{string(inJSON), strconv.Quote(s)} {
		once := quoted[1 : len(quoted)-1]
		twice := strconv.Quote(once) // as when a JSON body is printed with %q
		spellings = append(spellings, once, twice[1:len(twice)-1])
	}
	return spellings
}
