package engine

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// ValidateConfig refuses a keyed list or set in which an element has no key of its own.
func (e *Engine) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	c := e.begin(ctx, tfsdk.State{Schema: req.Config.Schema}, &resp.Diagnostics)
	c.value = req.Config.Raw
	c.walk(true, func(s Slot) {
		if clash := s.clash(); clash != "" {
			s.Fail("Duplicate Element Key", clash+" That is how the provider tells them apart: change or remove one.")
		}
		if s.keys != nil && slices.ContainsFunc(value.Elements(s.Value), tftypes.Value.IsNull) {
			s.Fail("Null Element", s.Address()+" has a null element, which has no key to tell it by: remove it.")
		}
	})
}

// clash describes a key that two elements share, if there is one.
func (s Slot) clash() string {
	if s.keys == nil {
		return ""
	}
	for i, e := range s.split(s.Value) {
		key := s.keyOf(e.value, i)
		if key == e.key {
			continue
		}
		var names []string
		for _, k := range s.keys {
			names = append(names, k.Name)
		}
		if s.Sensitive {
			key = "sensitive value"
		}
		return fmt.Sprintf("Several elements of %s have the same %s (%s).", s.Address(), strings.Join(names, " and "), key)
	}
	return ""
}

// restoreOrder puts the elements of each keyed list back in the user's order,
// with any that the user does not have at the end. It also keeps the user's
// choice between no list and an empty one.
func (c *call) restoreOrder() {
	c.walk(true, func(s Slot) {
		if s.keys == nil || s.unmatched() {
			return
		}
		if clash := s.clash(); clash != "" {
			// An error here would also block the apply or destroy that mends it.
			s.Warn("Duplicate Element Key", "The API's answer is ambiguous. "+clash+" They are treated as new elements.")
		}
		model := s.Plan
		if c.plan.IsNull() || !model.IsKnown() {
			model = s.Prior
		}
		elements, positions := s.split(s.Value), s.index(model)
		if len(elements) == 0 && len(value.Elements(model)) == 0 && !s.Computed && !s.Block {
			s.Set(model)
		}
		position := func(e element) int {
			if known, ok := positions[e.key]; ok {
				return known.at.Index
			}
			return math.MaxInt
		}
		byPosition := func(a, b element) int { return cmp.Compare(position(a), position(b)) }
		if s.nesting == inList && !slices.IsSortedFunc(elements, byPosition) {
			slices.SortStableFunc(elements, byPosition)
			s.replace(s.join(s.Value.Type(), elements))
		}
	})
}

// mendDefaults puts back the configured values that a Default has overwritten
// inside a keyed set, and reports whether there were any. The framework looks an
// element's configuration up by the whole element, fails once that holds a
// Computed value such as a twin, and takes everything in it to be unset.
func (c *call) mendDefaults() bool {
	return c.engine.defaultsInSets && c.walk(false, func(s Slot) {
		if s.HasDefault && s.nesting == flat && !s.Config.IsNull() && s.inSet() && !s.unmatched() {
			s.Set(s.Config)
		}
	})
}

func (s Slot) inSet() bool {
	for o := s.object; o != nil; o = o.parent {
		if o.of.nesting == inSet {
			return true
		}
	}
	return false
}
