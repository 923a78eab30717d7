package runner

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/proxy"
	"github.com/providerkit/providerkit/internal/check/trial"
	"github.com/providerkit/providerkit/internal/leak"
)

// A Marker is a value of a secret attribute, to be searched for.
type Marker struct {
	Attribute *block.Attribute
	// Expr is what stands for Text in a configuration.
	Text, Expr string
	// Common says that the text could be in a log by chance.
	Common bool
}

// in reports whether data has the value itself. A digest is no leak here, since
// providers keep one to notice a change.
func (m Marker) in(data string) bool {
	form, found := leak.For(m.Text).In(data)
	return found && strings.HasPrefix(form, "its value")
}

// HeldBy reports whether a configuration gives the attribute this value.
func (m Marker) HeldBy(config *block.Value) bool {
	value := config.Get(m.Attribute)
	return value != nil && strings.Contains(value.Expr, m.Expr)
}

// sent says of each secret in a configuration whether one of the requests carried it.
func (r *Runner) sent(config *block.Value, exchanges []proxy.Exchange) map[*block.Attribute]bool {
	sent := map[*block.Attribute]bool{}
	for _, m := range r.Markers {
		if r.Proxy != nil && m.HeldBy(config) {
			sent[m.Attribute] = sent[m.Attribute] || slices.ContainsFunc(exchanges, func(e proxy.Exchange) bool { return m.in(string(e.Request)) })
		}
	}
	return sent
}

var caller = regexp.MustCompile(`@caller"?[=:]"?([^\s"]+)`)

// searchForLeaks looks for the markers of the copies that took part in a run. The
// text around one is never kept, since it may hold other secrets.
func (r *Runner) searchForLeaks(jobs []*job, result core.Result) {
	if r.Log != nil {
		result.Log += r.Log()
	}
	for _, m := range r.Markers {
		holders := where(jobs, func(j *job) bool {
			return !m.Common && slices.ContainsFunc(j.of.Steps[:max(1, len(j.of.trial.Steps))], m.HeldBy)
		})
		if len(holders) == 0 {
			continue
		}
		for _, j := range holders {
			j.of.trial.Marked = true
		}
		if m.in(result.Log) {
			detail := ""
			for line := range strings.Lines(result.Log) {
				if match := caller.FindStringSubmatch(line); match != nil && m.in(line) {
					detail = ", from " + match[1]
					break
				}
			}
			for _, j := range holders {
				j.of.sight(m, trial.InLog, detail)
			}
		}
		for _, d := range slices.Concat(result.Errors, result.Warnings) {
			if d.BlamesProvider() || d.Summary == core.PanicSummary || !m.in(d.Summary+"\n"+d.Detail) {
				continue
			}
			owner := copyName.FindString(d.Address + " " + d.File)
			for _, j := range where(holders, func(j *job) bool { return owner == "" || owner == j.name }) {
				j.of.sight(m, trial.InDiagnostic, ", titled "+block.Quote(d.Summary))
			}
		}
		for _, j := range holders {
			if object, saved := core.Subject(j.of.State); saved && m.Attribute.WriteOnly {
				if text, _ := json.Marshal(object); m.in(string(text)) { // it came from JSON
					j.of.sight(m, trial.InState, "")
				}
			}
		}
	}
}

func (s *specimen) sight(m Marker, place trial.Place, detail string) {
	if !slices.ContainsFunc(s.trial.Leaks, func(known trial.Sighting) bool { return known.Attribute == m.Attribute }) {
		s.trial.Leaks = append(s.trial.Leaks, trial.Sighting{Attribute: m.Attribute, Text: m.Text, Step: max(0, len(s.trial.Steps)-1), Place: place, Detail: detail})
	}
}
