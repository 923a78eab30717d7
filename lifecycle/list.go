package lifecycle

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/value"
	"github.com/providerkit/providerkit/statemachine"
)

// In a list, an object's key is the last part of its id, and its scope is the other parts.

func (c *call[C, M, T]) sharedList() *statemachine.SharedList[string, T] {
	if c.List == nil || !c.ok {
		return nil
	}
	// The list outlasts this call, and must not keep its object.
	l := &call[C, M, T]{Resource: c.Resource, provided: c.provided, shape: c.shape}
	l.shape.Raw = blankObject(c.known.Type())
	return &statemachine.SharedList[string, T]{Page: l.page, Key: l.keyOf}
}

func (c *call[C, M, T]) page(ctx context.Context, scope, token string) (objects []T, next string, err error) {
	var texts map[string]string
	_ = json.Unmarshal([]byte(scope), &texts) // It was made by place.
	m, err := c.decode(ctx, value.EditParts(c.shape.Raw, func(at value.Step, part tftypes.Value) tftypes.Value {
		if text, ok := texts[at.Name]; ok {
			quoted, _ := json.Marshal(text)
			part, _ = tftypes.ValueFromJSON(quoted, part.Type()) //nolint:staticcheck // It alone reads a string or a number.
		}
		return part
	}))
	if err != nil {
		return nil, "", err
	}
	err = guard(ctx, func() (err error) {
		objects, next, err = c.List(ctx, c.client, m, token)
		return err
	})
	return objects, next, err
}

// keyOf takes the key from the model's field, since converting the whole model would cost
// more than listing it did. It is empty if Store cannot tell.
func (c *call[C, M, T]) keyOf(object T) (key string) {
	defer func() { _ = recover() }() // Get then fetches the object, and Read reports the panic.
	ctx, parts := context.Background(), c.scheme.Parts()
	var m M
	c.Store(ctx, object, &m)
	fields := reflect.VisibleFields(reflect.TypeFor[M]())
	i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return f.Tag.Get("tfsdk") == parts[len(parts)-1] })
	field := reflect.Indirect(reflect.ValueOf(m).FieldByIndex(fields[i].Index)).Interface()
	if typed, ok := field.(attr.Value); ok {
		raw, _ := typed.ToTerraformValue(ctx)
		return text(raw)
	}
	return fmt.Sprint(field)
}

// place returns where the list has the object that is known.
func (c *call[C, M, T]) place() (scope, key string) {
	parts, texts := c.scheme.Parts(), map[string]string{}
	for _, part := range parts[:len(parts)-1] {
		texts[part] = partText(c.known, part)
	}
	encoded, _ := json.Marshal(texts)
	return string(encoded), partText(c.known, parts[len(parts)-1])
}

// confirmed is the get function of a Read. A list answers it if that changes nothing.
func (c *call[C, M, T]) confirmed(ctx context.Context) statemachine.Getter[T] {
	if c.List == nil {
		return c.get
	}
	scope, key := c.place()
	return c.session().list.Confirm(scope, key, c.get, func(listed T) (unchanged bool) {
		defer func() { _ = recover() }() // A list may leave out what Store expects.
		stored, diags := c.over(ctx, c.known, listed)
		return !diags.HasError() && (value.Equal(stored, c.known) || value.Equal(engine.Preview(ctx, stored), c.known))
	})
}

// watched is the get function of a wait that follows a write.
func (c *call[C, M, T]) watched() statemachine.Getter[T] {
	if c.List == nil {
		return c.get
	}
	scope, key := c.place()
	return c.session().list.Watch(scope, key, c.get)
}

// forget says that the object is about to be written, so that no list answers for it.
func (c *call[C, M, T]) forget() {
	if c.List != nil {
		c.session().list.Forget(c.place())
	}
}

// partText spells a part of an object's id. It is empty if the object lacks the part.
func partText(object tftypes.Value, part string) string { return text(value.Field(object, part)) }

func text(v tftypes.Value) string {
	if s, isText := value.String(v); isText || !value.Present(v) {
		return s
	}
	return value.Show(v)
}

// blankObject returns an object of this type whose attributes are all null.
func blankObject(t tftypes.Type) tftypes.Value {
	object, _ := t.(tftypes.Object)
	nulls := make(map[string]tftypes.Value, len(object.AttributeTypes))
	for name, attribute := range object.AttributeTypes {
		nulls[name] = tftypes.NewValue(attribute, nil)
	}
	return tftypes.NewValue(t, nulls)
}
