package identity

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/value"
)

// The functions here edit the identity in a response. That is nil for a resource that has
// none, and in a request that a unit test made.

// object builds an object of type t. A null field need not have a type.
func object(t tftypes.Type, field func(name string, t tftypes.Type) tftypes.Value) tftypes.Value {
	shape, _ := t.(tftypes.Object)
	fields := make(values, len(shape.AttributeTypes))
	for name, t := range shape.AttributeTypes {
		fields[name] = value.Typed(t, field(name, t))
	}
	return tftypes.NewValue(shape, fields)
}

func blank(v tftypes.Value) bool {
	s, isString := value.String(v)
	return !value.Present(v) || isString && s == ""
}

// Missing reports whether the framework would refuse the identity as missing.
func Missing(id *tfsdk.ResourceIdentity) bool { return id != nil && id.Raw.IsFullyNull() }

// Copy sets each attribute of the identity to the state's of the same name and type, if
// the state has all of those.
func Copy(ctx context.Context, id *tfsdk.ResourceIdentity, state tftypes.Value) {
	if id == nil || !value.Present(state) {
		return
	}
	complete := true
	copied := object(id.Schema.Type().TerraformType(ctx), func(name string, t tftypes.Type) tftypes.Value {
		if v := value.Field(state, name); value.Present(v) && v.IsFullyKnown() && v.Type().Equal(t) {
			return v
		}
		complete = false
		return tftypes.Value{}
	})
	if complete {
		id.Raw = copied
	}
}

// Excuse gives a missing identity empty values. The framework demands one even of an
// object that is gone, although the core does not store that.
func Excuse(ctx context.Context, id *tfsdk.ResourceIdentity) {
	if !Missing(id) {
		return
	}
	id.Raw = object(id.Schema.Type().TerraformType(ctx), func(_ string, t tftypes.Type) tftypes.Value {
		switch {
		case t.Is(tftypes.String):
			return tftypes.NewValue(t, "")
		case t.Is(tftypes.Number):
			return tftypes.NewValue(t, 0)
		case t.Is(tftypes.Bool):
			return tftypes.NewValue(t, false)
		}
		return tftypes.Value{}
	})
}

// DropIfPartial removes the identity that a failed Create left unfinished. Once stored
// it could never change, so the Read that finished it would be refused.
func DropIfPartial(ctx context.Context, id *tfsdk.ResourceIdentity) {
	if id == nil {
		return
	}
	partial := Missing(id) || !id.Raw.IsFullyKnown()
	for name, a := range id.Schema.GetAttributes() {
		partial = partial || a.IsRequiredForImport() && blank(value.Field(id.Raw, name))
	}
	if partial {
		id.Raw = tftypes.NewValue(id.Schema.Type().TerraformType(ctx), nil)
	}
}

// KeepSpelling puts the stored identity's values back where the new ones differ only as
// two spellings of an attribute do. The answer is the state as the author's code left it,
// and the relation is the whole resource's.
func KeepSpelling(ctx context.Context, id, stored *tfsdk.ResourceIdentity, relation *equivalence.Relation, prior, answer tftypes.Value) {
	if id == nil || stored == nil || Missing(stored) || value.Equal(id.Raw, stored.Raw) {
		return
	}
	defer func() { _ = recover() }() // The engine has made such comparisons too, and reported a panic in them.
	id.Raw = value.EditParts(id.Raw, func(at value.Step, now tftypes.Value) tftypes.Value {
		before := value.Field(stored.Raw, at.Name)
		respelled, _ := value.String(now)
		original, _ := value.String(before)
		for name, a := range value.Fields(answer) {
			r, p := relation.Part(value.Step{Name: name}), value.Field(prior, name)
			same := func(x, y tftypes.Value) bool {
				return value.Present(x) && value.Present(y) && x.Type().Equal(y.Type()) && (r.Same(ctx, x, y) || r.Same(ctx, y, x))
			}
			if (same(a, now) || same(p, now)) && same(before, now) {
				return before
			}
			// The identity may join several attributes, as in project/name.
			from, isString := value.String(a)
			if to, _ := value.String(p); isString && from != "" && to != "" && same(p, a) {
				respelled, original = strings.ReplaceAll(respelled, from, to), strings.ReplaceAll(original, from, to)
			}
		}
		if respelled != "" && respelled == original {
			return before
		}
		return now
	})
}
