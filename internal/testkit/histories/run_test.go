package histories

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
)

// A trial is one step of one history under the real CLI.
type trial struct {
	history
	script
	slot      int
	stateType tftypes.Type

	got           outcome
	given         *difference
	leaks, errors []string
	crashed       bool
	plannedCreate bool
}

func (tr *trial) typeName(moves int) string { return fmt.Sprintf("kit_h%d_%d", tr.slot, moves) }
func (tr *trial) address() string           { return tr.typeName(tr.moves) + ".it" }

// slotIn finds the history that an address, a type or a line of the CLI's output is about.
func slotIn(text string) int {
	if found := slotPattern.FindStringSubmatch(text); found != nil {
		return must(strconv.Atoi(found[1]))
	}
	return -1
}

var slotPattern = regexp.MustCompile(`kit_h(\d+)`)

// run takes all the histories a step further with each run of the CLI. It gives
// each step to judge, and ends a history when that returns false.
func run(t *testing.T, histories []history, judge func(slot, step int, tr *trial) bool) {
	b := &batch{t: t, tap: &tap{ProviderServer: fake.Server()}}
	b.Workspace = clitest.Serve(t, fake.Name, b.tap)
	scripts := map[int][]script{}
	for slot, h := range histories {
		scripts[slot] = h.scripts()
	}
	for step := 0; ; {
		trials := map[int]*trial{}
		for slot, all := range scripts {
			if step < len(all) {
				trials[slot] = newTrial(histories[slot], all[step], slot)
			}
		}
		if len(trials) == 0 {
			return
		}
		// An error in one plan stops them all. The others then take this step again.
		planned := b.apply(trials, step)
		for slot, tr := range trials {
			for _, o := range []object{tr.got.refreshed, tr.got.plan, tr.got.request, tr.got.state} {
				tidy(tr.fields, o)
			}
			if tr.got.action == update && equal(tr.got.plan, tr.got.refreshed) {
				tr.got.action = noOp // The core is only mending its own marks of what is sensitive.
			}
			if (planned || tr.errors != nil) && !judge(slot, step, tr) || !planned && tr.errors != nil {
				delete(scripts, slot)
			}
		}
		if planned {
			step++
		}
	}
}

func newTrial(h history, sc script, slot int) *trial {
	sc.server = sc.server.clone()
	stateType := h.schema(!sc.older).Type().TerraformType(context.Background())
	return &trial{history: h, script: sc, slot: slot, stateType: stateType, got: outcome{action: noOp, warnings: warnings{}}}
}

type batch struct {
	*clitest.Workspace
	t   *testing.T
	tap *tap
}

// The clock changes in every step, so what depends on it is unknown until apply.
const clock = `
resource "terraform_data" "clock" {
  input = { step = %d, zero = 0 }
}
locals {
  later = terraform_data.clock.output.zero
}
`

// apply runs the CLI once, and reports whether it got as far as a plan.
func (b *batch) apply(trials map[int]*trial, step int) (planned bool) {
	b.serve(trials)
	b.Config(clock, step)
	for _, old := range must(filepath.Glob(filepath.Join(b.Dir, "kit_*.tf"))) {
		check(os.Remove(old))
	}
	args := []string{"apply", "-auto-approve", "-json"}
	for _, tr := range trials {
		// Some diagnostics name only a file.
		check(b.Write(tr.typeName(0)+".tf", tr.hcl()))
		args = append(args, when(tr.replace, "-replace="+tr.address())...)
	}
	b.editState(func(slot int) bool { return trials[slot] == nil || trials[slot].imports })

	out, _, err := b.Run(args...)
	check(err)
	b.tap.mutex.Lock()
	defer b.tap.mutex.Unlock()
	if planned = b.readOutput(out, trials); planned {
		b.readState(trials)
	}
	return planned
}

func (b *batch) serve(trials map[int]*trial) {
	b.tap.mutex.Lock()
	defer b.tap.mutex.Unlock()
	b.tap.trials = map[string]*trial{}
	var factories []func() resource.Resource
	for _, tr := range trials {
		b.tap.trials[tr.typeName(tr.moves)] = tr
		factories = append(factories, tr.factories()...)
	}
	b.tap.ProviderServer = fake.Server(factories...)
}

func (tr *trial) hcl() string {
	text := fmt.Sprintf("resource %q \"it\" {\n%s}\n", tr.typeName(tr.moves), hcl(tr.fields, tr.naming, tr.config, "  "))
	switch {
	case tr.imports:
		text += fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", tr.address(), tr.server.object["id"])
	case tr.move:
		text += fmt.Sprintf("moved {\n  from = %s.it\n  to   = %s\n}\n", tr.typeName(tr.moves-1), tr.address())
	}
	return text
}

const stateFile = "terraform.tfstate"

// editState makes the state forget some objects, as `terraform state rm` would.
func (b *batch) editState(forget func(slot int) bool) {
	data, err := os.ReadFile(filepath.Join(b.Dir, stateFile))
	if errors.Is(err, fs.ErrNotExist) || len(data) == 0 {
		return
	}
	var file map[string]json.RawMessage
	var resources []json.RawMessage
	check(errors.Join(err, json.Unmarshal(data, &file), json.Unmarshal(file["resources"], &resources)))
	file["resources"] = must(json.Marshal(slices.DeleteFunc(resources, func(r json.RawMessage) bool {
		slot := slotIn(string(r))
		return slot >= 0 && forget(slot)
	})))
	check(b.Write(stateFile, string(must(json.Marshal(file)))))
}

func (b *batch) readOutput(out string, trials map[int]*trial) (planned bool) {
	blamed := false
	for line := range strings.Lines(out) {
		var message struct {
			Type       string
			Change     struct{ Action string }
			Diagnostic struct{ Severity, Summary, Detail string }
		}
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			b.t.Fatalf("the CLI printed what is not JSON:\n%s", out)
		}
		tr, d := trials[slotIn(line)], message.Diagnostic
		switch {
		case message.Type == "apply_start":
			planned = true // The clock always has something to apply.
		case message.Type == "planned_change" && tr != nil && !slices.Contains([]string{"import", "move", "noop"}, message.Change.Action):
			tr.got.action = message.Change.Action
		case d.Severity != "error":
		case strings.Contains(d.Detail, errCrash.Error()):
		case tr == nil:
			b.t.Fatalf("an error that belongs to no history: %s", line)
		default:
			blamed = true
			tr.errors = append(tr.errors, d.Summary+": "+d.Detail)
			if !strings.Contains(tr.got.failure, d.Summary) {
				tr.got.failure += d.Summary
			}
		}
	}
	if !planned && !blamed {
		b.t.Fatalf("the CLI applied nothing:\n%s", out)
	}
	return planned
}

func (b *batch) readState(trials map[int]*trial) {
	instances := b.State()
	for _, tr := range trials {
		if tr.got.server = tr.server.object; tr.crashed {
			tr.got.failure = cmp.Or(tr.got.failure, crashed)
		}
		instance, ok := instances[tr.address()]
		if !ok {
			continue
		}
		tr.got.state = decodeWire(tr.stateType, &tfprotov6.DynamicValue{JSON: must(json.Marshal(instance.Attributes))})
		if private := plainPrivate(instance.Private); strings.Contains(private, writeOnlyMark) {
			tr.leaks = append(tr.leaks, "private state: "+private)
		}
	}
}

// plainPrivate undoes the framework's base64.
func plainPrivate(private []byte) (all string) {
	var keys map[string][]byte
	if len(private) > 0 {
		check(json.Unmarshal(private, &keys))
	}
	for _, key := range sortedKeys(keys) {
		all += string(keys[key])
	}
	return all
}
