package histories

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first history")
	histories = flag.Uint64("histories", 2, "how many random histories to run")
	steps     = flag.Int("steps", 15, "how many steps each history has")
)

// A history is one user's random dealings with one resource.
type history struct {
	*cloudtest.Run
	t             *testing.T
	random        *rand.Rand
	withWriteOnly bool
	counter       int

	config, applied object          // now, and at the start of the step
	late            map[string]bool // attributes that depend on terraform_data.late
	destroyLast     bool
	id, hostKey     any // at the start of the step

	// What has happened in this step.
	mayReplace, mayRotate, adopting bool
}

func TestRandomHistories(t *testing.T) {
	withWriteOnly := clitest.Require(t).Supports(cli.WriteOnly)
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			h := &history{Run: everything(withWriteOnly).Start(t), t: t, random: rand.New(rand.NewPCG(seed, 0)), withWriteOnly: withWriteOnly}
			h.config, h.late = h.firstConfig(), map[string]bool{}
			for range 12 {
				h.edit("")
			}
			h.Late("x")
			for step := range *steps {
				t.Logf("step %d", step)
				if step > 0 {
					h.disturb()
				}
				h.settle()
			}
			h.ExpectNoLeak(t, writeOnlyMark)
		})
	}
}

func (h *history) chance(in int) bool { return h.random.IntN(in) == 0 }

// disturb makes a few things happen, and leaves the resource in any state.
func (h *history) disturb() {
	if h.chance(12) {
		h.t.Log("  import")
		h.Succeeds("state", "rm", cloudtest.Address)
		h.run("import", cloudtest.Address, fmt.Sprint(h.id))
		h.adopting = true
	}
	events := []func(){h.editSome, h.editSome, h.editSome, h.makeUnknown, h.console, h.console, h.failApply, h.failApply, h.savedPlan, h.other}
	for range 1 + h.random.IntN(3) {
		pick(h, events...)()
	}
}

func (h *history) editSome() {
	for range 1 + h.random.IntN(3) {
		h.t.Log("  edit", h.edit(""))
	}
}

func (h *history) makeUnknown() {
	names := append(slices.Sorted(maps.Keys(h.config)),
		"users.name", "users.password", "users.invite", "users.quota", "users.token_wo", "mounts.name", "mounts.password", "mounts.invite")
	for range 3 {
		name := pick(h, names...)
		switch name {
		case "zone", "licence", "engine", "seal_wo", "seal_wo_version":
			if h.adopting {
				continue
			}
			h.mayReplace = true
		case "mounts":
			continue
		}
		h.t.Log("  unknown", name)
		h.late[name] = true
	}
	h.Late("x")
}

func (h *history) console() {
	edits := map[string]func(object){
		"performance": func(o object) { o["performance"] = "edited" },
		"size":        func(o object) { o["size"] = o["size"].(float64) + 8 },
		"engine":      func(o object) { o["engine"] = fmt.Sprint(o["engine"], "1") },
		"labels":      func(o object) { o["labels"].(object)[pick(h, "a", "foreign")] = "edited" },
		"description": func(o object) { o["description"] = "edited" },
		"api_key":     func(o object) { o["api_key"] = "stolen" },
		"status":      func(o object) { o["status"] = pick(h, "running", "stopped", "restarting") },
		"dead":        func(o object) { o["status"], h.mayReplace = "dead", true },
		"patch":       func(o object) { o["patch"] = "due" },
		"drop a user": func(o object) {
			if users, _ := o["users"].([]any); len(users) > 0 {
				o["users"] = users[1:]
			}
		},
		"add a user": func(o object) {
			if users, _ := o["users"].([]any); cloudtest.Named(users, "intruder") == nil {
				o["users"] = append(users, object{"name": "intruder", "password": "theirs", "home": "/"})
			}
		},
	}
	if h.config["password_wo"] != nil && h.applied["password_wo"] != nil {
		edits["password_wo"] = func(o object) { o["password"], o["tampered"] = "stolen", true }
	}
	name := pick(h, slices.Sorted(maps.Keys(edits))...)
	h.t.Log("  console", name)
	for _, id := range h.IDs() {
		h.Edit(id, edits[name])
	}
}

func (h *history) failApply() {
	// Failures matter most to secrets.
	h.t.Log("  edit", h.edit(""), h.edit("password"), h.edit(pick(h, "users", "mounts", "api_key", "rotation")))
	fault := pick(h, cloudtest.BeforeWrite, cloudtest.AfterWrite, cloudtest.AfterWrite) | pick(h, 0, cloudtest.SavedPlan)
	h.t.Log("  apply with fault", fault)
	h.Fail(fault)
	h.run("apply", "-auto-approve")
	h.Fail(0)
	if h.chance(2) {
		h.t.Log("  revert")
		h.config = copyOf(h.applied)
	}
}

func (h *history) savedPlan() {
	h.editSome()
	h.t.Log("  saved plan")
	h.run("plan", "-out="+clitest.PlanFile)
	h.run("apply", clitest.PlanFile)
}

func (h *history) other() {
	switch h.random.IntN(3) {
	case 0:
		h.t.Log("  refresh only")
		h.run("apply", "-auto-approve", "-refresh-only")
	case 1:
		h.t.Log("  replace")
		h.mayReplace = true
		h.run("apply", "-auto-approve", "-replace="+cloudtest.Address)
	default:
		h.destroyLast = !h.destroyLast
		h.t.Log("  create_before_destroy", h.destroyLast)
	}
}

var harmless = regexp.MustCompile(`Error: Provider produced inconsistent final plan .*? invalid new value for \.(users\[\d+\]\.invite|mounts):`)

// run runs a command, whose only error may be the one that the history caused.
func (h *history) run(args ...string) (code int) {
	h.t.Helper()
	h.Set(append(hcl(h.config, h.late, ""), fmt.Sprintf("lifecycle { create_before_destroy = %t }", h.destroyLast))...)
	h.mayRotate = h.mayRotate || h.config["rotation"] != h.applied["rotation"] || h.late["rotation"]
	out, code, err := h.Folder.Run(args...)
	expected := strings.Count(out, "Error: Write Failed")
	if h.late["users.name"] || h.late["mounts.name"] {
		// A hidden edit in an element whose key was unknown: the documented harmless error.
		expected += len(harmless.FindAllString(strings.Join(strings.Fields(out), " "), -1))
	}
	if err != nil || strings.Count(out, "Error:") != expected || code == 2 {
		h.t.Fatalf("%v: exit %d, %v\n%s\n%s", args, code, err, out, h.Read("main.tf"))
	}
	for _, id := range h.IDs() {
		h.Edit(id, func(o object) { delete(o, "show_host_key") })
	}
	if state := string(h.Read("terraform.tfstate")); strings.Contains(state, writeOnlyMark) || strings.Contains(state, "****") {
		h.t.Fatalf("%v left a write-only value or a mask in state:\n%s", args, state)
	}
	return code
}

// settle checks that one clean apply puts everything right.
func (h *history) settle() {
	h.t.Helper()
	if h.run("apply", "-auto-approve") != 0 {
		h.t.Log("  met the harmless error")
		h.Apply()
	}
	clear(h.late)
	h.run("plan", "-detailed-exitcode")

	state := h.State()[cloudtest.Address].Attributes
	server := h.Stored(fmt.Sprint(state["id"]))
	if len(h.IDs()) != 1 || h.id != nil && h.id != state["id"] && !h.mayReplace {
		h.t.Fatalf("object %v became %v unasked", h.id, h.IDs())
	}
	h.expectSecrets("the server", server, h.config)
	for _, kind := range []string{"users", "mounts"} {
		for _, e := range cloudtest.Objects(h.config[kind]) {
			h.expectSecrets(fmt.Sprint(kind, " ", e["name"]), cloudtest.Named(server[kind], e["name"]), e)
		}
	}
	switch {
	case state["host_key"] != nil && state["host_key"] != server["host_key"]:
		h.t.Fatalf("state has the host key %v, but the server has %v", state["host_key"], server["host_key"])
	case h.id == state["id"] && !h.mayRotate && server["host_key"] != h.hostKey:
		h.t.Fatal("the host key was rotated unasked")
	case server["shrunk"] != nil || server["labels"].(object)["system"] == nil:
		h.t.Fatalf("a request shrank the disk or dropped the server's label: %v", server)
	}
	h.id, h.hostKey, h.applied = state["id"], server["host_key"], copyOf(h.config)
	h.mayReplace, h.mayRotate, h.adopting = false, false, false
}

func (h *history) expectSecrets(what string, server, config object) {
	h.t.Helper()
	want := object{}
	for _, name := range []string{"api_key", "password", "licence", "token_wo", "seal_wo"} {
		if config[name] != nil {
			want[name] = config[name]
		}
	}
	if config["password_wo"] != nil {
		want["password"] = config["password_wo"]
	}
	if values, ok := copyOf(config)["values_wo"].(object); ok {
		maps.DeleteFunc(values, func(_ string, v any) bool { return v == nil })
		want["values_wo"] = values
	}
	cloudtest.Expect(h.t, what, server, want)
}
