package core

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
)

// A Result is what a command reported.
type Result struct {
	Errors, Warnings []Diagnostic
	Events           []Event
	// Log is what the provider logged.
	Log string
	// Crash is the start of the provider's stack trace, if it died.
	Crash string
}

// A Diagnostic is an error or a warning. The line of configuration that a CLI
// quotes is left out, because it may hold a secret.
type Diagnostic struct {
	Summary, Detail string
	Address         string // may be empty
	File            string // may be empty
	Line            int
}

// String gives the summary and the detail.
func (d Diagnostic) String() string {
	return strings.TrimSuffix(d.Summary+": "+strings.TrimSpace(d.Detail), ": ")
}

// BlamesProvider reports whether the core rejects a plan or a result of the provider's.
func (d Diagnostic) BlamesProvider() bool {
	return strings.HasPrefix(d.Summary, "Provider produced") || strings.HasPrefix(d.Summary, "Provider returned invalid")
}

// FromCrash reports whether the diagnostic only says that the provider was lost.
func (d Diagnostic) FromCrash() bool {
	return d.Summary == "Plugin did not respond" || d.Summary == "Request cancelled" ||
		strings.HasPrefix(d.Summary, "Plugin error") && strings.Contains(d.Detail, "Unavailable")
}

// A provider passes on the API's words, and only those tell what kind of error it met.
var (
	throttled    = regexp.MustCompile(`(?i)(^|[^\w./-])429($|[^\w/-])|too ?many ?requests|rate.?(limit ?)?(exceeded|limited)|throttl|slow ?down`)
	serverFailed = regexp.MustCompile(`(?i)(http|status|code|error|answered|returned|got)\W{0,3}(code\W{0,3})?5\d\d\b|internal (server )?error|bad gateway|unavailable|` +
		`gateway time|timed out|i/o timeout|deadline exceeded|connection reset|broken pipe|\bEOF\b|may have taken effect`)
	turnedDown = regexp.MustCompile(`(?i)\b4\d\d\b|quota|limit|too many|exceed|conflict|already|in use|busy|locked|connection refused`)
)

// Throttled reports whether an error asks for fewer requests.
func Throttled(message string) bool { return throttled.MatchString(message) }

// ServerFailed reports whether an error leaves open if a request took effect.
func ServerFailed(message string) bool { return serverFailed.MatchString(message) }

// TurnedDown reports whether an error says that a request took no effect.
func TurnedDown(message string) bool { return Throttled(message) || turnedDown.MatchString(message) }

// Describe writes the first few errors as a CLI would.
func Describe(errs []Diagnostic) string {
	var b strings.Builder
	for _, d := range errs[:min(len(errs), 5)] {
		b.WriteString("\n\nError: " + d.Summary)
		if d.File != "" && !strings.Contains(d.File, "providercheck") {
			fmt.Fprintf(&b, "\n  on %s line %d", d.File, d.Line)
		}
		if d.Detail != "" {
			b.WriteString("\n\n" + strings.TrimSpace(d.Detail))
		}
	}
	return b.String()
}

// PanicSummary is the summary of the diagnostic into which an in-process provider
// turns a panic. Its detail is the stack trace.
const PanicSummary = "Provider Panicked"

// An Event is one resource's progress.
type Event struct {
	Type    string
	Address string
	Action  string // "create", "update", "delete", "replace" and so on
	At      time.Time
}

// The types of event.
const (
	Planned   = "planned_change"
	Started   = "apply_start"
	Completed = "apply_complete"
	Errored   = "apply_errored"
)

type diagnosticJSON struct {
	tfjson.Diagnostic
	Address string `json:"address"`
}

type changeJSON struct {
	Resource struct {
		Addr string `json:"addr"`
	} `json:"resource"`
	Action string `json:"action"`
}

// parse reads the stream that plan and apply print, or the one object of validate.
func parse(out output) Result {
	r := Result{Log: string(out.stderr)}
	decoder := json.NewDecoder(bytes.NewReader(out.stdout))
	for {
		var message struct {
			Type        string           `json:"type"`
			At          time.Time        `json:"@timestamp"`
			Diagnostic  *diagnosticJSON  `json:"diagnostic"`
			Diagnostics []diagnosticJSON `json:"diagnostics"`
			Hook        changeJSON       `json:"hook"`
			Change      changeJSON       `json:"change"`
		}
		if decoder.Decode(&message) != nil {
			// A CLI mixes in plain text, as when it is interrupted.
			_, rest, more := bytes.Cut(bytes.TrimSpace(out.stdout[decoder.InputOffset():]), []byte("\n"))
			if !more {
				break
			}
			out.stdout, decoder = rest, json.NewDecoder(bytes.NewReader(rest))
			continue
		}
		switch message.Type {
		case Planned:
			r.Events = append(r.Events, Event{message.Type, message.Change.Resource.Addr, message.Change.Action, message.At})
		case Started, Completed, Errored:
			r.Events = append(r.Events, Event{message.Type, message.Hook.Resource.Addr, message.Hook.Action, message.At})
		}
		if message.Diagnostic != nil {
			r.add(*message.Diagnostic)
		}
		for _, d := range message.Diagnostics {
			r.add(d)
		}
	}

	_, trace, panicked := strings.Cut(r.Log, "Stack trace from the ")
	switch {
	case panicked:
		_, trace, _ = strings.Cut(trace, "\n")
		r.Crash = Trace(trace)
	case slices.ContainsFunc(r.Errors, Diagnostic.FromCrash):
		// OpenTofu has the trace only in its log.
		r.Crash = "The provider's process ended, and left no stack trace."
		log := logPrefix.ReplaceAllString(r.Log, "")
		if at := headline.FindStringIndex(log); at != nil {
			r.Crash = Trace(log[at[0]:])
		}
	case out.failed && len(r.Errors) == 0:
		r.Errors = []Diagnostic{{Summary: "The CLI failed", Detail: withoutLog(r.Log)}}
	}
	return r
}

func (r *Result) add(from diagnosticJSON) {
	d := Diagnostic{Summary: from.Summary, Detail: from.Detail, Address: from.Address}
	if from.Range != nil {
		d.File, d.Line = from.Range.Filename, from.Range.Start.Line
	}
	if from.Severity == tfjson.DiagnosticSeverityError {
		r.Errors = append(r.Errors, d)
	} else {
		r.Warnings = append(r.Warnings, d)
	}
}

var (
	logLine   = regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\dT\S+ \[.*\n?(?:^  .*\n?)*`)
	logPrefix = regexp.MustCompile(`(?m)^\S+ \[\w+\] +provider\.[^\s:]+:? ?`)
	// A frame is a function, and on the next line its file and line.
	frame    = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t(.+:\d+)`)
	notOwn   = regexp.MustCompile(`^(runtime[./]|panic$|reflect\.|internal/)|hashicorp/terraform-plugin-|providerkit/providertest\.`)
	headline = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)
)

func withoutLog(stderr string) string { return logLine.ReplaceAllString(stderr, "") }

// Trace cuts a Go stack trace down to the panic and the first of the provider's
// own frames. It is the same for each crash in one place with one message.
func Trace(stack string) string {
	text := headline.FindString(stack)
	if text == "" {
		text, _, _ = strings.Cut(strings.TrimSpace(stack), "\n")
	}
	frames := slices.DeleteFunc(frame.FindAllStringSubmatch(stack, -1), func(f []string) bool { return notOwn.MatchString(f[1]) })
	if len(frames) == 0 {
		return text
	}
	// A library's path has its version. So has the provider's, if go install built it.
	f := frames[max(0, slices.IndexFunc(frames, func(f []string) bool {
		return strings.Contains(f[1], "terraform-provider-") || !strings.Contains(f[2], "@v")
	}))]
	return text + "\nin " + f[1] + "\nat " + f[2]
}

// CrashPlace returns the place in the code that a crash's trace names, or else the trace.
func CrashPlace(trace string) string {
	if _, place, found := strings.Cut(trace, "\nin "); found {
		return place
	}
	return trace
}
