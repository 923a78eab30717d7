package sandbox

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
)

// Docker imitates the few routes of a Docker engine that the waiter example
// needs. It holds one image, busybox, and runs nothing: see [parseCommand] for
// the commands that it can act out.
//
// Its methods take a container's name or id, and do nothing if there is none.
type Docker struct {
	mu         sync.Mutex
	containers map[string]*dockerContainer // by name
}

func newDocker(mux *http.ServeMux) *Docker {
	d := &Docker{containers: map[string]*dockerContainer{}}
	const api = "/v1.41/containers"
	mux.HandleFunc("GET /_ping", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Api-Version", "1.41") })
	mux.HandleFunc("POST "+api+"/create", d.create)
	for route, handle := range map[string]dockerHandler{
		"GET " + api + "/{id}/json":     inspectContainer,
		"GET " + api + "/{id}/logs":     containerLogs,
		"POST " + api + "/{id}/start":   containerAction((*dockerContainer).start),
		"POST " + api + "/{id}/stop":    containerAction((*dockerContainer).stop),
		"POST " + api + "/{id}/pause":   containerAction((*dockerContainer).pause),
		"POST " + api + "/{id}/unpause": containerAction((*dockerContainer).unpause),
		"DELETE " + api + "/{id}":       removeContainer,
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			if !d.with(r.PathValue("id"), func(c *dockerContainer) { handle(w, r, c) }) {
				dockerRefuse(w, http.StatusNotFound, "No such container: "+r.PathValue("id"))
			}
		})
	}
	return d
}

// Stop stops the container, as someone at a terminal might.
func (d *Docker) Stop(ref string) { d.with(ref, func(c *dockerContainer) { c.stop() }) }

// Crash ends the container's process. If its policy restarts it, it stays
// restarting for the given time.
func (d *Docker) Crash(ref string, restartAfter time.Duration) {
	d.with(ref, func(c *dockerContainer) { c.exit(time.Now(), 1, restartAfter) })
}

// Remove begins a removal that someone else asked for.
func (d *Docker) Remove(ref string) { d.with(ref, (*dockerContainer).remove) }

// SlowRemoval makes the container's next removal show it as removing to that many
// inspections. It then ends in gone, or in dead if it fails. By default a removal
// is instant.
func (d *Docker) SlowRemoval(ref string, inspections int, fails bool) {
	d.with(ref, func(c *dockerContainer) { c.removalTakes, c.removalFails = inspections, fails })
}

// with calls f on a container that has caught up with the clock.
func (d *Docker) with(ref string, f func(*dockerContainer)) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for c := range maps.Values(d.containers) {
		if c.name == ref || c.id == ref || c.id[:12] == ref {
			c.catchUp()
			f(c)
			if c.status == gone {
				delete(d.containers, c.name)
			}
			return true
		}
	}
	return false
}

// containerName is the engine's rule. The slash is one that it would add itself.
var containerName = regexp.MustCompile(`^/?[a-zA-Z0-9][a-zA-Z0-9_.-]+$`)

func (d *Docker) create(w http.ResponseWriter, r *http.Request) {
	body := container.CreateRequest{Config: &container.Config{}}
	if !decode(w, r, &body) {
		return
	}
	id := make([]byte, 32)
	_, _ = rand.Read(id) // It never fails.
	c := &dockerContainer{id: hex.EncodeToString(id), name: r.URL.Query().Get("name"), request: body, status: container.StateCreated}
	if c.name == "" {
		c.name = "unnamed_" + c.id[:6]
	}
	if !containerName.MatchString(c.name) {
		dockerRefuse(w, http.StatusBadRequest, fmt.Sprintf("Invalid container name (%s), only [a-zA-Z0-9][a-zA-Z0-9_.-] are allowed", c.name))
		return
	}
	c.name = strings.TrimPrefix(c.name, "/")
	if body.HostConfig == nil {
		c.request.HostConfig = &container.HostConfig{}
	}
	if len(body.Cmd) == 0 {
		body.Cmd = []string{"sh"}
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case strings.TrimSuffix(body.Image, ":latest") != "busybox":
		dockerRefuse(w, http.StatusNotFound, "No such image: "+body.Image)
	case d.containers[c.name] != nil:
		dockerRefuse(w, http.StatusConflict, fmt.Sprintf("Conflict. The container name %q is already in use", "/"+c.name))
	default:
		d.containers[c.name] = c
		answer(w, http.StatusCreated, container.CreateResponse{ID: c.id})
	}
}

type dockerHandler func(http.ResponseWriter, *http.Request, *dockerContainer)

func inspectContainer(w http.ResponseWriter, _ *http.Request, c *dockerContainer) {
	answer(w, http.StatusOK, container.InspectResponse{
		ID: c.id, Name: "/" + c.name, Config: c.request.Config, HostConfig: c.request.HostConfig, RestartCount: c.restarts,
		State: &container.State{Status: c.status, ExitCode: c.exitCode, StartedAt: c.startedAt.Format(time.RFC3339Nano)},
	})
	if c.status == container.StateRemoving {
		c.removalTakes--
		c.remove()
	}
}

// containerLogs answers with one frame of Docker's stream format.
func containerLogs(w http.ResponseWriter, _ *http.Request, c *dockerContainer) {
	if c.status == container.StateRemoving || c.status == container.StateDead {
		dockerRefuse(w, http.StatusConflict, "can not get logs from container which is dead or marked for removal")
		return
	}
	header := binary.BigEndian.AppendUint32([]byte{byte(stdcopy.Stdout), 0, 0, 0}, uint32(len(c.logs)))
	_, _ = w.Write(append(header, c.logs...)) // A client that hung up needs no answer.
}

func removeContainer(w http.ResponseWriter, r *http.Request, c *dockerContainer) {
	if c.status == container.StateRemoving || c.alive() && !slices.Contains([]string{"1", "true"}, r.URL.Query().Get("force")) {
		dockerRefuse(w, http.StatusConflict, fmt.Sprintf("cannot remove container %s: it is %s", c.name, c.status))
		return
	}
	c.remove()
	w.WriteHeader(http.StatusNoContent)
}

func containerAction(act func(*dockerContainer) int) dockerHandler {
	return func(w http.ResponseWriter, _ *http.Request, c *dockerContainer) {
		switch code := act(c); {
		case code < http.StatusBadRequest:
			w.WriteHeader(code)
		case code == http.StatusBadRequest:
			dockerRefuse(w, code, fmt.Sprintf("exec: %q: executable file not found in $PATH", c.request.Cmd[0]))
		default:
			dockerRefuse(w, code, fmt.Sprintf("container %s is %s", c.name, c.status))
		}
	}
}

// dockerRefuse answers in Docker's error format, which is not the sandbox's.
func dockerRefuse(w http.ResponseWriter, status int, text string) {
	answer(w, status, map[string]string{"message": text})
}
