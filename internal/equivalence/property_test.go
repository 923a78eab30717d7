package equivalence

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// A world is a random schema with random equivalences. It says which values are the same
// in its own way, by giving each a normal form.
type world struct {
	*rand.Rand
	terms map[*schematree.Attribute]Terms
}

func (w world) definition(depth int) schema.Attribute {
	inner := func() schema.NestedAttributeObject {
		return schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{"a": w.definition(depth - 1), "b": w.definition(0)}}
	}
	switch w.IntN(4) + 4*min(depth, 1) {
	case 0:
		return schema.StringAttribute{Optional: true, Computed: w.IntN(2) == 0}
	case 1:
		return schema.Int64Attribute{Required: true}
	case 2:
		return schema.ListAttribute{Optional: true, ElementType: types.StringType}
	case 3:
		return schema.MapAttribute{Optional: true, ElementType: types.StringType}
	case 4:
		return schema.SingleNestedAttribute{Optional: true, Attributes: inner().Attributes}
	case 5:
		return schema.ListNestedAttribute{Optional: true, NestedObject: inner()}
	case 6:
		return schema.SetNestedAttribute{Optional: true, NestedObject: inner()}
	}
	return schema.MapNestedAttribute{Optional: true, NestedObject: inner()}
}

func (w world) declare(a *schematree.Attribute) {
	terms := Terms{Empty: w.IntN(3) == 0}
	if w.IntN(3) == 0 {
		terms.Spellings = append(terms.Spellings, strings.EqualFold)
	}
	_, isList := a.Type.(types.ListType)
	terms.AnyOrder = isList && w.IntN(2) == 0
	if a.Type == types.Int64Type && w.IntN(2) == 0 {
		terms.Defaults = append(terms.Defaults, tftypes.NewValue(tftypes.Number, 0))
	}
	w.terms[a] = terms
}

// draw returns a value of the type. Only an object's attributes may be null.
func (w world) draw(t tftypes.Type) tftypes.Value {
	fields, elements := map[string]tftypes.Value{}, []tftypes.Value{}
	switch t := t.(type) {
	case tftypes.Object:
		for _, name := range []string{"a", "b"} {
			if fields[name] = tftypes.NewValue(t.AttributeTypes[name], nil); w.IntN(4) > 0 {
				fields[name] = w.draw(t.AttributeTypes[name])
			}
		}
		return tftypes.NewValue(t, fields)
	case tftypes.Map:
		for _, key := range []string{"k", "l"}[:w.IntN(3)] {
			fields[key] = w.draw(t.ElementType)
		}
		return tftypes.NewValue(t, fields)
	case tftypes.List, tftypes.Set:
		for range w.IntN(4) {
			elements = append(elements, w.draw(elementOf(t)))
		}
		return tftypes.NewValue(t, elements)
	}
	if t.Is(tftypes.Number) {
		return tftypes.NewValue(t, big.NewFloat(float64(w.IntN(2))))
	}
	return tftypes.NewValue(t, []string{"", "x", "X", "y"}[w.IntN(4)])
}

func elementOf(t tftypes.Type) tftypes.Type {
	if set, ok := t.(tftypes.Set); ok {
		return set.ElementType
	}
	return t.(tftypes.List).ElementType
}

// vary returns v with a few small changes, which may or may not matter.
func (w world) vary(v tftypes.Value) tftypes.Value {
	_, isObject := v.Type().(tftypes.Object)
	v = value.EditParts(v, func(_ value.Step, part tftypes.Value) tftypes.Value {
		switch chance := w.IntN(16); {
		case chance == 0 && isObject:
			return tftypes.Value{}
		case chance == 1:
			return w.draw(part.Type())
		}
		return w.vary(part)
	})
	if elements := slices.Clone(value.Elements(v)); len(elements) > 1 && w.IntN(3) == 0 {
		w.Shuffle(len(elements), func(i, j int) { elements[i], elements[j] = elements[j], elements[i] })
		return value.Rebuild(v, elements)
	}
	return v
}

// normal spells a value of the attribute, or one of its elements, so that values
// which mean the same are spelled the same.
func (w world) normal(a *schematree.Attribute, v tftypes.Value) string {
	var empty, fold bool
	for outer := a; outer != nil; outer = outer.Parent {
		empty, fold = empty || w.terms[outer].Empty, fold || w.terms[outer].Spellings != nil
	}
	var parts []string
	_, isObject := v.Type().(tftypes.Object)
	for name, part := range value.Fields(v) {
		if !isObject {
			parts = append(parts, name+"="+w.normal(a, part))
		} else if text := w.normal(a.Child(name), part); text != "null" {
			parts = append(parts, name+"="+text)
		}
	}
	for _, element := range value.Elements(v) {
		parts = append(parts, w.normal(a, element))
	}
	if _, isList := v.Type().(tftypes.List); !isList || w.terms[a].AnyOrder {
		slices.Sort(parts)
	}
	text := value.Show(v)
	switch {
	case len(parts) > 0:
		return fmt.Sprint(parts)
	case empty && (isObject || text == `""` || text == "[]" || text == "{}"), text == "0" && w.terms[a].Defaults != nil:
		return "null"
	case isObject && !v.IsNull():
		return "{}"
	case fold:
		return strings.ToLower(text)
	}
	return text
}

func TestEquivalencesKeepTheUsersFormAndHideNoDrift(t *testing.T) {
	ctx, respelled, drifted := t.Context(), 0, 0
	for seed := range uint64(400) {
		w := world{rand.New(rand.NewPCG(seed, 1)), map[*schematree.Attribute]Terms{}}
		root, _, _ := schematree.Compile(schema.Schema{Attributes: map[string]schema.Attribute{"a": w.definition(w.IntN(3))}})
		root.Each(w.declare)
		a := root.Child("a")
		r := Build(ctx, root, w.terms)[a]
		for range 20 {
			users := w.draw(a.Type.TerraformType(ctx))
			answer := w.vary(users)
			same := w.normal(a, users) == w.normal(a, answer)
			fail := func(what string, got any) {
				t.Fatalf("seed %d: %s %v\n users: %s\nanswer: %s", seed, what, got, value.Show(users), value.Show(answer))
			}
			if r.Same(ctx, users, answer) != same || r.Interchangeable(ctx, users, answer) != same || r.Unedited(ctx, users, answer) != same {
				fail("a comparison does not say", same)
			}
			if r.Hides(ctx, users, answer) && !same {
				fail("an edit is hidden:", true)
			}
			for _, kept := range []tftypes.Value{r.KeepPlanned(ctx, users, answer), r.KeepPrior(ctx, users, answer)} {
				switch {
				case same && !value.Equal(kept, users):
					fail("the user's form is lost in", value.Show(kept))
				case w.normal(a, kept) != w.normal(a, answer):
					fail("the answer's meaning is lost in", value.Show(kept))
				case !value.Equal(r.KeepPrior(ctx, kept, answer), kept):
					fail("a second Read changes", value.Show(kept))
				}
			}
			if !same {
				drifted++
			} else if !value.Equal(users, answer) {
				respelled++
			}
		}
	}
	if respelled < 200 || drifted < 200 {
		t.Errorf("only %d answers were respelled, and %d had drifted", respelled, drifted)
	}
}
