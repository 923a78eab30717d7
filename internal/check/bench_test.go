package check

import (
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/faulty"
)

// BenchmarkSteps checks a twelve-attribute resource, and then gives the same steps
// to terraform-plugin-testing, with a test case for each probe. The peer has the
// provider in its own process, and is spared the imports and the drift checks.
func BenchmarkSteps(b *testing.B) {
	clitest.Require(b)
	server := httptest.NewServer(&faulty.API{})
	defer server.Close()
	dir, bin := b.TempDir(), b.TempDir()
	settings := fmt.Sprintf("provider \"faulty\" { endpoint = %q }\n", server.URL)
	folder := cli.Folder{Dir: dir}
	if err := errors.Join(
		cli.Build(bin, "faulty", "../testkit/faulty/terraform-provider-faulty"),
		folder.Require("faulty"),
		folder.Write("main.tf", settings+"variable \"unique\" {}\nresource \"faulty_wide12\" \"subject\" { name = var.unique }\n"),
	); err != nil {
		b.Fatal(err)
	}

	for b.Loop() {
		start := time.Now()
		s := &session{report: &report.Report{}, found: &report.Causes{}, secrets: &secrets{}, survey: &survey{Check: Check{
			Env: os.Environ(), Binaries: []string{filepath.Join(bin, "terraform-provider-faulty")}, Sandbox: true, Progress: io.Discard, Cleanup: b.Context(),
		}}}
		r, err := s.open(b.Context(), dir, "pc", false)
		if err != nil {
			b.Fatal(err)
		}
		q := newInquiry(s, r)
		if err := errors.Join(q.run(b.Context()), os.RemoveAll(s.scratch)); err != nil || len(*s.found)+s.report.Refused > 0 {
			b.Fatalf("%v\n%s", err, s.report.Text())
		}
		ours := float64(s.report.Steps) / time.Since(start).Seconds()

		start = time.Now()
		for _, trial := range q.evidence.Trials {
			c := resource.TestCase{ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
				"faulty": providerserver.NewProtocol6WithError(faulty.New()),
			}}
			for _, config := range trial.Probe.Steps {
				c.Steps = append(c.Steps, resource.TestStep{Config: settings + s.module.Personalize(r.Render(trial.Probe, config), "subject", "peer")})
			}
			resource.UnitTest(peer{b}, c)
		}
		theirs := float64(s.report.Steps) / time.Since(start).Seconds()

		b.ReportMetric(float64(s.report.Steps), "steps")
		b.ReportMetric(ours, "steps/s")
		b.ReportMetric(theirs, "peer-steps/s")
		b.ReportMetric(ours/theirs, "times-the-peer")
	}
}

// peer gives a benchmark the one method of a test that the harness also asks for.
type peer struct{ *testing.B }

func (peer) Parallel() {}
