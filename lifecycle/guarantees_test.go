package lifecycle_test

import (
	"bytes"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

// These tests take each promise of the package through a real CLI. Where a wait must not
// happen, the lag is an hour, so that the test would not end.

var usual = habits{statuses: true, etags: true, keys: true}

func lagOf(d time.Duration) func(*things) { return func(r *things) { r.Lag = d } }

func TestACreateThatFailsAfterItWasAcceptedIsTainted(t *testing.T) {
	b := start(t, habits{statuses: true, etags: true, serverIDs: true})
	b.plant("POST fails", fault{fails: "no capacity in this zone"})
	b.plant("POST slow", fault{stuck: true})
	b.plant("GET unreadable", fault{code: http.StatusForbidden})
	b.plant("POST refused", fault{code: http.StatusBadRequest})
	out := b.with(append(each("fails unreadable refused", "size = 1"), `slow: size = 1; timeouts = { create = "2s" }`)...).ApplyFails("no capacity in this zone")
	says(t, out, "Wait Timed Out", "403 Forbidden", "400 Bad Request")
	equal(t, "errors", strings.Count(out, "Error: "), 4)

	for name, status := range map[string]string{"fails": "failed", "slow": "creating", "unreadable": "creating"} {
		id := b.named(name)[0].ID
		equal(t, name, b.stored(name, "id", "status", "token"), "tainted "+id+" "+status+" token-of-"+id)
	}
	equal(t, "refused", b.stored("refused"), "absent")
	says(t, b.Converges(), "4 added, 0 changed, 3 destroyed")
	equal(t, "objects", len(b.all()), 4)
}

func TestAnInterruptedCreateIsTainted(t *testing.T) {
	b := start(t, habits{statuses: true, serverIDs: true})
	waiting, inFlight, stopping := make(chan struct{}), make(chan struct{}), make(chan struct{})
	b.plant("POST waiting", fault{stuck: true})
	b.plant("GET waiting", fault{do: func() { close(waiting) }})
	b.plant("POST unanswered", fault{stuck: true, do: func() {
		close(inFlight)
		<-stopping
		time.Sleep(300 * time.Millisecond)
	}})
	cmd := b.with(each("waiting unanswered", "size = 1")...).Command("apply", "-auto-approve")
	out := &watcher{phrase: "Stopping operation", seen: stopping}
	cmd.Stdout, cmd.Stderr = out, out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-waiting
	<-inFlight
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	says(t, out.text.String(), "Wait Interrupted")
	for _, name := range []string{"waiting", "unanswered"} {
		equal(t, name, b.stored(name, "id"), "tainted "+b.named(name)[0].ID)
	}
}

// A watcher closes a channel once a phrase has been written to it.
type watcher struct {
	text   bytes.Buffer
	phrase string
	seen   chan struct{}
}

func (w *watcher) Write(p []byte) (int, error) {
	before := strings.Contains(w.text.String(), w.phrase)
	if w.text.Write(p); !before && strings.Contains(w.text.String(), w.phrase) {
		close(w.seen)
	}
	return len(p), nil
}

func TestACreateInDoubtIsRepeatedWithItsKey(t *testing.T) {
	b := start(t, habits{statuses: true, keys: true, serverIDs: true})
	b.plant("POST cut", fault{cut: true, after: true})
	b.plant("POST gateway", fault{code: http.StatusGatewayTimeout, after: true})
	b.with(each("cut gateway", "size = 1")...).Converges()
	for _, name := range []string{"cut", "gateway"} {
		equal(t, name+" sent", strings.Count(b.asked(name), "POST"), 2)
		equal(t, name+" made", len(b.named(name)), 1)
	}
}

func TestACreateInDoubtIsNeitherRepeatedNorAdopted(t *testing.T) {
	b := start(t, habits{statuses: true})
	b.plant("POST cut", fault{cut: true, after: true})
	b.plant("POST theirs", fault{code: http.StatusGatewayTimeout})
	for _, name := range []string{"theirs", "taken"} {
		b.edit(name, func(e *entry) { e.Size = 7 })
	}
	out := b.with(each("cut theirs taken", "size = 1")...).ApplyFails("Object May Have Been Created")
	says(t, out, `this request made it, import it with the id "cut"`, `this request made it, import it with the id "theirs"`,
		"Object Already Exists", `To manage it here, import it with the id "taken"`)
	for _, name := range []string{"cut", "theirs", "taken"} {
		equal(t, name+" sent", strings.Count(b.asked(name), "POST"), 1)
		equal(t, name, b.stored(name), "absent")
	}
	b.with("cut: size = 1").Succeeds("import", "kit_thing.cut", "cut")
	b.NoChanges()
}

func TestANewObjectThatIsNotFoundIsLookedForAgain(t *testing.T) {
	b := start(t, usual, lagOf(time.Hour))
	stale := fault{stale: true}
	b.plant("GET a", stale, stale)
	b.with("a: size = 1").Apply()
	equal(t, "the create", b.asked("a"), "POST GET GET GET")

	b.plant("GET a", stale, stale)
	b.NoChanges()
	equal(t, "the next run", b.asked("a"), "GET GET GET")

	b.plant("GET a", fault{}, stale)
	b.plant("DELETE a", fault{code: http.StatusNotFound})
	b.with().Apply()
	equal(t, "the destroy", b.asked("a"), "GET DELETE GET DELETE GET")
	equal(t, "objects", len(b.all()), 0)
}

func TestAnObjectThatIsGoneLeavesState(t *testing.T) {
	b := start(t, usual, lagOf(500*time.Millisecond))
	b.with(each("read deleted removing forbidden unrelated", "size = 1")...).Apply()
	time.Sleep(500 * time.Millisecond)
	b.remove("read")
	b.edit("removing", func(e *entry) { e.Status = "deleting" })
	b.asked("read")
	b.plant("GET forbidden", fault{code: http.StatusForbidden})
	b.Fails("403 Forbidden", "apply", "-refresh-only", "-auto-approve")
	equal(t, "an old object's reads", b.asked("read"), "GET")
	b.Apply("-refresh-only")
	for name, want := range map[string]string{"read": "absent", "removing": "absent", "forbidden": ""} {
		equal(t, name, b.stored(name), want)
	}

	b.remove("deleted")
	b.plant("DELETE forbidden", fault{code: http.StatusForbidden})
	for range 10 { // The 404 is about something else, since the object is still there.
		b.plant("DELETE unrelated", fault{code: http.StatusNotFound})
	}
	says(t, b.with().ApplyFails("403 Forbidden", "-refresh=false"), "404 Not Found")
	for name, want := range map[string]string{"deleted": "absent", "forbidden": "", "unrelated": ""} {
		equal(t, name, b.stored(name), want)
	}
	b.with("missing: size = 1").Fails("Cannot import non-existent remote object", "import", "kit_thing.missing", "missing")
}

func TestAnApplyWaitsUntilItsWriteShows(t *testing.T) {
	for _, h := range []habits{usual, {statuses: true}, {etags: true, silent: true}, {silent: true}} {
		t.Run(h.String(), func(t *testing.T) {
			b := start(t, h, lagOf(time.Hour))
			b.with("a: size = 1").Apply()
			stale := fault{stale: true}
			b.plant("GET a", fault{}, stale, stale)
			b.asked("a")
			omits(t, b.with("a: size = 2").Apply("-refresh=false"), "Warning")
			equal(t, "requests", b.asked("a"), "GET PATCH GET GET GET")
			if h.etags {
				equal(t, "state", b.stored("a", "size", "etag"), "2 "+b.named("a")[0].Etag)
				b.plant("GET a", stale) // The next run knows the old version too.
			}
			b.NoChanges()
		})
	}
}

func TestAnOverrideIsNotWaitedOut(t *testing.T) {
	for _, h := range []habits{usual, {}} {
		t.Run(h.String(), func(t *testing.T) {
			b := start(t, h, lagOf(time.Hour))
			to := func(size int64) fault { return fault{override: func(t *thing) { t.Size = size }} }
			b.plant("POST made", to(4))
			b.with("rounded: size = 1", "ignored: size = 1").Apply()
			b.plant("PATCH rounded", to(4))
			b.plant("PATCH ignored", to(1))
			out := b.with(each("made rounded ignored", "size = 3")...).Apply("-json")
			says(t, out, `thing \"made\": size is set to 3, but the API shows 4`, `thing \"rounded\": size is set to 3, but the API shows 4`,
				`thing \"ignored\": size is set to 3, but the API shows 1`)
			b.plans(map[string]string{"made": "update", "rounded": "update", "ignored": "update"})
		})
	}
}

func TestAnUpdateThatEndsFailedIsSentAgain(t *testing.T) {
	b := start(t, usual)
	const names = "again reverted repaired"
	b.with(each(names, `size = 1; note = "n"`)...).Apply()
	for name := range strings.FieldsSeq(names) {
		b.plant("PATCH "+name, fault{fails: "the disk is full"})
	}
	b.with(each(names, `size = 2; note = "n"; force = true`)...).ApplyFails("Reason: the disk is full")
	equal(t, "state", b.stored("again", "size", "force"), "1 true")
	b.edit("repaired", func(e *entry) { e.Status = "ready" })

	// Once a refresh is saved, state too has the new values.
	says(t, b.Apply("-refresh-only"), "Object Has Failed", "The next apply sends size again.", "the disk is full")
	equal(t, "state", b.stored("again", "size", "status"), "2 failed")
	b.with(append(each("again repaired", `size = 2; note = "n"; force = true`), `reverted: size = 1; note = "n"; force = true`)...)
	b.plans(map[string]string{"again": "update", "reverted": "update", "repaired": "no-op"})

	// A read that still shows the old failure is not taken for a new one.
	b.plant("GET again", fault{}, fault{stale: true})
	b.wrote("again")
	b.wrote("reverted")
	b.Converges(clitest.PlanFile)
	equal(t, "again", b.wrote("again"), `PATCH {"Size":2}`)
	equal(t, "reverted", b.wrote("reverted"), `PATCH {"Size":1}`)
	equal(t, "state", b.stored("again", "size", "status"), "2 ready")
}

func TestABusyObjectAndARateLimitAreWaitedFor(t *testing.T) {
	b := start(t, usual)
	limited := fault{code: http.StatusTooManyRequests}
	freeAt := func(name string) fault {
		return fault{do: func() { b.edit(name, func(e *entry) { e.pending.stuck = false }) }}
	}
	busy := func(name, status string) {
		b.edit(name, func(e *entry) { e.Status, e.pending = status, &fault{stuck: true} })
	}
	b.plant("POST limited", limited)
	b.plant("GET limited", limited)
	busy("reused", "deleting")
	b.plant("GET reused", fault{}, freeAt("reused"))
	const names = "limited busy raced rude reused"
	b.with(each(names, "size = 1")...).Apply()
	equal(t, "a name that was still held", b.asked("reused"), "POST GET GET GET POST GET")

	for name := range strings.FieldsSeq(names) {
		b.asked(name)
	}
	b.plant("PATCH limited", limited)
	busy("busy", "updating")
	b.plant("GET busy", fault{}, freeAt("busy"))
	b.plant("PATCH raced", fault{code: http.StatusConflict})
	b.plant("PATCH rude", fault{code: http.StatusBadRequest, do: func() { busy("rude", "updating") }})
	b.plant("GET rude", fault{}, freeAt("rude"))
	b.with(each(names, "size = 2")...).Apply("-refresh=false")
	for name, want := range map[string]string{
		"limited": "GET PATCH PATCH GET", "busy": "GET GET GET PATCH GET", "raced": "GET PATCH GET GET PATCH GET", "rude": "GET PATCH GET GET PATCH GET",
	} {
		equal(t, name, b.asked(name), want)
	}

	b.plant("DELETE limited", limited)
	b.plant("DELETE raced", fault{code: http.StatusConflict})
	b.with().Apply()
	equal(t, "objects", len(b.all()), 0)
}

func TestAChangeThatOnlyTheProviderReadsCallsNothing(t *testing.T) {
	b := start(t, usual)
	b.with("a: size = 1").Apply()
	before := b.stored("a", "etag", "status", "token")
	b.asked("a")
	says(t, b.with(`a: size = 1; force = true; timeouts = { delete = "1m" }`).Apply("-refresh=false"), "1 changed")
	equal(t, "requests", b.asked("a"), "")
	equal(t, "state", b.stored("a", "force", "etag", "status", "token"), "true "+before)
	b.NoChanges()
}

func TestUnknownSettingsCallNothingAndKeepState(t *testing.T) {
	b := start(t, usual)
	settings := func(input string) {
		if err := b.Write("settings.tf", `
			resource "terraform_data" "server" { input = "`+input+`" }
			provider "kit" { endpoint = terraform_data.server.output }`); err != nil {
			t.Fatal(err)
		}
	}
	settings("first")
	b.with("a: size = 1").Apply()
	b.asked("a")
	settings("second")
	b.with(each("a b", "size = 1")...)
	b.plans(map[string]string{"a": "no-op", "b": "create"})
	says(t, b.Succeeds("plan"), `This plan shows no drift of thing "a"`)
	equal(t, "requests", b.asked("a")+b.asked("b"), "")
	b.Converges(clitest.PlanFile)
}
