package released

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	pm "github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/statemachine"
	"github.com/providerkit/providerkit/writeonly"
)

type (
	object     = cloudtest.Object
	attributes = map[string]schema.Attribute
)

func optional(m ...planmodifier.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, PlanModifiers: m}
}

func computed(m ...planmodifier.String) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, PlanModifiers: m}
}

func secret(rule pm.Rule) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{rule}}
}

func writeOnly(rule writeonly.Rule) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, WriteOnly: true, PlanModifiers: []planmodifier.String{rule}}
}

func states() statemachine.States[object, string] {
	return statemachine.States[object, string]{
		Machine: statemachine.Machine[object, string]{
			Status:    func(o object) string { return fmt.Sprint(o["status"]) },
			Stable:    []string{"running", "stopped"},
			Transient: map[string]string{"restarting": "running"},
			Failed:    []string{"dead"},
		},
		Values: []statemachine.State[object, string]{
			{Name: "running", Goal: statemachine.Goal[object, string]{Want: []string{"running"}}},
			{Name: "stopped", Goal: statemachine.Goal[object, string]{Want: []string{"stopped"}}},
		},
		Default: "running",
	}
}

// everything is a resource with every rule, beside the ordinary things that
// rules must not upset. The write-only ones are left out for an old CLI.
func everything(withWriteOnly bool) *cloudtest.Cloud {
	text, version := types.StringType, schema.Int64Attribute{Optional: true, Computed: true}
	sibling := func(name string) path.Expression { return path.MatchRelative().AtParent().AtName(name) }
	user := attributes{
		"name":            schema.StringAttribute{Required: true},
		"password":        secret(pm.PreserveSecret()),
		"invite":          secret(pm.CreateOnly()),
		"quota":           schema.Int64Attribute{Optional: true},
		"effective_quota": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{pm.EffectiveOf("quota", pm.DependsOn())}},
		"home":            computed(),
	}
	c := &cloudtest.Cloud{
		Attributes: attributes{
			"zone":   optional(stringplanmodifier.RequiresReplace()),
			"tier":   schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("basic")},
			"region": schema.StringAttribute{Optional: true, Computed: true},
			"state":  states().StateAttribute(),
			"status": states().StatusAttribute(),
			"patch":  computed(),

			"name":                  optional(pm.KeepSpelling(strings.EqualFold)),
			"arn":                   computed(pm.UseStateUnlessChanged(sibling("name"))),
			"category":              optional(),
			"performance":           schema.StringAttribute{Optional: true, Computed: true},
			"effective_performance": computed(pm.EffectiveOf("performance", pm.DependsOn(path.MatchRoot("category")))),
			"size":                  schema.Int64Attribute{Optional: true},
			"effective_size":        schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{pm.EffectiveOf("size", pm.SatisfiedByAtLeast())}},
			"engine":                optional(),
			"effective_engine":      computed(pm.EffectiveOf("engine", pm.SatisfiedByVersionPrefix(), pm.ReplaceOnChange(), pm.DependsOn())),
			"labels":                schema.MapAttribute{Optional: true, ElementType: text},
			"effective_labels":      schema.MapAttribute{Computed: true, ElementType: text, PlanModifiers: []planmodifier.Map{pm.EffectiveOf("labels", pm.PerKey())}},

			"api_key": secret(pm.PreserveSecret(pm.OmitUnchanged(), pm.CheckAgainst("api_key", func(secret, mask types.String) bool {
				return masked(secret.ValueString()) == mask.ValueString()
			}))),
			"password":  secret(pm.PreserveSecret(pm.OmitUnchanged())),
			"licence":   secret(pm.PreserveSecret(pm.ReplaceOnChange())),
			"bootstrap": schema.MapAttribute{Optional: true, Sensitive: true, ElementType: text, PlanModifiers: []planmodifier.Map{pm.CreateOnly()}},
			"rotation":  optional(),
			"host_key":  schema.StringAttribute{Computed: true, Sensitive: true, PlanModifiers: []planmodifier.String{pm.PreserveSecret(pm.DependsOn(sibling("rotation")))}},

			"users": schema.ListNestedAttribute{Optional: true, PlanModifiers: []planmodifier.List{pm.KeyedBy("name")}, NestedObject: schema.NestedAttributeObject{Attributes: user}},
		},
		Blocks: map[string]schema.Block{
			"mounts": schema.SetNestedBlock{PlanModifiers: []planmodifier.Set{pm.KeyedBy("name")}, NestedObject: schema.NestedBlockObject{Attributes: attributes{
				"name":     schema.StringAttribute{Required: true},
				"password": secret(pm.PreserveSecret(pm.OmitUnchanged())),
				"invite":   secret(pm.CreateOnly()),
				"url":      computed(pm.UseStateUnlessChanged(path.MatchRoot("category"))),
			}}},
		},
		Generated:  []string{"host_key"},
		Write:      write,
		Answer:     answer,
		ModifyPlan: patchIfDue,
		AfterRead: func(ctx context.Context, answer object, resp *resource.ReadResponse) {
			_, status, _ := states().Machine.Read(ctx, func(context.Context) (object, error) { return answer, nil })
			if status != "dead" {
				resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("state"), status)...)
			}
			if answer["tampered"] == true {
				resp.Diagnostics.Append(writeonly.MarkChanged(ctx, path.Root("password_wo"))...)
			}
		},
	}
	if withWriteOnly {
		maps.Copy(user, attributes{"token_wo": writeOnly(writeonly.TrackChanges("token_wo_version")), "token_wo_version": version})
		maps.Copy(c.Attributes, attributes{
			"password_wo": writeOnly(writeonly.TrackChanges("password_wo_version", writeonly.Supersedes("password"))), "password_wo_version": version,
			"seal_wo": writeOnly(writeonly.TrackChanges("seal_wo_version", writeonly.ReplaceOnChange(), writeonly.AssumeSent())), "seal_wo_version": version,
			"join_wo":           writeOnly(writeonly.CreateOnly()),
			"values_wo":         schema.MapAttribute{Optional: true, WriteOnly: true, ElementType: text, PlanModifiers: []planmodifier.Map{writeonly.TrackChanges("values_wo_version")}},
			"values_wo_version": version,
			"keys":              schema.SetAttribute{Computed: true, ElementType: text, PlanModifiers: []planmodifier.Set{writeonly.KeysOf("values_wo")}},
		})
	}
	return c
}

// patchIfDue is the author's own ModifyPlan, which can make the only diff.
func patchIfDue(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var patch types.String
	if req.State.GetAttribute(ctx, path.Root("patch"), &patch); patch.ValueString() == "due" {
		for _, name := range []string{"patch", "etag", "status"} {
			resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root(name), types.StringUnknown())...)
		}
	}
}

func masked(secret any) string {
	s := fmt.Sprint(secret)
	return "****" + s[max(0, len(s)-4):]
}

// write is the server. It takes some fields only at creation, keeps the secrets
// that a request lacks, and overrides what it can.
func write(stored, previous, request object) {
	if previous == nil {
		stored["engine"] = fmt.Sprint(stored["engine"], ".7")
	} else {
		for _, name := range []string{"engine", "licence", "bootstrap", "seal_wo", "join_wo"} {
			stored[name] = previous[name]
		}
	}
	if stored["password_wo"] != nil {
		stored["password"] = stored["password_wo"]
	}
	if stored["password"] == nil {
		cloudtest.Keep(stored, previous, "tampered")
	}
	cloudtest.Keep(stored, previous, "api_key", "password", "values_wo", "region", "size", "labels")
	if stored["host_key"] = previous["host_key"]; request["generate_host_key"] == true {
		stored["host_key"], stored["show_host_key"] = fmt.Sprint("host-", stored["etag"]), true
	}

	stored["status"], stored["patch"] = stored["state"], "done"
	stored["name"] = strings.ToUpper(fmt.Sprint(stored["name"]))
	stored["arn"] = fmt.Sprint("arn:", stored["name"])
	if stored["region"] == nil {
		stored["region"] = "home"
	}
	if stored["category"] == "A" || stored["performance"] == nil {
		stored["performance"] = fmt.Sprint("default-", stored["category"])
	}
	size, _ := stored["size"].(float64)
	if before, _ := previous["size"].(float64); size < before {
		stored["shrunk"] = true
	}
	stored["size"] = math.Ceil(size/8) * 8
	labels, _ := stored["labels"].(object)
	if previous == nil {
		labels = object{"system": "1"}
		asked, _ := stored["labels"].(object)
		maps.Copy(labels, asked)
	}
	if stored["labels"] = labels; labels["b"] != nil {
		labels["b"] = "rewritten"
	}

	for _, kind := range []string{"users", "mounts"} {
		for _, e := range cloudtest.Objects(stored[kind]) {
			cloudtest.Keep(e, cloudtest.Named(previous[kind], e["name"]), "password", "token_wo", "invite")
			quota, _ := e["quota"].(float64)
			e["quota"], e["home"], e["url"] = min(quota, 5), fmt.Sprint("/", e["name"]), fmt.Sprint(e["name"], "@", stored["category"])
		}
	}
	for _, mount := range cloudtest.Objects(stored["mounts"]) {
		delete(mount, "quota")
	}
}

func answer(o object) {
	o["api_key"], o["password"], o["licence"], o["bootstrap"] = masked(o["api_key"]), "", nil, object{"k": "****"}
	for _, name := range []string{"performance", "size", "engine", "labels"} {
		o["effective_"+name] = o[name]
	}
	if o["show_host_key"] != true {
		o["host_key"] = "****"
	}
	values, _ := o["values_wo"].(object)
	keys := []any{}
	for key := range values {
		keys = append(keys, key)
	}
	o["keys"] = keys
	for _, kind := range []string{"users", "mounts"} {
		elements, _ := o[kind].([]any)
		slices.Reverse(elements)
		for _, e := range cloudtest.Objects(elements) {
			e["password"], e["invite"], e["effective_quota"] = "****", "****", e["quota"]
		}
	}
}
