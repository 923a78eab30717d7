package identity

import (
	"context"
	"fmt"
	"maps"
	"math/big"
	"strings"
	"unicode"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

type values = map[string]tftypes.Value

// Trim removes the spaces around an id, and the byte order mark of a file that it came from.
func Trim(id string) string {
	return strings.TrimFunc(id, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
}

// ByIdentity reports whether the user gave an identity, and not an id.
func ByIdentity(req resource.ImportStateRequest) bool {
	return req.ID == "" && req.Identity != nil && !req.Identity.Raw.IsNull()
}

// Import stores the parts of the request's id or identity, and id, for Read to start from.
func (s *Scheme) Import(ctx context.Context, provider any, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	var given values
	var problem diag.Diagnostic
	if ByIdentity(req) {
		given = maps.Clone(value.Fields(req.Identity.Raw))
	} else {
		given, problem = s.split(ctx, Trim(req.ID))
	}
	for _, p := range s.first() {
		if problem == nil {
			given[p.name], problem = s.orDefault(ctx, p.Attribute, given[p.name], provider, ByIdentity(req))
		}
	}
	if problem != nil {
		resp.Diagnostics.Append(problem)
		return
	}
	if id, complete := s.spell(func(a *attribute) tftypes.Value { return given[a.Name] }); complete && s.id != nil {
		given["id"] = tftypes.NewValue(tftypes.String, id)
	}
	resp.State.Raw = object(resp.State.Raw.Type(), func(name string, _ tftypes.Type) tftypes.Value { return given[name] })
}

func (s *Scheme) split(ctx context.Context, id string) (values, diag.Diagnostic) {
	switch found := read(s.templates, id); len(found) {
	case 0:
		return nil, s.refusal("Invalid Import ID", "The id %.300q has no form that this resource accepts.", id)
	case 1:
		return s.typed(ctx, found[0])
	default:
		return nil, s.refusal("Ambiguous Import ID", "The id %.300q could mean %s, or %s. Use another form, or give an import block an identity with %s.",
			id, found[0], found[1], strings.Join(s.Parts(), " and "))
	}
}

// longestNumber is far beyond any id, and within the 512 bits that the core keeps.
const longestNumber = 100

func (s *Scheme) typed(ctx context.Context, r reading) (values, diag.Diagnostic) {
	parts := values{}
	for i, p := range r.parts {
		if parts[p.name] = tftypes.NewValue(tftypes.String, r.texts[i]); isNumber(p.Attribute) {
			if len(r.texts[i]) > longestNumber {
				return nil, s.refusal("Invalid Import ID", "The id's %s has too many digits.", p.name)
			}
			n, _ := new(big.Float).SetPrec(512).SetString(r.texts[i])
			parts[p.name] = tftypes.NewValue(tftypes.Number, n)
		}
		if _, err := p.Type.ValueFromTerraform(ctx, parts[p.name]); err != nil {
			return nil, s.refusal("Invalid Import ID", "The id's %s cannot be %.300q: %s.", p.name, r.texts[i], strings.TrimSuffix(err.Error(), "."))
		}
	}
	return parts, nil
}

// orDefault returns a part as it was given, or else its default.
func (s *Scheme) orDefault(ctx context.Context, a *attribute, v tftypes.Value, provider any, byIdentity bool) (tftypes.Value, diag.Diagnostic) {
	if value.Present(v) {
		if _, err := a.Type.ValueFromTerraform(ctx, v); err != nil || blank(v) {
			return v, diag.NewErrorDiagnostic("Invalid Import Identity", fmt.Sprintf("The identity's %s cannot be %.300s. Give the value that the object has.", a, value.Show(v)))
		}
		return v, nil
	}
	v, declared, err := rule.ProviderDefault(ctx, a, provider)
	if !declared {
		v = a.Default(ctx)
	}
	var why string
	switch {
	case err != nil:
		return v, mistake.New("ProviderDefault on %s %s.", a, err)
	case !blank(v), !byIdentity && !hasDefault(a): // Read finds that one out.
		return v, nil
	case !hasDefault(a):
		why = "which has no default"
	case v.IsKnown():
		why = "and the provider has no default for it"
	default:
		why = "and the provider's default for it is not known yet"
	}
	if byIdentity {
		return v, diag.NewErrorDiagnostic("Invalid Import Identity", fmt.Sprintf("The identity leaves out %s, %s. Add it to the identity.", a, why))
	}
	return v, s.refusal("Invalid Import ID", "The id leaves out %s, %s. Use a form that has it.", a, why)
}

// refusal is an error about an id, which ends with the accepted forms.
func (s *Scheme) refusal(summary, format string, args ...any) diag.Diagnostic {
	var forms strings.Builder
	for _, t := range s.templates {
		forms.WriteString("\n  " + t.text)
		for _, p := range t.parts {
			if isNumber(p.Attribute) {
				fmt.Fprintf(&forms, " (%s is a whole number)", p.name)
			}
		}
	}
	return diag.NewErrorDiagnostic(summary, fmt.Sprintf(format, args...)+"\n\nThe accepted forms are:"+forms.String())
}

// Recover returns the parts that an object lacks, as its id has them.
func (s *Scheme) Recover(ctx context.Context, state tftypes.Value) map[string]tftypes.Value {
	id, hasID := value.String(value.Field(state, "id"))
	if _, complete := s.ID(state); complete || !hasID || s.id == nil {
		return nil
	}
	parts, _ := s.split(ctx, id)
	for name, v := range parts {
		switch has := value.Field(state, name); {
		case value.Equal(has, v):
			delete(parts, name)
		case !has.IsNull():
			return nil // The id is in another form, which only looks like this one.
		}
	}
	return parts
}
