package rule

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// An Outcome is all that a step may do. The zero one does nothing.
type Outcome struct {
	Writes []Write
	// Entry, unless it is nil, takes the place of the subject's entry.
	Entry *record.Entry

	// Update asks for an update although no argument changed. If nothing in the plan
	// can show one, the user is warned, with the Remedy.
	Update bool
	Remedy string
	// ForDefault says, in Decide, that the object is to follow a default of the provider's. If
	// that leads to a replacement, the object is planned again, with [Input.Pinned].
	ForDefault bool
	// Unedited is, in Send, what would have been sent for the subject had the user not
	// edited it. Update finds that in its state. If it is nil, that is the prior value.
	Unedited *tftypes.Value
	// Doubt asks the engine to call Read. In a plan, it says that the subject's prior value may be
	// only what the API answers in its place, and the step is run again with [Input.Shown]. In Send,
	// it says that the rule's other attributes may never have been read, and they get prior values.
	Doubt bool
	// Follows is, in Send, the attribute that has the server's share of what is sent. The
	// engine finds out what that has become since the plan, for [Input.Shown].
	Follows *schematree.Attribute
	// Replace lists the attributes because of which the resource is to be replaced.
	Replace []*schematree.Attribute

	Diagnostics []Diagnostic
}

// A Write sets an attribute that the rule has claimed. A null or unknown value
// need not have a type.
type Write struct {
	To    *schematree.Attribute
	Value tftypes.Value
}

// A Diagnostic is about an attribute. The engine gives it its path.
type Diagnostic struct {
	About *schematree.Attribute
	diag.Diagnostic
}

// Set writes v to an attribute, in place of any earlier write to it.
func (o *Outcome) Set(a *schematree.Attribute, v tftypes.Value) {
	for i := range o.Writes {
		if o.Writes[i].To == a {
			o.Writes[i].Value = v
			return
		}
	}
	o.Writes = append(o.Writes, Write{a, v})
}

// Written returns what has been written to an attribute, or null.
func (o *Outcome) Written(a *schematree.Attribute) tftypes.Value {
	for _, w := range o.Writes {
		if w.To == a {
			return w.Value
		}
	}
	return tftypes.Value{}
}

// SetNull writes null to an attribute.
func (o *Outcome) SetNull(a *schematree.Attribute) { o.Set(a, tftypes.Value{}) }

// SetUnknown writes an unknown value to an attribute.
func (o *Outcome) SetUnknown(a *schematree.Attribute) { o.Set(a, value.Unknown()) }

// Record sets the subject's entry.
func (o *Outcome) Record(e record.Entry) { o.Entry = &e }

// Warn adds a warning.
func (o *Outcome) Warn(about *schematree.Attribute, summary, format string, args ...any) {
	o.Diagnostics = append(o.Diagnostics, Diagnostic{about, diag.NewWarningDiagnostic(summary, fmt.Sprintf(format, args...))})
}

// Fail adds an error.
func (o *Outcome) Fail(about *schematree.Attribute, summary, format string, args ...any) {
	o.Diagnostics = append(o.Diagnostics, Diagnostic{about, diag.NewErrorDiagnostic(summary, fmt.Sprintf(format, args...))})
}

// Mistake adds an error that is the provider's fault.
func (o *Outcome) Mistake(about *schematree.Attribute, format string, args ...any) {
	o.Diagnostics = append(o.Diagnostics, Diagnostic{about, mistake.New(format, args...)})
}
