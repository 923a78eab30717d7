package report

import (
	"cmp"
	"encoding/xml"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the report as JUnit XML, with a suite for each module. A finding is a
// failed case, and a doubt, an accepted finding or a check that was not made a skipped
// one. One more case stands for the check itself.
func (r *Report) JUnit() []byte {
	var all struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, part := range r.Parts() {
		s := junitSuite{Name: part.name(), Failures: len(part.Findings), Output: part.Summary()}
		s.Cases = []junitCase{{Class: s.Name, Name: "check"}}
		if trouble := part.Trouble(); trouble != "" {
			s.Cases[0].Error, s.Errors = &junitMessage{cmp.Or(part.Error, "objects may be left"), trouble}, 1
		}
		for _, f := range part.Findings {
			s.Cases = append(s.Cases, junitCase{Class: s.Name, Name: f.String(), Failure: &junitMessage{f.Happened, f.Text()}})
		}
		skip := func(name, message, text string) {
			s.Cases, s.Skipped = append(s.Cases, junitCase{Class: s.Name, Name: name, Skipped: &junitMessage{message, text}}), s.Skipped+1
		}
		for _, f := range part.Doubts {
			skip(f.String(), "a doubt", f.Text())
		}
		for _, f := range part.Accepted {
			skip(f.String(), "accepted", f.Text())
		}
		for _, gap := range part.Unchecked {
			skip(gap.Name+" (not checked)", gap.Reason, "")
		}
		s.Tests = len(s.Cases)
		all.Suites = append(all.Suites, s)
	}
	text, _ := xml.MarshalIndent(all, "", "  ") // only strings and numbers
	return append([]byte(xml.Header), append(text, '\n')...)
}
