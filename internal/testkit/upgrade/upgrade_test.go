package upgrade

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
)

// A story is one object, which a release without a rule creates, and a release with
// it takes through three applies:
//
//  1. the upgrade, with the same configuration unless the story has another;
//  2. an edit of the description, with which no rule is concerned;
//  3. a later run, which always refreshes.
//
// The plans after the first and the last must be empty.
type story struct {
	name string // It begins with the rule and its options.

	schema     attributes
	everywhere []providerkit.Rule
	// was replaces attributes in the earlier release, which otherwise has the same ones
	// without their rules. It lacks those that are nil here.
	was attributes
	// naive says that the earlier Read stored the API's answer, and so left a diff.
	naive   bool
	private map[string]string // what the earlier Create put in private state

	write     func(stored, previous, request object)
	answer    func(object)
	generated []string
	console   func(object) // an edit outside Terraform, just before the upgrade

	config, upgradeConfig, laterConfig string // Each defaults to the one before.
	watched                            string // an attribute whose change replaces another resource

	want  course
	stale *course // with -refresh=false, if that differs
}

// A course is what the user sees in each of the three applies.
type course struct{ upgrade, edit, later effect }

// An effect is all that one apply does to a story. The zero effect is an empty
// plan, or for the edit, a quiet update.
type effect struct {
	action   string
	sent     object // fields of the one request; a nil one must be absent
	warnings []string
	spreads  bool // The resource that watches the attribute is replaced.
}

func update(sent object, warnings ...string) effect {
	return effect{action: "update", sent: sent, warnings: warnings}
}

func replace(sent object) effect { return effect{action: "replace", sent: sent} }

func (e effect) spreading() effect {
	e.spreads = true
	return e
}

func ordinaryStories() []story {
	return slices.Concat(equivalenceStories(), pairStories(), keptStories(), defaultStories())
}

func TestUpgrade(t *testing.T) {
	t.Parallel()
	for past, hadRules := range map[string]bool{"from no library": false, "from other rules": true} {
		for mode, refresh := range map[string]bool{"refreshed": true, "not refreshed": false} {
			t.Run(past+", "+mode, func(t *testing.T) {
				stories := ordinaryStories()
				if clitest.Require(t).Supports(cli.WriteOnly) {
					stories = append(stories, writeOnlyStories()...)
				}
				t.Parallel()
				(&run{t: t, stories: stories, hadRules: hadRules, refresh: refresh}).play()
			})
		}
	}
}

// A run takes all the stories through each step with one command.
type run struct {
	*clitest.Workspace
	t        *testing.T
	stories  []story
	clouds   []*cloudtest.Cloud
	hadRules bool // The earlier release was wrapped, and kept a record for another rule.
	refresh  bool
}

func (r *run) play() {
	r.serve(r.earlierRelease)
	r.configure(func(s story) string { return s.config })
	r.Apply()
	r.Apply("-refresh-only")
	for i, s := range r.stories {
		if r.clouds[i].Requests(); s.console != nil {
			r.clouds[i].Edit("1", s.console)
		}
	}

	r.serve(r.laterRelease)
	refresh := fmt.Sprint("-refresh=", r.refresh)
	r.configure(func(s story) string { return cmp.Or(s.upgradeConfig, s.config) })
	r.expect("the upgrade", func(c course) effect { return c.upgrade }, "apply", "-auto-approve", refresh)
	r.expect("the plan after the upgrade", nothing, "plan", refresh)

	const edited = "\ndescription = \"edited\""
	r.configure(func(s story) string { return cmp.Or(s.upgradeConfig, s.config) + edited })
	r.expect("the unrelated edit", func(c course) effect {
		c.edit.action = cmp.Or(c.edit.action, "update")
		return c.edit
	}, "apply", "-auto-approve", refresh)

	r.configure(func(s story) string { return cmp.Or(s.laterConfig, s.upgradeConfig, s.config) + edited })
	r.expect("the later run", func(c course) effect { return c.later }, "apply", "-auto-approve")
	r.expect("the last plan", nothing, "plan")
}

func nothing(course) effect { return effect{} }

func typeName(i int) string { return fmt.Sprintf("%s_story%d", fake.Name, i) }

type factory = func() resource.Resource

func (r *run) earlierRelease(i int, s story) factory {
	c := &cloudtest.Cloud{Attributes: s.earlierAttributes(), Write: s.write, Answer: s.answer, Generated: s.generated, Secrets: s.sendSecrets}
	c.Stores = func(ctx context.Context, _ object, private cloudtest.Private) {
		for key, stored := range s.private {
			private.SetKey(ctx, key, []byte(stored))
		}
	}
	r.clouds = append(r.clouds, c)
	released := func() resource.Resource { return earlier{named{c.Resource(), typeName(i)}, s.naive} }
	if !r.hadRules {
		return released
	}
	c.Attributes = withAnotherRule(c.Attributes)
	return providerkit.Wrap(released)[0]
}

func (r *run) laterRelease(i int, s story) factory {
	c := r.clouds[i]
	c.Attributes, c.Secrets, c.Stores = s.schema, nil, nil
	if r.hadRules {
		c.Attributes = withAnotherRule(c.Attributes)
	}
	released := func() resource.Resource { return named{c.Resource(), typeName(i)} }
	if s.everywhere != nil {
		return providerkit.Everywhere(s.everywhere...).Wrap(released)[0]
	}
	return providerkit.Wrap(released)[0]
}

// serve starts a release of the provider, for the same folder as the last.
func (r *run) serve(release func(int, story) factory) {
	var factories []factory
	for i, s := range r.stories {
		factories = append(factories, release(i, s))
	}
	next := clitest.Serve(r.t, fake.Name, fake.Server(factories...))
	if r.Workspace != nil {
		next.Dir = r.Dir
	}
	r.Workspace = next
}

func (r *run) configure(arguments func(story) string) {
	var module strings.Builder
	for i, s := range r.stories {
		fmt.Fprintf(&module, "resource %q \"x\" { # %s\n%s\n", typeName(i), s.name, arguments(s))
		if r.hadRules {
			module.WriteString("other = \"kept\"\n")
		}
		module.WriteString("}\n")
		if s.watched != "" {
			fmt.Fprintf(&module, "resource \"terraform_data\" %q { triggers_replace = [%[1]s.x.%s] }\n", typeName(i), s.watched)
		}
	}
	r.Config("%s", module.String())
}

// expect runs a command, and compares its effect on each story with the wanted one.
func (r *run) expect(step string, pick func(course) effect, args ...string) {
	r.t.Helper()
	actions, warnings := r.observe(args...)
	for i, s := range r.stories {
		want := pick(s.want)
		if s.stale != nil && !r.refresh {
			want = pick(*s.stale)
		}
		fault := func(format string, args ...any) {
			r.t.Helper()
			r.t.Errorf("%s: %s %s", s.name, step, fmt.Sprintf(format, args...))
		}
		address := typeName(i) + ".x"
		if got := actions[address]; got != want.action {
			fault("plans %q, want %q", got, want.action)
		}
		if got := actions["terraform_data."+typeName(i)] != ""; got != want.spreads {
			fault("replaces what depends on %s: %t, want %t", s.watched, got, want.spreads)
		}
		if got := slices.Compact(slices.Sorted(slices.Values(warnings[address]))); !slices.Equal(got, want.warnings) {
			fault("warns %q, want %q", got, want.warnings)
		}
		requests := r.clouds[i].Requests()
		for name, field := range want.sent {
			if len(requests) != 1 || asJSON(requests[0][name]) != asJSON(field) {
				fault("sends %s, want one request whose %s is %s", asJSON(requests), name, asJSON(field))
			}
		}
	}
}

// observe runs a command, and returns the planned action and the warnings of each address.
func (r *run) observe(args ...string) (actions map[string]string, warnings map[string][]string) {
	r.t.Helper()
	out, code, err := r.Run(append(args, "-json")...)
	if err != nil {
		r.t.Fatal(err)
	}
	actions, warnings = map[string]string{}, map[string][]string{}
	for line := range strings.Lines(out) {
		var message struct {
			Type       string
			Diagnostic struct{ Severity, Summary, Address string }
			Change     struct {
				Action   string
				Resource struct{ Addr string }
			}
		}
		switch err := json.Unmarshal([]byte(line), &message); {
		case err != nil || message.Diagnostic.Severity == "error":
			r.t.Error(line)
		case message.Type == "planned_change":
			actions[message.Change.Resource.Addr] = message.Change.Action
		case message.Type == "diagnostic":
			warnings[message.Diagnostic.Address] = append(warnings[message.Diagnostic.Address], message.Diagnostic.Summary)
		}
	}
	if code != 0 {
		r.t.Fatalf("%s exited with %d", args[0], code)
	}
	return actions, warnings
}

func asJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}
