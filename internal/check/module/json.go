package module

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/providerkit/providerkit/internal/check/block"
)

// A node is a JSON value. A map would not do, since in Terraform's JSON syntax a
// key may be repeated.
type node struct {
	token    json.Token // a scalar, or the opening delimiter
	members  []*member
	elements []*node
}

type member struct {
	key     string
	value   *node
	offset  int64
	dropped bool
}

// decode reads JSON that is known to be valid.
func decode(d *json.Decoder) *node {
	n := &node{}
	n.token, _ = d.Token()
	if _, opens := n.token.(json.Delim); !opens {
		return n
	}
	for d.More() {
		if n.token == json.Delim('[') {
			n.elements = append(n.elements, decode(d))
			continue
		}
		key, _ := d.Token()
		m := &member{key: fmt.Sprint(key), offset: d.InputOffset()}
		m.value = decode(d)
		n.members = append(n.members, m)
	}
	_, _ = d.Token()
	return n
}

// properties returns the members of an object or of an array of objects, less comments.
func (n *node) properties() []*member {
	members := slices.DeleteFunc(slices.Clone(n.members), func(m *member) bool { return m.key == "//" })
	for _, element := range n.elements {
		members = append(members, element.properties()...)
	}
	return members
}

// encode writes the node as JSON, without the members that were dropped.
func (n *node) encode() string {
	var parts []string
	for _, element := range n.elements {
		if part := element.encode(); part != "{}" || len(element.members) == 0 {
			parts = append(parts, part)
		}
	}
	for _, m := range n.members {
		// A label with nothing left under it would be an error.
		part := m.value.encode()
		if emptied := len(m.value.members)+len(m.value.elements) > 0 && len(part) == 2; !m.dropped && !emptied {
			parts = append(parts, (&node{token: m.key}).encode()+": "+part)
		}
	}
	switch n.token {
	case json.Delim('['):
		return "[" + strings.Join(parts, ", ") + "]"
	case json.Delim('{'):
		return "{" + strings.Join(parts, ",\n") + "}"
	}
	var scalar strings.Builder
	encoder := json.NewEncoder(&scalar)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(n.token) // it came from JSON
	return strings.TrimSpace(scalar.String())
}

// native writes the node as an expression of the native syntax.
func (n *node) native() string {
	var parts []string
	for _, element := range n.elements {
		parts = append(parts, element.native())
	}
	for _, m := range n.members {
		key := block.Key(m.key)
		if strings.Contains(m.key, "{") {
			key = quoteTemplate(m.key)
		}
		parts = append(parts, key+" = "+m.value.native())
	}
	switch text, isString := n.token.(string); {
	case isString:
		return quoteTemplate(text)
	case len(n.elements) > 0:
		return "[" + strings.Join(parts, ", ") + "]"
	case len(n.members) > 0:
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return n.encode()
}

var escapeLiteral = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// quoteTemplate puts a bare template in quotes. Only its literal parts need escapes.
func quoteTemplate(template string) string {
	tokens, _ := hclsyntax.LexTemplate([]byte(template), "", hcl.InitialPos) // a bad one fails when it is parsed
	var b strings.Builder
	done := 0
	for _, t := range tokens {
		if t.Type == hclsyntax.TokenStringLit {
			b.WriteString(template[done:t.Range.Start.Byte] + escapeLiteral.Replace(string(t.Bytes)))
			done = t.Range.End.Byte
		}
	}
	return `"` + b.String() + template[done:] + `"`
}

// nativeBody writes an object as the inside of a block. JSON does not tell nested
// blocks from arguments, so without a schema they all become arguments.
func (n *node) nativeBody(schema *block.Attribute) string {
	var b strings.Builder
	for _, m := range n.properties() {
		child := schema.Child(m.key)
		switch {
		case m.key == "provider" || m.key == "depends_on" || m.key == "ignore_changes" || m.key == "iterator":
			// These hold references, written as strings.
			fmt.Fprintf(&b, "%s = %s\n", m.key, strings.NewReplacer(`\"`, `"`, `"`, "", "${", "", "}", "").Replace(m.value.native()))
		case m.key == "lifecycle" && schema != nil:
			b.WriteString(m.value.nativeBlocks(m.key, nil))
		case m.key == "dynamic" && schema != nil && child == nil:
			for _, d := range m.value.properties() {
				content := *schema.Nearest(d.key)
				content.Name = "content"
				b.WriteString(d.value.nativeBlocks("dynamic "+block.Quote(d.key), &block.Attribute{Children: []*block.Attribute{&content}}))
			}
		case child != nil && child.IsBlock && child.Nesting == block.Map && m.key != "content":
			for _, labelled := range m.value.properties() {
				b.WriteString(labelled.value.nativeBlocks(m.key+" "+block.Quote(labelled.key), child))
			}
		case child != nil && child.IsBlock:
			b.WriteString(m.value.nativeBlocks(m.key, child))
		case schema != nil || !strings.Contains("\n"+b.String(), "\n"+m.key+" = "):
			fmt.Fprintf(&b, "%s = %s\n", m.key, m.value.native())
		}
	}
	return b.String()
}

func (n *node) nativeBlocks(header string, schema *block.Attribute) (text string) {
	if n.token == json.Delim('{') {
		return header + " {\n" + n.nativeBody(schema) + "}\n"
	}
	for _, element := range n.elements {
		text += element.nativeBlocks(header, schema)
	}
	return text
}

var labelCounts = map[string]int{"resource": 2, "data": 2, "ephemeral": 2, "action": 2, "provider": 1, "variable": 1, "module": 1, "output": 1, "check": 1, "local": 1}

func (m *Module) readJSON(f *file) error {
	if _, diags := hcljson.Parse(f.text, f.name); diags.HasErrors() {
		return syntaxError(diags)
	}
	decoder := json.NewDecoder(bytes.NewReader(f.text))
	decoder.UseNumber()
	f.json = decode(decoder)

	var found []*item
	var descend func(kind string, labels []string, at *member)
	descend = func(kind string, labels []string, at *member) {
		if len(labels) == labelCounts[kind] && kind != "terraform" {
			found = append(found, &item{kind: kind, labels: labels, file: f, member: at, line: 1 + bytes.Count(f.text[:at.offset], []byte("\n"))})
			return
		}
		for _, inner := range at.value.properties() {
			if kind == "terraform" {
				descend(inner.key, nil, inner)
			} else {
				descend(kind, append(slices.Clone(labels), inner.key), inner)
			}
		}
	}
	for _, top := range f.json.properties() {
		descend(strings.Replace(top.key, "locals", "local", 1), nil, top)
	}
	for _, i := range found {
		if err := i.translate(nil); err != nil {
			return err
		}
		m.add(i)
	}
	return nil
}

// translate gives an item from a JSON file its native form.
func (i *item) translate(schema *block.Attribute) error {
	var diags hcl.Diagnostics
	start := hcl.Pos{Line: i.line, Column: 1}
	if i.kind == "local" {
		i.source = []byte(i.member.value.native())
		i.expr, diags = hclsyntax.ParseExpression(i.source, i.file.name, start)
	} else {
		i.source = []byte(i.member.value.nativeBody(schema))
		var parsed *hcl.File
		parsed, diags = hclsyntax.ParseConfig(i.source, i.file.name, start)
		i.body = parsed.Body.(*hclsyntax.Body)
	}
	// Elsewhere a string need not be a template, as in a variable's description.
	if diags.HasErrors() && (i.kind == "local" || i.kind == "resource") {
		return syntaxError(diags)
	}
	return nil
}
