package lifecycle_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A thing is the object of the imaginary API.
type thing struct {
	ID, Name, Status, Message, Etag string
	Size                            int64
	Note                            *string
	Token                           string // shown only in the answer to a create
	Password                        string // never shown
}

// An operation is what a write is answered with, if the API has those.
type operation struct{ ID, Target, Status, Message string }

// habits say what kind of API a cloud is.
type habits struct {
	statuses   bool // Objects have a status, and writes take time.
	etags      bool
	keys       bool // It knows Idempotency-Key.
	serverIDs  bool // It chooses the id, and names need not be unique.
	silent     bool // It answers a write with no object.
	operations bool
	twoStep    bool // A create cannot set the note.
}

func (h habits) String() string {
	return strings.NewReplacer(":true", "", "{", "", "}", "").Replace(strings.Join(slices.DeleteFunc(
		strings.Fields(fmt.Sprintf("{ statuses:%t etags:%t keys:%t serverIDs:%t silent:%t operations:%t twoStep:%t }",
			h.statuses, h.etags, h.keys, h.serverIDs, h.silent, h.operations, h.twoStep)),
		func(s string) bool { return !strings.HasSuffix(s, ":true") }), ","))
}

// A fault is what becomes of one request. The zero fault is none.
type fault struct {
	code  int  // the status to answer with
	cut   bool // whether the connection is closed in place of an answer
	after bool // whether the request takes effect first

	stale    bool         // A read shows the object as it was before its last write.
	fails    string       // The write ends in failure, for this reason.
	stuck    bool         // The write does not end.
	override func(*thing) // The server has the last word when the write ends.
	do       func()       // runs before the answer is sent
}

type entry struct {
	thing
	was     *thing
	written time.Time
	pending *fault // how the write under way will end
	op      *operation
}

// A cloud is the imaginary API. It is served over pipes, so that a fake clock can run it.
type cloud struct {
	habits
	http  *http.Client
	takes time.Duration

	mu      sync.Mutex
	things  map[string]*entry
	ops     map[string]*operation
	replies map[string]any // by Idempotency-Key
	serial  int
	log     []string           // such as "PATCH a {...}"
	faults  map[string][]fault // by method and name, in order
	meddle  func(method string, e *entry) fault
}

func newCloud(t testing.TB, h habits) *cloud {
	c := &cloud{habits: h, things: map[string]*entry{}, ops: map[string]*operation{}, replies: map[string]any{}, faults: map[string][]fault{}}
	l := &pipes{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: c}
	go server.Serve(l) //nolint:errcheck // It ends with Close.
	t.Cleanup(func() { _ = server.Close() })
	c.http = &http.Client{Transport: &http.Transport{DialContext: l.dial, DisableKeepAlives: true}}
	return c
}

// plant queues faults for requests such as "GET a".
func (c *cloud) plant(request string, faults ...fault) {
	c.locked(func() { c.faults[request] = append(c.faults[request], faults...) })
}

// asked returns the requests about one name since it was last called, without their bodies.
func (c *cloud) asked(name string) string {
	var methods []string
	for _, line := range c.take(name) {
		methods = append(methods, strings.Fields(line)[0])
	}
	return strings.Join(methods, " ")
}

// wrote is asked for the writes alone, with their bodies.
func (c *cloud) wrote(name string) string {
	lines := slices.DeleteFunc(c.take(name), func(line string) bool { return strings.HasPrefix(line, "GET") })
	return strings.ReplaceAll(strings.Join(lines, "; "), " "+name+" ", " ")
}

func (c *cloud) take(name string) (lines []string) {
	c.locked(func() {
		c.log = slices.DeleteFunc(c.log, func(line string) bool {
			about := strings.Fields(line)[1] == name
			if about {
				lines = append(lines, strings.TrimSpace(line))
			}
			return about
		})
	})
	return lines
}

// all returns the objects as they really are, in the order of their ids.
func (c *cloud) all() (things []thing) {
	c.locked(func() {
		for _, id := range slices.Sorted(maps.Keys(c.things)) {
			things = append(things, c.things[id].thing)
		}
	})
	return things
}

func (c *cloud) named(name string) []thing {
	return slices.DeleteFunc(c.all(), func(t thing) bool { return t.Name != name })
}

// edit changes or makes an object at the console.
func (c *cloud) edit(id string, edit func(*entry)) {
	c.locked(func() {
		if c.things[id] == nil {
			c.things[id] = &entry{thing: thing{ID: id, Name: id, Size: 1, Status: "ready"}}
		}
		c.things[id].Etag = c.next("e")
		edit(c.things[id])
	})
}

func (c *cloud) remove(id string) { c.locked(func() { delete(c.things, id) }) }

func (c *cloud) next(prefix string) string {
	c.serial++
	return fmt.Sprint(prefix, c.serial)
}

func (c *cloud) locked(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.things {
		if e.pending != nil && !e.pending.stuck && time.Since(e.written) >= c.takes {
			c.end(e)
		}
	}
	f()
}

func (c *cloud) begin(e *entry, status string, f fault) any {
	e.Etag, e.Message, e.written, e.pending = c.next("e"), "", time.Now(), &f
	if e.Status = status; !c.statuses && !c.operations {
		c.end(e)
	}
	switch {
	case c.operations:
		e.op = &operation{ID: c.next("op"), Target: e.ID, Status: "running"}
		c.ops[e.op.ID] = e.op
		return *e.op
	case c.silent:
		return nil
	}
	return e.thing
}

func (c *cloud) end(e *entry) {
	f := e.pending
	if e.pending = nil; e.Status == "deleting" {
		delete(c.things, e.ID)
	}
	if e.Status = "ready"; f.fails != "" && c.statuses {
		e.Status, e.Message = "failed", f.fails
	}
	if f.override != nil {
		f.override(&e.thing)
	}
	if e.op != nil {
		if e.op.Status = "done"; f.fails != "" {
			e.op.Status, e.op.Message = "error", f.fails
		}
	}
}

func (c *cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var f fault
	code, reply := 0, any(nil)
	c.locked(func() {
		_, id, _ := strings.Cut(r.URL.Path[1:], "/")
		asked := thing{Name: "-"}
		_ = json.Unmarshal(body, &asked)
		e, name := c.things[id], asked.Name
		switch {
		case c.ops[id] != nil:
			name = "operation"
		case e != nil:
			name = e.Name
		case id != "":
			name = id
		}
		request := r.Method + " " + name
		c.log = append(c.log, request+" "+string(body))
		if queue := c.faults[request]; len(queue) > 0 {
			f, c.faults[request] = queue[0], queue[1:]
		} else if c.meddle != nil {
			f = c.meddle(r.Method, e)
		}
		if f.after || f.code == 0 && !f.cut {
			code, reply = c.serve(r, id, body, f)
		}
	})
	if f.do != nil {
		f.do()
	}
	switch {
	case f.cut:
		panic(http.ErrAbortHandler)
	case f.code != 0:
		code, reply = f.code, "a planted fault"
	}
	if code == http.StatusTooManyRequests {
		w.Header().Set("Retry-After-Ms", "50")
	}
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(reply)
}

func (c *cloud) serve(r *http.Request, id string, body []byte, f fault) (int, any) {
	e, key := c.things[id], r.Header.Get("Idempotency-Key")
	switch reply, repeated := c.replies[key]; {
	case repeated && key != "":
		return http.StatusAccepted, reply
	case r.Method == http.MethodPost:
		return c.create(key, body, f)
	case id == "":
		return http.StatusOK, c.page(r.URL.Query().Get("after"))
	case c.ops[id] != nil:
		return http.StatusOK, *c.ops[id]
	case e == nil, f.stale && e.was == nil && r.Method == http.MethodGet:
		return http.StatusNotFound, "there is no such thing"
	case r.Method == http.MethodGet && f.stale:
		return http.StatusOK, shown(*e.was)
	case r.Method == http.MethodGet:
		return http.StatusOK, shown(e.thing)
	case e.pending != nil && (r.Method == http.MethodPatch || e.Status == "deleting"):
		return http.StatusConflict, "the thing is " + e.Status
	}
	was := e.thing
	e.was = &was
	if r.Method == http.MethodDelete {
		return http.StatusAccepted, c.begin(e, "deleting", f)
	}
	e.Note = copied(e.Note)
	_ = json.Unmarshal(body, &e.thing)
	reply := c.begin(e, "updating", f)
	if t, ok := reply.(thing); ok {
		reply = shown(t)
	}
	c.replies[key] = reply
	return http.StatusAccepted, reply
}

func (c *cloud) create(key string, body []byte, f fault) (int, any) {
	e := new(entry)
	_ = json.Unmarshal(body, &e.thing)
	if e.ID = e.Name; c.serverIDs {
		e.ID = c.next("T-")
	}
	if c.things[e.ID] != nil {
		return http.StatusConflict, "the name is taken"
	}
	if c.twoStep {
		e.Note = nil
	}
	e.Token, c.things[e.ID] = "token-of-"+e.ID, e
	c.replies[key] = c.begin(e, "creating", f)
	return http.StatusAccepted, c.replies[key]
}

func (c *cloud) page(after string) (things []thing) {
	for _, id := range slices.Sorted(maps.Keys(c.things)) {
		if id > after && len(things) < 100 {
			things = append(things, shown(c.things[id].thing))
		}
	}
	return things
}

func shown(t thing) thing {
	t.Token, t.Password = "", ""
	return t
}

func copied[T any](p *T) *T {
	if p == nil {
		return nil
	}
	v := *p
	return &v
}

// pipes is a listener with no socket.
type pipes struct {
	conns   chan net.Conn
	closed  chan struct{}
	closing sync.Once
}

func (l *pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.conns <- far:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipes) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return nil
}

func (*pipes) Addr() net.Addr { return &net.UnixAddr{Name: "pipes"} }
