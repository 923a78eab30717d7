package lifecycle

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/value"
)

// NewDataSource is the factory of a data source with the resource's name, for the
// provider's DataSources method. The provider's Configure must put the client in
// DataSourceData too.
//
// Its arguments are the parts of the id, of which one with a default is optional. It has
// the resource's other attributes as an import would store them, but for those that are
// write-only or that the API never sees. A missing object is an error.
func (r *Resource[C, M, T]) NewDataSource() datasource.DataSource {
	return &dataSource[C, M, T]{of: r}
}

type dataSource[C comparable, M, T any] struct {
	of       *Resource[C, M, T]
	provided provided[C]
}

func (d *dataSource[C, M, T]) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = d.of.typeName(req.ProviderTypeName)
}

func (d *dataSource[C, M, T]) Configure(_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse) {
	d.provided.take(req.ProviderData, "DataSourceData", &resp.Diagnostics)
}

func (d *dataSource[C, M, T]) Schema(ctx context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	declared, ok := d.of.loadAlone(ctx, &resp.Diagnostics)
	if !ok {
		return
	}
	rules, _, _ := engine.Compile(ctx, declared, nil)
	resp.Schema = schema.Schema{
		Description: declared.Description, MarkdownDescription: declared.MarkdownDescription, DeprecationMessage: declared.DeprecationMessage,
		Attributes: map[string]schema.Attribute{},
	}
	for _, a := range rules.Root.Children {
		if a.WriteOnly || rules.Unsent(a) && a.Configurable() {
			continue
		}
		u := use{computed: true, sensitive: a.Secret()}
		if slices.Contains(d.of.scheme.Parts(), a.Name) {
			u.optional = d.of.optional(ctx, a)
			u.required, u.computed = !u.optional, u.optional
		}
		if own, ok := declared.Attributes[a.Name]; ok {
			u.text, u.markdown = own.GetDescription(), own.GetMarkdownDescription()
		} else {
			u.text, u.markdown = declared.Blocks[a.Name].GetDescription(), declared.Blocks[a.Name].GetMarkdownDescription()
		}
		if resp.Schema.Attributes[a.Name] = u.attribute(a.Type); resp.Schema.Attributes[a.Name] == nil {
			resp.Diagnostics.Append(mistake.New("The type of %s has no attribute in a data source: write the data source %s by hand.", a, d.of.Name))
		}
	}
}

// A use is how a data source offers an attribute.
type use struct {
	required, optional, computed, sensitive bool
	text, markdown                          string
}

// attribute returns one of that type. A nested one becomes a plain value, which protocol 5 has too.
func (u use) attribute(t attr.Type) schema.Attribute {
	var element attr.Type
	if collection, ok := t.(attr.TypeWithElementType); ok {
		element = collection.ElementType()
	}
	r, o, c, s, d, m := u.required, u.optional, u.computed, u.sensitive, u.text, u.markdown
	switch t := t.(type) {
	case basetypes.StringTypable:
		return schema.StringAttribute{CustomType: t, Required: r, Optional: o, Computed: c, Sensitive: s, Description: d, MarkdownDescription: m}
	case basetypes.Int64Typable:
		return schema.Int64Attribute{CustomType: t, Required: r, Optional: o, Computed: c, Sensitive: s, Description: d, MarkdownDescription: m}
	case basetypes.Int32Typable:
		return schema.Int32Attribute{CustomType: t, Required: r, Optional: o, Computed: c, Sensitive: s, Description: d, MarkdownDescription: m}
	case basetypes.NumberTypable:
		return schema.NumberAttribute{CustomType: t, Required: r, Optional: o, Computed: c, Sensitive: s, Description: d, MarkdownDescription: m}
	case basetypes.Float64Typable:
		return schema.Float64Attribute{CustomType: t, Computed: c, Sensitive: s, Description: d, MarkdownDescription: m}
	case basetypes.Float32Typable:
		return schema.Float32Attribute{CustomType: t, Computed: c, Sensitive: s, Description: d, MarkdownDescription: m}
	case basetypes.BoolTypable:
		return schema.BoolAttribute{CustomType: t, Computed: c, Sensitive: s, Description: d, MarkdownDescription: m}
	case basetypes.DynamicTypable:
		return schema.DynamicAttribute{CustomType: t, Computed: c, Sensitive: s, Description: d, MarkdownDescription: m}
	case basetypes.ListTypable:
		return schema.ListAttribute{CustomType: t, ElementType: element, Computed: c, Sensitive: s, Description: d, MarkdownDescription: m}
	case basetypes.SetTypable:
		return schema.SetAttribute{CustomType: t, ElementType: element, Computed: c, Sensitive: s, Description: d, MarkdownDescription: m}
	case basetypes.MapTypable:
		return schema.MapAttribute{CustomType: t, ElementType: element, Computed: c, Sensitive: s, Description: d, MarkdownDescription: m}
	case basetypes.ObjectTypable:
		return schema.ObjectAttribute{CustomType: t, Computed: c, Sensitive: s, Description: d, MarkdownDescription: m}
	}
	return nil
}

func (d *dataSource[C, M, T]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	defer survive(ctx, &resp.Diagnostics)
	if _, ok := d.of.loadAlone(ctx, &resp.Diagnostics); !ok {
		return
	}
	c := d.of.beginWith(ctx, d.provided, req.Config.Raw, d.of.scheme.Parts(), &resp.Diagnostics)
	if c == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeouts().Read)
	defer cancel()

	// An object that this run has just made may not be shown yet.
	var mem memory
	id, _ := c.id(c.known)
	if last := c.session().last(id); !value.Present(last.deleted) {
		mem.Created = last.until.Add(-c.lag())
	}
	object, err := c.fetch(ctx, c.get, mem)
	if c.failed(err) {
		return
	}
	stored, diags := c.store(ctx, object, &c.model)
	if c.diags.Append(diags...); diags.HasError() {
		return
	}
	rules := c.rules(ctx)
	stored = engine.Listed(ctx, c.declared, nil)(c.withID(stored), c.diags)
	resp.State.Raw = value.EditParts(req.Config.Raw, func(at value.Step, configured tftypes.Value) tftypes.Value {
		a, got := rules.Root.Child(at.Name), value.Field(stored, at.Name)
		switch twin := valueOf(twinOf(rules, a), stored); {
		case !configured.IsNull():
			return configured
		case got.IsNull() && value.Present(twin) && twin.Type().Equal(configured.Type()):
			return twin // Nobody has made a request, so the value in effect is all there is.
		}
		return got
	})
}

// withID fills in a string id that Store left out, as Wrap does for the resource.
func (c *call[C, M, T]) withID(object tftypes.Value) tftypes.Value {
	id, complete := c.id(object)
	return value.EditParts(object, func(at value.Step, part tftypes.Value) tftypes.Value {
		if at.Name == "id" && complete && part.IsNull() && part.Type().Is(tftypes.String) {
			return tftypes.NewValue(tftypes.String, id)
		}
		return part
	})
}
