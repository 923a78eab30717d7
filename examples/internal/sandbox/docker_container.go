package sandbox

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moby/moby/api/types/container"
)

const (
	// gone is the status of a container that is about to be forgotten.
	gone container.ContainerState = ""
	// shortestRun is how long a command that exits at once still looks running.
	shortestRun = 30 * time.Millisecond
	// killed is the exit code of a process that was stopped.
	killed = 137
)

// A dockerContainer changes its status as a real one does. It has no goroutine:
// catchUp plays what has happened since it was last looked at.
type dockerContainer struct {
	id, name string
	request  container.CreateRequest

	status    container.ContainerState
	process   process
	startedAt time.Time
	next      time.Time     // when running or restarting ends by itself
	left      time.Duration // of the run, while paused
	restarts  int
	exitCode  int
	logs      string

	removalTakes int
	removalFails bool
}

func (c *dockerContainer) catchUp() {
	for time.Now().After(c.next) {
		switch c.status {
		case container.StateRunning:
			c.exit(c.next, c.process.exitCode, min(100*time.Millisecond<<min(c.restarts, 10), time.Minute))
		case container.StateRestarting:
			c.run(c.next)
		default:
			return
		}
	}
}

func (c *dockerContainer) run(at time.Time) {
	c.status, c.startedAt, c.next, c.exitCode = container.StateRunning, at, at.Add(c.process.runs), 0
	c.logs += c.process.output
}

func (c *dockerContainer) exit(at time.Time, code int, restartAfter time.Duration) {
	c.status, c.exitCode = container.StateExited, code
	policy := c.request.HostConfig.RestartPolicy
	retries := policy.MaximumRetryCount == 0 || c.restarts < policy.MaximumRetryCount
	if policy.IsAlways() || policy.IsUnlessStopped() || policy.IsOnFailure() && code != 0 && retries {
		c.status, c.next = container.StateRestarting, at.Add(restartAfter)
		c.restarts++
	}
}

func (c *dockerContainer) alive() bool {
	return c.status == container.StateRunning || c.status == container.StatePaused || c.status == container.StateRestarting
}

// start, like the three actions after it, returns the HTTP status of the answer.
func (c *dockerContainer) start() int {
	switch c.status {
	case container.StateRunning, container.StateRestarting:
		return http.StatusNotModified
	case container.StateCreated, container.StateExited:
		var known bool
		if c.process, known = parseCommand(c.request.Cmd); !known {
			return http.StatusBadRequest
		}
		c.restarts = 0
		c.run(time.Now())
		return http.StatusNoContent
	}
	return http.StatusConflict
}

func (c *dockerContainer) stop() int {
	if !c.alive() {
		return http.StatusNotModified
	}
	if c.status != container.StateRestarting {
		c.exitCode = killed
	}
	c.status = container.StateExited
	return http.StatusNoContent
}

func (c *dockerContainer) pause() int {
	if c.status != container.StateRunning {
		return http.StatusConflict
	}
	c.status, c.left = container.StatePaused, time.Until(c.next)
	return http.StatusNoContent
}

func (c *dockerContainer) unpause() int {
	if c.status != container.StatePaused {
		return http.StatusInternalServerError
	}
	c.status, c.next = container.StateRunning, time.Now().Add(c.left)
	return http.StatusNoContent
}

// remove begins a removal, or moves one on.
func (c *dockerContainer) remove() {
	switch {
	case c.removalTakes > 0:
		c.status = container.StateRemoving
	case c.removalFails:
		c.status, c.removalFails = container.StateDead, false
	default:
		c.status = gone
	}
}

// A process is what one run of a command does. It prints all its output at once.
type process struct {
	runs     time.Duration
	output   string
	exitCode int
}

// parseCommand understands sleep, echo, exit, true and false, alone or joined by
// semicolons under sh -c. In such a script it skips any other command.
func parseCommand(command []string) (p process, known bool) {
	steps := []string{strings.Join(command, " ")}
	if len(command) == 3 && command[0] == "sh" && command[1] == "-c" {
		steps = strings.Split(command[2], ";")
	}
	p.runs = shortestRun
	for _, step := range steps {
		program, args, _ := strings.Cut(strings.TrimSpace(step), " ")
		first, _, _ := strings.Cut(args, " ")
		number, _ := strconv.ParseFloat(first, 64)
		p.exitCode = 0
		switch program {
		case "sleep":
			p.runs += time.Duration(min(number, 1e8) * float64(time.Second))
		case "echo":
			p.output += strings.TrimSuffix(args, " >&2") + "\n"
		case "false":
			p.exitCode = 1
		case "exit":
			p.exitCode = int(number)
			return p, true
		}
	}
	return p, slices.Contains([]string{"sh", "sleep", "echo", "true", "false"}, command[0])
}
