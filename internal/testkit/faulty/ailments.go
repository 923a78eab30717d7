package faulty

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/lifecycle"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/statemachine"
	"github.com/providerkit/providerkit/validators"
	"github.com/providerkit/providerkit/writeonly"
)

// Cured is the environment variable with which each ailment has the rule that its cure names.
const Cured = "FAULTY_CURED"

// An Ailment is a fault whose cure names a rule.
type Ailment struct {
	// Resource has it, and Arguments show it. Other are those of a second block.
	Resource, Arguments, Other string
	// Finding is its heading, and Cure a part of its cure.
	Finding, Cure string

	attributes attributes
	// server changes a request as the API would.
	server func(Object)
}

type (
	rules       = []planmodifiers.Rule
	stringRules = []planmodifier.String
)

func as[M any](all rules) (modifiers []M) {
	for _, r := range all {
		modifiers = append(modifiers, any(r).(M))
	}
	return modifiers
}

// always makes a value unknown in every plan.
type always struct{ planmodifier.String }

func (always) PlanModifyString(_ context.Context, _ planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	resp.PlanValue = types.StringUnknown()
}

// Ailments lists them, with or without their cures.
func Ailments(cured bool) (all []Ailment) {
	cure := func(r ...planmodifiers.Rule) rules {
		if cured {
			return r
		}
		return nil
	}
	either := func(ailing planmodifier.String, r planmodifiers.Rule) stringRules {
		if cured {
			return stringRules{r}
		}
		return stringRules{ailing}
	}
	text := func(r ...planmodifiers.Rule) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, PlanModifiers: as[planmodifier.String](cure(r...))}
	}
	list := func(r ...planmodifiers.Rule) schema.Attribute {
		return schema.ListAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: as[planmodifier.List](cure(r...))}
	}
	table := func(r ...planmodifiers.Rule) schema.Attribute {
		return schema.MapAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: as[planmodifier.Map](cure(r...))}
	}
	objects := func(inner attributes, r planmodifiers.Rule) schema.Attribute {
		inner["host"] = schema.StringAttribute{Required: true}
		return schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: inner}, PlanModifiers: as[planmodifier.List](cure(r))}
	}
	secret := func(a schema.StringAttribute) schema.StringAttribute { a.Sensitive = true; return a }
	replacing := func(a schema.StringAttribute) schema.StringAttribute {
		a.PlanModifiers = append(a.PlanModifiers, stringplanmodifier.RequiresReplace())
		return a
	}
	// add is for an attribute of faulty_ailing for whose value the server has the answer, in JSON.
	add := func(kind, name, value, answer, cure string, a schema.Attribute) *Ailment {
		ailment := Ailment{Resource: "ailing", Finding: kind + " " + name, Cure: cure, attributes: attributes{strings.Split(name, ".")[0]: a}}
		if name, _, _ = strings.Cut(name, "."); value != "" {
			ailment.Arguments = name + " = " + value
		}
		ailment.server = func(request Object) {
			if answer != "" && (request[name] != nil) == (value != "") {
				var changed any
				_ = json.Unmarshal([]byte(answer), &changed) // it stands below
				if request[name] = changed; changed == nil {
					delete(request, name)
				}
			}
		}
		all = append(all, ailment)
		return &all[len(all)-1]
	}
	diff := func(name, value, answer, cure string, a schema.Attribute) *Ailment {
		return add("perpetual-diff", name, value, answer, cure, a)
	}
	twin := func(a *Ailment, name string, twin schema.Attribute) {
		if cured {
			a.attributes["effective_"+name] = twin
		}
	}
	number := schema.Int64Attribute{Optional: true}
	numberTwin := func(name string, opts ...planmodifiers.EffectiveOption) schema.Attribute {
		return schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{planmodifiers.EffectiveOf(name, opts...)}}
	}

	diff("empty", "", `""`, "providerkit.Everywhere", text()).Resource = "plain"
	diff("blank", `[]`, `null`, "KeepEmpty()", list(planmodifiers.KeepEmpty()))
	diff("class", "", `"basic"`, `KeepDefault(types.StringValue("basic"))`, text(planmodifiers.KeepDefault(types.StringValue("basic"))))
	diff("region", `"North"`, `"north"`, "KeepSpelling(strings.EqualFold)", text(planmodifiers.KeepSpelling(strings.EqualFold)))
	diff("document", `"{ \"a\": 1 }"`, `"{\"a\":1}"`, "EqualJSON", text(planmodifiers.KeepSpelling(planmodifiers.EqualJSON)))
	diff("policy", `"{\"a\":[1]}"`, `"{\"a\":1}"`, "planmodifiers.JSON", text(planmodifiers.KeepSpelling(planmodifiers.JSON{OneAsArray: true}.Equal)))
	diff("starts", `"2099-01-01T01:00:00+01:00"`, `"2099-01-01T00:00:00Z"`, "EqualTime", text(planmodifiers.KeepSpelling(planmodifiers.EqualTime)))
	diff("period", `"90m"`, `"1h30m0s"`, "EqualDuration", text(planmodifiers.KeepSpelling(planmodifiers.EqualDuration)))
	diff("ratio", `0.003`, `0.003000000026`, "KeepRounded(1e-6)",
		schema.Float64Attribute{Optional: true, PlanModifiers: as[planmodifier.Float64](cure(planmodifiers.KeepRounded(1e-6)))})
	diff("settings", `{ timezone = "a" }`, `{"TimeZone": "a"}`, "KeepKeySpelling", table(planmodifiers.KeepKeySpelling(strings.EqualFold)))
	diff("order", `["b", "a"]`, `["a", "b"]`, "KeepOrder()", list(planmodifiers.KeepOrder()))
	diff("image", `"debian"`, `null`, "Preserve()", text(planmodifiers.Preserve()))
	diff("password", `"hunter2"`, `"****"`, "PreserveSecret()", secret(text(planmodifiers.PreserveSecret())))
	diff("headers", `{ key = "a" }`, `{"key": "****"}`, "OnlyMasked", table(planmodifiers.Preserve(planmodifiers.OnlyMasked(func(s string) bool { return s == "****" }))))
	diff("hops", `[{ host = "b" }, { host = "a" }]`, "", "KeyedBy", objects(attributes{}, planmodifiers.KeyedBy("host"))).server = func(request Object) {
		hops, _ := request["hops"].([]any)
		slices.SortFunc(hops, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	}
	diff("users.key", `[{ host = "a", key = "hunter3" }]`, `[{"host": "a"}]`, "ByPosition on users",
		objects(attributes{"key": secret(text(planmodifiers.PreserveSecret()))}, planmodifiers.ByPosition()))
	twin(diff("disk", `7`, `8`, "SatisfiedByAtLeast()", number), "disk", numberTwin("disk", planmodifiers.SatisfiedByAtLeast()))
	twin(diff("marks", `{ a = "1" }`, `{"a": "1", "owner": "server"}`, "PerKey()", table()), "marks",
		schema.MapAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{planmodifiers.EffectiveOf("marks", planmodifiers.PerKey())}})
	twin(diff("members", `["a"]`, `["a", "server"]`, "PerElement()", list()), "members",
		schema.ListAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.List{planmodifiers.EffectiveOf("members", planmodifiers.PerElement())}})

	// The rest would be hidden by a plan that is never empty.
	first := len(all)
	diff("memo", `"a"`, "", "planmodifiers.Changed", text())
	gap := func(name, value, cure string, a schema.Attribute) *Ailment {
		return add("import-gap", name, value, "", cure, a)
	}
	gap("cascade", "", "ProviderOnly()", schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(true), PlanModifiers: as[planmodifier.Bool](cure(planmodifiers.ProviderOnly()))})
	gap("seed", `"a"`, "Preserve()", replacing(text(planmodifiers.Preserve())))
	gap("pin", `"hunter4"`, "PreserveSecret()", replacing(secret(text(planmodifiers.PreserveSecret()))))
	fill := map[bool][]planmodifiers.EffectiveOption{true: {planmodifiers.FillOnImport()}}[cured]
	gap("size", `7`, "FillOnImport()", number).attributes["effective_size"] = numberTwin("size", fill...)
	version := text()
	if !cured {
		version = replacing(version)
	}
	key := gap("key_wo_version", `"1"`, "writeonly.AssumeSent", version)
	key.Arguments, key.attributes["key_wo"] = key.Arguments+"\nkey_wo = \"hunter5\"", schema.StringAttribute{Optional: true, WriteOnly: true,
		PlanModifiers: as[planmodifier.String](cure(writeonly.TrackChanges("key_wo_version", writeonly.ReplaceOnChange(), writeonly.AssumeSent())))}
	token := add("lost-write", "token_wo", "", "", "writeonly.Get", schema.StringAttribute{Optional: true, WriteOnly: true,
		PlanModifiers: as[planmodifier.String](cure(writeonly.TrackChanges("token_wo_version")))})
	token.Other, token.attributes["token_wo_version"] = `token_wo = "hunter6"`, number
	add("inconsistent-result", "digest", "", "", "UseStateUnlessChanged", schema.StringAttribute{Computed: true,
		PlanModifiers: either(stringplanmodifier.UseStateForUnknown(), planmodifiers.UseStateUnlessChanged(path.MatchRoot("source")))}).attributes["source"] = text()
	all[len(all)-1].Arguments, all[len(all)-1].server = `source = "a"`, func(request Object) { request["digest"] = fmt.Sprint("of ", request["source"]) }
	port := number
	if cured {
		port.Validators = []validator.Int64{validators.RequiredWhen(validators.IsSet(path.MatchRoot("name")))}
	}
	add("unknown-value", "port", "80", "", "validators.RequiredWhen", port)
	for i := range all[first:] {
		all[first+i].Resource = "quiet"
	}

	code := secret(text())
	if code.Validators = []validator.String{stringvalidator.OneOf("none")}; cured {
		code.Validators = []validator.String{validators.Redact(code.Validators[0])}
	}
	add("leak", "code", "", "", "validators.Redact", code).Other = `code = "a long secret that is refused"`
	all[len(all)-1].Resource = "loud"
	diff("stamp", "", `"same"`, "UseStateUnlessChanged", schema.StringAttribute{Computed: true,
		PlanModifiers: either(always{stringplanmodifier.RequiresReplace()}, planmodifiers.UseStateUnlessChanged(path.MatchRoot("name")))}).Resource = "restless"
	all[len(all)-1].server = func(request Object) { request["stamp"] = "same" }
	return append(all, Ailment{Resource: "identified", Finding: "import-gap", Cure: "ResourceWithIDTemplates"},
		Ailment{Resource: "forgetful", Finding: "orphan", Cure: "lifecycle.Resource"}, Ailment{Resource: "forgetful", Finding: "gone", Cure: "statemachine.ErrNotFound"})
}

// patients returns the resources that have the ailments.
func (c *client) patients() (factories []func() resource.Resource) {
	cured := os.Getenv(Cured) != ""
	of := func(t thing) func() resource.Resource {
		t.client = c
		return func() resource.Resource { return t }
	}
	factories = append(providerkit.Wrap(of(patientOf("ailing", cured)), of(patientOf("quiet", cured)), of(patientOf("restless", cured))), of(patientOf("loud", cured)))
	importable := thing{client: c, name: "identified"}
	if !cured {
		return append(factories, of(patientOf("plain", cured)), of(thing{name: "forgetful", savesLate: true, missesGone: true}), func() resource.Resource { return identified{importable} })
	}
	factories = append(factories, providerkit.Everywhere(planmodifiers.KeepEmpty()).Wrap(of(patientOf("plain", cured)))...)
	return append(factories, append(providerkit.Wrap(func() resource.Resource { return templated{importable} }), mindful.New)...)
}

type named struct {
	ID   types.String `tfsdk:"id"`
	Name types.String `tfsdk:"name"`
}

// mindful is forgetful, cured.
var mindful = lifecycle.Resource[*client, named, Object]{
	Name: "forgetful", IDs: []string{"{id}"}, Immutable: true, Lag: -1,
	Schema: func(context.Context) schema.Schema {
		return schema.Schema{Attributes: attributes{"id": schema.StringAttribute{Computed: true}, "name": schema.StringAttribute{Required: true}}}
	},
	Create: func(ctx context.Context, c *client, change lifecycle.Change[named]) (Object, error) {
		return c.call(ctx, http.MethodPost, "", Object{"name": change.Want.Name.ValueString()})
	},
	Get: func(ctx context.Context, c *client, m named) (Object, error) {
		o, err := c.call(ctx, http.MethodGet, m.ID.ValueString(), nil)
		if errors.Is(err, errNotFound) {
			err = statemachine.ErrNotFound
		}
		return o, err
	},
	Delete: func(ctx context.Context, c *client, m named) error {
		_, err := c.call(ctx, http.MethodDelete, m.ID.ValueString(), nil)
		if errors.Is(err, errNotFound) {
			return statemachine.ErrNotFound
		}
		return err
	},
	Store: func(_ context.Context, o Object, m *named) diag.Diagnostics {
		m.ID, m.Name = types.StringValue(idOf(o)), types.StringValue(fmt.Sprint(o["name"]))
		return nil
	},
}

// templated hides the ImportState of its resource.
type templated struct{ resource.Resource }

var _ providerkit.ResourceWithIDTemplates = templated{}

func (templated) IDTemplates() []string { return []string{"{id}"} }

func patientOf(name string, cured bool) thing {
	t := thing{name: name, attributes: attributes{}, writeOnly: "token_wo"}
	own := slices.DeleteFunc(Ailments(cured), func(a Ailment) bool { return a.Resource != name })
	for _, a := range own {
		maps.Copy(t.attributes, a.attributes)
	}
	t.send = func(_ context.Context, request, _ Object) {
		for _, a := range own {
			a.server(request)
		}
		for _, unsent := range []string{"cascade", "seed", "pin", "key_wo_version", "token_wo_version"} {
			delete(request, unsent)
		}
	}
	t.update = func(ctx context.Context, req resource.UpdateRequest, request Object) {
		if request["memo"] == nil && name == "quiet" && (!cured || !planmodifiers.Changed(ctx, req).Has(path.Root("memo"))) {
			request["memo"] = object(req.State.Raw)["memo"]
		}
		if cured && name == "quiet" {
			if token, _ := writeonly.Get[string](ctx, req, path.Root("token_wo")); token.Changed() {
				request["token_wo"] = token.Reveal()
			}
		}
	}
	t.shape = func(answer, known Object, applying bool) {
		delete(answer, "token_wo")
		for name, a := range t.attributes {
			_, paired := t.attributes["effective_"+name]
			if paired {
				answer["effective_"+name] = answer[name]
			}
			unsent := slices.Contains([]string{"cascade", "seed", "pin", "key_wo_version", "token_wo_version"}, name)
			if paired || unsent || applying && a.IsOptional() {
				answer[name] = known[name]
			}
		}
	}
	t.validate = func(_ context.Context, config tfsdk.Config, diags *diag.Diagnostics) {
		if !cured && name == "quiet" && object(config.Raw)["port"] == nil {
			diags.AddError("Missing Port", "A named object needs a port.")
		}
	}
	return t
}
