package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"
	"github.com/moby/moby/api/types/container"

	"github.com/providerkit/providerkit/statemachine"
)

type (
	inspection = container.InspectResponse
	status     = container.ContainerState
	goal       = statemachine.Goal[inspection, status]
	action     = statemachine.Action[inspection, status]
)

const (
	created    = container.StateCreated
	running    = container.StateRunning
	paused     = container.StatePaused
	restarting = container.StateRestarting
	exited     = container.StateExited
	removing   = container.StateRemoving
	dead       = container.StateDead
)

var containers = statemachine.Machine[inspection, status]{
	Status:    func(c inspection) status { return c.State.Status },
	Stable:    []status{created, running, paused, exited},
	Transient: map[status]status{restarting: running},
	Removing:  []status{removing},
	Failed:    []status{dead},

	Reason:        reason,
	NotFoundGrace: 10 * time.Second,
	// An engine is near and quick, so it is polled far more often than a cloud.
	BackOff: func() backoff.BackOff {
		return backoff.NewExponentialBackOff(backoff.WithInitialInterval(50*time.Millisecond), backoff.WithMaxInterval(time.Second))
	},
}

// states declares what a user may ask for, and the only ways to get there.
func (e *engine) states() statemachine.States[inspection, status] {
	start := e.action("start", e.start, created, exited)
	startOnce := e.action("start", e.start, created)
	stop := e.action("stop", e.stop, running, paused, restarting)
	pause := e.action("pause", e.pause, running)
	unpause := e.action("unpause", e.unpause, paused)
	remove := e.action("remove", e.remove, exited)

	return statemachine.States[inspection, status]{
		Machine: containers,
		Default: "running",
		Values: []statemachine.State[inspection, status]{{
			Name:        "running",
			Description: "started, and started again if found stopped",
			// A crash loop may never leave restarting, and a command that exits at
			// once can look running for a moment.
			Goal: goal{Want: []status{running, restarting}, Actions: []action{start, unpause}, Hold: time.Second, GiveUp: []status{exited}},
		}, {
			Name:        "paused",
			Description: "started, then paused",
			Goal:        goal{Want: []status{paused}, Actions: []action{start, pause}, GiveUp: []status{exited}},
		}, {
			Name:        "stopped",
			Description: "never started, or stopped",
			Goal:        goal{Want: []status{created, exited}, Actions: []action{stop}},
		}, {
			Name:        "exited",
			Description: "started once, and waited for",
			Goal:        goal{Want: []status{exited}, Actions: []action{startOnce, unpause}},
		}, {
			Name:        "removed",
			Description: "started once, waited for, and removed",
			Goal:        goal{Gone: true, Actions: []action{startOnce, unpause, remove}},
		}},
	}
}

// destroy removes a container by force, whatever its status. It does not let the
// container settle first, which one in a crash loop never would.
func (e *engine) destroy(ctx context.Context, id string) error {
	_, err := containers.Drive(ctx, e.inspector(id), goal{Gone: true, Actions: []action{e.action("remove", e.forceRemove)}})
	return err
}

func reason(c inspection) string {
	if c.State.Status == exited || c.State.Status == restarting {
		return strings.TrimSpace(fmt.Sprintf("its command exited with code %d. %s", c.State.ExitCode, c.State.Error))
	}
	return c.State.Error
}
