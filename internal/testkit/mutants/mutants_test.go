package mutants

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	plant = flag.Bool("plant", false, "plant each mutant, and run the tests that must catch it")
	show  = flag.Bool("show", false, "log what the tests say of each mutant, to see that they fail for the right reason")
)

const root = "../../.."

// A mutant has the text to in place of from, which must occur once in the file.
type mutant struct {
	name, file, from, to string
	caughtBy             suite
}

// A suite is some tests of one package. Each must pass without the break, and fail with it.
type suite struct {
	dir   string
	tests []string
	flags []string // for the test binary; alike in all the suites of a package
}

func in(dir string, tests ...string) suite { return suite{dir: dir, tests: tests} }

func all() []mutant {
	return slices.Concat(layer, basics, everydayRules, adoption, pastFaults, obviousCode, credentials, checker, waiting, lifecycles)
}

// source returns the mutant's file, with the break.
func (m mutant) source() (string, error) {
	content, err := os.ReadFile(filepath.Join(root, m.file))
	if err != nil {
		return "", err
	}
	if n := strings.Count(string(content), m.from); n != 1 {
		return "", fmt.Errorf("%s has %q %d times, not once: make the same break in today's code", m.file, m.from, n)
	}
	return strings.Replace(string(content), m.from, m.to, 1), nil
}

func TestEveryMutantFitsTheCode(t *testing.T) {
	seen := map[string]bool{}
	for _, m := range all() {
		if seen[m.name] || m.from == m.to || len(m.caughtBy.tests) == 0 {
			t.Errorf("%s: a mutant needs a name of its own, a change and a test", m.name)
		}
		seen[m.name] = true
		if _, err := m.source(); err != nil {
			t.Errorf("%s: %v", m.name, err)
		}
		code := testCode(t, m.caughtBy.dir)
		for _, test := range m.caughtBy.tests {
			if !strings.Contains(code, "\nfunc "+test+"(") {
				t.Errorf("%s: %s has no %s: name a test that catches the break", m.name, m.caughtBy.dir, test)
			}
		}
	}
}

func testCode(t *testing.T, dir string) string {
	var code strings.Builder
	names, _ := filepath.Glob(filepath.Join(root, dir, "*_test.go"))
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		code.Write(content)
	}
	return code.String()
}

// A control is the run of a package's tests with no break, which its mutants share.
type control struct {
	suite
	once   sync.Once
	result result
}

func TestCaught(t *testing.T) {
	if !*plant {
		t.Skip("this takes minutes: run `make mutants`")
	}
	controls := map[string]*control{}
	for _, m := range all() {
		t.Run(m.name, func(t *testing.T) {
			// Every subtest that -run selects gets to t.Parallel before any goes on.
			c := controls[m.caughtBy.dir]
			if c == nil {
				c = &control{suite: suite{dir: m.caughtBy.dir, flags: m.caughtBy.flags}}
				controls[c.dir] = c
			}
			c.tests = append(c.tests, m.caughtBy.tests...)
			t.Parallel()

			broken := m.caughtBy.run(t.Context(), m.overlay(t))
			if *show {
				t.Log(broken.output)
			}
			c.once.Do(func() { c.result = c.run(t.Context(), "") })
			if err := judge(m.caughtBy.tests, c.result, broken); err != nil {
				t.Errorf("%s, with %q for %q: %v", m.file, m.to, m.from, err)
			}
		})
	}
}
