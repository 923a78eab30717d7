package module

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func (m *Module) findSubjects() error {
	var others []*item
	for _, i := range m.kept("resource") {
		switch {
		case len(i.labels) != 2:
			return fmt.Errorf("%s: a resource block needs two labels, its type and its name", i.place())
		case i.overrides():
		case i.labels[1] == "subject":
			m.subjects = append(m.subjects, i)
		case strings.HasPrefix(i.labels[1], "subject_"):
			others = append(others, i)
		}
	}
	if len(m.subjects) > 1 {
		return fmt.Errorf(`more than one resource block is named "subject", at %s and %s: keep one, and check the other in a module of its own`,
			m.subjects[0].place(), m.subjects[1].place())
	}
	if len(m.subjects) == 0 {
		m.subjects, others = m.exampleSubjects(), nil
	}
	if len(m.subjects) == 0 {
		return errors.New(`the module has no resource named "subject", and none of the type after which its folder is named: give that name to the block to check, as in resource "cloud_bucket" "subject"`)
	}
	m.Type = m.subjects[0].labels[0]
	for _, i := range others {
		// One of another type is an ordinary prerequisite.
		if i.labels[0] == m.Type {
			m.subjects = append(m.subjects, i)
		}
	}
	for _, i := range m.subjects {
		for _, meta := range []string{"count", "for_each"} {
			if i.body.Attributes[meta] != nil {
				return fmt.Errorf("%s: %s has %s, but it must be one object, which providercheck copies by itself: remove %[3]s, and put var.unique in the object's name",
					i.place(), i.address(), meta)
			}
		}
	}
	return nil
}

// prune marks what must not be in the scratch module: the backend, the subjects,
// and whatever needs a subject.
func (m *Module) prune() error {
	gone := map[string]bool{}
	for _, i := range m.subjects {
		i.dropped, gone[i.address()] = true, true
	}
	for _, i := range m.items {
		switch i.kind {
		case "backend", "cloud", "state_store", "encryption", "output", "check", "moved", "removed":
			i.dropped = true
		case "import":
			return fmt.Errorf("%s: an import block would adopt an existing object, and providercheck destroys all that it manages: remove the block, or read the object with a data source", i.place())
		}
	}
	needsGone := func(i *item) bool { return slices.ContainsFunc(i.references(), func(r string) bool { return gone[r] }) }
	for again := true; again; {
		again = false
		for _, i := range m.items {
			// A block goes together with its overrides. Providers may share an address.
			known := gone[i.address()] && i.kind != "provider"
			if i.dropped || !known && !needsGone(i) {
				continue
			}
			i.dropped, gone[i.address()], again = true, true, true
			if i.kind != "local" && !known {
				m.Notes = append(m.Notes, fmt.Sprintf("%s was left out, because it depends on the subject.", i.address()))
			}
		}
	}
	for _, i := range m.subjects {
		if needsGone(i) {
			return fmt.Errorf("%s: %s depends on a subject block, and those are never made as they are written: give it values of its own", i.place(), i.address())
		}
	}
	return nil
}

func (i *item) references() []string {
	if i.expr != nil {
		return references(i.expr)
	}
	return references(i.body)
}

// references returns the addresses that a piece of HCL refers to.
func references(n hclsyntax.Node) (addresses []string) {
	eachReference(n, func(address string, _ hcl.Range) { addresses = append(addresses, address) })
	return addresses
}

func eachReference(n hclsyntax.Node, visit func(address string, at hcl.Range)) {
	_ = hclsyntax.VisitAll(n, func(n hclsyntax.Node) hcl.Diagnostics { // fails only if this function does
		e, ok := n.(*hclsyntax.ScopeTraversalExpr)
		if !ok {
			return nil
		}
		names, length := []string{e.Traversal.RootName()}, 2
		if names[0] == "data" || names[0] == "ephemeral" {
			length = 3
		}
		if len(e.Traversal) < length {
			return nil
		}
		for _, step := range e.Traversal[1:length] {
			switch step := step.(type) {
			case hcl.TraverseAttr:
				names = append(names, step.Name)
			case hcl.TraverseIndex:
				if step.Key.Type() == cty.String {
					names = append(names, step.Key.AsString())
				}
			}
		}
		visit(strings.Join(names, "."), e.Traversal[:length].SourceRange())
		return nil
	})
}
