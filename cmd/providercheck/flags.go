package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/providerkit/providerkit/internal/check"
	"github.com/providerkit/providerkit/internal/check/module"
	"github.com/providerkit/providerkit/internal/check/report"
)

const usage = `Usage: providercheck [-provider BINARY]... [-api URL] [-sandbox] [-from OLD_BINARY] [-json] [-auto-approve] DIR...

Finds the lifecycle faults of a resource, by making, changing, importing and destroying real
copies of it. Each DIR is a root module with a resource block named "subject", or a provider's
repository with examples/resources. Blocks named subject_* give other values. The rest are made once.

The CLI is the one in TF_ACC_TERRAFORM_PATH, or else terraform or tofu on PATH.
It exits with 0 if it finds nothing, 2 if it has findings, and 1 if it could not check.

`

type options struct {
	check             check.Check
	json, autoApprove bool
	tests, junit      string
	timeout           time.Duration
	interrupted       bool
}

// parse returns options even with an error, which is then reported as they say.
func parse(args []string, stderr io.Writer) (*options, error) {
	o := &options{check: check.Check{ImportIDs: map[string]string{}}}
	c := &o.check
	flags := flag.NewFlagSet("providercheck", flag.ContinueOnError)
	flags.Func("provider", "run this provider `binary` in place of an installed one; may be repeated", func(path string) error {
		c.Binaries = append(c.Binaries, path)
		return nil
	})
	flags.StringVar(&c.From, "from", "", "also check the upgrade from this `binary`, an earlier release of the provider")
	flags.BoolVar(&c.Sandbox, "sandbox", false, "say that nothing behind the provider costs money or matters, which allows guessed values")
	flags.StringVar(&c.API, "api", "", "put a proxy in front of this `URL`, and pass its address as var.api; finds orphans")
	flags.Func("ignore", "neither probe nor report these `attributes`, types or TYPE.attributes, with commas between them", func(list string) error {
		c.Ignore = append(c.Ignore, strings.Fields(strings.ReplaceAll(list, ",", " "))...)
		return nil
	})
	flags.Func("accept", "do not fail for the findings in this `file`, which has one on each line, as in \"missed-drift tags\"", func(path string) error {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		keys, err := report.ParseAccepted(string(text))
		c.Accept = append(c.Accept, keys...)
		return err
	})
	flags.Func("import-id", "import by this `template` of attributes, as in \"{zone}/{name}\" or \"TYPE:={zone}/{name}\" (default \"{id}\")", func(text string) error {
		if resourceType, template, found := strings.Cut(text, ":="); found {
			c.ImportIDs[resourceType] = template
		} else {
			c.ImportIDs[""] = text
		}
		return nil
	})
	flags.IntVar(&c.Steps, "steps", 0, "add random histories of `N` steps, each of which combines edits")
	flags.Uint64Var(&c.Seed, "seed", 1, "the seed `S` of the random histories")
	flags.Func("copies", "have at most `N` copies at a time (default 10 with the prerequisites, or 100 with -sandbox)", func(text string) (err error) {
		if c.Copies, err = strconv.Atoi(text); err != nil || c.Copies < 1 {
			return errors.New("-copies must be at least 1")
		}
		return nil
	})
	flags.DurationVar(&o.timeout, "timeout", 0, "stop probing after this `duration`, such as 10m, and clean up")
	flags.BoolVar(&c.DryRun, "dry-run", false, "list the probes, and make nothing")
	flags.StringVar(&o.tests, "write-tests", "", "write each finding into this `folder` as a terraform-plugin-testing test")
	flags.StringVar(&o.junit, "junit-xml", "", "also write the report to this `file` as JUnit XML")
	flags.BoolVar(&o.json, "json", false, "print the report as one JSON object")
	flags.BoolVar(&o.autoApprove, "auto-approve", false, "do not ask before making objects")

	// Flags may follow the folder too.
	flags.SetOutput(io.Discard)
	var dirs []string
	// A bad flag ends the parsing, and its error is still reported as JSON if that is asked for.
	o.json = slices.Contains(args, "-json")
	err := flags.Parse(args)
	for err == nil && flags.NArg() > 0 {
		dirs = append(dirs, flags.Arg(0))
		err = flags.Parse(flags.Args()[1:])
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stderr, usage)
		flags.SetOutput(stderr)
		flags.PrintDefaults()
		return o, err
	case err != nil:
	case len(dirs) == 0:
		err = errors.New("give a folder: a root module that has the subject, or a provider's repository")
	case o.tests != "" && slices.ContainsFunc(dirs, func(dir string) bool { return inside(o.tests, dir) && module.Examples(dir) == nil }):
		err = errors.New("-write-tests needs a folder outside the module, which is never written to")
	case c.Steps < 0 || o.timeout < 0:
		err = errors.New("-steps and -timeout must not be negative")
	default:
		c.Dirs = dirs
		return o, nil
	}
	return o, fmt.Errorf("%w (see providercheck -help)", err)
}

func inside(path, dir string) bool {
	path, _ = filepath.Abs(path) // without a working directory, both stay empty
	dir, _ = filepath.Abs(dir)
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
