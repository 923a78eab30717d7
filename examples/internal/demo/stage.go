package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/testkit/cli"
)

// A stage is where one story runs. After a step goes wrong the rest do nothing,
// so a story reads as a plain list of steps.
type stage struct {
	cli.Folder
	out       io.Writer
	sandbox   *sandbox.Server
	providers []string
	err       error
}

// use builds a package of the examples module as a provider for the story.
func (s *stage) use(name, pkg string) {
	s.providers = append(s.providers, name)
	s.check(errors.Join(cli.Build(s.Dir, name, examples+pkg), s.Require(s.providers...), s.Override(s.Dir, s.providers...)))
}

// check ends the story if err is not nil.
func (s *stage) check(err error) {
	if s.err == nil {
		s.err = err
	}
}

// say prints a line of explanation.
func (s *stage) say(format string, args ...any) {
	s.print("\n## " + fmt.Sprintf(format, args...) + "\n")
}

// provider writes the provider blocks, which are not shown.
func (s *stage) provider(format string, args ...any) {
	s.check(s.Write("settings.tf", fmt.Sprintf(format, args...)))
}

// config shows the module's resources and writes them.
func (s *stage) config(format string, args ...any) {
	text := strings.TrimSpace(fmt.Sprintf(format, args...)) + "\n"
	s.print("\n" + indent(text))
	s.check(s.Write("main.tf", text))
}

// succeeds shows a command, which must succeed and print want.
func (s *stage) succeeds(want string, args ...string) { s.show(0, want, args, false) }

// concludes is succeeds for a long output, of which it shows only the line that has want.
func (s *stage) concludes(want string, args ...string) { s.show(0, want, args, true) }

// fails shows a command, which must fail and print want.
func (s *stage) fails(want string, args ...string) { s.show(1, want, args, false) }

// forget drops the state, so that the next part of a story starts afresh.
func (s *stage) forget() { s.check(os.RemoveAll(filepath.Join(s.Dir, "terraform.tfstate"))) }

// overrideNotice is what the CLI says on every run about locally built providers.
var overrideNotice = regexp.MustCompile(`(?s)Warning: Provider development overrides are in effect.*?releases\.\n`)

func (s *stage) show(wantCode int, want string, args []string, brief bool) {
	if s.err != nil {
		return
	}
	command := filepath.Base(s.CLI.Path) + " " + strings.Join(args, " ")
	s.print("\n$ " + command + "\n")
	out, code, err := s.Run(args...)
	if line := regexp.MustCompile(`.*` + regexp.QuoteMeta(want) + `.*`).FindString(out); brief && line != "" {
		out = line
	}
	s.print(indent(strings.TrimSpace(overrideNotice.ReplaceAllString(out, "")) + "\n"))
	s.check(err)
	if code != wantCode || !strings.Contains(strings.Join(strings.Fields(out), " "), want) {
		s.check(fmt.Errorf("%s exited with %d; the story expects %d and %q", command, code, wantCode, want))
	}
}

func (s *stage) print(text string) {
	if s.err == nil {
		_, s.err = io.WriteString(s.out, text)
	}
}

func indent(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			b.WriteString("    ")
		}
		b.WriteString(line)
	}
	return b.String()
}
