package check

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/verdict"
	"github.com/providerkit/providerkit/internal/leak"
	"github.com/providerkit/providerkit/internal/redact"
)

// A marker is a value of a secret attribute that is unusual enough to search for.
type marker struct {
	attribute *block.Attribute
	text      string
	// expr is the text in a configuration that stands for it.
	expr   string
	search leak.Search
}

func (l *lab) findMarkers(subjects []*block.Value) {
	for text, a := range l.sampler.Markers {
		l.markers = append(l.markers, marker{a, text, text, leak.For(text)})
	}
	// A shorter value of the user's could be in a log by chance.
	const unusual = 12
	for a := range l.schema.All() {
		for _, subject := range subjects {
			if value := subject.Get(a); a.Secret() && value != nil && value.Expr != "" {
				for _, text := range l.module.Texts(l.Env, value.Expr) {
					if len(text) >= unusual && !l.alsoPublic(subject, text) {
						l.markers = append(l.markers, marker{a, text, value.Expr, leak.For(text)})
					}
				}
			}
		}
	}
}

// alsoPublic reports whether an attribute that is no secret has the text too.
func (l *lab) alsoPublic(subject *block.Value, text string) bool {
	for a := range l.schema.All() {
		if value := subject.Get(a); !a.Secret() && value != nil && value.Expr != "" && a.Nesting == block.Leaf &&
			strings.Contains(strings.Join(l.module.Texts(l.Env, value.Expr), "\n"), text) {
			return true
		}
	}
	return false
}

// in reports whether data has the value itself. A digest is no leak here, since
// providers keep one to notice a change.
func (m marker) in(data string) bool {
	form, found := m.search.In(data)
	return found && strings.HasPrefix(form, "its value")
}

var caller = regexp.MustCompile(`@caller"?[=:]"?([^\s"]+)`)

// searchForLeaks looks for the markers of the copies that took part in a run. The
// text around one is never kept, since it may hold other secrets.
func (l *lab) searchForLeaks(jobs []*job, result core.Result) {
	if l.Log != nil {
		result.Log += l.Log()
	}
	for _, m := range l.markers {
		holders := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool {
			return !slices.ContainsFunc(j.trial.Probe.Steps[:max(1, len(j.trial.Steps))], func(config *block.Value) bool {
				value := config.Get(m.attribute)
				return value != nil && strings.Contains(value.Expr, m.expr)
			})
		})
		if len(holders) == 0 {
			continue
		}
		if m.in(result.Log) {
			place := "the provider's log"
			for line := range strings.Lines(result.Log) {
				if match := caller.FindStringSubmatch(line); match != nil && m.in(line) {
					place = "the provider's log, from " + match[1]
					break
				}
			}
			for _, j := range holders {
				j.sight(m, place)
			}
		}
		for _, d := range slices.Concat(result.Errors, result.Warnings) {
			if d.BlamesProvider() || d.Summary == core.PanicSummary || !m.in(d.Summary+"\n"+d.Detail) {
				continue
			}
			owner := copyName.FindString(d.Address + " " + d.File)
			for _, j := range holders {
				if owner == "" || owner == j.name {
					j.sight(m, "a diagnostic, titled "+block.Quote(d.Summary))
				}
			}
		}
		for _, j := range holders {
			if object, saved := j.object(); saved && m.attribute.WriteOnly {
				if text, _ := json.Marshal(object); m.in(string(text)) { // it came from JSON
					j.sight(m, "the state, as an attribute or in private state")
				}
			}
		}
	}
}

func (s *specimen) sight(m marker, place string) {
	if !slices.ContainsFunc(s.trial.Leaks, func(known verdict.Sighting) bool { return known.Attribute == m.attribute }) {
		s.trial.Leaks = append(s.trial.Leaks, verdict.Sighting{Attribute: m.attribute, Text: m.text, Step: max(0, len(s.trial.Steps)-1), Place: place})
	}
}

// learnSecrets adds the Sensitive values in state, which only a run can know.
func (l *lab) learnSecrets(resources []core.Resource) {
	var walk func(a *block.Attribute, value any)
	walk = func(a *block.Attribute, value any) {
		switch value := value.(type) {
		case string:
			if a.Sensitive {
				l.secrets = append(l.secrets, value)
			}
		case []any:
			for _, element := range value {
				walk(a, element)
			}
		case map[string]any:
			for key, element := range value {
				walk(a.Nearest(key), element)
			}
		}
	}
	for _, r := range resources {
		kind := "data"
		if r.Managed() {
			kind = "resource"
		}
		if schema := l.schemaOf(kind, r.Type()); schema != nil {
			for _, attributes := range r.Attributes() {
				walk(schema, attributes)
			}
		}
	}
}

func (l *lab) allSecrets() []string {
	secrets := slices.Clone(l.secrets)
	for _, secret := range l.secrets {
		// A heredoc is indented in the configuration, and a message may quote one line.
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= 8 && line != secret {
				secrets = append(secrets, line)
			}
		}
	}
	return secrets
}

func (l *lab) scrubber() redact.Scrubber { return redact.New(l.allSecrets()...) }

var reference = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

// withoutSecrets masks the secrets that the user wrote into a configuration,
// however they are spelled. Samples and references stay.
func (l *lab) withoutSecrets(a *block.Attribute, value *block.Value) *block.Value {
	switch {
	case a == nil || value.Verbatim:
		return value
	case value.Expr == "":
		clean := &block.Value{Keys: value.Keys, Fields: map[string]*block.Value{}}
		for _, item := range value.Items {
			clean.Items = append(clean.Items, l.withoutSecrets(a, item))
		}
		for name, field := range value.Fields {
			clean.Fields[name] = l.withoutSecrets(a.Child(name), field)
		}
		return clean
	case !a.Secret() || !value.Given || value.IsEmpty() || reference.MatchString(value.Expr):
		return value
	}
	return block.Expr(block.Masked(a.Type, redact.Mask))
}
