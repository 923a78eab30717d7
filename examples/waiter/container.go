package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/providerkit/providerkit/statemachine"
)

const (
	defaultTimeout = 20 * time.Minute
	readTimeout    = 30 * time.Second
	// removalWait is how long Read waits to learn how a removal ends.
	removalWait = 3 * time.Second
)

type containerResource struct {
	engine *engine // nil while the provider's host is unknown
}

var (
	_ resource.ResourceWithConfigure      = (*containerResource)(nil)
	_ resource.ResourceWithImportState    = (*containerResource)(nil)
	_ resource.ResourceWithValidateConfig = (*containerResource)(nil)
)

func (r *containerResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_container"
}

func (r *containerResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.engine, _ = req.ProviderData.(*engine)
}

func (r *containerResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m containerModel
	var command []string
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root("command"), &command)...)
	timeout, diags := m.Timeouts.Create(ctx, defaultTimeout)
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() || !r.connected(&resp.Diagnostics) {
		return
	}
	wait, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	id, err := r.engine.create(wait, client.ContainerCreateOptions{
		Name:       m.Name.ValueString(),
		Config:     &container.Config{Image: m.Image.ValueString(), Cmd: command},
		HostConfig: &container.HostConfig{NetworkMode: "none", RestartPolicy: restartPolicy(m.Restart.ValueString())},
	})
	if err != nil {
		resp.Diagnostics.Append(statemachine.Diagnostic("a new container of image "+m.Image.String(), err))
		return
	}
	m.ID, m.ExitCode, m.Logs = types.StringValue(id), types.Int64Null(), types.StringNull()

	// The container exists, so it is stored whether or not it reaches its state.
	seen, err := r.engine.states().Create(wait, r.watch(&m), m.State)
	m.State, m.Status = seen.State, seen.Status
	if m.Name.IsUnknown() {
		m.Name = nameValue(seen.Object)
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	resp.Diagnostics.Append(statemachine.Diagnostic(m.subject(), err))
}

func (r *containerResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m containerModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	if r.engine == nil {
		resp.Diagnostics.AddWarning("Container Not Refreshed", "The provider's host is not known yet, so this plan shows no drift of "+m.subject()+".")
		return
	}
	wait, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()

	states := r.engine.states()
	seen, err := states.Read(wait, r.watch(&m), m.State)
	if seen.Status.ValueString() == string(removing) {
		// A removal that fails leaves a dead container, which would be forgotten
		// while it still holds the name.
		states.Machine.ReadWait = removalWait
		seen, err = states.Read(wait, r.watch(&m), m.State)
	}
	if errors.Is(err, statemachine.ErrNotFound) {
		resp.State.RemoveResource(ctx)
		return
	}
	if err != nil {
		resp.Diagnostics.Append(statemachine.Diagnostic(m.subject(), err))
		return
	}

	m.State, m.Status = seen.State, seen.Status
	if c := seen.Object; seen.Found {
		m.Name, m.Restart = nameValue(c), restartValue(c.HostConfig.RestartPolicy)
		if m.Image.IsNull() { // These never change, so only an import needs them.
			command, diags := types.ListValueFrom(ctx, types.StringType, c.Config.Cmd)
			resp.Diagnostics.Append(diags...)
			m.ID, m.Image, m.Command = types.StringValue(c.ID), types.StringValue(c.Config.Image), command
		}
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *containerResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var prior, m containerModel
	resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	timeout, diags := m.Timeouts.Update(ctx, defaultTimeout)
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() || !r.connected(&resp.Diagnostics) {
		return
	}
	wait, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	m.ExitCode, m.Logs = prior.ExitCode, prior.Logs
	seen, err := r.engine.states().Update(wait, r.watch(&m), prior.State, m.State)
	m.State, m.Status = seen.State, seen.Status
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	resp.Diagnostics.Append(statemachine.Diagnostic(m.subject(), err))
}

func (r *containerResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m containerModel
	resp.Diagnostics.Append(req.State.Get(ctx, &m)...)
	timeout, diags := m.Timeouts.Delete(ctx, defaultTimeout)
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() || !r.connected(&resp.Diagnostics) {
		return
	}
	wait, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	resp.Diagnostics.Append(statemachine.Diagnostic(m.subject(), r.engine.destroy(wait, m.ID.ValueString())))
}

func (r *containerResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if r.connected(&resp.Diagnostics) {
		resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, importedKey, []byte("true"))...)
	}
}

// watch returns a get function that also keeps the model's exit code and logs up
// to date, since they cannot be fetched once the container has been removed.
func (r *containerResource) watch(m *containerModel) statemachine.Getter[inspection] {
	inspect := r.engine.inspector(m.ID.ValueString())
	alive := false
	return func(ctx context.Context) (inspection, error) {
		c, err := inspect(ctx)
		if errors.Is(err, statemachine.ErrNotFound) && alive && m.State.ValueString() == "removed" {
			return c, errors.New("something else removed the container before its command had finished")
		}
		if err != nil || c.State.Status == removing || c.State.Status == dead {
			return c, err
		}
		if alive = c.State.Status != exited; alive {
			m.ExitCode, m.Logs = types.Int64Null(), types.StringNull()
			return c, nil
		}
		logs, err := r.engine.logs(ctx, c)
		if err != nil {
			return c, fmt.Errorf("reading logs: %w", err)
		}
		m.ExitCode, m.Logs = types.Int64Value(int64(c.State.ExitCode)), types.StringPointerValue(logs)
		return c, nil
	}
}

func (r *containerResource) connected(diags *diag.Diagnostics) bool {
	if r.engine == nil {
		diags.AddError("Unknown Docker Host", "The provider's host is not known yet. Apply what it depends on first, with -target.")
	}
	return r.engine != nil
}

func (m containerModel) subject() string {
	if m.Name.IsNull() {
		return "container " + m.ID.String()
	}
	return "container " + m.Name.String()
}

func nameValue(c inspection) types.String {
	if c.Name == "" {
		return types.StringNull()
	}
	return types.StringValue(strings.TrimPrefix(c.Name, "/"))
}
