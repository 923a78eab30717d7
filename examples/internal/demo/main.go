// Command demo builds the example providers and takes each through its story
// under a real CLI, against the sandbox. Arguments pick stories by name.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/testkit/cli"
)

const examples = "github.com/providerkit/providerkit/examples/"

// A story shows one example provider, which has the story's name, or providercheck.
type story struct {
	name, title string
	needs       []cli.Feature
	tell        func(*stage)
}

func stories() []story {
	return []story{
		{"lifecycle", "a whole resource from its client's calls", nil, lifecycleStory},
		{"waiter", "statuses that pass by themselves", nil, waiterStory},
		{"effective", "a server that overrides requests", nil, effectiveStory},
		{"cluster", "a size that an autoscaler owns", nil, clusterStory},
		{"secrets", "a server that never returns secrets", nil, secretsStory},
		{"writeonly", "secrets that never reach state", []cli.Feature{cli.WriteOnly}, writeonlyStory},
		{"renewal", "credentials that expire", []cli.Feature{cli.WriteOnly}, renewalStory},
		{checker, "finding the faults of a naive resource", nil, providercheckStory},
	}
}

func main() {
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, names []string) error {
	chosen := slices.DeleteFunc(stories(), func(s story) bool { return len(names) > 0 && !slices.Contains(names, s.name) })
	if len(chosen) < len(names) {
		return fmt.Errorf("%q names a story that does not exist: each has the name of a folder in examples, or is providercheck", names)
	}
	c, err := cli.Find()
	if err != nil {
		return err
	}
	for _, s := range chosen {
		fmt.Fprintf(out, "\n======== %s: %s (%s) ========\n", s.name, s.title, c)
		if i := slices.IndexFunc(s.needs, func(f cli.Feature) bool { return !c.Supports(f) }); i >= 0 {
			fmt.Fprintf(out, "\nSkipped: %s has no %s.\n", c, s.needs[i].Name)
			continue
		}
		if err := play(out, c, s); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func play(out io.Writer, c cli.CLI, s story) (err error) {
	dir, err := os.MkdirTemp("", "providerkit-demo")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	server := sandbox.Start()
	defer server.Close()

	st := &stage{Folder: cli.Folder{CLI: c, Dir: dir}, out: out, sandbox: server}
	if s.name != checker {
		st.use(s.name, s.name)
	}
	s.tell(st)
	return st.err
}
