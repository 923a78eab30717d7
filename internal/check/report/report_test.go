package report

import (
	"encoding/xml"
	"strings"
	"testing"
)

// finding reads a heading, after which ? marks a doubt and ! a firm finding.
func finding(text string) Finding {
	kind, attribute, _ := strings.Cut(strings.TrimRight(text, "?!"), " ")
	return Finding{Key: Key{kind, attribute}, Doubt: strings.HasSuffix(text, "?"), Firm: strings.HasSuffix(text, "!")}
}

func TestOneCauseIsOneFindingInEitherOrder(t *testing.T) {
	for both, want := range map[[2]string]string{
		{"missed-drift a", "import-gap a"}:            "missed-drift a",
		{"missed-drift a?", "import-gap a"}:           "missed-drift a",
		{"missed-drift a", "import-gap a!"}:           "missed-drift a",
		{"missed-drift a?", "import-gap a!"}:          "import-gap a",
		{"inconsistent-result a", "perpetual-diff a"}: "inconsistent-result a",
		{"import-gap a", "import-gap a.b"}:            "import-gap a",
		{"unknown-value a", "unknown-value a.b"}:      "unknown-value a.b",
		{"missed-drift a", "import-gap b"}:            "",
		{"missed-drift a?", "missed-drift a.b"}:       "",
		{"inconsistent-result", "perpetual-diff"}:     "",
	} {
		for first := range both {
			got := Causes{}.Add(finding(both[first])).Add(finding(both[1-first]))
			if want == "" && len(got) != 2 || want != "" && (len(got) != 1 || got[0].String() != want) {
				t.Errorf("%q: got %v, want %q", both, got, want)
			}
		}
	}
}

func TestAcceptedLineMayNameAType(t *testing.T) {
	for line, want := range map[string]int{
		"leak a.b\ngone": 2, "leak x_y.a.b\ngone x_y": 2, "x_y leak a.b\nx_y: gone": 2, "leak x_z.a.b\ngone x_z": 0, "leak a": 0,
	} {
		keys, err := ParseAccepted(line)
		r := &Report{Resource: "x_y"}
		if r.File(Causes{finding("leak a.b"), finding("gone")}, keys); err != nil || len(r.Accepted) != want || len(r.Unfound(keys)) != len(keys)-want {
			t.Errorf("%q accepts %d findings, want %d: %v", line, len(r.Accepted), want, err)
		}
	}
}

func TestJUnitCountsItsCasesAndSurvivesAnyText(t *testing.T) {
	bad := finding("gone")
	bad.Happened = "\x1b[31m<a> & ]]>"
	sum := Sum([]*Report{{Resource: "x_y", Findings: []Finding{bad}, Doubts: []Finding{finding("missed-drift a?")}}, {Dir: "broken", Error: "no"}})
	var read struct {
		Suites []junitSuite `xml:"testsuite"`
	}
	if err := xml.Unmarshal(sum.JUnit(), &read); err != nil || len(read.Suites) != 2 {
		t.Fatalf("%v:\n%s", err, sum.JUnit())
	}
	a, b := read.Suites[0], read.Suites[1]
	if a.Tests != 3 || a.Failures != 1 || a.Skipped != 1 || !strings.Contains(a.Cases[1].Failure.Message, "<a> & ]]>") || b.Name != "broken" || b.Errors != 1 {
		t.Errorf("got:\n%s", sum.JUnit())
	}
}
