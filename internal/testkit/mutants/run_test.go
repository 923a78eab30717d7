package mutants

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// overlay writes the broken file, and returns the file for the go command's -overlay.
func (m mutant) overlay(t *testing.T) string {
	source, err := m.source()
	if err != nil {
		t.Fatal(err)
	}
	original, err := filepath.Abs(filepath.Join(root, m.file))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	broken, overlay := filepath.Join(dir, "broken.go"), filepath.Join(dir, "overlay.json")
	replace, _ := json.Marshal(map[string]map[string]string{"Replace": {original: broken}})
	if err := errors.Join(os.WriteFile(broken, []byte(source), 0o600), os.WriteFile(overlay, replace, 0o600)); err != nil {
		t.Fatal(err)
	}
	return overlay
}

// A result is what a run of "go test" reported.
type result struct {
	unbuilt bool
	ends    map[string]string // "pass", "fail" or "skip", for each test that ended
	output  string
}

// run runs the tests, with the overlay if there is one.
func (s suite) run(ctx context.Context, overlay string) result {
	// With vet on, a break that leaves dead code would fail for that alone.
	args := []string{"test", "-json", "-vet=off", "-count=1", "-timeout=8m", "-run=^(" + strings.Join(s.tests, "|") + ")$", "."}
	cmd := exec.CommandContext(ctx, "go", append(args, s.flags...)...)
	cmd.Dir = filepath.Join(root, s.dir)
	if overlay != "" {
		// In the environment, it also reaches the providers that a test builds.
		cmd.Env = append(cmd.Environ(), fmt.Sprintf(`GOFLAGS=%s "-overlay=%s"`, os.Getenv("GOFLAGS"), overlay))
	}
	out, err := cmd.CombinedOutput()

	r := result{ends: map[string]string{}}
	var output strings.Builder
	for line := range bytes.Lines(out) {
		var event struct{ Action, Test, Output string }
		if json.Unmarshal(line, &event) != nil {
			event.Output = string(line)
		}
		output.WriteString(event.Output)
		switch event.Action {
		case "build-fail":
			r.unbuilt = true
		case "pass", "fail", "skip":
			r.ends[event.Test] = event.Action
		}
	}
	if err != nil {
		output.WriteString(err.Error())
	}
	r.output = output.String()
	return r
}

// judge returns nil if the break, and nothing else, made each of the tests fail.
func judge(tests []string, clean, broken result) error {
	if broken.unbuilt {
		return fmt.Errorf("the mutant does not compile:\n%s", broken.output)
	}
	for _, test := range tests {
		switch {
		case clean.ends[test] != "pass":
			return fmt.Errorf("%s does not pass without the break:\n%s", test, clean.output)
		case broken.ends[test] == "pass":
			return fmt.Errorf("the mutant survives %s", test)
		case broken.ends[test] != "fail":
			return fmt.Errorf("%s was skipped or never ended, which is no catch:\n%s", test, broken.output)
		}
	}
	return nil
}

func TestOnlyAFailureThatTheBreakCausesIsACatch(t *testing.T) {
	ended := func(how string) result {
		return result{ends: map[string]string{"": "fail", "TestA": "fail", "TestB": how}}
	}
	clean := result{ends: map[string]string{"TestA": "pass", "TestB": "pass"}}
	for want, runs := range map[string][2]result{
		"<nil>":               {clean, ended("fail")},
		"survives TestB":      {clean, ended("pass")},
		"TestB was skipped":   {clean, ended("skip")},
		"never ended":         {clean, ended("")},
		"does not compile":    {clean, {unbuilt: true}},
		"TestA does not pass": {ended("fail"), ended("fail")},
	} {
		if got := fmt.Sprint(judge([]string{"TestA", "TestB"}, runs[0], runs[1])); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// This plants its breaks in a package that builds in a moment.
func TestPlantedBreakReachesTheTests(t *testing.T) {
	tests := in("internal/testkit/mutants/testdata/sum", "TestSum")
	clean := tests.run(t.Context(), "")
	for to, want := range map[string]string{"a - b": "<nil>", "b + a": "survives TestSum", "a + c": "does not compile"} {
		m := mutant{file: tests.dir + "/sum.go", from: "a + b", to: to}
		if got := fmt.Sprint(judge(tests.tests, clean, tests.run(t.Context(), m.overlay(t)))); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", to, got, want)
		}
	}
}
