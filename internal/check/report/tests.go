package report

import (
	"bytes"
	"cmp"
	_ "embed" // for the fixture
	"fmt"
	"go/format"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/providerkit/providerkit/internal/check/checks"
	"github.com/providerkit/providerkit/internal/redact"
)

//go:embed fixture_test.go.txt
var fixture []byte

const signature = "// Written by providercheck."

// WriteTests writes each finding into dir as a terraform-plugin-testing test that
// fails until the fault is cured. An upgrade has none, since it takes two binaries. It
// replaces no file but its own.
func (r *Report) WriteTests(dir string) error {
	findings := slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return checks.Kind(f.Kind) == checks.Upgrade })
	if len(findings) == 0 {
		return nil
	}
	source, err := format.Source([]byte(r.tests(findings)))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, text := range map[string][]byte{"fixture_test.go": fixture, r.Resource + "_findings_test.go": source} {
		path := filepath.Join(dir, name)
		if old, err := os.ReadFile(path); err == nil && !bytes.HasPrefix(old, []byte(signature)) {
			return fmt.Errorf("%s exists, and providercheck did not write it: choose another folder", path)
		}
		if err := os.WriteFile(path, text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) tests(findings []Finding) string {
	var b strings.Builder
	name := "module" + camel(r.Resource)
	fmt.Fprintf(&b, "var %s = fixture{\ndir: %q,\naddress: %q,\napi: %q,\nimportID: %q,\n", name, r.Setup.Dir, r.Resource+".subject", r.Setup.API, r.Setup.ImportID)
	leftOut := map[string]string{}
	for file, blocks := range r.Setup.LeftOut {
		leftOut[file] = strings.Join(blocks, ", ")
	}
	for i, entries := range []map[string]string{r.Setup.Binaries, r.Setup.Shared, leftOut, r.Setup.Additions} {
		fmt.Fprintf(&b, "%s: map[string]string{\n", []string{"binaries", "shared", "leftOut", "additions"}[i])
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			fmt.Fprintf(&b, "%q: %s,\n", key, goString(entries[key]))
		}
		b.WriteString("},\n")
	}
	b.WriteString("}\n")

	for _, f := range findings {
		b.WriteString("\n")
		for line := range strings.Lines(paragraph("Expected: ", f.Expected) + paragraph("Cure: ", f.Cure)) {
			b.WriteString("// " + strings.TrimSpace(line) + "\n")
		}
		fmt.Fprintf(&b, "func TestAcc%s_%s(t *testing.T) {\nr := %s.start(t)\n", camel(r.Resource), camel(f.Kind)+strings.TrimSuffix("_"+strings.NewReplacer(".", "__", "-", "_").Replace(f.Attribute), "_"), name)
		for i, step := range f.Steps {
			fmt.Fprintf(&b, "const step%d = %s\n", i+1, goString("\n"+step))
		}
		b.WriteString(f.testBody() + "\n}\n")
	}

	header := signature + " Run the tests with TF_ACC=1. They make real objects.\n"
	if strings.Contains(b.String(), redact.Mask) {
		header += "// Where a secret stood, there is now " + redact.Mask + ". Replace those that must be real.\n"
	}
	return header + "\npackage findings\n\nimport \"testing\"\n\n" + b.String()
}

func (f Finding) testBody() string {
	var steps []string
	for i := range f.Steps {
		steps = append(steps, fmt.Sprintf("r.apply(step%d)", i+1))
	}
	last, before := len(steps)-1, ""
	switch f.Replay.Stage {
	case checks.Importing, checks.ImportingByIdentity:
		top, _, _ := strings.Cut(f.Attribute, ".")
		steps = append(steps, fmt.Sprintf("r.importing(%s, %q, %t)", steps[last], cmp.Or(top, "id"), f.Replay.Stage == checks.ImportingByIdentity))
	case checks.PlanningDrift:
		steps = append(steps[:last], "r.savingState("+steps[last]+")", "r.withSavedState(expectChange("+steps[last-1]+"))")
	case checks.PlanningGone:
		steps = append(steps, `r.savingState(r.apply(""))`, "r.withSavedState(expectChange("+steps[last]+"))")
	case checks.DestroyingAgain:
		steps, before = append(steps, `r.savingState(r.apply(""))`, `r.withSavedState(r.apply(""))`), "r.withoutRefresh()\n"
	}
	list := strings.Join(steps, ",\n") + ",\n"
	if f.Replay.Fails {
		list = fmt.Sprintf("r.failingCreate(step1, %d)...,\n", f.Replay.Spared)
	}
	if f.Kind == string(checks.LostWrite) {
		return fmt.Sprintf("r.expectSent(%q, step1, step2)", f.Replay.Secret)
	}
	if f.Kind == string(checks.Leak) && f.Replay.Secret != "" {
		return fmt.Sprintf("r.expectNoLeak(%q, %t,\n%s)", f.Replay.Secret, f.Replay.WriteOnly, list)
	}
	return before + "r.test(\n" + list + ")"
}

// goString prefers a raw string, for the text that one can hold.
func goString(text string) string {
	if strings.Contains(text, "\n") && strconv.CanBackquote(strings.ReplaceAll(text, "\n", "")) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

func camel(name string) string {
	var b strings.Builder
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(word)
		b.WriteString(string(unicode.ToUpper(letters[0])) + string(letters[1:]))
	}
	return b.String()
}
