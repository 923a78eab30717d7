package planmodifiers

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// perKey is a pair of maps, in which the user owns only the requested keys.
type perKey struct{ element whole }

// anyKey reports whether any of the set entries of a map passes the test.
func anyKey(m tftypes.Value, test func(key string, v tftypes.Value) bool) bool {
	for key, v := range value.Fields(m) {
		if !v.IsNull() && test(key, v) {
			return true
		}
	}
	return false
}

func (p perKey) satisfied(ctx context.Context, requested, effective tftypes.Value) bool {
	return requested.IsKnown() && !anyKey(requested, func(key string, want tftypes.Value) bool {
		return !p.element.satisfied(ctx, want, value.Field(effective, key))
	})
}

func (p perKey) drifted(ctx context.Context, requested, baseline, remote tftypes.Value) tftypes.Value {
	return editKeys(requested, func(key string, want tftypes.Value) tftypes.Value {
		return p.element.drifted(ctx, want, value.Field(baseline, key), value.Field(remote, key))
	})
}

func (p perKey) unmet(ctx context.Context, requested, remote tftypes.Value) tftypes.Value {
	return editKeys(requested, func(key string, want tftypes.Value) tftypes.Value {
		return p.element.unmet(ctx, want, value.Field(remote, key))
	})
}

// editKeys edits the set entries of a map. One that becomes null is removed.
func editKeys(m tftypes.Value, edit func(key string, v tftypes.Value) tftypes.Value) tftypes.Value {
	if !value.Present(m) {
		return m
	}
	entries := maps.Clone(value.Fields(m))
	for key, v := range value.Fields(m) {
		if v.IsNull() {
			continue
		}
		if entries[key] = edit(key, v); entries[key].IsNull() {
			delete(entries, key)
		}
	}
	return value.Rebuild(m, entries)
}

func (p perKey) toSend(ctx context.Context, prior, planned, effective tftypes.Value) tftypes.Value {
	entries := map[string]tftypes.Value{}
	for key, v := range value.Fields(effective) {
		if owned := !value.Field(prior, key).IsNull(); !owned || !planned.IsKnown() {
			entries[key] = v
		}
	}
	for key, want := range value.Fields(planned) {
		if !want.IsNull() {
			entries[key] = p.element.toSend(ctx, value.Field(prior, key), want, value.Field(effective, key))
		}
	}
	if !value.Present(planned) && len(value.Fields(effective)) == 0 {
		return tftypes.Value{}
	}
	// When the user's last key goes, this is {} and not null, which an API may
	// take to mean "leave them as they are".
	return value.Rebuild(planned, entries)
}

func (p perKey) has(ctx context.Context, toSend, effective tftypes.Value) bool {
	differs := func(key string, _ tftypes.Value) bool {
		return !p.element.same(ctx, value.Field(toSend, key), value.Field(effective, key))
	}
	return !anyKey(toSend, differs) && !anyKey(effective, differs)
}

func (p perKey) swallows(ctx context.Context, prior, planned, effective tftypes.Value) bool {
	return anyKey(planned, func(key string, want tftypes.Value) bool {
		return p.element.swallows(ctx, value.Field(prior, key), want, value.Field(effective, key))
	})
}

func (p perKey) ignored(ctx context.Context, prior, planned, baseline, remote tftypes.Value) bool {
	return planned.IsKnown() && anyKey(prior, func(key string, had tftypes.Value) bool {
		want, has := value.Field(planned, key), value.Field(remote, key)
		if want.IsNull() {
			return !has.IsNull() && p.element.same(ctx, had, has)
		}
		return p.element.ignored(ctx, had, want, value.Field(baseline, key), has)
	})
}

func (perKey) additions(_ context.Context, planned, baseline tftypes.Value) (names []string) {
	for key, v := range value.Fields(planned) {
		if !v.IsNull() && value.Field(baseline, key).IsNull() {
			names = append(names, key)
		}
	}
	return names
}

func (perKey) claim(requested, remote tftypes.Value, marks string) tftypes.Value {
	entries := map[string]tftypes.Value{}
	for key, v := range value.Fields(remote) {
		if marked(marks, key) {
			entries[key] = v
		}
	}
	if len(entries) == 0 {
		return requested
	}
	for key, v := range value.Fields(requested) {
		if _, claimed := entries[key]; !claimed {
			entries[key] = v
		}
	}
	return value.Rebuild(remote, entries)
}
