package lifecycle_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/statemachine"
)

// byHand is the usual thing on plain methods, with the same schema, identity and timeouts.
// It has only what a plan calls.
type byHand struct {
	resource.Resource
	like *things
	api  *api
}

func (*byHand) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = thingType
}

func (*byHand) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = thingSchema(ctx)
}

func (*byHand) IDTemplates() []string { return []string{"{name}"} }

func (*byHand) DefaultTimeouts() providerkit.Timeouts { return providerkit.Timeouts{Read: time.Minute} }

func (r *byHand) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.api, _ = req.ProviderData.(*api)
}

func (r *byHand) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m model
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	switch t, err := r.like.Get(ctx, r.api, m); {
	case errors.Is(err, statemachine.ErrNotFound):
		resp.State.RemoveResource(ctx)
	case err != nil:
		resp.Diagnostics.AddError("Cannot Read Thing", err.Error())
	default:
		r.like.Store(ctx, t, &m)
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

// BenchmarkPlan refreshes and plans one unchanged object through the protocol, with no CLI
// and an API that costs nothing, so that only the provider's own work is timed. The two
// resources take turns, and the figures are medians, which a busy machine disturbs least.
func BenchmarkPlan(b *testing.B) {
	cloud, r := newCloud(b, usual), declare(usual)
	declared := newCore(b, serving(cloud, r))
	config := declared.config(map[string]any{"name": "a", "size": 1})
	if !declared.apply(b.Context(), config) {
		b.Fatal(declared.told())
	}
	made := cloud.named("a")[0]
	r.Get, r.Lag = func(context.Context, *api, model) (*thing, error) { return &made, nil }, time.Nanosecond // The object is old.
	plain := newCore(b, kit{cloud: cloud, resources: providerkit.Wrap(func() resource.Resource { return &byHand{like: r} })})
	plain.instance = declared.instance
	plain.remember(nil)

	var times [2][]time.Duration
	for turn := 0; b.Loop(); turn++ {
		for i := range 2 {
			which := (turn + i) % 2
			c, began := []*core{plain, declared}[which], time.Now()
			if _, ok := c.plan(b.Context(), config); !ok || !c.refresh(b.Context()) {
				b.Fatal(c.told())
			}
			times[which] = append(times[which], time.Since(began))
		}
	}
	median := func(d []time.Duration) float64 { return float64(slices.Sorted(slices.Values(d))[len(d)/2]) }
	b.ReportMetric(median(times[0])/1e3, "µs-by-hand")
	b.ReportMetric(median(times[1])/1e3, "µs-lifecycle")
	b.ReportMetric(median(times[1])/median(times[0]), "ratio")
}

// fleet runs something for each of many objects, ten at a time as the CLI does, through one client.
func fleet(c *core, instances []instance, do func(c *core, i int) bool) {
	c.configure()
	var running sync.WaitGroup
	slots := make(chan struct{}, 10)
	for i := range instances {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			own := *c
			if own.instance = instances[i]; !do(&own, i) {
				c.t.Error(own.told())
			}
			instances[i] = own.instance
		})
	}
	running.Wait()
}

// count returns the reads of one object, and of the list, since it was last called.
func (c *cloud) count() (gets, lists int) {
	c.locked(func() {
		for _, line := range c.log {
			if strings.HasPrefix(line, http.MethodGet+" - ") {
				lists++
			} else if strings.HasPrefix(line, http.MethodGet) {
				gets++
			}
		}
		c.log = nil
	})
	return gets, lists
}

func TestAListServesTheWaitsAndReadsOfABigWorkspace(t *testing.T) {
	const objects = 200
	calls := map[bool][2]int{}
	for _, lists := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			cloud, r := newCloud(t, usual), declare(usual)
			if cloud.takes, r.Machine.BackOff = time.Minute, nil; lists {
				r.List = listThings
			}
			c := newCore(t, serving(cloud, r))
			instances := slices.Repeat([]instance{c.instance}, objects)
			config := func(i int) map[string]any { return map[string]any{"name": fmt.Sprintf("t%03d", i), "size": 1} }
			fleet(c, instances[:20], func(c *core, i int) bool { return c.change(t.Context(), c.config(config(i))) })
			gets, listed := cloud.count()
			waits := gets + listed

			cloud.locked(func() { cloud.takes = 0 })
			fleet(c, instances[20:], func(c *core, i int) bool { return c.change(t.Context(), c.config(config(20+i))) })
			time.Sleep(time.Minute)
			cloud.edit("t150", func(e *entry) { e.Size = 9 })
			cloud.remove("t160")
			cloud.count()
			fleet(c, instances, func(c *core, _ int) bool { return c.refresh(t.Context()) })
			gets, listed = cloud.count()
			calls[lists] = [2]int{waits, gets + listed}

			c.instance = instances[150]
			equal(t, "the etag of the one that drifted", c.text("etag"), cloud.named("t150")[0].Etag)
			equal(t, "the deleted one has left state", instances[160].state.IsNull(), true)
			time.Sleep(time.Hour) // The list's timers run out.
		})
	}
	t.Logf("calls for the waits of 20 creates, and for %d reads: %v without List, %v with it", objects, calls[false], calls[true])
	if calls[true][0] > calls[false][0]*2/3 || calls[true][1] > 6 || calls[false][1] != objects {
		t.Error("the list saves too little")
	}
}
