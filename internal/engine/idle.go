package engine

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// idle reports whether a plan differs from state only in volatile values.
func (c *call) idle(plan tftypes.Value) bool {
	trial := *c
	trial.value = plan
	trial.walk(false, func(s Slot) {
		switch {
		case s.Volatile() && !s.wasConfigured():
			s.Set(s.Prior)
		case s.nesting == inSet && s.keys == nil && s.Config.IsFullyKnown() && mayBecome(s.Value, s.Prior):
			s.Set(s.Prior)
		}
	})
	return value.Equal(trial.value, c.prior)
}

// wasConfigured reports whether the prior value of a nested attribute holds
// something that only a user can set. The core then takes its absence from the
// configuration as a change, even though the attribute is Computed.
func (s Slot) wasConfigured() bool {
	if !s.Optional || s.nesting == flat {
		return false
	}
	for _, e := range s.split(s.Prior) {
		for _, child := range s.children {
			inner := Slot{Attribute: child, Prior: field(e.value, child.Name)}
			if !child.Computed && !inner.Prior.IsNull() || inner.wasConfigured() {
				return true
			}
		}
	}
	return false
}

// mayBecome reports whether planned equals prior wherever it is known.
func mayBecome(planned, prior tftypes.Value) bool {
	if !value.Present(planned) || !value.Present(prior) {
		return !planned.IsKnown() || value.Equal(planned, prior)
	}
	return value.Alike(planned, prior, func(_ value.Step, a, b tftypes.Value) bool { return mayBecome(a, b) })
}

// markUnknown does what the framework does once it sees a diff.
func (c *call) markUnknown() {
	c.walk(false, func(s Slot) {
		if s.Volatile() && !s.unmatched() {
			s.SetUnknown()
		}
	})
}

// unmatched reports whether the slot is in a set without a key, where neither
// the engine nor the framework can find an element's configuration.
func (s Slot) unmatched() bool {
	for o := s.object; o.parent != nil; o = o.parent {
		if o.key == "" {
			return true
		}
	}
	return false
}
