package planmodifiers

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// An underlay makes the decisions about the provider's defaults for one object's map.
type underlay struct {
	whole                          // the pair of one entry
	all              tftypes.Value // the provider's defaults, which may be null or unknown
	baseline, remote tftypes.Value
	sent             sent
}

// shown returns the defaults that the user's own entries do not cover.
func (u underlay) shown(own tftypes.Value) map[string]tftypes.Value {
	shown := maps.Clone(value.Fields(u.all))
	maps.DeleteFunc(shown, func(key string, v tftypes.Value) bool { return v.IsNull() || value.Present(value.Field(own, key)) })
	return shown
}

// withdrawn returns the keys that the object has only because they once were defaults.
func (u underlay) withdrawn(own tftypes.Value) (keys []string) {
	for key := range value.Fields(u.baseline) {
		if _, was := u.sent[mark(key)]; was && value.Field(u.all, key).IsNull() && !value.Present(value.Field(own, key)) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// due returns the keys of which the server has to be told. A default that it was sent, and
// has overridden, is not among them.
func (u underlay) due(ctx context.Context, own tftypes.Value) []string {
	keys := u.withdrawn(own)
	for key, want := range u.shown(own) {
		if !u.satisfied(ctx, want, value.Field(u.baseline, key)) && !u.sent.has(key, want) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// over returns the entries of a request, with the defaults in and the withdrawn ones out.
func (u underlay) over(ctx context.Context, request, own tftypes.Value) map[string]tftypes.Value {
	entries := map[string]tftypes.Value{}
	maps.Copy(entries, value.Fields(request))
	for _, key := range u.withdrawn(own) {
		delete(entries, key)
	}
	for key, want := range u.shown(own) {
		entries[key] = u.toSend(ctx, want, want, value.Field(u.baseline, key))
	}
	return entries
}

// sent is what the record has of the defaults that an object was given: for the mark of
// each key, that of its value. That is empty if the server has to be told again.
type sent map[string]string

func parseSent(stored string) sent {
	s := sent{}
	for pair := range strings.FieldsSeq(stored) {
		key, v, _ := strings.Cut(pair, "=")
		s[key] = v
	}
	return s
}

// String is a stored format.
func (s sent) String() string {
	pairs := make([]string, 0, len(s))
	for key, v := range s {
		pairs = append(pairs, key+"="+v)
	}
	slices.Sort(pairs)
	return strings.Join(pairs, " ")
}

func (s sent) note(key string, v tftypes.Value) { s[mark(key)] = mark(value.Show(v)) }
func (s sent) owe(key string)                   { s[mark(key)] = "" }

func (s sent) has(key string, v tftypes.Value) bool {
	return v.IsFullyKnown() && s[mark(key)] == mark(value.Show(v))
}

// keep forgets the keys that none of the maps has.
func (s sent) keep(in ...map[string]tftypes.Value) {
	live := map[string]bool{}
	for _, entries := range in {
		for key := range entries {
			live[mark(key)] = true
		}
	}
	maps.DeleteFunc(s, func(key, _ string) bool { return !live[key] })
}
