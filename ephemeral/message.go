package ephemeral

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/timetext"
)

// Messages point to these attributes if the resource has them.
const (
	expiresAtAttribute   = "expires_at"
	minLifetimeAttribute = "min_lifetime"
	tokenFileAttribute   = "token_file"
)

// A resource is what messages know of an ephemeral resource. A provider is never
// told the name of a block, only its type.
type resource struct {
	typeName   string
	attributes []string // those of the three above that it has
}

func describe(typeName string, resp *ephemeral.OpenResponse) resource {
	r := resource{typeName: typeName}
	if resp.Result.Schema == nil {
		return r
	}
	declared := resp.Result.Schema.GetAttributes()
	for _, name := range []string{expiresAtAttribute, minLifetimeAttribute, tokenFileAttribute} {
		if declared[name] != nil {
			r.attributes = append(r.attributes, name)
		}
	}
	return r
}

func (r resource) String() string {
	if r.typeName == "" {
		return "an ephemeral resource"
	}
	return "ephemeral." + r.typeName
}

func (r resource) has(attribute string) bool { return slices.Contains(r.attributes, attribute) }

// on puts a diagnostic on the attribute, if the resource has it.
func (r resource) on(attribute string, d diag.Diagnostic) diag.Diagnostic {
	if r.has(attribute) {
		return diag.WithPath(path.Root(attribute), d)
	}
	return d
}

// remedies is indented, so that the CLI does not wrap it.
func (r resource) remedies() string {
	text := "An ephemeral block opens as early as it can, not when it is first used. You can:\n" +
		"  - add depends_on to the block, naming the slow resources, so that it opens later;\n" +
		"  - give late consumers a second block, with a depends_on of its own;\n" +
		"  - ask for a longer TTL, or a longer maximum"
	if r.has(tokenFileAttribute) {
		text += ";\n  - have consumers read " + tokenFileAttribute + " each time they need the token"
	}
	if r.has(expiresAtAttribute) && r.typeName != "" {
		text += ";\n  - stop a consumer from starting too late, with this precondition on it:\n" +
			"    timecmp(timestamp(), " + r.String() + ".NAME." + expiresAtAttribute + ") < 0"
		return text
	}
	return text + "."
}

func (r resource) mistake(err error) diag.Diagnostic {
	return mistake.New("The provider has a mistake in %s. %s", r, err)
}

// mistakeWarning is for a mistake that shows only once the consumers have done
// their work, which an error would not undo. It begins with the consequence.
func (r resource) mistakeWarning(err error, consequence string) diag.Diagnostic {
	d := r.mistake(err)
	return diag.NewWarningDiagnostic(d.Summary(), strings.TrimSpace(consequence+" "+d.Detail()))
}

func (r resource) notAcquired(err error) diag.Diagnostic {
	if isMistake(err) {
		return r.mistake(err)
	}
	detail := fmt.Sprintf("Opening %s failed: %s", r, sentence(err))
	if !errors.As(err, new(*fileError)) {
		return diag.NewErrorDiagnostic("Unable to Acquire Credential", detail)
	}
	fix := "Choose a path in a folder that exists and that you can write to."
	if errors.Is(err, errForeignFile) {
		fix = "It has not been touched. Give each block a path of its own, or delete the file if a run that was killed left it there."
	}
	return r.on(tokenFileAttribute, diag.NewErrorDiagnostic("Unable to Write Token File", detail+"\n\n"+fix))
}

func (r resource) fileShared(file string) diag.Diagnostic {
	return diag.NewErrorDiagnostic("Token File Used by Two Blocks", fmt.Sprintf(
		"Another block took over %q while %s was still open, so a consumer may have read the wrong token.\n\nGive each block a path of its own.", file, r))
}

func (r resource) fileNotRemoved(file string, err error) diag.Diagnostic {
	return diag.NewWarningDiagnostic("Token File Not Removed", fmt.Sprintf(
		"The token file of %s could not be removed: %s\n\nDelete %q, or the next run will refuse to overwrite it.", r, sentence(err), file))
}

// notRevoked reports the leak that will live longest.
func (r resource) notRevoked(leaks []leak) diag.Diagnostic {
	worst := slices.MaxFunc(leaks, func(a, b leak) int { return a.end().Compare(b.end()) })
	until := "until " + timetext.Time(worst.end())
	if slices.ContainsFunc(leaks, func(l leak) bool { return l.ttl <= 0 }) {
		until = "indefinitely"
	}
	what := "The credential"
	if len(leaks) > 1 {
		what = fmt.Sprintf("%d credentials", len(leaks))
	}
	detail := fmt.Sprintf("%s of %s could not be revoked, and may stay valid %s.", what, r, until)
	var names []string
	for _, l := range leaks {
		if l.name != "" {
			names = append(names, strconv.Quote(l.name))
		}
	}
	if slices.Sort(names); len(names) > 0 {
		detail += " On the server, look for " + strings.Join(slices.Compact(names), ", ") + "."
	}
	if isMistake(worst.err) {
		return r.mistakeWarning(worst.err, detail)
	}
	return diag.NewWarningDiagnostic("Credential Not Revoked", fmt.Sprintf(
		"%s Revoking failed: %s\n\nIf that is too long, revoke it on the server.", detail, sentence(worst.err)))
}

// sentence ends an error's text with one full stop.
func sentence(err error) string { return strings.TrimRight(err.Error(), ". \n") + "." }
