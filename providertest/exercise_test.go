package providertest_test

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/faulty"
	"github.com/providerkit/providerkit/providertest"
)

// A witness notes what Exercise says, in place of failing.
type witness struct {
	testing.TB
	failures, logs []string
}

func (w *witness) Errorf(format string, args ...any) {
	w.failures = append(w.failures, fmt.Sprintf(format, args...))
}

func (w *witness) Logf(format string, args ...any) {
	w.logs = append(w.logs, fmt.Sprintf(format, args...))
}

func (w *witness) headings() (lines []string) {
	for _, failure := range w.failures {
		line, _, _ := strings.Cut(failure, "\n")
		lines = append(lines, line)
	}
	return lines
}

func exercise(t *testing.T, resourceType string, opts ...providertest.ExerciseOption) (*witness, *faulty.API) {
	t.Helper()
	folder, api := cli.Folder{CLI: clitest.Require(t), Dir: t.TempDir()}, &faulty.API{}
	server := httptest.NewServer(api)
	defer server.Close()
	for _, err := range []error{folder.Require("faulty"), folder.Write("main.tf", fmt.Sprintf(`
variable "api" {}
variable "unique" {}
provider "faulty" { endpoint = var.api }
resource %q "subject" { name = var.unique }`, resourceType))} {
		if err != nil {
			t.Fatal(err)
		}
	}
	w := &witness{TB: t}
	providertest.Exercise(w, providerserver.NewProtocol6(faulty.New())(), folder.Dir, append(opts, providertest.Sandbox(), providertest.API(server.URL))...)
	if left := api.Names(); len(left) > 0 {
		t.Errorf("%q are left on the server", left)
	}
	return w, api
}

func TestExerciseFailsOnceForEachFindingAndSurvivesAPanic(t *testing.T) {
	t.Parallel()
	w, _ := exercise(t, "faulty_broken", providertest.Ignore("region", "note", "size", "tier", "owner"), providertest.Accept("gone"))
	if want := []string{"crash ports", "leak token", "orphan"}; !slices.Equal(w.headings(), want) {
		t.Fatalf("got %q, want %q", w.failures, want)
	}
	if !strings.Contains(w.failures[0], "faulty/resources.go") {
		t.Errorf("the crash does not name its place:\n%s", w.failures[0])
	}
}

func TestExercisePassesACorrectResource(t *testing.T) {
	t.Parallel()
	w, api := exercise(t, "faulty_small", providertest.Ignore("password"), providertest.MaxCopies(12), providertest.RandomHistories(1, 1), providertest.ImportID("{id}"))
	if _, peak := api.Counts(); len(w.failures) > 0 || peak != 12 || !strings.Contains(strings.Join(w.logs, ""), "Probed: note") {
		t.Errorf("%d objects at once, failures %q and logs %q", peak, w.failures, w.logs)
	}
}

func TestExerciseNamesAMistake(t *testing.T) {
	t.Parallel()
	for want, opt := range map[string]providertest.ExerciseOption{
		"MaxCopies needs at least 1":      providertest.MaxCopies(0),
		"not negative":                    providertest.RandomHistories(-1, 1),
		"must be a kind and an attribute": providertest.Accept("drift tags"),
		"has no such attribute":           providertest.ImportID("{zone}"),
	} {
		w, api := exercise(t, "faulty_small", opt)
		if made, _ := api.Counts(); len(w.failures) != 1 || !strings.Contains(w.failures[0], want) || made > 0 {
			t.Errorf("got %q and %d objects, want %q and none", w.failures, made, want)
		}
	}
	w := &witness{TB: t}
	if providertest.Exercise(w, nil, "."); len(w.failures) != 1 {
		t.Errorf("with no server, got %q", w.failures)
	}
}

func (w *witness) Skip(args ...any) { w.logs = append(w.logs, fmt.Sprint(args...)) }

func TestExerciseSkipsWithoutTFACC(t *testing.T) {
	t.Setenv("TF_ACC", "")
	w := &witness{TB: t}
	if providertest.Exercise(w, providerserver.NewProtocol6(faulty.New())(), "nowhere"); len(w.failures) > 0 || len(w.logs) != 1 {
		t.Errorf("got the failures %q, and the logs %q", w.failures, w.logs)
	}
	t.Setenv("TF_ACC", "1")
	if providertest.Exercise(w, providerserver.NewProtocol6(faulty.New())(), "nowhere"); len(w.failures) != 1 {
		t.Errorf("with TF_ACC and no module, got %q", w.failures)
	}
}
