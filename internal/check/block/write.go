package block

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Body writes the fields of an object as the inside of a block, not indented.
// A field that the schema lacks, such as depends_on, is written as it is.
func (a *Attribute) Body(object *Value) string {
	var arguments, blocks strings.Builder
	for _, name := range slices.Sorted(maps.Keys(object.Fields)) {
		child, value := a.Child(name), object.Fields[name]
		switch {
		case value.Verbatim:
			blocks.WriteString(value.Expr + "\n")
		case value.Expr == "" && child.IsBlock:
			for i, item := range value.Items {
				label := ""
				if child.Nesting == Map {
					label = value.Keys[i] + " "
				}
				fmt.Fprintf(&blocks, "%s %s{\n%s}\n", name, label, child.Body(item))
			}
		default:
			// Each argument ends its line, as a heredoc requires.
			fmt.Fprintf(&arguments, "%s = %s\n", name, child.Expression(value))
		}
	}
	return arguments.String() + blocks.String()
}

// Expression writes the attribute's value as the right side of an argument.
func (a *Attribute) Expression(value *Value) string {
	if value.Expr != "" {
		return value.Expr
	}
	items := make([]string, len(value.Items))
	for i, item := range value.Items {
		items[i] = "{\n" + a.Body(item) + "}"
		if a.Nesting == Map {
			items[i] = value.Keys[i] + " = " + items[i] + "\n"
		}
	}
	switch a.Nesting {
	case Single:
		return items[0]
	case Map:
		return "{\n" + strings.Join(items, "") + "}"
	}
	if len(items) > 1 {
		return "[\n" + strings.Join(items, ",\n") + ",\n]"
	}
	return "[" + strings.Join(items, "") + "]"
}

// Format lays HCL out as terraform fmt does.
func Format(text string) string { return string(hclwrite.Format([]byte(text))) }

// WithoutComments returns HCL with spaces in place of its comments.
func WithoutComments(text []byte) []byte {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // bad text fails when it is parsed
	text = bytes.Clone(text)
	for _, t := range tokens {
		if t.Type == hclsyntax.TokenComment {
			Blank(text[t.Range.Start.Byte:t.Range.End.Byte])
		}
	}
	return text
}

// Blank turns all but the line ends into spaces, so that lines keep their numbers.
func Blank(text []byte) {
	for i := range text {
		if text[i] != '\n' {
			text[i] = ' '
		}
	}
}

// Quote writes text as an HCL string, in which it stays text.
func Quote(text string) string { return Literal(cty.StringVal(text)) }

// Literal writes a known value as HCL, on one line.
func Literal(value cty.Value) string {
	if value.IsNull() || value.Type().IsPrimitiveType() {
		return string(hclwrite.TokensForValue(value).Bytes())
	}
	keyed := value.Type().IsMapType() || value.Type().IsObjectType()
	var parts []string
	for key, element := range value.Elements() {
		part := Literal(element)
		if keyed {
			part = Key(key.AsString()) + " = " + part
		}
		parts = append(parts, part)
	}
	switch {
	case !keyed:
		return "[" + strings.Join(parts, ", ") + "]"
	case len(parts) == 0:
		return "{}"
	}
	return "{ " + strings.Join(parts, ", ") + " }"
}

// Masked writes a value of the type that has the mask for its text.
func Masked(t cty.Type, mask string) string {
	switch {
	case t == cty.NilType:
	case t.IsListType() || t.IsSetType():
		return "[" + Masked(t.ElementType(), mask) + "]"
	case t.IsMapType():
		return "{ key = " + Masked(t.ElementType(), mask) + " }"
	}
	return Quote(mask)
}

// Key writes the key of a map. A bare "for" would begin a for expression.
func Key(key string) string {
	if hclsyntax.ValidIdentifier(key) && key != "for" {
		return key
	}
	return Quote(key)
}
