package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/client"

	"github.com/providerkit/providerkit/statemachine"
)

// An engine makes Docker's requests, and tells statemachine what their errors mean.
type engine struct{ docker *client.Client }

// inspector returns the get function for one wait on a container.
func (e *engine) inspector(id string) statemachine.Getter[inspection] {
	reached := false
	return func(ctx context.Context) (inspection, error) {
		result, err := e.docker.ContainerInspect(ctx, id, client.ContainerInspectOptions{})
		switch c := result.Container; {
		case errdefs.IsNotFound(err):
			err = statemachine.ErrNotFound
		case busy(err), errdefs.IsInternal(err):
			err = statemachine.Retryable(err)
		case client.IsErrConnectionFailed(err) && reached:
			// An engine that has answered may be restarting. One that never has is
			// more likely a wrong address.
			err = statemachine.Retryable(err)
		case err == nil && (c.State == nil || c.Config == nil || c.HostConfig == nil):
			err = errors.New("the answer does not describe a container; check that host is a Docker engine")
		}
		reached = true
		return result.Container, err
	}
}

// busy reports whether the engine refused a request only for the moment.
func busy(err error) bool {
	return errdefs.IsConflict(err) || errdefs.IsUnavailable(err) || errdefs.IsResourceExhausted(err)
}

// action makes a request into an action that is retried if it lost a race.
func (e *engine) action(name string, request func(ctx context.Context, id string) error, from ...status) action {
	return action{Name: name, From: from, Do: func(ctx context.Context, before inspection) error {
		err := request(ctx, before.ID)
		if err == nil || busy(err) {
			return statemachine.Retryable(err)
		}
		// Docker has no code of its own for some races: unpausing what someone has
		// just unpaused is a 500. A second look tells those from real failures.
		now, lookErr := e.inspector(before.ID)(ctx)
		if errors.Is(lookErr, statemachine.ErrNotFound) || lookErr == nil && now.State.Status != before.State.Status {
			return statemachine.Retryable(err)
		}
		return err
	}}
}

// create returns the id of a new container. It waits for the name if its holder
// is being removed, since Read has reported that one as gone already.
func (e *engine) create(ctx context.Context, options client.ContainerCreateOptions) (string, error) {
	result, err := e.docker.ContainerCreate(ctx, options)
	if !errdefs.IsConflict(err) {
		return result.ID, err
	}
	holder, _, readErr := containers.Read(ctx, e.inspector(options.Name))
	if !errors.Is(readErr, statemachine.ErrNotFound) {
		return "", err
	}
	if holder.ID != "" {
		if _, err := containers.Drive(ctx, e.inspector(holder.ID), goal{Gone: true}); err != nil {
			return "", fmt.Errorf("the name is held by container %s, which was being removed: %w", holder.ID, err)
		}
	}
	result, err = e.docker.ContainerCreate(ctx, options)
	return result.ID, err
}

func (e *engine) start(ctx context.Context, id string) error {
	_, err := e.docker.ContainerStart(ctx, id, client.ContainerStartOptions{})
	return err
}

func (e *engine) stop(ctx context.Context, id string) error {
	_, err := e.docker.ContainerStop(ctx, id, client.ContainerStopOptions{})
	return err
}

func (e *engine) pause(ctx context.Context, id string) error {
	_, err := e.docker.ContainerPause(ctx, id, client.ContainerPauseOptions{})
	return err
}

func (e *engine) unpause(ctx context.Context, id string) error {
	_, err := e.docker.ContainerUnpause(ctx, id, client.ContainerUnpauseOptions{})
	return err
}

func (e *engine) remove(ctx context.Context, id string) error {
	_, err := e.docker.ContainerRemove(ctx, id, client.ContainerRemoveOptions{})
	return err
}

func (e *engine) forceRemove(ctx context.Context, id string) error {
	_, err := e.docker.ContainerRemove(ctx, id, client.ContainerRemoveOptions{Force: true})
	return err
}

// logs returns the end of what a container wrote to stdout and stderr, or nil if
// its logging driver keeps nothing.
func (e *engine) logs(ctx context.Context, c inspection) (*string, error) {
	stream, err := e.docker.ContainerLogs(ctx, c.ID, client.ContainerLogsOptions{ShowStdout: true, ShowStderr: true})
	switch {
	case errdefs.IsNotImplemented(err):
		return nil, nil
	case busy(err), errdefs.IsInternal(err), errdefs.IsNotFound(err):
		return nil, statemachine.Retryable(err) // If it is gone, the next inspection says so.
	case err != nil:
		return nil, err
	}
	defer stream.Close()

	var end tail
	if c.Config.Tty {
		_, err = io.Copy(&end, stream)
	} else {
		_, err = stdcopy.StdCopy(&end, &end, stream)
	}
	text := strings.ToValidUTF8(string(end), "\uFFFD")
	return &text, statemachine.Retryable(err)
}

// maxLogs bounds what one container adds to the state file.
const maxLogs = 1 << 20

// A tail keeps the last maxLogs bytes written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-maxLogs):]
	return len(p), nil
}
