package providertest_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/providertest"
)

// A coreProbe is an ephemeral resource that notes how a core treats it. Its first
// Renew warns, and its second fails and still asks for a third. Its mode makes it
// misbehave.
type coreProbe struct {
	mu    sync.Mutex
	calls []string // since the last Open, each with the private state that it got
	mode  string
	ended error // what had become of Open's context by the first Renew
	open  context.Context
}

func (p *coreProbe) server() tfprotov6.ProviderServer {
	return providerserver.NewProtocol6(fake.Provider{Ephemeral: []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return p }}})()
}

func (*coreProbe) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "kit_probe"
}

func (*coreProbe) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"value": schema.StringAttribute{Computed: true}, "number": schema.Int64Attribute{Optional: true}}
}

func (p *coreProbe) Open(ctx context.Context, _ ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls, p.open = nil, ctx
	resp.Private.SetKey(ctx, "from", []byte("0"))
	resp.RenewAt = time.Now().Add(200 * time.Millisecond)
	resp.Diagnostics.AddWarning("Said By Open", "")
	value := types.StringValue("opened")
	switch p.mode {
	case "unknown":
		value = types.StringUnknown()
	case "refuse":
		resp.Diagnostics.AddError("Refused By Open", "")
	}
	resp.Result.SetAttribute(ctx, path.Root("value"), value)
}

func (p *coreProbe) Renew(ctx context.Context, req ephemeral.RenewRequest, resp *ephemeral.RenewResponse) {
	p.mu.Lock()
	defer p.mu.Unlock()
	from, _ := req.Private.GetKey(ctx, "from")
	p.calls, p.ended = append(p.calls, "Renew "+string(from)), p.open.Err()
	resp.Private.SetKey(ctx, "from", fmt.Append(nil, len(p.calls)))
	resp.RenewAt = time.Now().Add(50 * time.Millisecond)
	switch {
	case p.mode == "hot":
		resp.RenewAt = time.Now()
	case p.mode == "hang":
		<-ctx.Done()
	case len(p.calls) == 1:
		resp.Diagnostics.AddWarning("Said By Renew", "")
	case len(p.calls) == 2:
		resp.Diagnostics.AddError("Refused By Renew", "")
	default:
		resp.RenewAt = time.Time{}
	}
}

func (p *coreProbe) Close(ctx context.Context, req ephemeral.CloseRequest, resp *ephemeral.CloseResponse) {
	p.mu.Lock()
	defer p.mu.Unlock()
	from, _ := req.Private.GetKey(ctx, "from")
	p.calls = append(p.calls, "Close "+string(from))
	resp.Diagnostics.AddWarning("Said By Close", "")
}

// story is what the probe saw, and which of its messages reached the user.
func (p *coreProbe) story(shown func(summary string) bool) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	said := []string{"Said By Open", "Said By Renew", "Refused By Renew", "Said By Close"}
	said = slices.DeleteFunc(said, func(summary string) bool { return !shown(summary) })
	return fmt.Sprintf("%q, Open's context: %v, shown: %s", p.calls, p.ended, strings.Join(said, ", "))
}

// A bystander collects the failures of a simulation, in place of a test.
type bystander struct {
	testing.TB
	mu       sync.Mutex
	failures string
	cleanups []func()
}

func (*bystander) Helper()             {}
func (b *bystander) Cleanup(f func())  { b.cleanups = append(b.cleanups, f) }
func (b *bystander) Fatal(args ...any) { b.Fatalf("%s", fmt.Sprint(args...)) }

func (b *bystander) Fatalf(format string, args ...any) {
	b.Errorf(format, args...)
	runtime.Goexit()
}

func (b *bystander) Errorf(format string, args ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failures += fmt.Sprintf(format+"\n", args...)
}

func failuresIn(test func(testing.TB)) string {
	var b bystander
	var running sync.WaitGroup
	running.Go(func() { test(&b) })
	running.Wait()
	for _, cleanup := range b.cleanups {
		cleanup()
	}
	return b.failures
}

func simulatedStory(t *testing.T, core providertest.Core, consumerFails bool) (story string) {
	synctest.Test(t, func(t *testing.T) {
		probe := new(coreProbe)
		run := providertest.Simulate(t, core, probe.server(), "")
		block := run.Open("kit_probe", "")
		time.Sleep(time.Minute)
		if consumerFails {
			run.Fail()
		}
		block.Close()
		story = probe.story(func(summary string) bool {
			return failuresIn(func(t testing.TB) { run.ExpectWarning(t, summary) }) == "" || failuresIn(func(t testing.TB) { run.ExpectError(t, summary) }) == ""
		})
	})
	return story
}

func TestSimulationTreatsAResourceAsTheRealCLIDoes(t *testing.T) {
	t.Parallel()
	for _, exitCode := range []int{0, 1} {
		t.Run(fmt.Sprint("consumer exits with ", exitCode), func(t *testing.T) {
			t.Parallel()
			// The argument is unknown at plan, so that only the apply opens the block.
			probe := new(coreProbe)
			w := clitest.Serve(t, "kit", probe.server(), cli.Ephemeral).Config(`
resource "terraform_data" "first" {}
ephemeral "kit_probe" "p" { number = length(terraform_data.first.id) }
resource "terraform_data" "consumer" {
  provisioner "local-exec" {
    command     = "sleep 3; exit %d"
    environment = { VALUE = ephemeral.kit_probe.p.value }
  }
}`, exitCode)
			out, _, err := w.Run("apply", "-auto-approve")
			if err != nil {
				t.Fatal(err)
			}

			core := providertest.Terraform
			if w.CLI.OpenTofu {
				core = providertest.OpenTofu
			}
			observed := probe.story(func(summary string) bool { return strings.Contains(out, summary) })
			if simulated := simulatedStory(t, core, exitCode != 0); simulated != observed {
				t.Errorf("simulated: %s\n%s: %s\n%s", simulated, w.CLI, observed, out)
			}
		})
	}
}

func TestSimulatedCoresDiffer(t *testing.T) {
	for _, c := range []struct {
		core  providertest.Core
		fails bool
		want  string
	}{
		{providertest.Terraform, false, `["Renew 0" "Renew 1" "Close 0"], Open's context: context canceled, shown: Said By Open, Said By Close`},
		{providertest.OpenTofu, false, `["Renew 0" "Renew 1" "Renew 2" "Close 3"], Open's context: context canceled, shown: Said By Open, Said By Renew, Refused By Renew, Said By Close`},
		{providertest.OpenTofu, true, `["Renew 0" "Renew 1" "Renew 2"], Open's context: context canceled, shown: Said By Open`},
	} {
		if got := simulatedStory(t, c.core, c.fails); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.core, got, c.want)
		}
	}
}

func TestSimulationFailsTheTest(t *testing.T) {
	type run = *providertest.Simulation
	hold := func(_ testing.TB, r run) {
		block := r.Open("kit_probe", "")
		time.Sleep(time.Second)
		block.Close()
	}
	for want, c := range map[string]struct {
		mode string
		test func(testing.TB, run)
	}{
		"hundreds of times a second":                       {"hot", hold},
		"OpenTofu would have crashed":                      {"hang", hold},
		"an unknown value, which OpenTofu rejects":         {"unknown", hold},
		"unexpected error:\n  ERROR Refused By Open":       {"refuse", hold},
		"unexpected error:\n  ERROR Refused By Renew":      {"", hold},
		"because it did not open":                          {"refuse", func(_ testing.TB, r run) { r.Open("kit_probe", "").Text("value") }},
		`no attribute "other", only ["number" "value"]`:    {"", func(_ testing.TB, r run) { r.Open("kit_probe", "").Value("other") }},
		"number of kit_probe is not a known string":        {"", func(_ testing.TB, r run) { r.Open("kit_probe", `{"number": 1}`).Text("number") }},
		`no ephemeral resource "x", only ["kit_probe"]`:    {"", func(_ testing.TB, r run) { r.Open("x", "") }},
		`unsupported attribute "ttl"`:                      {"", func(_ testing.TB, r run) { r.Open("kit_probe", `{"ttl": "1h"}`) }},
		"Invalid Configuration for Read-Only Attribute":    {"", func(_ testing.TB, r run) { r.Open("kit_probe", `{"value": "x"}`) }},
		"nothing opens in a run that has failed":           {"", func(_ testing.TB, r run) { r.Fail(); r.Open("kit_probe", "") }},
		`warning with ["x"], but OpenTofu showed: nothing`: {"", func(t testing.TB, r run) { r.ExpectWarning(t, "x") }},
		"unexpected warning:\n  WARNING Said By Open":      {"", func(t testing.TB, r run) { r.Open("kit_probe", ""); r.ExpectNoWarning(t) }},
		`no core "Pulumi"`:                                 {"", func(t testing.TB, _ run) { providertest.Simulate(t, "Pulumi", nil, "") }},
		"no server":                                        {"", func(t testing.TB, _ run) { providertest.Simulate(t, providertest.Terraform, nil, "") }},
	} {
		synctest.Test(t, func(t *testing.T) {
			got := failuresIn(func(t testing.TB) {
				c.test(t, providertest.Simulate(t, providertest.OpenTofu, (&coreProbe{mode: c.mode}).server(), "{}"))
			})
			if !strings.Contains(got, want) {
				t.Errorf("want %q in the failures: %s", want, got)
			}
		})
	}
}
