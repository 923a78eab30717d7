package schematree

import (
	"context"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
)

// Stock names one of the framework's own plan modifiers.
type Stock string

// The stock modifiers that can fight a rule.
const (
	RequiresReplace             Stock = "RequiresReplace"
	RequiresReplaceIfConfigured Stock = "RequiresReplaceIfConfigured"
	UseStateForUnknown          Stock = "UseStateForUnknown"
)

// StockModifiers names the author's plan modifiers on a. Any other than those
// above, such as a RequiresReplaceIf, has the empty name.
func (a *Attribute) StockModifiers(ctx context.Context) (names []Stock) {
	if !a.HasModifiers() {
		return nil
	}
	// Their types are not exported, and the three that replace share one. But each
	// has the same description for all twelve types of value.
	known := map[string]Stock{
		stringplanmodifier.RequiresReplace().Description(ctx):             RequiresReplace,
		stringplanmodifier.RequiresReplaceIfConfigured().Description(ctx): RequiresReplaceIfConfigured,
		stringplanmodifier.UseStateForUnknown().Description(ctx):          UseStateForUnknown,
		stringplanmodifier.UseNonNullStateForUnknown().Description(ctx):   UseStateForUnknown,
	}
	for _, modifier := range a.Modifiers.Seq2() {
		var name Stock
		if d, ok := modifier.Interface().(planmodifier.Describer); ok &&
			strings.HasPrefix(reflect.TypeOf(d).PkgPath(), "github.com/hashicorp/terraform-plugin-framework/") {
			name = known[d.Description(ctx)]
		}
		names = append(names, name)
	}
	return names
}
