package lifecycle_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v4"
	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/lifecycle"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/statemachine"
)

type api struct{ *cloud }

func (a *api) do(ctx context.Context, method, route, key string, in, out any) error {
	var body []byte
	if in != nil {
		body, _ = json.Marshal(in)
	}
	req, _ := http.NewRequestWithContext(ctx, method, "http://cloud.invalid"+route, bytes.NewReader(body))
	if a.keys && key != "" {
		req.Header.Set("Idempotency-Key", key)
	}
	resp, err := a.http.Do(req)
	if err != nil {
		return statemachine.FromHTTP(err, nil)
	}
	defer resp.Body.Close()
	answer, _ := io.ReadAll(resp.Body)
	if resp.StatusCode >= http.StatusBadRequest {
		err = errors.New(resp.Status + ": " + strings.TrimSpace(string(answer)))
	} else if out != nil {
		err = json.Unmarshal(answer, out)
	}
	return statemachine.FromHTTP(err, resp)
}

// write sends a write, and polls its operation if it is answered with one.
func (a *api) write(ctx context.Context, method, route, key string, in any) (t *thing, err error) {
	if !a.operations {
		err = a.do(ctx, method, route, key, in, &t)
		return t, err
	}
	var op operation
	if err := a.do(ctx, method, route, key, in, &op); err != nil {
		return nil, err
	}
	_, err = operations.WaitFor(ctx, func(ctx context.Context) (now operation, err error) {
		err = a.do(ctx, http.MethodGet, "/operations/"+op.ID, "", nil, &now)
		return now, err
	}, "done")
	return &thing{ID: op.Target}, lifecycle.Accepted(err)
}

func quickly() backoff.BackOff {
	return backoff.NewExponentialBackOff(backoff.WithInitialInterval(20*time.Millisecond), backoff.WithRandomizationFactor(0), backoff.WithMaxInterval(time.Second))
}

var operations = statemachine.Machine[operation, string]{
	Status: func(op operation) string { return op.Status }, Reason: func(op operation) string { return op.Message },
	Failed: []string{"error"}, BackOff: quickly,
}

type model struct {
	ID       types.String   `tfsdk:"id"`
	Name     types.String   `tfsdk:"name"`
	Size     types.Int64    `tfsdk:"size"`
	Note     *string        `tfsdk:"note"`
	Force    types.Bool     `tfsdk:"force"`
	Status   types.String   `tfsdk:"status"`
	Etag     types.String   `tfsdk:"etag"`
	Token    types.String   `tfsdk:"token"`
	Timeouts timeouts.Value `tfsdk:"timeouts"`
}

type (
	things = lifecycle.Resource[*api, model, *thing]
	change = lifecycle.Change[model]
)

func thingSchema(ctx context.Context) schema.Schema {
	return schema.Schema{Attributes: map[string]schema.Attribute{
		"id":   schema.StringAttribute{Computed: true},
		"name": schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"size": schema.Int64Attribute{Required: true},
		"note": schema.StringAttribute{Optional: true},
		"force": schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(false),
			PlanModifiers: []planmodifier.Bool{planmodifiers.ProviderOnly()}},
		"status":   schema.StringAttribute{Computed: true},
		"etag":     schema.StringAttribute{Computed: true},
		"token":    schema.StringAttribute{Computed: true, Sensitive: true},
		"timeouts": timeouts.AttributesAll(ctx),
	}}
}

// declare returns the resource that an author would write for an API with these habits.
func declare(h habits) *things {
	route := func(m model) string {
		if h.serverIDs {
			return "/things/" + m.ID.ValueString()
		}
		return "/things/" + m.Name.ValueString()
	}
	r := &things{
		Name: "thing", Schema: thingSchema, IDs: []string{"{name}"},
		Create: func(ctx context.Context, a *api, c change) (*thing, error) {
			return a.write(ctx, http.MethodPost, "/things", c.Key, map[string]any{"Name": c.Want.Name.ValueString(), "Size": c.Want.Size.ValueInt64(), "Note": c.Want.Note})
		},
		Get: func(ctx context.Context, a *api, m model) (t *thing, err error) {
			err = a.do(ctx, http.MethodGet, route(m), "", nil, &t)
			return t, err
		},
		Update: func(ctx context.Context, a *api, c change) (*thing, error) {
			patch := map[string]any{}
			if c.Has("size") {
				patch["Size"] = c.Want.Size.ValueInt64()
			}
			if c.Has("note") {
				patch["Note"] = c.Want.Note
			}
			return a.write(ctx, http.MethodPatch, route(c.Want), c.Key, patch)
		},
		Delete: func(ctx context.Context, a *api, m model) error {
			_, err := a.write(ctx, http.MethodDelete, route(m), "", nil)
			return err
		},
		Store: func(_ context.Context, t *thing, m *model) diag.Diagnostics {
			m.Name, m.Size, m.Note = types.StringValue(t.Name), types.Int64Value(t.Size), t.Note
			if h.serverIDs {
				m.ID = types.StringValue(t.ID)
			}
			if h.statuses {
				m.Status = types.StringValue(t.Status)
			}
			if h.etags {
				m.Etag = types.StringValue(t.Etag)
			}
			if t.Token != "" {
				m.Token = types.StringValue(t.Token)
			}
			return nil
		},
		Machine: statemachine.Machine[*thing, string]{BackOff: quickly},
	}
	if h.serverIDs {
		r.IDs = []string{"{id}"}
	}
	if h.etags {
		r.Version = func(t *thing) string { return t.Etag }
	}
	if h.statuses {
		r.Machine = statemachine.Machine[*thing, string]{
			Status: func(t *thing) string { return t.Status }, Reason: func(t *thing) string { return t.Message },
			Stable: []string{"ready"}, Failed: []string{"failed"}, Removing: []string{"deleting"}, BackOff: quickly,
		}
	}
	if h.twoStep {
		r.Finish = func(ctx context.Context, a *api, c change) (*thing, error) {
			return a.write(ctx, http.MethodPatch, route(c.Want), c.Key, map[string]any{"Note": c.Want.Note})
		}
	}
	return r
}

func listThings(ctx context.Context, a *api, _ model, after string) (page []*thing, next string, err error) {
	if err = a.do(ctx, http.MethodGet, "/things?after="+after, "", nil, &page); len(page) == 100 {
		next = page[99].ID
	}
	return page, next, err
}

// kit is a provider whose one setting does nothing, but may be unknown.
type kit struct {
	cloud     *cloud
	resources []func() resource.Resource
	sources   []func() datasource.DataSource
	lists     []func() list.ListResource
}

func (kit) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "kit"
}

func (kit) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{"endpoint": providerschema.StringAttribute{Optional: true}}
}

func (k kit) Configure(_ context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if a := (&api{k.cloud}); req.Config.Raw.IsFullyKnown() {
		resp.ResourceData, resp.DataSourceData, resp.ListResourceData = a, a, a
	}
}

func (k kit) Resources(context.Context) []func() resource.Resource       { return k.resources }
func (k kit) DataSources(context.Context) []func() datasource.DataSource { return k.sources }
func (k kit) ListResources(context.Context) []func() list.ListResource   { return k.lists }

func (k kit) server() tfprotov6.ProviderServer { return providerserver.NewProtocol6(k)() }

func serving[M any](c *cloud, r *lifecycle.Resource[*api, M, *thing]) kit {
	k := kit{cloud: c, resources: []func() resource.Resource{r.New}, sources: []func() datasource.DataSource{r.NewDataSource}}
	if r.List != nil {
		k.lists = append(k.lists, r.NewList)
	}
	return k
}

// A bench is a cloud, and a workspace of a real CLI that manages things in it.
type bench struct {
	*cloud
	*clitest.Workspace
	t *testing.T
}

// start sets a bench up. Each tweak may change the declaration.
func start(t *testing.T, h habits, tweaks ...func(*things)) bench {
	r := declare(h)
	for _, tweak := range tweaks {
		tweak(r)
	}
	return startWith(t, h, r)
}

func startWith[M any](t *testing.T, h habits, r *lifecycle.Resource[*api, M, *thing], features ...cli.Feature) bench {
	clitest.Require(t, features...)
	t.Parallel()
	c := newCloud(t, h)
	return bench{c, clitest.Serve(t, "kit", serving(c, r).server()), t}
}

// with writes a configuration. Each block is a thing's name, and then its arguments.
func (b bench) with(blocks ...string) *clitest.Workspace {
	var text strings.Builder
	for _, block := range blocks {
		name, arguments, _ := strings.Cut(block, ": ")
		fmt.Fprintf(&text, "resource \"kit_thing\" %[1]q {\n name = %[1]q\n %s\n}\n", name, strings.ReplaceAll(arguments, "; ", "\n "))
	}
	return b.Config("%s", &text)
}

// each returns a block for each of the names, with the same arguments.
func each(names, arguments string) (blocks []string) {
	for name := range strings.FieldsSeq(names) {
		blocks = append(blocks, name+": "+arguments)
	}
	return blocks
}

// stored spells a thing's attributes in state, after "tainted" if it is. One that state lacks is "absent".
func (b bench) stored(name string, attributes ...string) string {
	instance, ok := b.State()["kit_thing."+name]
	if !ok {
		return "absent"
	}
	words := []string{instance.Status}
	for _, a := range attributes {
		words = append(words, fmt.Sprint(instance.Attributes[a]))
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// plans saves a plan, and checks its actions by the things' names.
func (b bench) plans(want map[string]string) {
	b.t.Helper()
	changes := b.Plan()
	for name, action := range want {
		equal(b.t, "the plan of "+name, strings.Trim(fmt.Sprint(changes["kit_thing."+name].Actions), "[]"), action)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func says(t testing.TB, out string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !clitest.Contains(out, text) {
			t.Errorf("the output lacks %q:\n%s", text, out)
		}
	}
}

func omits(t testing.TB, out string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if clitest.Contains(out, text) {
			t.Errorf("the output has %q:\n%s", text, out)
		}
	}
}
