package validators

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/nolog"
	"github.com/providerkit/providerkit/internal/redact"
	"github.com/providerkit/providerkit/internal/value"
)

// Redact runs validators on a secret. It accepts and refuses exactly what they do,
// null and unknown values included, but never shows the value, its length or its
// elements.
//
// What a validator reports is thrown away, since no search could find a value that
// it had cut short or transformed. In its place the user gets one error or warning
// with the validator's Description, so that should say what is expected. If the
// Description itself holds the value, as that of NoneOf does, the values in it are
// hidden. What a validator logs through tflog is dropped, and a panic becomes an
// error without its message.
//
// Each validator must suit the attribute, as a [validator.String] does a string.
// One that does not is reported as the provider's mistake.
func Redact(validators ...validator.Describer) Validator {
	return anyType{redaction{newInners(validators)}}
}

type redaction struct{ validators inners }

func (redaction) Description(context.Context) string {
	return "must pass validation that keeps its value secret"
}

func (r redaction) MarkdownDescription(ctx context.Context) string { return r.validators.markdown(ctx) }

func (r redaction) check(s subject) error { return r.validators.check(s) }

func (r redaction) apply(ctx context.Context, s subject) diag.Diagnostics {
	return r.validators.runRedacted(ctx, s)
}

// redactingKey marks the context of a redacted validator. A [When] in there
// redacts for itself, so that its condition is not thrown away with the rest.
type redactingKey struct{}

func isRedacting(ctx context.Context) bool { return ctx.Value(redactingKey{}) != nil }

func (all inners) runRedacted(ctx context.Context, s subject) diag.Diagnostics {
	ctx = context.WithValue(nolog.Context(ctx), redactingKey{}, true)
	var diags diag.Diagnostics
	for _, v := range all {
		diags.Append(v.runRedacted(ctx, s)...)
	}
	return diags
}

// misuseTitles are those with which the framework and its validators report a
// mistake of the author's, which must not be passed off as the user's.
var misuseTitles = []string{
	mistake.Summary,
	"Invalid Path Expression for Schema",
	"Invalid Validator Usage",
	"Invalid Validator for Element Type",
	"Invalid Validator for Element Value",
}

func (v inner) runRedacted(ctx context.Context, s subject) (diags diag.Diagnostics) {
	const hint = "the details may hold the secret, so run it by itself on a test value to see them"
	defer func() {
		if recover() != nil {
			diags = diag.Diagnostics{s.authorsMistake(fmt.Errorf("the %T panicked; %s", v.Describer, hint))}
		}
	}()
	expects := v.expects()
	// Append drops repeats, so the number of diagnostics does not count elements.
	for _, d := range s.run(ctx, v.Describer) {
		if _, ok := d.(vetted); ok {
			diags.Append(d)
		} else if slices.Contains(misuseTitles, d.Summary()) {
			diags.Append(s.authorsMistake(fmt.Errorf("the %T reports %q; %s", v.Describer, d.Summary(), hint)))
		} else {
			diags.Append(s.refusal(ctx, d.Severity(), expects))
		}
	}
	return diags
}

func (s subject) refusal(ctx context.Context, severity diag.Severity, expects string) diag.Diagnostic {
	summary, verdict := "Invalid Attribute Value", "is not valid"
	if severity == diag.SeverityWarning {
		summary, verdict = "Attribute Value Warning", "is accepted with a warning"
	}
	if expects = s.withoutValue(ctx, strings.TrimRight(expects, ". ")); expects == "" {
		expects = "see the provider's documentation for what it accepts"
	}
	detail := fmt.Sprintf("Attribute %s %s: %s. The value is secret, so it is not shown.", s.name(), verdict, expects)
	return vetted{s.report(severity, summary, detail)}
}

var quotedValues = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:,? "(?:[^"\\]|\\.)*")*`)

// withoutValue returns a description that does not hold the subject's value, or
// nothing. All quoted values go together, or the gap would point at the secret.
func (s subject) withoutValue(ctx context.Context, description string) string {
	v, err := s.value.ToTerraformValue(ctx)
	if err != nil {
		return ""
	}
	texts := textsOf(v)
	secrets := redact.New(texts...)
	// A blank value is nothing to search for, but its quotes still give it away.
	quotedBlank := func(text string) bool {
		quoted := strconv.Quote(text)
		return strings.TrimSpace(text) == "" && (strings.Contains(description, quoted) || strings.Contains(description, strconv.Quote(quoted)))
	}
	if !slices.ContainsFunc(texts, quotedBlank) && !secrets.FoundInAnyCase(description) {
		return description
	}
	if hidden := quotedValues.ReplaceAllString(description, "(hidden)"); !secrets.FoundInAnyCase(hidden) {
		return hidden
	}
	return ""
}

// textsOf returns each string in a value, and each number as a description may
// spell it.
func textsOf(v tftypes.Value) []string {
	texts := redact.Texts(v)
	_ = tftypes.Walk(v, func(_ *tftypes.AttributePath, part tftypes.Value) (bool, error) { // fails only if this function does
		if number, ok := value.Number(part); ok {
			// As the framework's float and number types print themselves.
			texts = append(texts, number.Text('f', 6), number.String())
		}
		return true, nil
	})
	return texts
}
