package providerkit_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/fake"
)

type limited struct {
	fake.Resource
	defaults providerkit.Timeouts
}

func (l limited) DefaultTimeouts() providerkit.Timeouts { return l.defaults }
func (limited) IDTemplates() []string                   { return []string{"{name}"} }

func TestEachCallGetsItsDeadline(t *testing.T) {
	t.Parallel()
	var lock sync.Mutex
	hours := map[string]int{} // by type and call; 0 is no deadline
	timed := func(typ string, a attributes, blocks map[string]schema.Block, defaults providerkit.Timeouts) limited {
		note := func(ctx context.Context, call string) {
			lock.Lock()
			defer lock.Unlock()
			hours[typ+" "+call] = 0
			if deadline, ok := ctx.Deadline(); ok {
				hours[typ+" "+call] = int(time.Until(deadline).Round(time.Hour).Hours())
			}
		}
		a["name"], a["note"] = text("R"), text("O")
		return limited{fake.Resource{
			Type: typ, Attributes: a, Blocks: blocks,
			OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
				note(ctx, "create")
				resp.State.Raw = req.Plan.Raw
			},
			OnRead: func(ctx context.Context, _ resource.ReadRequest, _ *resource.ReadResponse) { note(ctx, "read") },
			OnUpdate: func(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
				note(ctx, "update")
				resp.State.Raw = req.Plan.Raw
			},
			OnDelete: func(ctx context.Context, _ resource.DeleteRequest, _ *resource.DeleteResponse) { note(ctx, "delete") },
		}, defaults}
	}
	ctx, defaults := t.Context(), providerkit.Timeouts{Create: 11 * time.Hour, Read: 12 * time.Hour, Update: 13 * time.Hour, Delete: 14 * time.Hour}
	w := serve(t, nil,
		timed("attribute", attributes{"timeouts": timeouts.AttributesAll(ctx)}, nil, defaults),
		timed("block", attributes{}, map[string]schema.Block{"timeouts": timeouts.Block(ctx, timeouts.Opts{Create: true, Update: true, Delete: true})}, providerkit.Timeouts{}),
		timed("imported", attributes{"timeouts": timeouts.AttributesAll(ctx)}, nil, defaults),
		timed("field", attributes{"timeouts": schema.SingleNestedAttribute{Optional: true, Attributes: attributes{"create": text("O")}}}, nil, providerkit.Timeouts{}),
	)
	const config = `
resource "kit_attribute" "x" {
  name     = "x"
  timeouts = { create = "1h", read = "2h", update = "%[1]s", delete = "4h" }
}
resource "kit_block" "x" {
  name = "x"
  timeouts {
    create = "5h"
    update = "%[1]s"
    delete = "0s"
  }
}
resource "kit_imported" "x" {
  name = "x"
  note = "%[1]s"
}
import {
  to = kit_imported.x
  id = "x"
}
resource "kit_field" "x" {
  name     = "x"
  timeouts = { create = "1h" }
}`
	w.Config(config, "9h").Apply()
	w.Config(config, "3h").Apply()
	w.Config("").Apply()
	if want := map[string]int{
		"attribute create": 1, "attribute read": 2, "attribute update": 3, "attribute delete": 4,
		"block create": 5, "block read": 0, "block update": 3, "block delete": 0,
		"imported read": 12, "imported update": 13, "imported delete": 14,
		"field create": 0, "field read": 0, "field delete": 0,
	}; !maps.Equal(hours, want) {
		t.Errorf("got %v\nwant %v", hours, want)
	}
}

func TestCreateThatTimesOutIsStoredAndSaysWhy(t *testing.T) {
	t.Parallel()
	w := serve(t, nil, limited{Resource: fake.Resource{
		Attributes: attributes{"id": text("C"), "name": text("R"), "timeouts": timeouts.AttributesAll(t.Context())},
		OnCreate: func(ctx context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
			<-ctx.Done()
			resp.State.SetAttribute(ctx, path.Root("name"), "x")
			resp.Diagnostics.AddError("Not Ready", fmt.Sprint(context.Cause(ctx), " ", errors.Is(context.Cause(ctx), context.DeadlineExceeded)))
		},
	}})
	w.Config("resource \"kit_thing\" \"x\" {\n name = \"x\"\n timeouts = { create = \"10ms\" }\n}")
	w.ApplyFails("context deadline exceeded (the create timeout is 10ms; timeouts.create can allow more) true")
	holds(t, w, "id", want{"kit_thing.x": "x"})
}
