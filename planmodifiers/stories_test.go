package planmodifiers_test

import (
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

// These are the words in which the tests tell their stories.

type (
	stories = map[string]story.Story
	steps   = []story.Step
)

const (
	nothing, creates, updates, replaces = story.Nothing, story.Create, story.Update, story.Replace

	noEffect = "Requested Value Has No Effect"
	unset    = "description = null"
	touched  = "; " + edited
)

var (
	str, num, boolean         = types.StringType, types.Int64Type, types.BoolType
	strList, strSet, strMap   = types.ListType{ElemType: str}, types.SetType{ElemType: str}, types.MapType{ElemType: str}
	field, anyCase, keepEmpty = story.Attr, pm.KeepSpelling(strings.EqualFold), pm.KeepEmpty()
)

type fieldTypes = map[string]attr.Type

func objectOf(fields fieldTypes) attr.Type { return types.ObjectType{AttrTypes: fields} }

// api is a server that stores what it is sent, and has these habits in its answers.
func api(attrs attributes, habits ...story.Habit) *cloudtest.Cloud {
	return &cloudtest.Cloud{Attributes: attrs, Answer: story.All(habits...)}
}

// writing adds habits to those that a server has in what it stores.
func writing(c *cloudtest.Cloud, habits ...story.Habit) *cloudtest.Cloud {
	write := c.Write
	c.Write = func(stored, previous, request object) {
		if write != nil {
			write(stored, previous, request)
		}
		story.All(habits...)(stored)
	}
	return c
}

// patching makes the server keep the named fields where a request lacks them.
func patching(c *cloudtest.Cloud, names ...string) *cloudtest.Cloud {
	write := c.Write
	c.Write = func(stored, previous, request object) {
		if cloudtest.Keep(stored, previous, names...); write != nil {
			write(stored, previous, request)
		}
	}
	return c
}

// paired declares a request and its twin, which has the prefix "effective_".
func paired(name string, t attr.Type, opts ...pm.EffectiveOption) attributes {
	return attributes{name: field(t, "O"), "effective_" + name: field(t, "C", pm.EffectiveOf(name, opts...))}
}

// and returns the attributes of all, of which the later ones prevail.
func and(all ...attributes) attributes {
	union := attributes{}
	for _, some := range all {
		maps.Copy(union, some)
	}
	return union
}

func lowers(names ...string) story.Habit { return story.Respells(strings.ToLower, names...) }
