package histories

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// A naming turns the ids by which the model knows attributes into their names.
// It puts letters in front, which shuffles their alphabetical order. It also says who
// writes the schema, of which the attributes' ids and modes know nothing.
type naming struct {
	author
	salt     uint32
	reversed bool
}

func (n naming) of(id string) string {
	sum := crc32.ChecksumIEEE(fmt.Append(nil, id, n.salt))
	first, second := sum%26, sum/26%26
	if n.reversed {
		first, second = 25-first, 25-second
	}
	return fmt.Sprintf("%c%c_%s", 'a'+first, 'a'+second, id)
}

func idOf(name string) string {
	if _, id, named := strings.Cut(name, "_"); named {
		return id
	}
	return name
}

// A kind is the type of an attribute. Collections hold strings.
type kind string

const (
	text     kind = "string"
	number   kind = "number"
	boolean  kind = "bool"
	textList kind = "list"
	textSet  kind = "set"
	textMap  kind = "map"
	record   kind = "object" // of host and port
)

func (k kind) attrType() attr.Type {
	return map[kind]attr.Type{
		text: types.StringType, number: types.Int64Type, boolean: types.BoolType,
		textList: types.ListType{ElemType: types.StringType},
		textSet:  types.SetType{ElemType: types.StringType},
		textMap:  types.MapType{ElemType: types.StringType},
		record:   types.ObjectType{AttrTypes: map[string]attr.Type{"host": types.StringType, "port": types.Int64Type}},
	}[k]
}

func (k kind) attrValue(v any) attr.Value {
	ctx := context.Background()
	return must(k.attrType().ValueFromTerraform(ctx, encode(k.attrType().TerraformType(ctx), v)))
}

// of is a value of this kind that holds the word.
func (k kind) of(word string) any {
	n := int(crc32.ChecksumIEEE([]byte(word)) % 1000)
	return map[kind]any{
		text: word, number: n, boolean: n%2 == 0,
		textList: list{word, word + "+"}, textSet: set{word}, textMap: dict{"k": word}, record: object{"host": word},
	}[k]
}

// A mode says who sets an attribute.
type mode string

const (
	optional mode = "Optional"
	required mode = "Required"
	computed mode = "Computed"
	either   mode = "Optional and Computed"
)

// An attribute describes one attribute or block of a generated schema.
type attribute struct {
	id                   string
	kind                 kind
	mode                 mode
	sensitive, writeOnly bool
	fallback             any   // its Default
	stock                []any // the framework's own plan modifiers
	rules                []any // the library's
	nest                 *nest

	helper    bool // exists for a rule's sake, so the API and older releases lack it
	generated bool // when it is unknown, the request asks the server for a new one
}

// A ref names an input: a sibling, or an attribute at the root.
type ref struct {
	id   string
	root bool
}

func (r ref) String() string {
	if r.root {
		return "/" + r.id
	}
	return r.id
}

func (n naming) paths(refs []ref) (paths []path.Expression) {
	for _, r := range refs {
		if r.root {
			paths = append(paths, path.MatchRoot(n.of(r.id)))
		} else {
			paths = append(paths, path.MatchRelative().AtParent().AtName(n.of(r.id)))
		}
	}
	return paths
}

// when returns the values if the condition holds, for building lists of options.
func when[T any](condition bool, values ...T) []T {
	if condition {
		return values
	}
	return nil
}

func attributesOf(fields []field, n naming) (all []attribute) {
	for _, f := range fields {
		all = append(all, f.attributes(n)...)
	}
	return all
}

// declare builds the schema of one object, with its rules or as it was before them.
func declare(fields []field, n naming, withRules bool) (map[string]schema.Attribute, map[string]schema.Block) {
	attributes, blocks := map[string]schema.Attribute{}, map[string]schema.Block{}
	for _, a := range attributesOf(fields, n) {
		modifiers := append(a.stock, when(withRules, a.rules...)...) //nolint:gocritic // a is a copy
		switch {
		case !withRules && a.helper && a.mode == computed:
		case a.nest == nil:
			attributes[n.of(a.id)] = a.declare(modifiers)
		case a.nest.Block:
			blocks[n.of(a.id)] = a.nest.block(n, withRules, modifiers)
		default:
			attributes[n.of(a.id)] = a.nest.attribute(n, withRules, modifiers)
		}
	}
	return attributes, blocks
}

func (a attribute) declare(m []any) schema.Attribute {
	r, o, c := a.mode == required, a.mode == optional || a.mode == either, a.mode == computed || a.mode == either
	s, w := a.sensitive, a.writeOnly
	switch a.kind {
	case text:
		declared := schema.StringAttribute{Required: r, Optional: o, Computed: c, Sensitive: s, WriteOnly: w, PlanModifiers: cast[planmodifier.String](m)}
		if a.fallback != nil {
			declared.Default = stringdefault.StaticString(a.fallback.(string))
		}
		return declared
	case number:
		declared := schema.Int64Attribute{Required: r, Optional: o, Computed: c, Sensitive: s, WriteOnly: w, PlanModifiers: cast[planmodifier.Int64](m)}
		if a.fallback != nil {
			declared.Default = int64default.StaticInt64(int64(a.fallback.(int)))
		}
		return declared
	case boolean:
		return schema.BoolAttribute{Required: r, Optional: o, Computed: c, Sensitive: s, WriteOnly: w, PlanModifiers: cast[planmodifier.Bool](m)}
	case textList:
		return schema.ListAttribute{ElementType: types.StringType, Required: r, Optional: o, Computed: c, Sensitive: s, WriteOnly: w, PlanModifiers: cast[planmodifier.List](m)}
	case textSet:
		return schema.SetAttribute{ElementType: types.StringType, Required: r, Optional: o, Computed: c, Sensitive: s, PlanModifiers: cast[planmodifier.Set](m)}
	case textMap:
		return schema.MapAttribute{ElementType: types.StringType, Required: r, Optional: o, Computed: c, Sensitive: s, WriteOnly: w, PlanModifiers: cast[planmodifier.Map](m)}
	}
	parts := record.attrType().(types.ObjectType).AttrTypes
	return schema.ObjectAttribute{AttributeTypes: parts, Required: r, Optional: o, Computed: c, Sensitive: s, WriteOnly: w, PlanModifiers: cast[planmodifier.Object](m)}
}

func cast[T any](values []any) (typed []T) {
	for _, v := range values {
		typed = append(typed, v.(T))
	}
	return typed
}

// hcl spells the body of a resource, a block or a nested attribute's object.
func hcl(fields []field, n naming, config object, indent string) string {
	var body strings.Builder
	for _, a := range attributesOf(fields, n) {
		switch v := config[a.id]; {
		case v == nil:
		case a.nest != nil:
			body.WriteString(a.nest.hcl(n, v, indent))
		default:
			fmt.Fprintf(&body, "%s%s = %s\n", indent, n.of(a.id), show(complete(v)))
		}
	}
	return body.String()
}

// complete writes out the null attributes of an object, as HCL demands.
func complete(v any) any {
	switch v := v.(type) {
	case later:
		return later{complete(v.value)}
	case object:
		return dict{"host": v["host"], "port": v["port"]}
	}
	return v
}
