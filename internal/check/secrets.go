package check

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/module"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/runner"
	"github.com/providerkit/providerkit/internal/redact"
)

// secrets are the texts that must not be in a report.
type secrets []string

// markers returns the values of the subject's secrets, to be searched for.
func (s *session) markers(sampler *probe.Sampler) (markers []runner.Marker) {
	for text, a := range sampler.Markers {
		markers = append(markers, runner.Marker{Attribute: a, Text: text, Expr: text})
	}
	// A shorter value of the user's could be in a log by chance.
	const unusual = 12
	texts := func(a *block.Attribute, subject *block.Value) []string {
		if value := subject.Get(a); value != nil && value.Expr != "" && (a.Secret() || a.Nesting == block.Leaf) {
			return s.module.Texts(s.Env, value.Expr)
		}
		return nil
	}
	for _, subject := range s.subjects {
		var public []string
		for a := range s.schema.All() {
			if !a.Secret() {
				public = append(public, texts(a, subject)...)
			}
		}
		for a := range s.schema.All() {
			for _, text := range texts(a, subject) {
				if a.Secret() && text != "" && !strings.Contains(strings.Join(public, "\n"), text) {
					markers = append(markers, runner.Marker{Attribute: a, Text: text, Expr: subject.Get(a).Expr, Common: len(text) < unusual})
				}
			}
		}
	}
	return markers
}

// evaluate learns the secrets that only the CLI can work out, such as the value of
// jsondecode(file(...)).
func (s *session) evaluate(ctx context.Context, hidden []module.Hidden) {
	var expressions []string
	for _, h := range hidden {
		expressions = append(expressions, h.Expr)
	}
	for i, value := range s.workspace.Evaluate(ctx, expressions) {
		s.secrets.learn(&block.Attribute{Sensitive: hidden[i].Secret}, value)
	}
}

// stored learns the Sensitive values in state.
func (s *session) stored(resources []core.Resource) {
	for _, r := range resources {
		kind := "data"
		if r.Managed() {
			kind = "resource"
		}
		if schema := s.schemas.of(kind, r.Type()); schema != nil {
			for _, attributes := range r.Attributes() {
				s.secrets.learn(schema, attributes)
			}
		}
	}
}

func (s *secrets) learn(a *block.Attribute, value any) {
	switch value := value.(type) {
	case string:
		found := module.Embedded(value)
		// The samples are no secrets, and a finding is clearer with them.
		if a.Sensitive && !probe.IsSample(value) {
			found = append(found, value)
		}
		for _, secret := range found {
			if !slices.Contains(*s, secret) {
				*s = append(*s, secret)
			}
		}
	case []any:
		for _, element := range value {
			s.learn(a, element)
		}
	case map[string]any:
		for key, element := range value {
			s.learn(a.Nearest(key), element)
		}
	}
}

func (s secrets) scrubber() redact.Scrubber {
	all := slices.Clone(s)
	for _, secret := range s {
		// A heredoc is indented in the configuration, and a message may quote one line.
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= 8 && line != secret {
				all = append(all, line)
			}
		}
	}
	return redact.New(all...)
}

var reference = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

// withoutSecrets masks the secrets that the user wrote into a configuration,
// however they are spelled. Samples and references stay.
func withoutSecrets(a *block.Attribute, value *block.Value) *block.Value {
	switch {
	case a == nil || value.Verbatim:
		return value
	case value.Expr == "":
		clean := &block.Value{Keys: value.Keys, Fields: map[string]*block.Value{}}
		for _, item := range value.Items {
			clean.Items = append(clean.Items, withoutSecrets(a, item))
		}
		for name, field := range value.Fields {
			clean.Fields[name] = withoutSecrets(a.Child(name), field)
		}
		return clean
	case !a.Secret() || !value.Given || value.IsEmpty() || reference.MatchString(value.Expr):
		return value
	}
	return block.Expr(block.Masked(a.Type, redact.Mask))
}
