package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/moby/moby/api/types/container"
)

type containerModel struct {
	ID       types.String   `tfsdk:"id"`
	Name     types.String   `tfsdk:"name"`
	Image    types.String   `tfsdk:"image"`
	Command  []string       `tfsdk:"command"`
	Restart  types.String   `tfsdk:"restart"`
	State    types.String   `tfsdk:"state"`
	Status   types.String   `tfsdk:"status"`
	ExitCode types.Int64    `tfsdk:"exit_code"`
	Logs     types.String   `tfsdk:"logs"`
	Timeouts timeouts.Value `tfsdk:"timeouts"`
}

// validName is the engine's own rule, without the leading slash that it would drop.
var validName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_.-]+$`)

func containerSchema(ctx context.Context) schema.Schema {
	states := new(engine).states() // No action runs here, so it needs no client.
	return schema.Schema{
		Description: "A Docker container with no network.",
		Attributes: map[string]schema.Attribute{
			"state":  states.StateAttribute(),
			"status": states.StatusAttribute(),

			"id": schema.StringAttribute{Computed: true},
			"name": schema.StringAttribute{
				Optional:    true,
				Computed:    true,
				Description: "The container's name. If unset, Docker makes one up.",
				Validators: []validator.String{stringvalidator.RegexMatches(validName,
					`must have two characters or more, begin with a letter or a digit, and hold only those, "_", "." and "-"`)},
				PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown(), stringplanmodifier.RequiresReplace()},
			},
			"image": schema.StringAttribute{
				Required:      true,
				Description:   "An image that the engine already has. It is not pulled.",
				Validators:    []validator.String{stringvalidator.LengthAtLeast(1)},
				PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
			},
			"command": schema.ListAttribute{
				ElementType:   types.StringType,
				Optional:      true,
				Computed:      true,
				Description:   "The program and its arguments. If unset, the image's are used; an imported container keeps its own.",
				Validators:    []validator.List{listvalidator.NoNullValues()},
				PlanModifiers: []planmodifier.List{unsetCommand{}, listplanmodifier.RequiresReplace()},
			},
			"restart": schema.StringAttribute{
				Optional:    true,
				Computed:    true,
				Default:     stringdefault.StaticString("no"),
				Description: `When Docker restarts the command: "no" (the default), "always", or "on-failure:N" for at most N times, where 0 is no limit.`,
				Validators: []validator.String{stringvalidator.RegexMatches(regexp.MustCompile(`^(no|always|on-failure:(0|[1-9][0-9]{0,8}))$`),
					`must be "no", "always" or "on-failure:N", where N is a whole number`)},
				PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
			},
			"exit_code": schema.Int64Attribute{Computed: true, Description: "The command's exit code. Null until the container has exited."},
			"logs":      schema.StringAttribute{Computed: true, Description: "The last mebibyte of the command's output. Null until the container has exited."},
			"timeouts":  timeouts.Attributes(ctx, timeouts.Opts{Create: true, Update: true, Delete: true}),
		},
	}
}

func (containerResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var restart, state types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("restart"), &restart)...)
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("state"), &state)...)
	if restart.ValueString() == "always" && (state.ValueString() == "exited" || state.ValueString() == "removed") {
		resp.Diagnostics.AddAttributeError(path.Root("restart"), "Invalid Attribute Combination", fmt.Sprintf(
			`A container with restart = "always" never stays exited, so it cannot reach state = %s. Set restart to "no" or "on-failure:N".`, state))
	}
}

// importedKey marks an imported container in private state.
const importedKey = "imported"

// unsetCommand plans an unset command as null, except for an imported container:
// Docker does not say whether that one's command came from its image.
type unsetCommand struct{}

func (unsetCommand) Description(context.Context) string {
	return "If unset, an imported container keeps its command."
}

func (m unsetCommand) MarkdownDescription(ctx context.Context) string { return m.Description(ctx) }

func (unsetCommand) PlanModifyList(ctx context.Context, req planmodifier.ListRequest, resp *planmodifier.ListResponse) {
	if !req.ConfigValue.IsNull() {
		return
	}
	imported, diags := req.Private.GetKey(ctx, importedKey)
	resp.Diagnostics.Append(diags...)
	resp.PlanValue = req.ConfigValue
	if imported != nil {
		resp.PlanValue = req.StateValue
	}
}

// restartPolicy converts a value that the validator has accepted.
func restartPolicy(restart string) container.RestartPolicy {
	name, count, _ := strings.Cut(restart, ":")
	retries, _ := strconv.Atoi(count)
	return container.RestartPolicy{Name: container.RestartPolicyMode(name), MaximumRetryCount: retries}
}

// restartValue gives the nearest value that a user could write, so that a
// generated configuration is valid.
func restartValue(p container.RestartPolicy) types.String {
	switch {
	case p.IsOnFailure():
		return types.StringValue(fmt.Sprint("on-failure:", p.MaximumRetryCount))
	case p.IsAlways(), p.IsUnlessStopped():
		return types.StringValue("always")
	}
	return types.StringValue("no")
}
