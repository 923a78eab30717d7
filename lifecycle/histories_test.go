package lifecycle_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/providerkit/providerkit/internal/value"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first history of faults")
	seeds     = flag.Uint64("histories", 3, "how many histories of faults to run")
)

var kinds = []habits{
	usual,
	{statuses: true, serverIDs: true, twoStep: true},
	{silent: true},
	{operations: true, serverIDs: true, keys: true},
	{etags: true, serverIDs: true},
	{statuses: true, silent: true},
	{statuses: true, etags: true, operations: true, twoStep: true},
}

// Each of these befalls each request of a history in turn.
var mishaps = map[string]fault{
	"refused":            {code: http.StatusForbidden},
	"throttled":          {code: http.StatusTooManyRequests},
	"failed":             {code: http.StatusInternalServerError},
	"failed after":       {code: http.StatusInternalServerError, after: true},
	"cut":                {cut: true},
	"cut after":          {cut: true, after: true},
	"interrupted":        {},
	"ended in a failure": {fails: "it broke"},
}

// A history is the configurations that are applied one after another, to an API whose
// writes take time and whose reads lag. A nil configuration destroys the thing.
type history struct {
	habits
	seed    uint64
	configs []map[string]any
}

func generate(seed uint64) history {
	random := rand.New(rand.NewPCG(seed, 0))
	h := history{habits: kinds[seed%uint64(len(kinds))], seed: seed}
	config := map[string]any{"name": "a", "size": 1, "note": "first"}
	h.configs = append(h.configs, config)
	for step := range 2 {
		config = maps.Clone(config)
		switch random.IntN(6) {
		case 0:
			config["name"] = fmt.Sprint("a", step)
		case 1:
			config["note"], config["force"] = nil, true
		case 2:
			config["size"], config["note"] = 1+random.IntN(3), fmt.Sprint("note ", step)
		case 3:
			h.configs = append(h.configs, nil)
		default:
			config["size"] = config["size"].(int)%3 + 1
		}
		h.configs = append(h.configs, config)
	}
	h.configs = append(h.configs, nil)
	return h
}

func TestRandomHistoriesOfFaults(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		h := generate(seed)
		t.Run(fmt.Sprint(seed, " ", h.habits), func(t *testing.T) {
			t.Parallel()
			var methods []string
			synctest.Test(t, func(t *testing.T) { methods = h.run(t, -1, "") })
			runs := 0
			for request, method := range methods {
				for _, mishap := range slices.Sorted(maps.Keys(mishaps)) {
					if f := mishaps[mishap]; method == http.MethodGet && (f.after || f.fails != "") {
						continue // A read has no effect to take.
					}
					runs++
					synctest.Test(t, func(t *testing.T) { h.run(t, request, mishap) })
				}
			}
			t.Logf("%d requests, %d runs", len(methods), runs)
		})
	}
}

// run plays the history with a mishap at one request, and returns the methods of all.
func (h history) run(t *testing.T, victim int, mishap string) (methods []string) {
	cloud, random := newCloud(t, h.habits), rand.New(rand.NewPCG(h.seed, 1))
	cloud.takes = 40 * time.Millisecond
	var interrupt context.CancelFunc
	var ownFault bool // The mishap befell the run under way.
	cloud.meddle = func(method string, e *entry) (f fault) {
		if len(methods) == victim {
			if f, ownFault = mishaps[mishap], true; mishap == "interrupted" {
				f.do = interrupt
			}
			if method == http.MethodDelete {
				f.fails = ""
			}
		}
		methods = append(methods, method)
		f.stale = random.IntN(3) == 0 && e != nil && time.Since(e.written) < 10*time.Second
		return f
	}
	c := newCore(t, serving(cloud, declare(h.habits)))
	defer func() {
		if t.Failed() {
			t.Logf("request %d was %s in %v\n%s\n%s", victim, mishap, h.configs, strings.Join(cloud.log, "\n"), strings.Join(c.said, "\n"))
		}
	}()

	over := false // One more step follows that of the mishap.
	for _, arguments := range h.configs {
		config := c.config(arguments)
		ctx, cancel := context.WithCancel(t.Context())
		cloud.locked(func() { interrupt, ownFault = cancel, false })
		ok := c.apply(ctx, config)
		cancel()
		if !ok {
			if !ownFault {
				t.Fatal("an apply failed with no fault")
			}
			h.rescue(t, cloud, c)
			if !c.apply(t.Context(), config) {
				t.Fatal("the next apply failed too")
			}
		}
		cloud.locked(func() { interrupt = func() {} })
		if !h.etags { // Nothing else shows when a write that changes no value is over.
			time.Sleep(cloud.takes)
		}
		h.judge(t, cloud, c, arguments)
		if ownFault = false; !c.idle(t.Context(), config) && (!ownFault || !c.idle(t.Context(), config)) {
			t.Fatalf("the plan is not empty with the state %s", value.Show(c.state))
		}
		if over {
			break
		}
		over = victim >= 0 && len(methods) > victim
	}
	return methods
}

// rescue checks that a failed apply has lost nothing, and imports what its error says to.
func (h history) rescue(t *testing.T, cloud *cloud, c *core) {
	said := strings.Join(c.said, "\n")
	if strings.Contains(said, "Invalid Provider Implementation") {
		t.Fatal("the provider blames itself")
	}
	for _, thing := range cloud.all() {
		switch {
		case thing.ID == c.text("id"):
		case !strings.Contains(said, "Object May Have Been Created") || !strings.Contains(said, fmt.Sprintf("%q", thing.Name)):
			t.Fatalf("%s is neither in state nor named in an error", thing.ID)
		case !c.state.IsNull():
			t.Fatalf("%s was made beside %s", thing.ID, c.text("id"))
		default:
			time.Sleep(time.Minute) // The user looks for it.
			if !c.importID(t.Context(), thing.ID) {
				t.Fatal("the import failed")
			}
		}
	}
}

// judge checks that the server has just what is configured, and that state agrees.
func (h history) judge(t *testing.T, cloud *cloud, c *core, arguments map[string]any) {
	var got, want []string
	for _, thing := range cloud.all() {
		var note any
		if thing.Note != nil {
			note = *thing.Note
		}
		got = append(got, fmt.Sprint(thing.ID, " ", thing.Name, " ", thing.Size, " ", note, " ", thing.Status))
		if etag := c.text("etag"); h.etags && etag != thing.Etag {
			t.Errorf("state has the etag %s, and the server %s", etag, thing.Etag)
		}
	}
	if arguments != nil {
		want = append(want, fmt.Sprint(c.text("id"), " ", arguments["name"], " ", arguments["size"], " ", arguments["note"], " ready"))
	}
	if !slices.Equal(got, want) || value.Present(c.state) != (arguments != nil) {
		t.Fatalf("the server has %q, want %q", got, want)
	}
}
