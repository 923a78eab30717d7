package engine

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
)

// Unwrapped returns the rules in a served schema that have no effect, since no Wrap took them out.
func Unwrapped(served schema.Schema) (problems []error) {
	root, _, _ := schematree.Compile(served)
	root.Each(func(a *attribute) {
		for _, d := range rule.On(a) {
			if d.KeepsPrior == nil || inSequence(a) {
				problems = append(problems, fmt.Errorf("%s on %s has no effect, because the resource is not wrapped: "+
					"return its factory through providerkit.Wrap from the provider's Resources method", d.Name, a))
			}
		}
	})
	return problems
}

func inSequence(a *attribute) bool {
	return a.Parent != nil && (a.Parent.Nesting == schematree.List || a.Parent.Nesting == schematree.Set || inSequence(a.Parent))
}
