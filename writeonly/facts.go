package writeonly

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/digest"
	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// facts compares the configured secret with all that is known of the server's.
func (t *tracker) facts(ctx context.Context, in rule.Input, entry record.Entry, out *rule.Outcome) facts {
	version := in.Siblings.Of(t.version)
	f := facts{
		status: entry.Status, trusting: t.assumeSent && !entry.Passed && !in.Added,
		manual: !version.Volatile(), counted: entry.Counted, version: compare(version.Prior, version.Plan),
	}
	if f.status == "" && in.Added && in.Origin == rule.Created {
		f.status = record.NeverSent
	}
	if f.manual && version.Plan.IsNull() {
		f.version = same // A version that is unset, and not Computed, asks for nothing.
	}
	if t.hadOrdinary(in) && !t.usesOrdinary(in) {
		ordinary := in.Siblings.Of(t.ordinary)
		prior, configured := withoutNulls(ordinary.Prior), withoutNulls(in.Config)
		if f.ordinary = compare(prior, configured); f.ordinary == different && ordinary.Relation.Interchangeable(ctx, prior, configured) {
			f.ordinary = same
		}
	}
	if isMap(t.secret) {
		keys := keysOf(in.Config)
		f.keys = match(ctx, in, entry.Keys, keys, out)
		if t.keys != nil && f.keys != different {
			f.keys = cmp.Or(compare(sorted(listOfStrings, in.Siblings.Of(t.keys).Prior), sorted(listOfStrings, keys)), f.keys)
		}
	}
	f.digest = func() comparison {
		if f.manual && !t.replace && !f.counted {
			return absent
		}
		return t.compareDigest(ctx, in, entry, out)
	}
	return f
}

func compare(prior, now tftypes.Value) comparison {
	switch {
	case prior.IsNull():
		return absent
	case !now.IsFullyKnown():
		return pending
	case value.Equal(prior, now):
		return same
	}
	return different
}

// compareDigest compares the configured secret with the digest of the one last sent.
func (t *tracker) compareDigest(ctx context.Context, in rule.Input, entry record.Entry, out *rule.Outcome) comparison {
	if len(in.Inherited) > 0 {
		secret, known := value.String(in.Config)
		switch {
		case !known:
			return pending
		case t.matches(slices.Clone(in.Inherited), secret):
			return same
		}
		return different
	}
	c := match(ctx, in, entry.Digest, in.Config, out)
	if (c == different || c == pending) && t.replace && t.doubtful(ctx, in, entry) {
		return absent
	}
	return c
}

// doubtful reports whether a digest may fail to match although the secret is the same.
func (t *tracker) doubtful(ctx context.Context, in rule.Input, entry record.Entry) bool {
	if entry.Type != "" {
		return entry.Type != t.typeMark
	}
	// The first release recorded neither the type nor the version. So a release without
	// the rule may have set the version, or a schema upgrade may have changed the type.
	if !in.Siblings.Of(t.version).Prior.IsNull() {
		return true
	}
	return in.Config.IsFullyKnown() && slices.ContainsFunc([]func(tftypes.Value) tftypes.Value{asString, fromString}, func(convert func(tftypes.Value) tftypes.Value) bool {
		old := retyped(in.Config, convert)
		if value.Equal(old, in.Config) {
			return false
		}
		matches, _ := entry.Digest.Matches(ctx, old)
		return matches
	})
}

// retyped converts each string, number and bool in v. A digest does not tell a tuple
// from a list, or an object from a map, so the result may mix types.
func retyped(v tftypes.Value, convert func(tftypes.Value) tftypes.Value) tftypes.Value {
	if fields := value.Fields(v); len(fields) > 0 {
		types, parts := map[string]tftypes.Type{}, map[string]tftypes.Value{}
		for name, field := range fields {
			parts[name] = retyped(field, convert)
			types[name] = parts[name].Type()
		}
		return tftypes.NewValue(tftypes.Object{AttributeTypes: types}, parts)
	}
	if elements := value.Elements(v); len(elements) > 0 && !value.IsSet(v) {
		var types []tftypes.Type
		var parts []tftypes.Value
		for _, element := range elements {
			parts = append(parts, retyped(element, convert))
			types = append(types, parts[len(parts)-1].Type())
		}
		return tftypes.NewValue(tftypes.Tuple{ElementTypes: types}, parts)
	}
	return convert(v)
}

func asString(v tftypes.Value) tftypes.Value {
	if !v.IsNull() && (v.Type().Is(tftypes.Number) || v.Type().Is(tftypes.Bool)) {
		return tftypes.NewValue(tftypes.String, value.Show(v))
	}
	return v
}

func fromString(v tftypes.Value) tftypes.Value {
	s, _ := value.String(v)
	if s == "true" || s == "false" {
		return tftypes.NewValue(tftypes.Bool, s == "true")
	}
	// The core parses a number at this precision.
	if n, _, err := big.ParseFloat(s, 10, 512, big.ToNearestEven); err == nil && !n.IsInf() {
		return tftypes.NewValue(tftypes.Number, n)
	}
	return v
}

func match(ctx context.Context, in rule.Input, d *digest.Digest, now tftypes.Value, out *rule.Outcome) comparison {
	switch {
	case d == nil:
		return absent
	case !now.IsFullyKnown():
		return pending
	}
	switch matches, err := d.Matches(ctx, now); {
	case ctx.Err() != nil:
		return absent // The engine ends the plan.
	case err != nil:
		out.Warn(in.Attribute, "Secret Cannot Be Compared",
			"The digest that was recorded for %s cannot be used: %s. A new one is recorded when the value is next sent.", in.Address(), err)
		return absent
	case matches:
		return same
	}
	return different
}
