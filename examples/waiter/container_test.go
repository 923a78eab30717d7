package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

const job = `["sh", "-c", "echo done; exit 3"]`

// Every cell is a container of its own, and one apply moves them all.
func TestEveryTransition(t *testing.T) {
	targets := []string{"running", "paused", "stopped", "exited", "removed"}
	// The requests that each cell takes. "wait" is for the command to end by itself.
	table := map[string][]string{
		"running":      {"", "pause", "stop", "wait", "wait remove"},
		"paused":       {"unpause", "", "stop", "unpause wait", "unpause wait remove"},
		"neverStarted": {"start", "start pause", "", "start wait", "start wait remove"},
		"hasRun":       {"start", "start pause", "", "", "remove"},
		"exited":       {"start", "start pause", "", "", "remove"},
		"removed":      {"replace", "replace", "replace", "replace", ""},
	}
	// The two steps that bring a container to each row.
	origins := map[string][2]string{
		"running": {"running", "running"}, "paused": {"paused", "paused"}, "neverStarted": {"stopped", "stopped"},
		"hasRun": {"running", "stopped"}, "exited": {"running", "exited"}, "removed": {"running", "removed"},
	}

	onBothEngines(t, func(t *testing.T, b *bench) {
		each := func(f func(label, from, to, cell string)) {
			for from, row := range table {
				for i, to := range targets {
					f(from+"_"+to, from, to, row[i])
				}
			}
		}
		configure := func(pick func(from, to string) string) *clitest.Workspace {
			var blocks []string
			each(func(label, from, to, _ string) {
				blocks = append(blocks, b.block(label, service, state(pick(from, to))))
			})
			return b.with(blocks...)
		}
		// finishing stands in for a command's own end: it comes when the provider has
		// seen the container running twice, so only if the provider is waiting.
		finishing := func(ends func(id string) bool) {
			looks := map[string]int{}
			b.before(func(verb, id string) int {
				if verb != "json" || !ends(id) {
					return 0
				}
				if c, err := b.engine.inspector(id)(t.Context()); err == nil && c.State.Status == running {
					if looks[id]++; looks[id] == 3 {
						b.requests[id] = append(b.requests[id], "wait")
						go b.engine.stop(context.Background(), id) //nolint:errcheck // The apply would hang.
					}
				}
				return 0
			})
		}
		named := func(match func(label string) bool) func(string) bool {
			return func(id string) bool {
				c, err := b.engine.inspector(id)(t.Context())
				return err == nil && match(strings.TrimPrefix(c.Name, "/"+b.prefix))
			}
		}

		configure(func(from, _ string) string { return origins[from][0] }).Apply("-parallelism=30")
		finishing(named(func(l string) bool { return strings.HasPrefix(l, "exited_") || strings.HasPrefix(l, "removed_") }))
		configure(func(from, _ string) string { return origins[from][1] }).Apply("-parallelism=30")
		b.before(nil)

		configure(func(_, to string) string { return to })
		ids, plans := map[string]string{}, map[string]string{}
		each(func(label, from, to, cell string) {
			ids[label], plans[label] = b.id(label), "update"
			b.asked(ids[label])
			if cell == "replace" {
				plans[label] = "delete create"
			} else if origins[from][1] == to {
				plans[label] = "no-op"
			}
		})
		b.plans(plans)
		finishing(named(func(l string) bool { return strings.HasSuffix(l, "_exited") || strings.HasSuffix(l, "_removed") }))
		b.Apply("-parallelism=30", clitest.PlanFile)
		b.before(nil)

		each(func(label, from, to, cell string) {
			wantEqual(t, label+" is replaced", b.id(label) != ids[label], cell == "replace")
			if cell != "replace" {
				wantEqual(t, label+" requests", b.asked(ids[label]), cell)
			}
			want := to
			if to == "stopped" {
				want = map[bool]string{true: "created", false: "exited"}[from == "neverStarted" || from == "removed"]
			}
			wantEqual(t, label+" on the engine", b.status(label), want)
			b.stores(label, "state", to, "status", want)
			for _, name := range []string{"exit_code", "logs"} {
				wantEqual(t, label+" has "+name, b.attribute(label, name) != "<nil>", want == "exited" || want == "removed")
			}
		})
		b.NoChanges()

		b.Succeeds("destroy", "-auto-approve")
		each(func(label, _, _, _ string) { wantEqual(t, label+" after destroy", b.status(label), "removed") })
	})
}

func TestDriftIsCorrected(t *testing.T) {
	onBothEngines(t, func(t *testing.T, b *bench) {
		b.with(
			b.block("stopped", service), b.block("paused", service), b.block("deleted", service), b.block("untouched", service),
			b.block("resumed", service, state("paused")), b.block("started", service, state("stopped")),
		).Apply()
		b.byHand("stopped", b.engine.stop)
		b.byHand("paused", b.engine.pause)
		b.byHand("deleted", b.engine.forceRemove)
		b.byHand("resumed", b.engine.unpause)
		b.byHand("started", b.engine.start)

		b.plans(map[string]string{"stopped": "update", "paused": "update", "deleted": "create", "untouched": "no-op", "resumed": "update", "started": "update"})
		b.Converges(clitest.PlanFile)
		for label, want := range map[string]string{"stopped": "running", "paused": "running", "deleted": "running", "resumed": "paused", "started": "exited"} {
			wantEqual(t, label, b.status(label), want)
		}
	})
}

func TestIgnoredDriftSurvivesAnUnrelatedUpdate(t *testing.T) {
	onBothEngines(t, func(t *testing.T, b *bench) {
		const ignore = "lifecycle { ignore_changes = [state] }"
		config := func(extra string) *clitest.Workspace {
			return b.with(b.block("set", service, state("running"), ignore, extra), b.block("unset", service, ignore, extra))
		}
		config("").Apply()
		b.byHand("set", b.engine.stop)
		b.byHand("unset", b.engine.pause)
		b.NoChanges()

		wantOutput(t, config(`timeouts = { update = "3m" }`).Converges(), "2 changed")
		b.stores("set", "state", "stopped", "status", "exited")
		b.stores("unset", "state", "paused", "status", "paused")
		wantEqual(t, "requests", b.asked(b.id("set"))+", "+b.asked(b.id("unset")), "start, start")
	})
}

func TestImportGeneratesAConfigurationThatPlansNothing(t *testing.T) {
	onBothEngines(t, func(t *testing.T, b *bench) {
		var imports []string
		add := func(label string, policy container.RestartPolicyMode, command ...string) {
			id := b.createByHand(label, container.RestartPolicy{Name: policy}, command...)
			t.Cleanup(func() { b.must(b.engine.forceRemove(context.Background(), id)) })
			imports = append(imports, fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", address(label), id[:12]))
		}
		add("created", "")
		add("running", "unless-stopped", "sleep", "3600")
		add("paused", "on-failure", "sleep", "3600")
		add("exited", "no", "echo", "hello")
		add("looping", "always", "false")
		for _, label := range []string{"running", "paused", "exited", "looping"} {
			b.byHand(label, b.engine.start)
		}
		b.byHand("paused", b.engine.pause)
		b.await("exited", exited)
		b.await("looping", restarting)

		b.with(imports...).Succeeds("plan", "-generate-config-out=generated.tf")
		wantOutput(t, b.Converges(), "5 imported, 0 added, 0 changed, 0 destroyed")
		b.stores("created", "state", "stopped", "status", "created", "restart", "no", "exit_code", "<nil>")
		b.stores("running", "state", "running", "restart", "always", "command", "[sleep 3600]", "image", "busybox")
		b.stores("paused", "state", "paused", "restart", "on-failure:0", "name", b.prefix+"paused")
		b.stores("exited", "state", "stopped", "status", "exited", "exit_code", "0", "logs", "hello\n")
		b.stores("looping", "state", "running")
		wantEqual(t, "length of the id", len(b.id("running")), 64)

		// The command of this one is its image's, so a configuration need not repeat it.
		b.must(os.Remove(filepath.Join(b.Dir, "generated.tf")))
		b.with(b.block("created", "null", state("stopped")))
		b.plans(map[string]string{"created": "no-op"})
	})
}

func TestACrashLoopHoldsNothingUp(t *testing.T) {
	onBothEngines(t, func(t *testing.T, b *bench) {
		const limits = `timeouts = { create = "1m", update = "1m", delete = "1m" }`
		loop := func(label, to string) string {
			return b.block(label, `["false"]`, `restart = "always"`, state(to), limits)
		}
		b.with(loop("stop", "running"), loop("destroy", "running")).Apply()

		// Docker's pauses between restarts grow, so a refresh soon falls in one.
		for try := 0; b.attribute("stop", "status") != "restarting" || try == 0; try++ {
			if try == 20 {
				t.Fatal("no refresh saw the container restarting")
			}
			b.Apply("-refresh-only")
			b.stores("stop", "state", "running", "exit_code", "<nil>")
		}
		b.NoChanges()

		b.with(loop("stop", "stopped")).Converges()
		wantEqual(t, "stopped", b.status("stop"), "exited")
		wantEqual(t, "destroyed", b.status("destroy"), "removed")

		// Its command keeps exiting, but a container in a loop is not stopped.
		b.byHand("stop", b.engine.start)
		b.await("stop", restarting)
		wantOutput(t, b.Apply(), `state = "running" -> "stopped"`)
	})
}

func TestAJobRunsOnce(t *testing.T) {
	onBothEngines(t, func(t *testing.T, b *bench) {
		config := func(extra string) *clitest.Workspace {
			return b.with(
				b.block("kept", job, state("exited"), extra),
				b.block("tidied", `["sh", "-c", "sleep 0.3; echo oops >&2; exit 3"]`, state("removed"), extra),
				b.block("retried", job, state("exited"), `restart = "on-failure:2"`, extra),
			)
		}
		config("").Converges()
		wantOutput(t, config(`timeouts = { update = "3m" }`).Apply(), "0 added, 3 changed")
		b.stores("kept", "status", "exited", "exit_code", "3", "logs", "done\n")
		b.stores("tidied", "status", "removed", "exit_code", "3", "logs", "oops\n")
		b.stores("retried", "status", "exited", "exit_code", "3", "logs", "done\ndone\ndone\n")
		wantEqual(t, "requests", b.asked(b.id("kept"))+", "+b.asked(b.id("tidied")), "start, start remove")

		b.byHand("kept", b.engine.remove)
		wantOutput(t, b.Apply("-replace="+address("tidied")), "2 added, 0 changed, 1 destroyed")
		wantEqual(t, "requests", b.asked(b.id("kept"))+", "+b.asked(b.id("tidied")), "start, start remove")
	})
}

func TestACreateThatFailsLeavesItsContainerInState(t *testing.T) {
	onBothEngines(t, func(t *testing.T, b *bench) {
		out := b.with(
			b.block("quits", job),
			b.block("unknown", `["no-such-program"]`),
			b.block("slow", service, state("exited"), `timeouts = { create = "4s" }`),
		).ApplyFails("Wait Timed Out")
		wantOutput(t, out, `ended in status "exited"`, "exited with code 3", "executable file not found", `waiting for status "exited"`)
		wantEqual(t, "errors", strings.Count(out, "Error: "), 3)
		b.stores("quits", "state", "stopped", "exit_code", "3", "logs", "done\n")
		b.stores("unknown", "state", "stopped", "status", "created")
		for label, instance := range b.State() {
			wantEqual(t, label, instance.Status, "tainted")
		}

		wantOutput(t, b.Succeeds("destroy", "-auto-approve"), "3 destroyed")
		wantEqual(t, "after destroy", b.status("slow"), "removed")
	})
}

func TestAnUpdateThatFailsIsPlannedAgain(t *testing.T) {
	onBothEngines(t, func(t *testing.T, b *bench) {
		b.with(b.block("quits", job, state("exited")), b.block("slow", service)).Apply()
		out := b.with(b.block("quits", job), b.block("slow", service, state("removed"), `timeouts = { update = "1s" }`)).ApplyFails("Object Failed")
		wantOutput(t, out, "Wait Timed Out")
		b.stores("quits", "state", "exited")
		b.stores("slow", "state", "running")
		wantEqual(t, "the job is left to run", b.status("slow"), "running")
		wantOutput(t, b.Succeeds("plan", "-refresh=false"), "0 to add, 2 to change")
	})
}

func TestAnActionThatLostARaceIsNoError(t *testing.T) {
	onBothEngines(t, func(t *testing.T, b *bench) {
		b.with(b.block("pause", service), b.block("unpause", service, state("paused")), b.block("remove", service)).Apply()
		first := map[string]func(context.Context, string) error{"pause": b.engine.pause, "unpause": b.engine.unpause, "remove": b.engine.forceRemove}
		b.before(func(verb, id string) int {
			if request := first[verb]; request != nil {
				delete(first, verb)
				wantEqual(t, "the other's "+verb, request(t.Context(), id), nil)
			}
			return 0
		})
		b.with(b.block("pause", service, state("paused")), b.block("unpause", service)).Converges()
		b.before(nil)
		wantEqual(t, "races not run", len(first), 0)
	})
}

func TestArgumentsForceReplacement(t *testing.T) {
	onBothEngines(t, func(t *testing.T, b *bench) {
		off := state("stopped")
		unnamed := "resource \"waiter_container\" \"unnamed\" {\n  image = \"busybox\"\n  %s\n}\n"
		b.with(
			b.block("name", job, off), b.block("image", job, off), b.block("command", job, off), b.block("unset", job, off),
			b.block("restart", job, off), fmt.Sprintf(unnamed, off),
		).Converges()
		c, err := b.engine.docker.ContainerInspect(t.Context(), b.attribute("unnamed", "name"), client.ContainerInspectOptions{})
		b.must(err)
		wantEqual(t, "network", c.Container.HostConfig.NetworkMode, "none")

		b.with(
			strings.Replace(b.block("name", job, off), b.prefix, "other-", 1),
			strings.Replace(b.block("image", job, off), "busybox", "busybox:latest", 1),
			b.block("command", service, off), b.block("unset", "null", off), b.block("restart", job, off, `restart = "always"`),
			fmt.Sprintf(unnamed, state("exited")),
		)
		const replace = "delete create"
		b.plans(map[string]string{"name": replace, "image": replace, "command": replace, "unset": replace, "restart": replace, "unnamed": "update"})
		b.Converges(clitest.PlanFile)
	})
}

func TestMainTF(t *testing.T) {
	onBothEngines(t, func(t *testing.T, b *bench) {
		config, err := os.ReadFile("main.tf")
		b.must(err)
		for name, content := range map[string]string{
			"providers.tf": "", "settings.tf": "", "main.tf": string(config), "terraform.tfvars": fmt.Sprintf("host = %q", b.host),
		} {
			b.must(b.Write(name, content))
		}
		wantOutput(t, b.Converges(), `service_status = "running"`, "migration_logs = <<EOT migrated")
		wantOutput(t, b.Apply("-var=state=paused"), `service_status = "paused"`)
		wantOutput(t, b.Succeeds("destroy", "-auto-approve"), "2 destroyed")
	})
}
