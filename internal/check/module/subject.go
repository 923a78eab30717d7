package module

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/providerkit/providerkit/internal/check/block"
)

// Subjects returns the configuration of the subject, then that of each subject_* block.
func (m *Module) Subjects(schema *block.Attribute) ([]*block.Value, error) {
	var values []*block.Value
	for _, i := range m.subjects {
		value, err := m.config(i.address(), schema)
		if err != nil {
			return nil, err
		}
		// These would keep a copy from being destroyed, or run commands for each.
		for _, meta := range []string{"lifecycle", "provisioner", "connection"} {
			if value.Fields[meta] != nil && schema.Child(meta) == nil {
				value = value.WithField(meta, nil)
				m.Notes = append(m.Notes, fmt.Sprintf("The %s block of %s was left out of its copies.", meta, i.address()))
			}
		}
		values = append(values, value)
	}
	return values, nil
}

// config returns the arguments of a resource block, with those of its overrides over them.
func (m *Module) config(address string, schema *block.Attribute) (*block.Value, error) {
	value := &block.Value{}
	for _, overrides := range []bool{false, true} {
		for _, i := range m.items {
			if i.kind != "resource" || i.address() != address || i.overrides() != overrides {
				continue
			}
			if i.member != nil {
				if err := i.translate(schema); err != nil {
					return nil, err
				}
			}
			for name := range i.body.Attributes {
				value = value.WithField(name, nil) // it may be null
			}
			for name, field := range m.object(schema, i.body, i.source).Fields {
				value = value.WithField(name, field)
			}
		}
	}
	return value, nil
}

func (m *Module) object(schema *block.Attribute, body *hclsyntax.Body, source []byte) *block.Value {
	fields := map[string]*block.Value{}
	for name, a := range body.Attributes {
		if value := m.value(schema.Child(name), a.Expr, source); value != nil {
			fields[name] = value
		}
	}
	groups := map[string][]*hclsyntax.Block{}
	for _, b := range body.Blocks {
		name := b.Type
		if name == "dynamic" && len(b.Labels) == 1 {
			name = b.Labels[0]
		}
		groups[name] = append(groups[name], b)
	}
	for name, group := range groups {
		fields[name] = m.blocks(schema.Child(name), group, source)
	}
	return &block.Value{Fields: fields}
}

func (m *Module) blocks(schema *block.Attribute, group []*hclsyntax.Block, source []byte) *block.Value {
	value := &block.Value{}
	if schema == nil || !schema.IsBlock || slices.ContainsFunc(group, func(b *hclsyntax.Block) bool {
		return b.Type == "dynamic" || (len(b.Labels) == 1) != (schema.Nesting == block.Map)
	}) {
		var texts []string
		for _, b := range group {
			texts = append(texts, string(b.Range().SliceBytes(source)))
			value.Unique = value.Unique || m.usesUnique(b.Body, nil)
		}
		value.Expr, value.Verbatim = strings.Join(texts, "\n"), true
		return value
	}
	for _, b := range group {
		value.Items = append(value.Items, m.object(schema, b.Body, source))
		if schema.Nesting == block.Map {
			value.Keys = append(value.Keys, block.Quote(b.Labels[0]))
		}
	}
	return value
}

func (m *Module) value(schema *block.Attribute, expr hclsyntax.Expression, source []byte) *block.Value {
	text := string(expr.Range().SliceBytes(source))
	if text == "null" {
		return nil
	}
	if schema != nil && schema.Nesting != block.Leaf && !schema.IsBlock {
		if value, ok := m.nested(schema, expr, source); ok {
			return value
		}
	}
	return &block.Value{Expr: text, Given: true, Unique: m.usesUnique(expr, nil)}
}

// nested takes a nested attribute apart, if its objects are written out.
func (m *Module) nested(schema *block.Attribute, expr hclsyntax.Expression, source []byte) (*block.Value, bool) {
	value := &block.Value{}
	var elements []hclsyntax.Expression
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		// One step only, since locals may form a cycle.
		if local := m.local(strings.Join(references(e), "")); local != nil && len(e.Traversal) == 2 {
			if _, again := local.expr.(*hclsyntax.ScopeTraversalExpr); !again {
				return m.nested(schema, local.expr, local.source)
			}
		}
		return nil, false
	case *hclsyntax.TupleConsExpr:
		if elements = e.Exprs; schema.Nesting != block.List && schema.Nesting != block.Set {
			return nil, false
		}
	case *hclsyntax.ObjectConsExpr:
		if schema.Nesting != block.Map {
			elements = []hclsyntax.Expression{e}
			break
		}
		for _, pair := range e.Items {
			value.Keys = append(value.Keys, string(pair.KeyExpr.Range().SliceBytes(source)))
			elements = append(elements, pair.ValueExpr)
		}
	default:
		return nil, false
	}
	for _, element := range elements {
		object, ok := element.(*hclsyntax.ObjectConsExpr)
		if !ok {
			return nil, false
		}
		item := &block.Value{}
		for _, pair := range object.Items {
			name := strings.Trim(string(pair.KeyExpr.Range().SliceBytes(source)), `"`)
			if schema.Child(name) == nil {
				return nil, false
			}
			item = item.WithField(name, m.value(schema.Child(name), pair.ValueExpr, source))
		}
		value.Items = append(value.Items, item)
	}
	return value, true
}

func (m *Module) local(address string) *item {
	if name, ok := strings.CutPrefix(address, "local."); ok {
		return m.locals[name]
	}
	return nil
}

// usesUnique follows locals. Those on the way are passed along, in case of a cycle.
func (m *Module) usesUnique(n hclsyntax.Node, way []*item) bool {
	return slices.ContainsFunc(references(n), func(address string) bool {
		local := m.local(address)
		return address == "var.unique" || local != nil && !slices.Contains(way, local) && m.usesUnique(local.expr, append(way, local))
	})
}

// Personalize gives the blocks in text their own value of var.unique. Each local
// through which they reach it is declared again, under a name with the prefix.
func (m *Module) Personalize(text, prefix, unique string) string {
	locals := map[string]string{}
	var rewrite func(n hclsyntax.Node, source []byte, whole hcl.Range) string
	rewrite = func(n hclsyntax.Node, source []byte, whole hcl.Range) string {
		type edit struct {
			at   hcl.Range
			text string
		}
		var edits []edit
		eachReference(n, func(address string, at hcl.Range) {
			if address == "var.unique" {
				edits = append(edits, edit{at, block.Quote(unique)})
			}
			if local := m.local(address); local != nil && m.usesUnique(local.expr, nil) {
				name := prefix + "_" + local.labels[0]
				edits = append(edits, edit{at, "local." + name})
				if _, seen := locals[name]; !seen {
					locals[name] = ""
					locals[name] = rewrite(local.expr, local.source, local.expr.Range())
				}
			}
		})
		slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.at.Start.Byte, b.at.Start.Byte) })
		var b strings.Builder
		done := whole.Start.Byte
		for _, e := range slices.Compact(edits) {
			b.WriteString(string(source[done:e.at.Start.Byte]) + e.text)
			done = e.at.End.Byte
		}
		return b.String() + string(source[done:whole.End.Byte])
	}

	parsed, diags := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return text // the CLI will say what is wrong with it
	}
	text = rewrite(parsed.Body.(*hclsyntax.Body), []byte(text), hcl.Range{End: hcl.Pos{Byte: len(text)}})
	for _, name := range slices.Sorted(maps.Keys(locals)) {
		text += fmt.Sprintf("locals {\n%s = %s\n}\n", name, locals[name])
	}
	return text
}
