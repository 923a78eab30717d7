package story

import (
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/planmodifiers"
)

// A place is an object inside a resource, in an attribute or block named "in".
type place struct {
	name          string
	config, value string // formats, to which the object's lines are given
	attribute     func(Attributes) schema.Attribute
	block         func(Attributes) schema.Block
}

const (
	inObject = "in = { %s }"
	inList   = `in = [{ key = "k"; %s }]`
	inBlocks = `in { key = "k"; %s }`
	inMap    = "in = { in = { %s } }"
	inBoth   = `in = [{ in = [{ key = "k"; %s }] }]`
)

var (
	byKey, byPosition = planmodifiers.KeyedBy("key"), planmodifiers.ByPosition()

	places = []place{
		{"an object", inObject, inObject, func(a Attributes) schema.Attribute { return Single(a, "O") }, nil},
		{"a keyed list", inList, inList, func(a Attributes) schema.Attribute { return List(a, "O", byKey) }, nil},
		{"a keyed set", inList, inList, func(a Attributes) schema.Attribute { return Set(a, "O", byKey) }, nil},
		{"a map", inMap, inMap, func(a Attributes) schema.Attribute { return Map(a, "O") }, nil},
		{"two lists", inBoth, inBoth, func(a Attributes) schema.Attribute {
			return List(Attributes{"in": List(a, "R", byKey)}, "R", byPosition)
		}, nil},
		{"a single block", "in { %s }", inObject, nil, func(a Attributes) schema.Block { return schema.SingleNestedBlock{Attributes: a} }},
		{"a list block", inBlocks, inList, nil, func(a Attributes) schema.Block { return ListBlock(a, byPosition) }},
		{"a set block", inBlocks, inList, nil, func(a Attributes) schema.Block { return SetBlock(a, byKey) }},
	}
)

// Anything is the [Story.NotIn] of a story that is told only at the top of a resource.
const Anything = "anything"

// AtDepth returns the stories, and each again with its attributes further in: in one
// kind of nested attribute or block, or in every kind if STORY_DEPTHS is "all".
func AtDepth(stories map[string]Story) map[string]Story {
	all := maps.Clone(stories)
	for name, s := range stories {
		suited := slices.DeleteFunc(slices.Clone(places), func(p place) bool { return s.NotIn == Anything || s.NotIn != "" && strings.Contains(p.name, s.NotIn) })
		for i, p := range suited {
			if chosen := int(crc32.ChecksumIEEE([]byte(name))%840)%len(suited) == i; s.Blocks == nil && (chosen || os.Getenv("STORY_DEPTHS") == "all") {
				all[name+", in "+p.name] = p.holding(s)
			}
		}
	}
	return all
}

func (p place) holding(s Story) Story {
	inner, flat := maps.Clone(s.Attributes), s.Cloud
	inner["key"], inner["description"] = Attr(types.StringType, "O"), Attr(types.StringType, "O")
	s.Cloud = &cloudtest.Cloud{Wrap: flat.Wrap, Style: flat.Style}
	if p.block != nil {
		s.Blocks = map[string]schema.Block{"in": p.block(inner)}
	} else {
		s.Attributes = Attributes{"in": p.attribute(inner)}
	}
	if flat.Write != nil {
		s.Write = func(stored, previous, request cloudtest.Object) {
			flat.Write(innermost(stored), innermost(previous), innermost(request))
		}
	}
	if flat.Answer != nil {
		s.Answer = func(answer cloudtest.Object) { flat.Answer(innermost(answer)) }
	}
	s.Steps = slices.Clone(s.Steps)
	for i, step := range s.Steps {
		if step.Config != "" {
			step.Config = fmt.Sprintf(p.config, step.Config)
		}
		if step.Seed != "" {
			step.Seed = fmt.Sprintf(p.value, step.Seed)
		}
		switch {
		case step.Changed == "" || step.Changed == "-":
		case p.value == inObject:
			step.Changed = "in." + strings.ReplaceAll(step.Changed, " ", " in.")
		default:
			step.Changed = "in"
		}
		s.Steps[i] = step
	}
	return s
}

// innermost returns the object that has a story's own attributes.
func innermost(o cloudtest.Object) cloudtest.Object {
	if inner := objectsIn(o["in"]); len(inner) > 0 {
		return innermost(inner[0])
	}
	return o
}
