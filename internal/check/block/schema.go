// Package block holds a resource's schema as one tree, and its configurations as
// values that can be edited and written as HCL.
package block

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// Nesting says how an attribute holds objects with attributes of their own.
type Nesting int

// A Leaf holds no such objects, whatever its type.
const (
	Leaf Nesting = iota
	Single
	List
	Set
	Map
)

// An Attribute is an attribute, a nested block or, with an empty Path, the
// resource itself.
type Attribute struct {
	Name        string
	Path        string // dotted, with no indexes
	Description string
	Type        cty.Type // of a leaf
	Nesting     Nesting
	IsBlock     bool
	MaxItems    int // 0 for no limit

	Required, Optional, Computed bool
	// Sensitive and WriteOnly are inherited from the parent.
	Sensitive, WriteOnly bool

	Parent   *Attribute
	Children []*Attribute // sorted by name
	// Version is the sibling that tells the provider to send a write-only value,
	// and VersionOf leads back.
	Version, VersionOf *Attribute
}

// Compile turns the schema that a CLI prints into a tree.
func Compile(schema *tfjson.SchemaBlock) *Attribute {
	root := &Attribute{Nesting: Single, IsBlock: true}
	if schema != nil {
		root.adopt(schema.Attributes, schema.NestedBlocks)
	}
	return root
}

func (a *Attribute) adopt(attributes map[string]*tfjson.SchemaAttribute, blocks map[string]*tfjson.SchemaBlockType) {
	for name, s := range attributes {
		child := a.newChild(name)
		child.Description, child.Type = s.Description, s.AttributeType
		child.Required, child.Optional, child.Computed = s.Required, s.Optional, s.Computed
		child.Sensitive, child.WriteOnly = a.Sensitive || s.Sensitive, a.WriteOnly || s.WriteOnly
		if nested := s.AttributeNestedType; nested != nil {
			child.Nesting, child.MaxItems = nesting(nested.NestingMode), int(nested.MaxItems)
			child.adopt(nested.Attributes, nil)
		}
	}
	for name, s := range blocks {
		child := a.newChild(name)
		child.IsBlock, child.Nesting, child.MaxItems = true, nesting(s.NestingMode), int(s.MaxItems)
		child.Required, child.Optional = s.MinItems > 0, s.MinItems == 0
		child.adopt(s.Block.Attributes, s.Block.NestedBlocks)
	}
	slices.SortFunc(a.Children, func(x, y *Attribute) int { return cmp.Compare(x.Name, y.Name) })
	a.pairVersions()
}

func (a *Attribute) newChild(name string) *Attribute {
	child := &Attribute{Name: name, Path: strings.TrimPrefix(a.Path+"."+name, "."), Parent: a}
	a.Children = append(a.Children, child)
	return child
}

// pairVersions goes by names, because a schema does not say which attribute is
// the version of which.
func (a *Attribute) pairVersions() {
	for _, secret := range a.Children {
		if !secret.WriteOnly {
			continue
		}
		stem := strings.TrimSuffix(secret.Name, "_wo")
		for _, name := range []string{secret.Name + "_version", stem + "_version", stem + "_wo_version", secret.Name + "_revision", secret.Name + "_trigger"} {
			if v := a.Child(name); v != nil && v.Settable() && !v.WriteOnly && (v.Type == cty.Number || v.Type == cty.String) {
				secret.Version, v.VersionOf = v, secret
				break
			}
		}
	}
}

func nesting(mode tfjson.SchemaNestingMode) Nesting {
	switch mode {
	case tfjson.SchemaNestingModeList:
		return List
	case tfjson.SchemaNestingModeSet:
		return Set
	case tfjson.SchemaNestingModeMap:
		return Map
	}
	return Single
}

// Child returns the child with this name, or nil. A nil attribute has none.
func (a *Attribute) Child(name string) *Attribute {
	if a == nil {
		return nil
	}
	if i, found := slices.BinarySearchFunc(a.Children, name, func(c *Attribute, name string) int { return cmp.Compare(c.Name, name) }); found {
		return a.Children[i]
	}
	return nil
}

// Nearest returns the deepest attribute on a dotted path, which is a itself if
// the first name is unknown.
func (a *Attribute) Nearest(path string) *Attribute {
	for name := range strings.SplitSeq(path, ".") {
		child := a.Child(name)
		if child == nil {
			break
		}
		a = child
	}
	return a
}

// Top returns the attribute of the resource itself that a is, or lies in.
func (a *Attribute) Top() *Attribute {
	for a.Parent.Parent != nil {
		a = a.Parent
	}
	return a
}

// All yields every attribute below a, parents first.
func (a *Attribute) All() iter.Seq[*Attribute] {
	return func(yield func(*Attribute) bool) {
		for _, child := range a.Children {
			if !yield(child) {
				return
			}
			for inner := range child.All() {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

// Settable reports whether a user may give the attribute a value. SDKv2 declares
// every id Optional, although none is.
func (a *Attribute) Settable() bool {
	if a.Parent == nil || a.Path == "id" && a.Computed {
		return false
	}
	return (a.Required || a.Optional) && (a.Parent.Parent == nil || a.Parent.Settable())
}

// Secret reports whether the attribute's value must not be shown.
func (a *Attribute) Secret() bool { return a.Sensitive || a.WriteOnly }

// Unreadable reports whether no Read can be expected to learn the attribute: it
// is a secret, the version of one, or a timeout.
func (a *Attribute) Unreadable() bool {
	return a.Secret() || a.VersionOf != nil || Within(a.Path, "timeouts")
}

var freeText = regexp.MustCompile(`(^|_)(description|comment|note|remark|summary)s?$|^(display_name|friendly_name|label|labels|user_labels|tags|annotations)$`)

// FreeText reports whether any text can do no harm in the attribute. A list of tags
// is left out, since such tags often choose firewall rules.
func (a *Attribute) FreeText() bool {
	text := a.Nesting == Leaf && (a.Type == cty.String || a.Type.IsCollectionType() && a.Type.ElementType() == cty.String)
	return text && !a.Secret() && freeText.MatchString(a.Name) && (a.Name != "tags" || a.Type.IsMapType())
}

// Within reports whether a dotted path is outer, or lies below it.
func Within(path, outer string) bool { return path == outer || strings.HasPrefix(path, outer+".") }

// Related reports whether either path is within the other.
func Related(a, b string) bool { return Within(a, b) || Within(b, a) }
