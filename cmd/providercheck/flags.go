package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/providerkit/providerkit/internal/check"
	"github.com/providerkit/providerkit/internal/check/report"
)

const usage = `Usage: providercheck [-provider BINARY]... [-api URL] [-ignore ATTRIBUTE,...] [-json] [-auto-approve] DIR

Finds the lifecycle faults of the resource block named "subject" in the root module DIR,
by making, changing, importing and destroying real copies of it. Put var.unique in its name,
and give other valid values in blocks named subject_*. Other blocks are made once.

The CLI is the one in TF_ACC_TERRAFORM_PATH, or else terraform or tofu on PATH.
It exits with 0 if it finds nothing, 2 if it has findings, and 1 if it could not check.

`

type options struct {
	check             check.Check
	json, autoApprove bool
	tests             string
	timeout           time.Duration
	interrupted       bool
}

// parse returns options even with an error, which is then reported as they say.
func parse(args []string, stderr io.Writer) (*options, error) {
	o := &options{}
	c := &o.check
	flags := flag.NewFlagSet("providercheck", flag.ContinueOnError)
	flags.Func("provider", "run this provider `binary` in place of an installed one; may be repeated", func(path string) error {
		c.Binaries = append(c.Binaries, path)
		return nil
	})
	flags.StringVar(&c.API, "api", "", "put a proxy in front of this `URL`, and pass its address as var.api; finds orphans")
	flags.Func("ignore", "neither probe nor report these `attributes`, with commas between them", func(list string) error {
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
	flags.StringVar(&c.ImportID, "import-id", "", "import by this `template` of attributes, as in \"{zone}/{name}\" (default \"{id}\")")
	flags.IntVar(&c.Steps, "steps", 0, "add random histories of `N` steps, each of which combines edits")
	flags.Uint64Var(&c.Seed, "seed", 1, "the seed `S` of the random histories")
	flags.IntVar(&c.Copies, "copies", check.DefaultCopies, "have at most `N` copies at a time")
	flags.DurationVar(&o.timeout, "timeout", 0, "stop probing after this `duration`, such as 10m, and clean up")
	flags.BoolVar(&c.DryRun, "dry-run", false, "list the probes, and make nothing")
	flags.StringVar(&o.tests, "write-tests", "", "write each finding into this `folder` as a terraform-plugin-testing test")
	flags.BoolVar(&o.json, "json", false, "print the report as one JSON object")
	flags.BoolVar(&o.autoApprove, "auto-approve", false, "do not ask before making objects")

	// Flags may follow the folder too.
	flags.SetOutput(io.Discard)
	var dirs []string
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
	case len(dirs) != 1:
		err = errors.New("give one folder: the root module that has the subject")
	case o.tests != "" && inside(o.tests, dirs[0]):
		err = errors.New("-write-tests needs a folder outside the module, which is never written to")
	case c.Copies < 1:
		err = errors.New("-copies must be at least 1")
	case c.Steps < 0 || o.timeout < 0:
		err = errors.New("-steps and -timeout must not be negative")
	default:
		c.Dir = dirs[0]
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
