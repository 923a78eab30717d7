// Package mistake builds the diagnostic for a fault in a provider's own code, as
// opposed to one in the user's configuration.
package mistake

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
)

const (
	// Summary is the title of every such diagnostic.
	Summary = "Invalid Provider Implementation"

	blame = "\n\nThis is a mistake in the provider, not in your configuration. Please report it to the provider's developers."
)

// New returns an error whose detail says what is wrong and how to mend it, in
// whole sentences.
func New(format string, args ...any) diag.Diagnostic {
	return diag.NewErrorDiagnostic(Summary, fmt.Sprintf(format, args...)+blame)
}

// At is [New] for a mistake that concerns one attribute.
func At(p path.Path, format string, args ...any) diag.DiagnosticWithPath {
	return diag.WithPath(p, New(format, args...))
}

// Text returns what d says to the author, without the words meant for users.
func Text(d diag.Diagnostic) string { return strings.TrimSuffix(d.Detail(), blame) }
