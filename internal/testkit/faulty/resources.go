package faulty

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

type attributes = map[string]schema.Attribute

func text() schema.Attribute { return schema.StringAttribute{Optional: true} }

// sound is correct, and has each shape of attribute.
func sound() thing {
	return thing{
		name: "sound",
		attributes: attributes{
			"image":    schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
			"class":    schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("basic")},
			"password": schema.StringAttribute{Optional: true, Sensitive: true},
			"labels":   schema.MapAttribute{Optional: true, ElementType: types.StringType},
			"routes": schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: attributes{
				"target": schema.SingleNestedAttribute{Required: true, Attributes: attributes{"weight": schema.Float64Attribute{Optional: true}}},
			}}},
		},
		blocks: map[string]schema.Block{"rule": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: attributes{
			"port": schema.Int64Attribute{Required: true},
		}}}},
	}
}

// picky is correct, and refuses most values. Two of its flags keep it from being destroyed.
func picky() thing {
	oneOf := []validator.String{stringvalidator.OneOf("tcp", "udp")}
	return thing{name: "picky", attributes: attributes{
		"serial":       schema.StringAttribute{Optional: true, Validators: []validator.String{stringvalidator.RegexMatches(regexp.MustCompile(`^SN\d{9}$`), "")}},
		"replicas":     schema.Int64Attribute{Optional: true, Validators: []validator.Int64{int64validator.Between(100, 101)}},
		"zone":         text(),
		"licence":      text(),
		"protected":    schema.BoolAttribute{Optional: true},
		"skip_destroy": schema.BoolAttribute{Optional: true},
		"listeners": schema.ListNestedAttribute{
			Optional:     true,
			Validators:   []validator.List{listvalidator.SizeBetween(1, 1)},
			NestedObject: schema.NestedAttributeObject{Attributes: attributes{"protocol": schema.StringAttribute{Required: true, Validators: oneOf}}},
		},
	}}
}

// guarded is correct, and cannot be replaced while it is protected.
func guarded() thing {
	return thing{name: "guarded", attributes: attributes{"image": sound().attributes["image"], "protected": schema.BoolAttribute{Optional: true}}}
}

// small is correct, and quick to check.
func small() thing {
	return thing{name: "small", attributes: attributes{"note": text(), "password": schema.StringAttribute{Optional: true, Sensitive: true}}}
}

// patient is correct, even if its object is not found at first.
func patient() thing { return thing{name: "patient", waits: true} }

// secretive never sends a new password, and leaves an import without a default.
func secretive() thing {
	return thing{
		name: "secretive", writeOnly: "password_wo",
		attributes: attributes{
			"password_wo": schema.StringAttribute{Optional: true, WriteOnly: true}, "password_wo_version": schema.Int64Attribute{Optional: true},
			"cascade": schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(false)},
		},
		read: func(answer, prior Object) { answer["cascade"] = prior["cascade"] },
	}
}

// identified can be imported by its id, and not by its identity.
type identified struct{ thing }

func (identified) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{"id": identityschema.StringAttribute{RequiredForImport: true}}
}

func (i identified) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	i.thing.Create(ctx, req, resp)
	resp.Diagnostics.Append(resp.Identity.SetAttribute(ctx, path.Root("id"), idOf(object(resp.State.Raw)))...)
}

func (i identified) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	i.thing.Read(ctx, req, resp)
	resp.Diagnostics.Append(resp.Identity.SetAttribute(ctx, path.Root("id"), idOf(object(req.State.Raw)))...)
}

// released returns the resources that differ between two releases. OldRelease picks the
// first. Each attribute of changed but same has one change that users would notice.
func released() []thing {
	withDefault := func(value string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString(value)}
	}
	changed := thing{name: "changed", attributes: attributes{"same": text(), "image": text(), "owner": text()}}
	defaulted := thing{name: "defaulted", attributes: attributes{"class": withDefault("pro"), "url": schema.StringAttribute{Computed: true}}}
	if os.Getenv(OldRelease) != "" {
		changed.attributes["legacy"], defaulted.attributes["class"] = text(), withDefault("basic")
		defaulted.send = func(_ context.Context, request, _ Object) { request["url"] = "http://old" }
		return []thing{changed, defaulted, {name: "retired"}}
	}
	changed.attributes["image"], changed.refuses = schema.StringAttribute{Optional: true, Validators: []validator.String{stringvalidator.LengthAtMost(3)}}, "owner"
	defaulted.read = func(answer, _ Object) { answer["url"] = "https://new" }
	return []thing{changed, defaulted}
}

// OldRelease is the environment variable with which the provider is its earlier release.
const OldRelease = "FAULTY_OLD_RELEASE"

// local is correct, and has no remote object.
func local() thing {
	return thing{name: "local", offline: true, attributes: attributes{"note": text()}}
}

// flagged has a flag that only the provider uses, and that no import can learn.
func flagged() thing {
	return thing{
		name:       "flagged",
		attributes: attributes{"force": schema.BoolAttribute{Optional: true}},
		send:       func(_ context.Context, request, _ Object) { delete(request, "force") },
		read:       func(answer, prior Object) { answer["force"] = prior["force"] },
		created: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			var force types.Bool
			resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root("force"), &force)...)
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("force"), force)...)
		},
	}
}

// twoStep is protected until its Create's second write, and saves no state before that.
func twoStep() thing {
	return thing{
		name: "two_step", savesLate: true, resends: true,
		attributes: attributes{"protected": schema.BoolAttribute{Optional: true}},
		send:       func(_ context.Context, request, prior Object) { request["protected"] = prior == nil },
	}
}

// wide is correct, and has n optional attributes of the plain types.
func wide(n int) thing {
	kinds := []schema.Attribute{
		text(), text(), schema.Int64Attribute{Optional: true}, schema.BoolAttribute{Optional: true},
		schema.ListAttribute{Optional: true, ElementType: types.StringType}, schema.MapAttribute{Optional: true, ElementType: types.StringType},
	}
	t := thing{name: fmt.Sprint("wide", n), attributes: attributes{}}
	for i := range n {
		t.attributes[fmt.Sprint("a", i)] = kinds[i%len(kinds)]
	}
	return t
}

// broken has one fault of each kind.
func broken() thing {
	return thing{
		name: "broken",
		attributes: attributes{
			"region": text(), "note": text(), "tier": text(), "owner": text(),
			"size":  schema.Int64Attribute{Optional: true},
			"ports": schema.ListAttribute{Optional: true, ElementType: types.Int64Type},
			"token": schema.StringAttribute{Optional: true, Sensitive: true},
		},
		savesLate:  true, // orphan
		missesGone: true, // gone
		validate: func(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) {
			var size types.Int64
			if diags.Append(config.GetAttribute(ctx, path.Root("size"), &size)...); !size.IsNull() && size.ValueInt64() < 1 { // unknown-value
				diags.AddAttributeError(path.Root("size"), "Invalid Size", "The size must be positive.")
			}
		},
		send: func(ctx context.Context, request, prior Object) {
			if region, ok := request["region"].(string); ok && prior == nil { // inconsistent-result
				request["region"] = strings.ToLower(region)
			}
			if request["note"] == nil && prior["note"] != nil { // perpetual-diff
				request["note"] = prior["note"]
			}
			if ports, ok := request["ports"].([]any); ok { // crash
				tflog.Debug(ctx, "Opening ports", map[string]any{"first": ports[0]})
			}
			tflog.Debug(ctx, "Sending", map[string]any{"token": request["token"]}) // leak
		},
		read: func(answer, prior Object) {
			if prior["tier"] != nil { // missed-drift
				answer["tier"] = prior["tier"]
			}
			if prior["owner"] == nil { // import-gap
				delete(answer, "owner")
			}
		},
	}
}

// nested has faults below the top, one that takes two attributes, and a write-only
// value in private state.
func nested() thing {
	return thing{
		name: "nested",
		attributes: attributes{
			"left": schema.BoolAttribute{Optional: true}, "right": schema.BoolAttribute{Optional: true},
			"key_wo":         schema.StringAttribute{Optional: true, WriteOnly: true},
			"key_wo_version": schema.Int64Attribute{Optional: true},
			"hops":           schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: attributes{"host": schema.StringAttribute{Required: true}}}},
		},
		blocks: map[string]schema.Block{"rule": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: attributes{
			"port": schema.Int64Attribute{Required: true}, "action": text(),
		}}}},
		send: func(_ context.Context, request, _ Object) {
			rules, _ := request["rule"].([]any)
			for _, rule := range rules {
				if action, ok := rule.(Object)["action"].(string); ok {
					rule.(Object)["action"] = strings.ToUpper(action)
				}
			}
			hops, _ := request["hops"].([]any)
			slices.SortFunc(hops, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
			if request["left"] == true && request["right"] == true {
				request["right"] = false
			}
		},
		created: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			if key := object(req.Config.Raw)["key_wo"]; key != nil {
				resp.Diagnostics.Append(resp.Private.SetKey(ctx, "key", fmt.Appendf(nil, "%q", key))...)
			}
		},
	}
}
