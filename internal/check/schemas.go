package check

import (
	"cmp"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/checks"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/module"
	"github.com/providerkit/providerkit/internal/check/report"
)

// schemas are those of a module's providers. The zero value knows none.
type schemas struct {
	all      map[string]*tfjson.ProviderSchema
	module   *module.Module
	compiled map[*tfjson.Schema]*block.Attribute
}

func newSchemas(all *tfjson.ProviderSchemas, m *module.Module) schemas {
	return schemas{all.Schemas, m, map[*tfjson.Schema]*block.Attribute{}}
}

func compile(s *tfjson.Schema) *block.Attribute {
	if s == nil {
		return nil
	}
	return block.Compile(s.Block)
}

func (s schemas) isOwn(source string) bool {
	return core.SameProvider(source, s.module.Source(s.module.ProviderName()))
}

// of returns the schema of a block of the module, or nil.
func (s schemas) of(kind, name string) *block.Attribute {
	var found *tfjson.Schema
	for source, p := range s.all {
		schema := map[string]map[string]*tfjson.Schema{
			"resource": p.ResourceSchemas, "data": p.DataSourceSchemas, "ephemeral": p.EphemeralResourceSchemas,
		}[kind][name]
		if kind == "provider" && core.SameProvider(source, s.module.Source(name)) {
			schema = p.ConfigSchema
		}
		if schema != nil && (found == nil || s.isOwn(source)) {
			found = schema
		}
	}
	if found != nil && s.compiled[found] == nil {
		s.compiled[found] = compile(found)
	}
	return s.compiled[found]
}

// resources returns the known types, with those of the subject's provider added.
func (s schemas) resources(known map[string]*tfjson.Schema) map[string]*tfjson.Schema {
	types := map[string]*tfjson.Schema{}
	maps.Copy(types, known)
	for source, p := range s.all {
		if s.isOwn(source) {
			maps.Copy(types, p.ResourceSchemas)
		}
	}
	return types
}

// removed returns a finding for each part of a resource that the new release lacks.
func removed(old, now *block.Attribute, ignored []string) (found report.Causes) {
	for _, path := range checks.Removed(old, now) {
		if !isIgnored(path, ignored) {
			found = append(found, report.Finding{
				Key: report.Key{Kind: string(checks.Upgrade), Attribute: path}, Steps: []string{},
				Expected: "The new release has each resource and attribute that the old one has.",
				Happened: "The new release lacks " + cmp.Or(path, "this resource type") + ", or no longer lets users set it.",
				Cure:     "Put it back, and deprecate it until the next major release. If this is that release, accept the finding.",
			})
		}
	}
	return found
}

func isIgnored(path string, ignored []string) bool {
	return slices.ContainsFunc(ignored, func(outer string) bool { return block.Within(path, outer) })
}
