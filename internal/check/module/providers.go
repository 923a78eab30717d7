package module

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// sources returns the source address of each required provider, by local name.
func (m *Module) sources() map[string]string {
	sources := map[string]string{}
	for _, i := range m.kept("required_providers") {
		for name, a := range i.body.Attributes {
			// The whole object cannot be evaluated if it has configuration_aliases.
			pairs, _ := hcl.ExprMap(a.Expr)
			for _, pair := range pairs {
				key, _ := pair.Key.Value(nil)
				if value, _ := pair.Value.Value(nil); key.RawEquals(cty.StringVal("source")) && value.Type() == cty.String && value.IsKnown() {
					sources[name] = strings.ToLower(value.AsString())
				}
			}
		}
	}
	return sources
}

// Source returns the source address by which the module knows a provider of this
// type, such as "vault". The host may be missing.
func (m *Module) Source(providerType string) string {
	sources := m.sources()
	if source := sources[providerType]; strings.HasSuffix(source, "/"+providerType) {
		return source
	}
	for _, source := range sources {
		if strings.HasSuffix(source, "/"+providerType) {
			return source
		}
	}
	if source, renamed := sources[providerType]; renamed {
		return source
	}
	return "hashicorp/" + providerType
}

// Requires reports whether the module names a provider of this type among those it needs.
func (m *Module) Requires(providerType string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.sources())), func(source string) bool { return strings.HasSuffix(source, "/"+providerType) })
}

// ProviderName returns the local name of the subject's provider.
func (m *Module) ProviderName() string {
	if a := m.subjects[0].body.Attributes["provider"]; a != nil {
		if e, ok := a.Expr.(*hclsyntax.ScopeTraversalExpr); ok {
			return e.Traversal.RootName()
		}
	}
	name, _, _ := strings.Cut(m.Type, "_")
	return name
}

// CallsModules reports whether the module has module blocks, which must be installed.
func (m *Module) CallsModules() bool { return len(m.kept("module")) > 0 }

// ProviderArgument returns the line that chooses the subject's provider, if it has one.
func (m *Module) ProviderArgument() string {
	if a := m.subjects[0].body.Attributes["provider"]; a != nil {
		return string(a.SrcRange.SliceBytes(m.subjects[0].source)) + "\n"
	}
	return ""
}
