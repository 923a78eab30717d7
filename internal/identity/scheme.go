// Package identity makes import, the identity schema and id out of a resource's id
// templates, and keeps a hand-written identity fit to store.
package identity

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

type attribute = schematree.Attribute

// A Scheme is a resource's templates, bound to its schema. It never changes.
type Scheme struct {
	templates []template // The first gives id and the identity.
	id        *attribute // nil unless the first template is to fill it in
}

// Compile binds templates to the schema as the author wrote it. The errors are the
// author's mistakes, and with any, or with no templates, there is no scheme.
func Compile(_ context.Context, s schema.Schema, texts []string) (_ *Scheme, problems []error) {
	scheme := new(Scheme)
	// Every run loads every schema, so only what the templates name is compiled.
	named := maps.Clone(s.Attributes)
	maps.DeleteFunc(named, func(name string, _ schema.Attribute) bool {
		return name != "id" && !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "{"+name) })
	})
	root, _, _ := schematree.Compile(schema.Schema{Attributes: named})
	for _, text := range texts {
		t, err := parse(text)
		if err == nil {
			err = scheme.bind(t, root)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("the id template %q %w", text, err))
		}
	}
	if problems != nil || len(texts) == 0 {
		return nil, problems
	}
	if id := root.Child("id"); id != nil && id.ProviderChooses() && isString(id) && !slices.ContainsFunc(scheme.templates, func(t template) bool { return t.has("id") }) {
		scheme.id = id
	}
	return scheme, nil
}

func (s *Scheme) bind(t template, root *attribute) error {
	for i, p := range t.parts {
		a := root.Child(p.name)
		switch t.parts[i].Attribute = a; {
		case a == nil:
			return fmt.Errorf("has {%s}, but there is no such attribute: name one at the top level of the schema", p.name)
		case !isString(a) && !isNumber(a):
			return fmt.Errorf("has {%s}, which is neither a string nor a whole number: name another attribute", a)
		case a.Secret():
			return fmt.Errorf("has {%s}, which is a secret, and the CLI shows ids and identities: name another attribute", a)
		case !a.Required && !a.Computed:
			return fmt.Errorf("has {%s}, which may be null: make it Required, or Computed too", a)
		}
	}
	for _, earlier := range s.templates {
		if slices.Equal(earlier.literals, t.literals) && slices.EqualFunc(earlier.parts, t.parts, func(a, b part) bool { return isNumber(a.Attribute) == isNumber(b.Attribute) }) {
			return fmt.Errorf("matches the same ids as %q, so each would be ambiguous: give it a prefix, or remove it", earlier.text)
		}
	}
	s.templates = append(s.templates, t)
	for _, p := range s.first() {
		if !t.has(p.name) && p.Configurable() && !hasDefault(p.Attribute) {
			return fmt.Errorf("leaves out {%s}, which has no default: give that attribute planmodifiers.ProviderDefault or a Default, or add it to the template", p.name)
		}
	}
	return nil
}

func (s *Scheme) first() []part { return s.templates[0].parts }

func isString(a *attribute) bool {
	_, is := a.Type.(basetypes.StringTypable)
	return is
}

func isNumber(a *attribute) bool {
	switch a.Type.(type) {
	case basetypes.Int64Typable, basetypes.Int32Typable, basetypes.NumberTypable:
		return true
	}
	return false
}

func hasDefault(a *attribute) bool {
	return a.HasDefault() || slices.ContainsFunc(rule.On(a), func(d rule.Declaration) bool { return d.Default != nil })
}

// Parts returns the names of the first template's attributes, in its order.
func (s *Scheme) Parts() (names []string) {
	for _, p := range s.first() {
		names = append(names, p.name)
	}
	return names
}

// ID spells an object's id by the first template, if the object has all its parts.
func (s *Scheme) ID(object tftypes.Value) (id string, complete bool) {
	return s.spell(func(a *attribute) tftypes.Value { return value.Field(object, a.Name) })
}

func (s *Scheme) spell(of func(*attribute) tftypes.Value) (id string, complete bool) {
	literals := s.templates[0].literals
	for i, p := range s.first() {
		v := of(p.Attribute)
		if !value.Present(v) {
			return "", false
		}
		text, isText := value.String(v)
		if !isText {
			text = value.Show(v)
		}
		id += literals[i] + text
	}
	return id + literals[len(literals)-1], true
}

// Schema returns the identity schema, which has the first template's parts.
func (s *Scheme) Schema() identityschema.Schema {
	attributes := map[string]identityschema.Attribute{}
	for _, p := range s.first() {
		optional, doc := hasDefault(p.Attribute), fmt.Sprintf("The object's `%s`.", p.name)
		if optional {
			doc += " If it is left out, it takes its default."
		}
		switch p.Type.(type) {
		case basetypes.Int64Typable:
			attributes[p.name] = identityschema.Int64Attribute{RequiredForImport: !optional, OptionalForImport: optional, Description: doc}
		case basetypes.Int32Typable:
			attributes[p.name] = identityschema.Int32Attribute{RequiredForImport: !optional, OptionalForImport: optional, Description: doc}
		case basetypes.NumberTypable:
			attributes[p.name] = identityschema.NumberAttribute{RequiredForImport: !optional, OptionalForImport: optional, Description: doc}
		default:
			attributes[p.name] = identityschema.StringAttribute{RequiredForImport: !optional, OptionalForImport: optional, Description: doc}
		}
	}
	return identityschema.Schema{Attributes: attributes}
}

// Fits returns an error unless the author's own identity schema has just the first
// template's parts.
func (s *Scheme) Fits(ctx context.Context, own identityschema.Schema) error {
	if own.Type().TerraformType(ctx).Equal(s.Schema().Type().TerraformType(ctx)) {
		return nil
	}
	return errors.New("IdentitySchema does not have just the parts of the first id template, with their types: remove the method, or make them agree")
}
