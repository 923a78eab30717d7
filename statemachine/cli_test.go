package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/statemachine"
)

// A thing is the one remote object of a provider under a real CLI.
type thing struct {
	*clitest.Workspace
	t       *testing.T
	status  atomic.Value
	stuck   atomic.Bool // whether requests have no effect, so that waits time out
	actions atomic.Int32
	updates atomic.Int32
	outcome atomic.Value // if set, the status that an update leads to
}

type thingModel struct {
	Note   types.String `tfsdk:"note"`
	State  types.String `tfsdk:"state"`
	Status types.String `tfsdk:"status"`
}

func newThing(t *testing.T, defaultState string) *thing {
	t.Parallel()
	th := &thing{t: t}
	request := func(to string) {
		if !th.stuck.Load() {
			th.status.Store(to)
		}
	}
	s := power(func(to string) { th.actions.Add(1); request(to) })
	s.Default, s.RetryUpdate = defaultState, []string{"update-failed"}
	s.Machine.Failed = append(s.Machine.Failed, s.RetryUpdate...)
	get := func(ctx context.Context) (*object, error) { return answers(th.status.Load().(string)).get(ctx) }
	timeout := func() context.Context {
		if th.stuck.Load() {
			return within(t, 300*time.Millisecond)
		}
		return within(t, time.Minute)
	}

	th.Workspace = clitest.Serve(t, fake.Name, fake.Server(fake.Resource{
		Attributes: map[string]schema.Attribute{
			"note": schema.StringAttribute{Optional: true}, "state": s.StateAttribute(), "status": s.StatusAttribute(),
		},
		OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			var m thingModel
			resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
			th.status.Store("creating")
			request("available")
			seen, err := s.Create(timeout(), get, m.State)
			resp.Diagnostics.Append(resp.State.Set(ctx, thingModel{m.Note, seen.State, seen.Status})...)
			resp.Diagnostics.Append(statemachine.Diagnostic("the thing", err))
		},
		OnRead: func(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
			var m thingModel
			resp.Diagnostics.Append(req.State.Get(ctx, &m)...)
			seen, err := s.Read(ctx, get, m.State)
			resp.Diagnostics.Append(resp.State.Set(ctx, thingModel{m.Note, seen.State, seen.Status})...)
			resp.Diagnostics.Append(statemachine.Diagnostic("the thing", err))
		},
		OnUpdate: func(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
			var prior, m thingModel
			resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
			resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
			th.updates.Add(1)
			if status := th.outcome.Load(); status != nil {
				th.status.Store(status)
			}
			seen, err := s.Update(timeout(), get, prior.State, m.State)
			resp.Diagnostics.Append(resp.State.Set(ctx, thingModel{m.Note, seen.State, seen.Status})...)
			resp.Diagnostics.Append(statemachine.Diagnostic("the thing", err))
		},
	}.New))
	return th
}

func (th *thing) with(lines ...string) *clitest.Workspace {
	return th.Config("resource \"kit_thing\" \"x\" {\n%s\n}", strings.Join(lines, "\n"))
}

func (th *thing) stores(want string) {
	th.t.Helper()
	i := th.State()["kit_thing.x"]
	wantEqual(th.t, "stored", strings.TrimSpace(fmt.Sprint(i.Attributes["state"], " ", i.Attributes["status"], " ", i.Status)), want)
}

func (th *thing) plansReplacement() {
	th.t.Helper()
	wantEqual(th.t, "replaces", th.Plan()["kit_thing.x"].Actions.Replace(), true)
}

func TestACreateThatTimesOutLeavesTheObjectInState(t *testing.T) {
	th := newThing(t, "on")
	th.stuck.Store(true)
	out := th.with().ApplyFails(`Statuses seen: "creating" for`)
	wantEqual(t, "errors", strings.Count(out, "Error: "), 1)
	th.stores("<nil> creating tainted")

	th.stuck.Store(false)
	th.Converges()
	th.stores("on available")
}

// This Create is as an author would first write it: it drops an object that is gone.
func TestACreateThatTimesOutBeforeItsObjectAppearsLeavesItInState(t *testing.T) {
	t.Parallel()
	w := clitest.Serve(t, fake.Name, fake.Server(fake.Resource{
		Attributes: map[string]schema.Attribute{"name": schema.StringAttribute{Required: true}},
		OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			resp.State.Raw = req.Plan.Raw
			_, err := machine().Settle(within(t, 300*time.Millisecond), answers("404").get)
			if errors.Is(err, statemachine.ErrNotFound) {
				resp.State.RemoveResource(ctx)
			}
			resp.Diagnostics.Append(statemachine.Diagnostic("the thing", err))
		},
	}.New))
	w.Config(`resource "kit_thing" "x" { name = "x" }`).ApplyFails("Wait Timed Out")
	wantEqual(t, "status", w.State()["kit_thing.x"].Status, "tainted")
}

func TestACreateThatMeetsA504MakesOneObjectAndSaysSo(t *testing.T) {
	t.Parallel()
	client, requests := scripted(t, "504 504 201")
	w := clitest.Serve(t, fake.Name, fake.Server(fake.Resource{
		Attributes: map[string]schema.Attribute{"name": schema.StringAttribute{Required: true}},
		OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			err := writers["Retry"](ctx, func(ctx context.Context) error { return send(ctx, client, http.MethodPost, "/things") })
			if resp.Diagnostics.Append(statemachine.Diagnostic("the thing", err)); err == nil {
				resp.State.Raw = req.Plan.Raw
			}
		},
	}.New))
	w.Config(`resource "kit_thing" "x" { name = "x" }`).ApplyFails("The object may exist")
	wantEqual(t, "requests", requests.Load(), 1)
}

// The framework gives Read no deadline, so Machine.Read's own limit is what ends this.
func TestAPlanDoesNotHangOnAnAPIThatIsDownForLong(t *testing.T) {
	t.Parallel()
	down := func(context.Context) (*object, error) { return nil, statemachine.RetryAfter(errServer, time.Hour) }
	w := clitest.Serve(t, fake.Name, fake.Server(fake.Resource{
		Attributes: map[string]schema.Attribute{"name": schema.StringAttribute{Required: true}},
		OnRead: func(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
			_, _, err := machine().Read(ctx, down)
			resp.Diagnostics.Append(statemachine.Diagnostic("the thing", err))
		},
	}.New))
	w.Config(`resource "kit_thing" "x" { name = "x" }`).Apply()
	w.Fails("Last error: 500 Internal Server Error", "plan")
}

func TestAPlanIsRefreshedFromAListThatOnlyConfirms(t *testing.T) {
	t.Parallel()
	const n = 110
	type model struct {
		Number  types.Int64  `tfsdk:"number"`
		Version types.String `tfsdk:"version"`
	}
	// Item 5 has changed and 7 is gone. The list wrongly lacks 8, and shows 9 changed.
	a := &account{size: n, real: itemsBut(map[int]string{5: "v2", 7: ""}), listed: itemsBut(map[int]string{5: "v2", 7: "", 8: "", 9: "v2"})}
	list := a.list()
	w := clitest.Serve(t, fake.Name, fake.Server(fake.Resource{
		Attributes: map[string]schema.Attribute{"number": schema.Int64Attribute{Required: true}, "version": schema.StringAttribute{Required: true}},
		OnRead: func(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
			var m model
			resp.Diagnostics.Append(req.State.Get(ctx, &m)...)
			id := int(m.Number.ValueInt64())
			got, _, err := items.Read(ctx, list.Confirm("", id, a.get(id), func(listed *item) bool { return listed.version == m.Version.ValueString() }))
			if errors.Is(err, statemachine.ErrNotFound) {
				resp.State.RemoveResource(ctx)
			} else if resp.Diagnostics.Append(statemachine.Diagnostic("the item", err)); err == nil {
				resp.Diagnostics.Append(resp.State.Set(ctx, model{m.Number, types.StringValue(got.version)})...)
			}
		},
	}.New))
	w.Config("resource \"kit_thing\" \"x\" {\ncount = %d\nnumber = count.index\nversion = \"v1\"\n}", n).Apply()

	var planned []string
	for address, change := range w.Plan() {
		if !change.Actions.NoOp() {
			planned = append(planned, fmt.Sprint(address, change.Actions))
		}
	}
	slices.Sort(planned)
	wantEqual(t, "planned", strings.Join(planned, " "), "kit_thing.x[5][update] kit_thing.x[7][create]")
	wantEqual(t, "pages", a.pages.Load(), 2)
	wantBetween(t, "gets", a.gets.Load(), 4, 6)
}

func TestAnUpdateThatTimesOutIsPlannedAgain(t *testing.T) {
	th := newThing(t, "on")
	th.with().Apply()
	th.stuck.Store(true)
	th.with(`state = "off"`).ApplyFails("Wait Timed Out")
	th.stores("on available")

	th.stuck.Store(false)
	th.Apply("-refresh=false")
	th.stores("off stopped")
}

func TestAFailedObjectIsReplacedEvenIfItsStateIsIgnored(t *testing.T) {
	th := newThing(t, "on")
	th.with("lifecycle { ignore_changes = [state] }").Apply()
	th.status.Store("failed")
	th.Succeeds("plan", "-destroy")
	th.plansReplacement()
	th.Apply(clitest.PlanFile)
	th.stores("on available")
}

func TestAFailedUpdateIsTriedAgainAlthoughItsSettingsWereKept(t *testing.T) {
	th := newThing(t, "on")
	th.with().Apply()
	th.outcome.Store("update-failed")
	th.with(`note = "new"`).ApplyFails("Object Failed")
	th.stores("on update-failed")
	wantEqual(t, "the stored setting", th.State()["kit_thing.x"].Attributes["note"], "new")
	th.ApplyFails("Object Failed")

	th.outcome.Store("available")
	th.Converges()
	th.stores("on available")
	wantEqual(t, "updates", th.updates.Load(), 3)
}

func TestLeavingAFinalStateReplaces(t *testing.T) {
	th := newThing(t, "on")
	th.with(`state = "retired"`).Converges()
	th.with()
	th.plansReplacement()
}

func TestWithNoDefaultAnUnsetStateIsOnlyReported(t *testing.T) {
	th := newThing(t, "")
	th.with().Apply()
	th.stores("on available")
	for status, want := range map[string]string{"stopped": "off stopped", "suspended": "<nil> suspended"} {
		th.status.Store(status)
		th.with(fmt.Sprintf("note = %q", status)).Converges()
		th.stores(want)
	}
	wantEqual(t, "actions", th.actions.Load(), 0)
}
