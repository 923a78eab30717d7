package validators

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// RequiredWhen refuses a configuration that leaves this attribute or block null
// while the condition is true. It waits while either is unknown, and does not
// apply inside an object or block that is itself absent.
func RequiredWhen(condition Condition) Validator {
	return anyType{presence{condition: orMissing(condition), wanted: isTrue}}
}

// ForbiddenWhen refuses a configuration that sets this attribute or block while
// the condition is true. It waits while either is unknown: an unknown value may
// yet prove null.
func ForbiddenWhen(condition Condition) Validator {
	return anyType{presence{condition: orMissing(condition), wanted: isFalse}}
}

// When runs the validators while the condition is true, and adds the condition to
// what they report. It waits while the condition is unknown. A null or unknown
// value goes to the validators as it would without When, and stock ones accept
// both: add [RequiredWhen] if the attribute must also be set.
//
// Each validator must suit the attribute, as a [validator.String] does a string.
// One that does not is reported as the provider's mistake, whatever the condition.
//
// If the attribute is Sensitive or write-only, is inside or contains one that is,
// or shares a set element with one, the validators run as under [Redact].
func When(condition Condition, validators ...validator.Describer) Validator {
	return anyType{conditional{orMissing(condition), newInners(validators)}}
}

// holds reports whether a rule under the condition applies to the subject.
func (s subject) holds(ctx context.Context, c Condition) bool {
	// The framework also validates the attributes of a single block that is
	// absent or unknown, and gives them as null.
	parent := configured(ctx, s.config.Raw, s.path.ParentPath().Expression().Steps(), nil)
	return len(parent) > 0 && parent[0].IsKnown() && c.evaluate(ctx, s) == isTrue
}

func (s subject) isSet() truth {
	dynamic, _ := s.value.(types.Dynamic)
	switch {
	case s.value.IsUnknown(), dynamic.IsUnderlyingValueUnknown():
		return isUnknown
	case s.value.IsNull(), dynamic.IsUnderlyingValueNull():
		return isFalse
	default:
		return isTrue
	}
}

type presence struct {
	condition Condition
	wanted    truth
}

func (p presence) Description(context.Context) string { return p.describe(wording{}) }

func (p presence) MarkdownDescription(context.Context) string {
	return p.describe(wording{values: true})
}

func (p presence) describe(w wording) string {
	if p.wanted == isTrue {
		return "must be set when " + p.condition.phrase(w, false)
	}
	return "must not be set when " + p.condition.phrase(w, false)
}

func (p presence) check(s subject) error { return p.condition.check(s) }

func (p presence) apply(ctx context.Context, s subject) diag.Diagnostics {
	if s.isSet() != -p.wanted || !s.holds(ctx, p.condition) {
		return nil
	}
	detail := fmt.Sprintf("Attribute %s %s.", s.name(), p.describe(wording{subject: &s}))
	return diag.Diagnostics{vetted{s.report(diag.SeverityError, "Invalid Attribute Combination", detail)}}
}

type conditional struct {
	condition  Condition
	validators inners
}

func (c conditional) Description(context.Context) string {
	return "must pass further validation when " + c.condition.phrase(wording{}, false)
}

func (c conditional) MarkdownDescription(ctx context.Context) string {
	return "when " + c.condition.phrase(wording{values: true}, false) + ": " + c.validators.markdown(ctx)
}

func (c conditional) check(s subject) error {
	if err := c.condition.check(s); err != nil {
		return err
	}
	return c.validators.check(s)
}

func (c conditional) apply(ctx context.Context, s subject) diag.Diagnostics {
	if !s.holds(ctx, c.condition) {
		return nil
	}
	run := c.validators.run
	if isRedacting(ctx) || s.exposesSecret(ctx) {
		run = c.validators.runRedacted
	}
	var diags diag.Diagnostics
	for _, d := range run(ctx, s) {
		at := s.path
		if withPath, ok := d.(diag.DiagnosticWithPath); ok {
			at = withPath.Path()
		}
		detail := d.Detail() + "\n\nThis applies when " + c.condition.phrase(wording{subject: &s}, false) + "."
		explained := diagnosticAt(at, d.Severity(), d.Summary(), detail)
		if _, ok := d.(vetted); ok {
			explained = vetted{explained}
		}
		diags.Append(explained)
	}
	return diags
}
