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

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/lifecycle"
	"github.com/providerkit/providerkit/statemachine"
)

// removalWait is how long a read waits to learn how a removal ends.
const removalWait = 3 * time.Second

// What a container's status means depends on the state that was asked for, so the calls
// do their own waiting through States, and each answers with a model.
var containerType = lifecycle.Resource[*engine, containerModel, *containerModel]{
	Name:     "container",
	Schema:   containerSchema,
	IDs:      []string{"{id}"},
	Lag:      -1, // An engine's reads are never behind its writes.
	Timeouts: providerkit.Timeouts{Read: 30 * time.Second},

	Create: createContainer,
	Get:    getContainer,
	Delete: func(ctx context.Context, e *engine, m containerModel) error {
		return e.destroy(ctx, m.ID.ValueString())
	},
	Store: func(_ context.Context, seen, m *containerModel) diag.Diagnostics {
		*m = *seen
		return nil
	},
	Extend: func(base *lifecycle.Base[*engine]) resource.Resource { return containerResource{base} },
}

func createContainer(ctx context.Context, e *engine, change lifecycle.Change[containerModel]) (*containerModel, error) {
	m := change.Want
	id, err := e.create(ctx, client.ContainerCreateOptions{
		Name:       m.Name.ValueString(),
		Config:     &container.Config{Image: m.Image.ValueString(), Cmd: m.Command},
		HostConfig: &container.HostConfig{NetworkMode: "none", RestartPolicy: restartPolicy(m.Restart.ValueString())},
	})
	if err != nil {
		return nil, err
	}
	m.ID = types.StringValue(id)
	seen, err := e.states().Create(ctx, e.watch(&m), m.State)
	m.State, m.Status, m.Name = seen.State, seen.Status, nameValue(seen.Object)
	return &m, lifecycle.Accepted(err)
}

func getContainer(ctx context.Context, e *engine, m containerModel) (*containerModel, error) {
	states := e.states()
	seen, err := states.Read(ctx, e.watch(&m), m.State)
	if seen.Status.ValueString() == string(removing) {
		// A removal that fails leaves a dead container, which would be forgotten
		// while it still holds the name.
		states.Machine.ReadWait = removalWait
		seen, err = states.Read(ctx, e.watch(&m), m.State)
	}
	m.State, m.Status = seen.State, seen.Status
	if c := seen.Object; seen.Found {
		m.Name, m.Restart = nameValue(c), restartValue(c.HostConfig.RestartPolicy)
		if m.Image.IsNull() { // These never change, so only an import needs them.
			m.ID, m.Image, m.Command = types.StringValue(c.ID), types.StringValue(c.Config.Image), c.Config.Cmd
		}
	}
	return &m, err
}

// containerResource has the methods that are written by hand.
type containerResource struct{ *lifecycle.Base[*engine] }

// Update stores the state that the container is really in, even after a failure.
func (r containerResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var prior, m containerModel
	resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	e, _ := r.Client() // In an apply, the provider's host is known.
	m.ExitCode, m.Logs = prior.ExitCode, prior.Logs
	seen, err := e.states().Update(ctx, e.watch(&m), prior.State, m.State)
	m.State, m.Status = seen.State, seen.Status
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	resp.Diagnostics.Append(statemachine.Diagnostic("container "+m.Name.String(), err))
}

// ImportState leaves a mark for unsetCommand.
func (containerResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughWithIdentity(ctx, path.Root("id"), path.Root("id"), req, resp)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, importedKey, []byte("true"))...)
}

// watch returns a get function that also keeps the model's exit code and logs up
// to date, since they cannot be fetched once the container has been removed.
func (e *engine) watch(m *containerModel) statemachine.Getter[inspection] {
	inspect := e.inspector(m.ID.ValueString())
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
		logs, err := e.logs(ctx, c)
		if err != nil {
			return c, fmt.Errorf("reading logs: %w", err)
		}
		m.ExitCode, m.Logs = types.Int64Value(int64(c.State.ExitCode)), types.StringPointerValue(logs)
		return c, nil
	}
}

func nameValue(c inspection) types.String {
	if c.Name == "" {
		return types.StringNull()
	}
	return types.StringValue(strings.TrimPrefix(c.Name, "/"))
}
