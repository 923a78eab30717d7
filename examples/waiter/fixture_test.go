package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/containerd/errdefs"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

// service runs until it is stopped. Without the trap, a real engine would wait
// ten seconds for it.
const service = `["sh", "-c", "trap 'exit 0' TERM; sleep 3600 & wait"]`

// A bench is a workspace whose provider reaches an engine through a relay, which
// records its requests and can answer in the engine's place.
type bench struct {
	*clitest.Workspace
	t         *testing.T
	engine    *engine         // reaches the engine directly, as a person would
	imitation *sandbox.Docker // nil on a real engine
	host      string          // of the relay
	prefix    string          // keeps names apart on an engine that tests share

	mu        sync.Mutex
	ids       map[string]bool
	requests  map[string][]string // the actions asked for, by container id
	intercept func(verb, id string) int
}

// onBothEngines runs a test on the imitation, and on the real engine that
// scripts/with-docker started.
func onBothEngines(t *testing.T, test func(*testing.T, *bench)) {
	t.Parallel()
	t.Run("imitation", func(t *testing.T) { test(t, onImitation(t)) })
	t.Run("real", func(t *testing.T) {
		t.Parallel()
		test(t, newBench(t, clitest.Docker(t)))
	})
}

func onImitation(t *testing.T) *bench {
	t.Parallel()
	server := sandbox.Start()
	t.Cleanup(server.Close)
	b := newBench(t, "tcp://"+server.Listener.Addr().String())
	b.imitation = server.Docker
	return b
}

func newBench(t *testing.T, host string) *bench {
	b := &bench{t: t, prefix: rand.Text()[:8] + "-", ids: map[string]bool{}, requests: map[string][]string{}}
	b.Workspace = clitest.Serve(t, "waiter", providerserver.NewProtocol6(newProvider())())
	docker, err := client.New(client.WithHost(host))
	b.must(err)
	b.engine = &engine{docker}

	relay := httptest.NewServer(b.relay(docker))
	b.host = "tcp://" + relay.Listener.Addr().String()
	b.must(b.Write("settings.tf", fmt.Sprintf("provider \"waiter\" {\n  host = %q\n}\n", b.host)))
	t.Cleanup(func() {
		relay.Close()
		for id := range b.ids {
			_ = b.engine.forceRemove(context.Background(), id) // Many are gone already.
		}
	})
	return b
}

func (b *bench) relay(docker *client.Client) http.Handler {
	dial := docker.Dialer()
	proxy := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: client.DummyHost}) },
		Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) }},
		ErrorLog:  log.New(io.Discard, "", 0), // It would report each request that a deadline cuts off.
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, verb := path.Base(path.Dir(r.URL.Path)), path.Base(r.URL.Path)
		if r.Method == http.MethodDelete {
			id, verb = verb, "remove"
		}
		b.mu.Lock()
		b.ids[id] = true
		if r.Method == http.MethodPost || r.Method == http.MethodDelete {
			b.requests[id] = append(b.requests[id], verb)
		}
		code := 0
		if b.intercept != nil {
			code = b.intercept(verb, id)
		}
		b.mu.Unlock()

		if code != 0 {
			http.Error(w, "injected fault", code)
			return
		}
		proxy.ServeHTTP(w, r)
	})
}

// before calls f ahead of each request of the provider, with the last part of its
// path. Unless f returns 0, that status is the answer.
func (b *bench) before(f func(verb, id string) int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.intercept = f
}

// asked returns the actions requested for a container since the last call.
func (b *bench) asked(id string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer delete(b.requests, id)
	return strings.Join(b.requests[id], " ")
}

// block is a container's resource block.
func (b *bench) block(label, command string, lines ...string) string {
	return fmt.Sprintf("resource \"waiter_container\" %q {\n  name = %q\n  image = \"busybox\"\n  command = %s\n  %s\n}\n",
		label, b.prefix+label, command, strings.Join(lines, "\n  "))
}

func (b *bench) with(blocks ...string) *clitest.Workspace {
	return b.Config("%s", strings.Join(blocks, "\n"))
}

func state(name string) string { return fmt.Sprintf("state = %q", name) }

func (b *bench) attribute(label, name string) string {
	return fmt.Sprint(b.State()[address(label)].Attributes[name])
}

func (b *bench) id(label string) string { return b.attribute(label, "id") }

func address(label string) string { return "waiter_container." + label }

// stores checks attributes in the state file, given as name and value in turn.
func (b *bench) stores(label string, pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		wantEqual(b.t, label+"."+pairs[i], b.attribute(label, pairs[i]), pairs[i+1])
	}
}

// plans checks the actions of a saved plan, given by label.
func (b *bench) plans(want map[string]string) {
	b.t.Helper()
	changes := b.Plan()
	for label, actions := range want {
		wantEqual(b.t, "plan for "+label, fmt.Sprint(changes[address(label)].Actions), "["+actions+"]")
	}
}

// status asks the engine itself.
func (b *bench) status(label string) string {
	b.t.Helper()
	result, err := b.engine.docker.ContainerInspect(b.t.Context(), b.prefix+label, client.ContainerInspectOptions{})
	if errdefs.IsNotFound(err) {
		return "removed"
	}
	b.must(err)
	return string(result.Container.State.Status)
}

// byHand does something to a container behind the provider's back.
func (b *bench) byHand(label string, requests ...func(context.Context, string) error) {
	b.t.Helper()
	for _, request := range requests {
		b.must(request(b.t.Context(), b.prefix+label))
	}
}

func (b *bench) createByHand(label string, policy container.RestartPolicy, command ...string) string {
	b.t.Helper()
	id, err := b.engine.create(b.t.Context(), client.ContainerCreateOptions{
		Name:       b.prefix + label,
		Config:     &container.Config{Image: "busybox", Cmd: command},
		HostConfig: &container.HostConfig{NetworkMode: "none", RestartPolicy: policy},
	})
	b.must(err)
	return id
}

func (b *bench) await(label string, want status) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.t.Context(), time.Minute)
	defer cancel()
	_, err := containers.WaitFor(ctx, b.engine.inspector(b.prefix+label), want)
	b.must(err)
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func wantEqual[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantOutput(t *testing.T, out string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !clitest.Contains(out, text) {
			t.Errorf("no %q in:\n%s", text, out)
		}
	}
}
