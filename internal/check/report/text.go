package report

import (
	"fmt"
	"slices"
	"strings"
)

// Text writes a finding for a person to read.
func (f Finding) Text() string {
	var b strings.Builder
	b.WriteString(f.String() + "\n")
	cure := "Cure:     "
	if f.Doubt {
		cure = "Settle:   "
	}
	for i, step := range f.Steps {
		fmt.Fprintf(&b, "\n  Step %d:\n%s\n", i+1, indent(step, "    "))
	}
	b.WriteString("\n")
	for _, part := range [][2]string{{"Expected: ", f.Expected}, {"Happened: ", f.Happened}, {cure, f.Cure}} {
		b.WriteString(paragraph("  "+part[0], part[1]))
	}
	return b.String()
}

// Text writes the findings and the summary. What went wrong is left to Trouble.
func (r *Report) Text() string {
	var b strings.Builder
	for _, part := range r.Resources {
		b.WriteString(part.name() + ": " + part.outcome() + "\n")
	}
	if r.Resources != nil {
		b.WriteString(paragraph("No module: ", strings.Join(r.WithoutModule, ", ")) + list("Notes:", r.Notes))
	}
	for _, part := range r.Parts() {
		if r.Resources != nil && part.Probes+len(part.Planned)+len(part.Findings) > 0 {
			b.WriteString("\n== " + part.name() + "\n\n")
		}
		for _, f := range part.Findings {
			if r.Resources != nil {
				f.Key = f.of(f.Resource)
			}
			b.WriteString(f.Text() + "\n")
		}
		b.WriteString(part.Summary())
	}
	return b.String()
}

// outcome sums a module up in a few words.
func (r *Report) outcome() string {
	text := Count(len(r.Findings), "finding")
	cause, _, _ := strings.Cut(strings.Replace(r.Error, "\n\nError:", "", 1), "\n")
	switch {
	case r.Error != "" && len(r.Findings) == 0 && len(r.Unchecked) == 0:
		return "not checked: " + cause
	case r.Error != "":
		text += " before the check was cut short"
	case len(r.Planned) > 0:
		return Count(len(r.Planned), "probe") + " planned"
	case len(r.Findings) == 0:
		text = "no findings"
	}
	if len(r.Doubts) > 0 {
		text += " and " + Count(len(r.Doubts), "doubt")
	}
	return text
}

// Summary gives the doubts about one module, and says what was probed and what was not.
func (r *Report) Summary() string {
	var b strings.Builder
	for _, f := range r.Doubts {
		b.WriteString("Doubt: " + f.Text() + "\n")
	}
	if len(r.Planned) > 0 {
		fmt.Fprintf(&b, "%s: a dry run, so nothing was made. A check would begin with %s, each on an object of its own:\n  %s\n",
			r.Resource, Count(len(r.Planned), "probe"), strings.Join(r.Planned, "\n  "))
	}
	if r.Probes > 0 && (r.Error == "" || len(r.Findings)+len(r.Unchecked) > 0) {
		fmt.Fprintf(&b, "%s: %s, from %s with %s, in %s of the CLI.\nRefused by a validator or the API: %s.\n",
			r.Resource, r.outcome(), Count(r.Probes, "probe"), Count(r.Steps, "step"), Count(r.Runs, "run"), Count(r.Refused, "configuration"))
	}
	if len(r.Reached) > 0 {
		b.WriteString(paragraph("Probed: ", strings.Join(r.Reached, ", ")))
	}
	var accepted []string
	for _, f := range r.Accepted {
		accepted = append(accepted, f.String())
	}
	b.WriteString(list("Accepted:", accepted))
	b.WriteString(list("Attributes not reached:", gapLines(joined(r.Unreached))))
	b.WriteString(list("Checks not made:", gapLines(joined(r.Unchecked))))
	b.WriteString(list("Notes:", r.Notes))
	return b.String()
}

// Trouble says what the user must still do, and why the check was not finished.
// It is empty if all went well.
func (r *Report) Trouble() string {
	var b strings.Builder
	b.WriteString(list("These objects may be left on the server, and are in no state. Look for them, and delete them:", r.Strays))
	if r.Error != "" {
		b.WriteString("providercheck: " + r.Error + "\n")
	}
	for _, part := range r.Parts() {
		if k := part.Kept; k != nil {
			fmt.Fprintf(&b, "\nThe state of %s is kept in %s. To finish the clean-up, run this, and then delete that folder:\n\n  %s\n",
				Count(k.Objects, "remaining object"), k.Dir, k.Command)
		}
	}
	return b.String()
}

// joined makes one gap of those that have the same reason.
func joined(gaps []Gap) (fewer []Gap) {
	for _, gap := range gaps {
		if i := slices.IndexFunc(fewer, func(g Gap) bool { return g.Reason == gap.Reason }); i >= 0 {
			fewer[i].Name += ", " + gap.Name
		} else {
			fewer = append(fewer, gap)
		}
	}
	return fewer
}

func gapLines(gaps []Gap) (lines []string) {
	// A refusal can quote a whole response.
	const longest = 300
	for _, gap := range gaps {
		line := []rune(strings.Join(strings.Fields(gap.Reason), " "))
		if len(line) > longest {
			// The cause is mostly at the end.
			line = slices.Concat(line[:longest/2], []rune(" ... "), line[len(line)-longest/2:])
		}
		lines = append(lines, gap.Name+": "+string(line))
	}
	return lines
}

func list(heading string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	var b strings.Builder
	for _, item := range items {
		b.WriteString(paragraph("  - ", item))
	}
	return heading + "\n" + b.String()
}

func indent(text, margin string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(margin+line, " ")
	}
	return strings.Join(lines, "\n")
}

// paragraph wraps text to the right of a label.
func paragraph(label, text string) string {
	const width = 100
	margin := strings.Repeat(" ", len(label))
	var b strings.Builder
	for line := range strings.Lines(text) {
		length := 0
		for word := range strings.FieldsSeq(line) {
			if length > 0 && length+1+len(word) <= width {
				b.WriteString(" " + word)
				length += 1 + len(word)
				continue
			}
			if length > 0 {
				b.WriteString("\n")
			}
			b.WriteString(label + word)
			label, length = margin, len(margin)+len(word)
		}
		if length > 0 {
			b.WriteString("\n")
		}
	}
	return b.String()
}
