package schematree

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
)

// Stock names one of the framework's own plan modifiers. An author's has the empty name.
type Stock string

// The stock modifiers.
const (
	RequiresReplace             Stock = "RequiresReplace"
	RequiresReplaceIfConfigured Stock = "RequiresReplaceIfConfigured"
	RequiresReplaceIf           Stock = "RequiresReplaceIf"
	UseStateForUnknown          Stock = "UseStateForUnknown"
)

// Replaces reports whether it is one of the three that replace an object.
func (s Stock) Replaces() bool { return s != "" && s != UseStateForUnknown }

// StockModifiers names each of the author's plan modifiers on a, in order.
func (a *Attribute) StockModifiers(ctx context.Context) []Stock { return stock(ctx, a.Modifiers) }

// ElementModifiers does so for those on the NestedObject of a list, set or map.
func (a *Attribute) ElementModifiers(ctx context.Context) []Stock { return stock(ctx, a.onElement) }

func stock(ctx context.Context, modifiers reflect.Value) (names []Stock) {
	if !modifiers.IsValid() {
		return nil
	}
	for _, modifier := range modifiers.Seq2() {
		var name Stock
		if d, ok := modifier.Interface().(planmodifier.Describer); ok &&
			strings.HasPrefix(reflect.TypeOf(d).PkgPath(), "github.com/hashicorp/terraform-plugin-framework/") {
			name = nameOf(ctx, d)
		}
		names = append(names, name)
	}
	return names
}

// nameOf tells the stock modifiers apart. Their types are not exported, and the three that
// replace share one. But each has the same description for all twelve types of value.
func nameOf(ctx context.Context, d planmodifier.Describer) Stock {
	switch d.Description(ctx) {
	case stringplanmodifier.RequiresReplace().Description(ctx):
		return RequiresReplace
	case stringplanmodifier.RequiresReplaceIfConfigured().Description(ctx):
		return RequiresReplaceIfConfigured
	case stringplanmodifier.UseStateForUnknown().Description(ctx), stringplanmodifier.UseNonNullStateForUnknown().Description(ctx):
		return UseStateForUnknown
	}
	if reflect.TypeOf(d).Name() == reflect.TypeOf(stringplanmodifier.RequiresReplace()).Name() {
		return RequiresReplaceIf
	}
	return ""
}

// Replacing says which changes of an attribute the author's plan modifiers answer with a replacement.
type Replacing int

// The kinds of Replacing.
const (
	Never     Replacing = iota
	Sometimes           // The modifiers have to be asked.
	Always
)

// Replacing goes by the modifiers on a. One of the author's own may do anything.
func (a *Attribute) Replacing(ctx context.Context) (r Replacing) {
	for _, name := range a.StockModifiers(ctx) {
		switch {
		case name == RequiresReplace, name == RequiresReplaceIfConfigured && !a.ProviderChooses():
			r = Always
		case name != UseStateForUnknown:
			r = max(r, Sometimes)
		}
	}
	return r
}

// ReplacingAround goes by those on a, and on each attribute around it that has a stock one which replaces.
func (a *Attribute) ReplacingAround(ctx context.Context) Replacing {
	r := a.Replacing(ctx)
	for outer := a.Parent; outer != nil; outer = outer.Parent {
		if slices.ContainsFunc(outer.StockModifiers(ctx), Stock.Replaces) {
			r = max(r, outer.Replacing(ctx))
		}
	}
	return r
}
