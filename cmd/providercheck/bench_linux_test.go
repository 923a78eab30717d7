package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"github.com/providerkit/providerkit/internal/check/report"
)

// BenchmarkCheck runs the command on a correct resource. The memory is the peak of
// the largest process, be it the command, the CLI or the provider.
func BenchmarkCheck(b *testing.B) {
	for _, attributes := range []int{12, 120} {
		b.Run(fmt.Sprint("attributes=", attributes), func(b *testing.B) {
			bench := simple(b, fmt.Sprint("faulty_wide", attributes))
			for b.Loop() {
				cmd := exec.Command(os.Args[0], bench.args("-sandbox", "-json", "-auto-approve")...)
				cmd.Env = slices.Concat(bench.env, []string{"PROVIDERCHECK_TEST_MAIN=1"})
				out, err := cmd.Output()
				var r report.Report
				if err != nil || json.Unmarshal(out, &r) != nil || len(r.Reached) != attributes {
					b.Fatalf("%v:\n%s", err, out)
				}
				used := cmd.ProcessState
				b.ReportMetric(float64(r.Probes), "probes")
				b.ReportMetric(float64(r.Steps), "steps")
				b.ReportMetric(float64(r.Runs), "runs")
				b.ReportMetric((used.UserTime() + used.SystemTime()).Seconds(), "CPU-s")
				b.ReportMetric(float64(used.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
			}
		})
	}
}
