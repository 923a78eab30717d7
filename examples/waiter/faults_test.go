package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

// These tests need statuses or answers that a real engine cannot be made to give.

func TestDestroyWaitsOutRemoving(t *testing.T) {
	b := onImitation(t)
	b.with(b.block("goes", job, state("exited")), b.block("dies", job, state("exited"))).Apply()
	b.imitation.SlowRemoval(b.id("goes"), 3, false)
	b.imitation.SlowRemoval(b.id("dies"), 3, true)

	wantOutput(t, b.Fails(`ended in status "dead"`, "destroy", "-auto-approve"), `"removing"`)
	wantEqual(t, "the first", b.status("goes"), "removed")
	wantEqual(t, "containers in state", len(b.State()), 1)

	// Removing a dead container tries again.
	wantOutput(t, b.Succeeds("destroy", "-auto-approve"), "1 destroyed")
	wantEqual(t, "the second", b.status("dies"), "removed")
}

func TestAJobKeepsItsResultThroughRemoving(t *testing.T) {
	b := onImitation(t)
	b.with(b.block("goes", job, state("exited")), b.block("dies", job, state("exited"))).Apply()
	b.imitation.SlowRemoval(b.id("goes"), 3, false)
	b.imitation.SlowRemoval(b.id("dies"), 3, true)

	b.with(b.block("goes", job, state("removed")), b.block("dies", job, state("removed"))).ApplyFails(`ended in status "dead"`)
	b.stores("goes", "state", "removed", "status", "removed", "exit_code", "3", "logs", "done\n")
	b.stores("dies", "state", "exited", "status", "dead", "exit_code", "3", "logs", "done\n")
	b.plans(map[string]string{"goes": "no-op", "dies": "delete create"})
}

func TestAPlanDuringSomeoneElsesRemoval(t *testing.T) {
	b := onImitation(t)
	off := state("stopped")
	b.with(b.block("goes", job, off), b.block("dies", job, off), b.block("lingers", job, off)).Apply()
	lingering := b.id("lingers")
	b.imitation.SlowRemoval(b.id("goes"), 2, false)
	b.imitation.SlowRemoval(b.id("dies"), 2, true)
	b.imitation.SlowRemoval(lingering, 1000, false)
	for _, label := range []string{"goes", "dies", "lingers"} {
		b.imitation.Remove(b.id(label))
	}
	b.plans(map[string]string{"goes": "create", "dies": "delete create", "lingers": "create"})

	// The new container has to wait for the old one's name.
	b.imitation.SlowRemoval(lingering, 4, false)
	b.Converges(clitest.PlanFile)
	b.stores("dies", "status", "created")
	b.stores("lingers", "status", "created")
}

func TestAJobThatSomeoneRemovesMidwayIsNotRecordedAsRun(t *testing.T) {
	b := onImitation(t)
	b.with(b.block("x", service, state("stopped"))).Apply()
	b.before(func(verb, id string) int {
		if verb == "start" {
			b.imitation.Remove(id)
		}
		return 0
	})
	b.with(b.block("x", service, state("removed"))).ApplyFails("something else removed the container")
	b.plans(map[string]string{"x": "create"})
}

func TestPassingErrorsAreRiddenOut(t *testing.T) {
	b := onImitation(t)
	faults := map[string][]int{"json": {404, 404, 500, 0, 429, 0, 503}, "start": {409}, "logs": {500}}
	b.before(func(verb, _ string) (code int) {
		if len(faults[verb]) > 0 {
			code, faults[verb] = faults[verb][0], faults[verb][1:]
		}
		return code
	})
	b.with(b.block("x", job, state("removed"))).Apply()
	b.stores("x", "exit_code", "3", "logs", "done\n")
	wantEqual(t, "requests", b.asked(b.id("x")), "start start remove")
}

func TestLastingErrorsStopAtOnce(t *testing.T) {
	b := onImitation(t)
	fail := func(which string, code int) {
		b.before(func(verb, _ string) int { return map[string]int{which: code}[verb] })
	}
	fail("json", http.StatusForbidden)
	out := b.with(b.block("x", service)).ApplyFails("injected fault")
	wantEqual(t, "errors", strings.Count(out, "Error: "), 1)
	wantEqual(t, "instance", b.State()[address("x")].Status, "tainted")

	fail("pause", http.StatusInternalServerError)
	b.with(b.block("x", service, state("paused"))).ApplyFails("pause: Error response from daemon: injected fault")
	wantEqual(t, "requests", b.asked(b.id("x")), "start pause")
}

func TestAnEngineThatKeepsNoLogs(t *testing.T) {
	b := onImitation(t)
	b.before(func(verb, _ string) int { return map[string]int{"logs": http.StatusNotImplemented}[verb] })
	b.with(b.block("x", job, state("exited"))).Converges()
	b.stores("x", "exit_code", "3", "logs", "<nil>")
}

func TestOnlyTheEndOfLongLogsIsKept(t *testing.T) {
	var end tail
	for _, text := range []string{"first", strings.Repeat("x", maxLogs-4), "last"} {
		n, _ := end.Write([]byte(text))
		wantEqual(t, "bytes taken", n, len(text))
	}
	wantEqual(t, "kept", strings.TrimLeft(string(end), "x"), "last")
	wantEqual(t, "length", len(end), maxLogs)
}
