package validators

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/providerkit/providerkit/internal/mistake"
)

// A vetted diagnostic tells nothing of its attribute's value, so [Redact] lets it
// through.
type vetted struct{ diag.DiagnosticWithPath }

func (v vetted) Equal(other diag.Diagnostic) bool {
	if o, ok := other.(vetted); ok {
		other = o.DiagnosticWithPath
	}
	return v.DiagnosticWithPath.Equal(other)
}

func diagnosticAt(at path.Path, severity diag.Severity, summary, detail string) diag.DiagnosticWithPath {
	if severity == diag.SeverityWarning {
		return diag.NewAttributeWarningDiagnostic(at, summary, detail)
	}
	return diag.NewAttributeErrorDiagnostic(at, summary, detail)
}

// report returns a diagnostic on the subject.
func (s subject) report(severity diag.Severity, summary, detail string) diag.DiagnosticWithPath {
	return diagnosticAt(s.shownPath(), severity, summary, detail)
}

// shownPath is the path of the subject, or of the set that it is in: the path of
// an element is its value, secrets and all, and is logged, while the protocol
// cannot point into a set anyway.
func (s subject) shownPath() path.Path {
	at := s.path
	for slices.ContainsFunc(at.Expression().Steps(), isSetElement) {
		at = at.ParentPath()
	}
	return at
}

func (s subject) authorsMistake(err error) diag.Diagnostic {
	return vetted{mistake.At(s.shownPath(), "A validator of %s is wrong: %s.", s.name(), err)}
}

func (s subject) name() string { return nameOf(s.path.Expression().Steps()) }

// nameOf spells a path for a message, without the values of set elements.
func nameOf(steps path.ExpressionSteps) string {
	var b strings.Builder
	for _, step := range steps {
		switch step.(type) {
		case path.ExpressionStepParent:
		case path.ExpressionStepAttributeNameExact:
			b.WriteString("." + step.String())
		case path.ExpressionStepElementKeyValueExact:
			b.WriteString("[...]")
		case path.ExpressionStepElementKeyValueAny, path.ExpressionStepElementKeyStringAny:
			b.WriteString("[*]")
		default:
			b.WriteString(step.String())
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}
