package lifecycle_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/lifecycle"
)

// These tests need a fake clock, or a past that no CLI can be made to leave.

type corner struct {
	*cloud
	*core
	t *testing.T
}

// inCorner runs a test on a fake clock.
func inCorner(t *testing.T, h habits, tweak func(*things), test func(corner)) {
	synctest.Test(t, func(t *testing.T) {
		c, r := newCloud(t, h), declare(h)
		if tweak != nil {
			tweak(r)
		}
		test(corner{c, newCore(t, serving(c, r)), t})
	})
}

func (c corner) sized(size int) tftypes.Value {
	return c.config(map[string]any{"name": "a", "size": size})
}

// applies runs an apply that must end as said, and returns how long it took.
func (c corner) applies(size int, succeeds bool) time.Duration {
	c.t.Helper()
	began := time.Now()
	if c.apply(c.t.Context(), c.sized(size)) != succeeds {
		c.t.Fatalf("the apply's success is not %t:\n%s", succeeds, c.told())
	}
	return time.Since(began)
}

// remember replaces what the package keeps in private state. Nil removes it.
func (c *core) remember(record []byte) {
	keys := map[string][]byte{}
	_ = json.Unmarshal(c.private, &keys)
	if keys["providerkit.lifecycle"] = record; record == nil {
		delete(keys, "providerkit.lifecycle")
	}
	c.private, _ = json.Marshal(keys)
}

func TestTheSearchForANewObjectIsBounded(t *testing.T) {
	for name, row := range map[string]struct {
		record string
		age    time.Duration
		want   time.Duration
	}{
		"just made":                {want: 30 * time.Second},
		"made a while ago":         {age: 20 * time.Second, want: 10 * time.Second},
		"old":                      {age: 30 * time.Second},
		"by a clock that is ahead": {record: `{"version":1,"created":"2100-01-01T00:00:00Z"}`, want: 30 * time.Second},
	} {
		inCorner(t, usual, nil, func(c corner) {
			c.applies(1, true)
			if row.record != "" {
				c.remember([]byte(row.record))
			}
			c.remove("a")
			time.Sleep(row.age)
			began := time.Now()
			c.refresh(c.t.Context())
			equal(c.t, name+": the wait", time.Since(began).Round(time.Second), row.want)
			equal(c.t, name+": left state", c.state.IsNull(), true)
		})
	}
}

func TestAReadThatTimesOutKeepsANewObject(t *testing.T) {
	inCorner(t, usual, func(r *things) { r.Timeouts.Read = 5 * time.Second }, func(c corner) {
		c.applies(1, true)
		c.remove("a")
		c.refresh(c.t.Context())
		equal(c.t, "id", c.text("id"), "a")
	})
}

// This is the first stored format. It must be read for good.
func TestTheRecordOfAnUnfinishedUpdateOpens(t *testing.T) {
	inCorner(t, usual, nil, func(c corner) {
		c.applies(1, true)
		c.remember([]byte(`{"version":1,"created":"1999-01-01T00:00:00Z","written":"1999-01-02T00:00:00.5Z",
			"superseded":["0123456789abcdef"],"unfinished":["size","removed.since"],"owed":true}`))
		c.wrote("a")
		c.applies(1, true)
		equal(c.t, "writes", c.wrote("a"), `PATCH {"Size":1}`)
		equal(c.t, "idle", c.idle(c.t.Context(), c.sized(1)), true)
	})
}

func TestARecordThatCannotBeRead(t *testing.T) {
	for record, want := range map[string]string{
		`{"version":2,"unfinished":{}}`: "Private State Is Too New",
		`{"version":1,"created":7}`:     "Private State Is Damaged",
		`[]`:                            "Private State Is Damaged",
		`{"version":1,"unfinished":["` + strings.Repeat("x", 1<<20) + `"]}`: "Private State Is Damaged",
	} {
		inCorner(t, usual, nil, func(c corner) {
			c.applies(1, true)
			c.remember([]byte(record))
			damaged := strings.Contains(want, "Damaged")
			equal(c.t, "the plan goes on", c.idle(c.t.Context(), c.sized(1)), damaged)
			equal(c.t, "times that it says "+want, strings.Count(c.told(), want), 1)
		})
	}
}

func TestAFailedUpdateIsSentAgainAfterACrash(t *testing.T) {
	inCorner(t, usual, nil, func(c corner) {
		c.applies(1, true)
		c.plant("PATCH a", fault{fails: "the disk is full"})
		c.applies(2, false)
		c.private = nil
		c.wrote("a")
		c.applies(2, true)
		equal(c.t, "writes", c.wrote("a"), `PATCH {"Size":2}`)
	})
}

func TestAnObjectThatFailedByItselfIsOnlyReported(t *testing.T) {
	inCorner(t, usual, nil, func(c corner) {
		c.applies(1, true)
		c.edit("a", func(e *entry) { e.Status, e.Message = "failed", "its host burnt down" })
		equal(c.t, "idle", c.idle(c.t.Context(), c.sized(1)), true)
		says(c.t, c.told(), `The status of thing "a" is "failed". If it does not recover`, "its host burnt down")
		c.importID(c.t.Context(), "a")
		equal(c.t, "idle after an import", c.idle(c.t.Context(), c.sized(1)), true)
	})
}

func TestAnOverrideThatLooksLikeAnOldReadCostsTheLagAtMost(t *testing.T) {
	for timeout, most := range map[time.Duration]time.Duration{time.Hour: 32 * time.Second, 10 * time.Second: 7 * time.Second} {
		inCorner(t, habits{statuses: true}, func(r *things) { r.Timeouts.Update = timeout }, func(c corner) {
			c.applies(1, true)
			c.plant("PATCH a", fault{override: func(t *thing) { t.Size = 1 }})
			if took := c.applies(2, true); took > most {
				c.t.Errorf("with a timeout of %s it took %s", timeout, took)
			}
			says(c.t, c.told(), "Requested Value Overridden")
		})
	}
}

func TestAReplacementIsNotMistakenForItsPredecessor(t *testing.T) {
	inCorner(t, habits{statuses: true}, nil, func(c corner) {
		c.plant("POST a", fault{fails: "no capacity"})
		c.applies(1, false)
		failed := c.named("a")[0]
		c.plant("POST a", fault{do: func() {
			c.edit("a", func(e *entry) { e.was = &failed })
			c.plant("GET a", fault{stale: true})
		}})
		c.applies(1, true)
		equal(c.t, "status", c.text("status"), "ready")
	})
}

func TestAnObjectBesideAnErrorIsSavedOnlyIfItIsOurs(t *testing.T) {
	refused := errors.New("refused")
	for name, row := range map[string]struct {
		habits
		answer *thing
		err    error
		want   string
	}{
		"the request, handed back":  {answer: &thing{Name: "a", Size: 1}, err: refused},
		"an empty one":              {habits: habits{serverIDs: true}, answer: &thing{}, err: refused},
		"an id made from the name":  {habits: habits{serverIDs: true}, answer: &thing{ID: "things/a"}, err: refused},
		"an id that the server set": {habits: habits{serverIDs: true}, answer: &thing{ID: "T-1"}, err: refused, want: "T-1"},
		"accepted, with no answer":  {err: lifecycle.Accepted(refused), want: "a"},
		"accepted, with no id":      {habits: habits{serverIDs: true}, err: lifecycle.Accepted(refused)},
	} {
		inCorner(t, row.habits, func(r *things) {
			r.Create = func(context.Context, *api, change) (*thing, error) { return row.answer, row.err }
		}, func(c corner) {
			c.applies(1, false)
			equal(c.t, name, c.text("id"), row.want)
			equal(c.t, name+" is in doubt", strings.Contains(c.told(), "Object May Have Been Created"), name == "accepted, with no id")
		})
	}
}

func TestAPanicLosesNoObject(t *testing.T) {
	inCorner(t, habits{serverIDs: true}, func(r *things) {
		r.Get = func(context.Context, *api, model) (*thing, error) { panic("the secret is kestrel") }
	}, func(c corner) {
		c.applies(1, false)
		equal(c.t, "id", c.text("id"), "T-1")
		equal(c.t, "tainted", c.tainted, true)
		c.applies(1, false)
		said := c.told()
		equal(c.t, "reports", strings.Count(said, "panicked"), 2)
		omits(c.t, said, "kestrel")
	})
}

func TestADeletionThatNeverShowsEndsWithAWarning(t *testing.T) {
	inCorner(t, habits{}, func(r *things) {
		r.Delete = func(context.Context, *api, model) error { return nil }
	}, func(c corner) {
		c.applies(1, true)
		equal(c.t, "the destroy works", c.apply(c.t.Context(), c.config(nil)), true)
		says(c.t, c.told(), "Object Is Still Shown")
	})
}

func TestAConflictThatLastsIsReported(t *testing.T) {
	inCorner(t, usual, nil, func(c corner) {
		c.applies(1, true)
		c.meddle = func(method string, _ *entry) fault {
			return map[string]fault{http.MethodPatch: {code: http.StatusConflict}}[method]
		}
		equal(c.t, "the wait", c.applies(2, false), 30*time.Second)
		says(c.t, c.told(), "409 Conflict")
		equal(c.t, "idle with the old size", c.idle(c.t.Context(), c.sized(1)), true)
	})
}

func TestAMisspeltNameInHasIsReported(t *testing.T) {
	inCorner(t, usual, func(r *things) {
		r.Update = func(_ context.Context, _ *api, c change) (*thing, error) { return nil, fmt.Errorf("%t", c.Has("sise")) }
	}, func(c corner) {
		c.applies(1, true)
		c.applies(2, false)
		says(c.t, c.told(), "Change.Has was asked about sise")
	})
}

func TestMistakesInADeclaration(t *testing.T) {
	for want, tweak := range map[string]func(*things){
		"Get is not set":    func(r *things) { r.Get = nil },
		"Schema is not set": func(r *things) { r.Schema = nil },
		"IDs is not set":    func(r *things) { r.IDs = nil },
		"has {nome}, but there is no such attribute":     func(r *things) { r.IDs = []string{"{nome}"} },
		"or set Immutable if the API has none":           func(r *things) { r.Update = nil },
		"both Update and Immutable are set":              func(r *things) { r.Immutable = true },
		"Machine.Status is nil":                          func(r *things) { r.Machine.Status = nil },
		"Machine.Stable is empty":                        func(r *things) { r.Machine.Stable = nil },
		"is in both Machine.Stable and Machine.Failed":   func(r *things) { r.Machine.Failed = r.Machine.Stable },
		"is nil or returns nil: make it return a resour": func(r *things) { r.Extend = func(*lifecycle.Base[*api]) resource.Resource { return nil } },
	} {
		r := declare(usual)
		tweak(r)
		says(t, fmt.Sprint(providerkit.CheckProvider(t.Context(), serving(nil, r))), want)
		r.NewDataSource().Schema(t.Context(), datasource.SchemaRequest{}, new(datasource.SchemaResponse)) // It must not panic.
	}
	if err := providerkit.CheckProvider(t.Context(), serving(nil, declare(usual))); err != nil {
		t.Error(err)
	}

	var resp resource.ConfigureResponse
	declare(usual).New().(resource.ResourceWithConfigure).Configure(t.Context(), resource.ConfigureRequest{ProviderData: api{}}, &resp)
	says(t, fmt.Sprint(resp.Diagnostics), "put a lifecycle_test.api in ResourceData, but the lifecycle.Resource takes a *lifecycle_test.api")

	inCorner(t, habits{serverIDs: true}, func(r *things) {
		r.Store = func(_ context.Context, t *thing, m *model) diag.Diagnostics {
			m.Size = types.Int64Value(t.Size)
			return nil
		}
	}, func(c corner) {
		c.applies(1, false)
		says(c.t, c.told(), `lacks a part of the id "{id}"`, "Object May Have Been Created")
	})
}
