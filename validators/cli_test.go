package validators_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/validators"
)

func expectOutput(t *testing.T, out string, errors int, want ...string) {
	t.Helper()
	for _, text := range want {
		if !clitest.Contains(out, text) {
			t.Errorf("no %q in:\n%s", text, out)
		}
	}
	if got := strings.Count(out, "Error: "); got != errors {
		t.Errorf("got %d errors, want %d:\n%s", got, errors, out)
	}
}

func TestCLIRefusesAtValidateAndStatesTheCondition(t *testing.T) {
	t.Parallel()
	w := clitest.Serve(t, fake.Name, serverOf(databaseAttributes()))
	w.Config(`
		resource "kit_thing" "low" {
			category    = "A"
			performance = "low"
		}
		resource "kit_thing" "unset" { category = "A" }`)
	expectOutput(t, w.Fails("", "validate"), 2,
		`value must be one of: ["high"], got: "low" This applies when category is "A".`,
		`Attribute performance must be set when category is "A".`)

	w.Config(`
		resource "kit_thing" "high" {
			category    = "A"
			performance = "high"
		}
		resource "kit_thing" "other" { category = "B" }`).Converges()
}

func TestCLIWaitsForAnUnknownAndDecidesAtApply(t *testing.T) {
	t.Parallel()
	a := withMode(everyType["string"].attribute(validators.ForbiddenWhen(modeIsA)))
	w := clitest.Serve(t, fake.Name, serverOf(a))
	w.Config(`
		resource "terraform_data" "later" { input = "A" }
		resource "kit_thing" "proves_true" {
			mode = terraform_data.later.output
			x    = "set"
		}
		resource "kit_thing" "proves_false" {
			mode = lower(terraform_data.later.output)
			x    = "set"
		}
		resource "kit_thing" "proves_null" {
			mode = "A"
			x    = terraform_data.later.output == "A" ? null : "set"
		}`)
	w.Succeeds("plan", "-out=plan")
	expectOutput(t, w.ApplyFails("", "plan"), 1, "kit_thing.proves_true", `Attribute x must not be set when mode is "A".`)
	if state := w.State(); len(state) != 3 {
		t.Errorf("want all but proves_true in the state, got %v", state)
	}
}

func TestCLIRunsEachRuleOnEveryType(t *testing.T) {
	t.Parallel()
	a := attributes{"mode": schema.StringAttribute{Optional: true}}
	var arguments strings.Builder
	var want []string
	for name, typ := range everyType {
		a["required_"+name] = typ.attribute(validators.RequiredWhen(modeIsA))
		a["forbidden_"+name] = typ.attribute(validators.ForbiddenWhen(modeIsA))
		a["when_"+name] = typ.attribute(validators.When(modeIsA, validators.Redact(typ.refuses)))
		fmt.Fprintf(&arguments, "forbidden_%[1]s = %[2]s\nwhen_%[1]s = %[2]s\n", name, typ.hcl)
		want = append(want, "required_"+name+" must be set", "forbidden_"+name+" must not be set", "when_"+name+" is not valid")
	}
	const config = "resource \"kit_thing\" \"a\" {\nmode = %q\n%s}"
	w := clitest.Serve(t, fake.Name, serverOf(a))
	expectOutput(t, w.Config(config, "A", arguments.String()).Fails("", "validate"), len(want), want...)
	w.Config(config, "B", arguments.String()).Succeeds("validate")
}

func TestCLIFollowsPathsThroughBlocksAndSets(t *testing.T) {
	t.Parallel()
	hasRules := validators.IsSet(root("rule"))
	w := clitest.Serve(t, fake.Name, fake.Server(fake.Resource{
		Attributes: attributes{
			"mode":   schema.StringAttribute{Optional: true},
			"weight": schema.Float64Attribute{Optional: true},
			"policy": everyType["string"].attribute(validators.RequiredWhen(validators.Any(hasRules, validators.Equals(root("weight"), 0.1)))),
			"egress": schema.SetNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: ruleAttributes()}},
		},
		Blocks: map[string]schema.Block{
			"rule": schema.ListNestedBlock{
				NestedObject: schema.NestedBlockObject{Attributes: ruleAttributes()},
				Validators:   []validator.List{validators.RequiredWhen(modeIsA)},
			},
			"tls": schema.SingleNestedBlock{Attributes: attributes{"cert": everyType["string"].attribute(validators.RequiredWhen(hasRules))}},
		},
	}.New))
	w.Config(`
		resource "terraform_data" "later" { input = ["x"] }
		resource "kit_thing" "bare" {}
		resource "kit_thing" "no_block" { mode = "A" }
		resource "kit_thing" "float" { weight = 0.1 }
		resource "kit_thing" "nested" {
			policy = "deny"
			rule { protocol = "icmp" }
			rule { protocol = "tcp" }
			egress = [
				{ protocol = "icmp" },
				{ protocol = terraform_data.later.id },
				{ protocol = "tcp", token = terraform_data.later.id },
			]
		}
		resource "kit_thing" "unknown_blocks" {
			mode = "A"
			dynamic "rule" {
				for_each = terraform_data.later.output
				content { protocol = "icmp" }
			}
		}`)
	expectOutput(t, w.Fails("", "validate"), 4,
		`Attribute rule must be set when mode is "A".`,
		`Attribute policy must be set when rule is set or weight is 0.1.`,
		`Attribute rule[1].port must be set when rule[1].protocol is "tcp".`,
		`Attribute egress[...].port must be set when egress[...].protocol is "tcp".`)
}

func TestCLIReportsTheAuthorsMistakeForAnyConfiguration(t *testing.T) {
	t.Parallel()
	a := withMode(everyType["string"].attribute(validators.When(modeIsA, int64validator.AtLeast(1))))
	a["y"] = everyType["string"].attribute(validators.RequiredWhen(validators.Equals(root("mode"), 1)))
	out := clitest.Serve(t, fake.Name, serverOf(a)).Config(`resource "kit_thing" "a" {}`).Fails("Invalid Provider Implementation", "validate")
	expectOutput(t, out, 2, "is not a validator.String", "can never match mode")
}

// leakSpy is a testing.TB that notes a failure and does not fail.
type leakSpy struct {
	testing.TB
	failed bool
}

func (s *leakSpy) Errorf(string, ...any) { s.failed = true }

func TestCLIShowsAFailingTokenInNoOutputOrLog(t *testing.T) {
	t.Parallel()
	const secret = `Zq81"\é<tok-Kp47`
	pattern := stringvalidator.RegexMatches(regexp.MustCompile(`^sk-[a-z]+$`), "")
	for name, c := range map[string]struct {
		writeOnly, redact bool
		features          []cli.Feature
	}{
		"sensitive":  {redact: true},
		"write-only": {redact: true, writeOnly: true, features: []cli.Feature{cli.WriteOnly}},
		"unwrapped":  {},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			token, tokens := stringvalidator.All(pattern, chatty{}), mapvalidator.ValueStringsAre(pattern)
			if c.redact {
				token, tokens = validators.Redact(pattern, chatty{}), validators.Redact(tokens)
			}
			rec := recorderOf(attributes{
				"token":  schema.StringAttribute{Optional: true, Sensitive: !c.writeOnly, WriteOnly: c.writeOnly, Validators: []validator.String{token}},
				"tokens": schema.MapAttribute{Optional: true, Sensitive: !c.writeOnly, WriteOnly: c.writeOnly, ElementType: types.StringType, Validators: []validator.Map{tokens}},
			})
			w := clitest.Serve(t, fake.Name, rec, c.features...)
			trace := filepath.Join(w.Dir, "trace.log")
			w.Env = append(w.Env, "TF_VAR_token="+secret, "TF_LOG=trace", "TF_LOG_PATH="+trace)
			out := w.Config(`
				variable "token" {
					type      = string
					sensitive = true
				}
				resource "kit_thing" "a" {
					token  = var.token
					tokens = { ci = var.token }
				}`).Fails(`must match regular expression '^sk-[a-z]+$'`, "plan")

			spy := &leakSpy{TB: t}
			rec.ExpectNoLeak(spy, secret)
			inOutput := strings.Contains(out, "Zq81") || strings.Contains(out, "Kp47")
			inTrace := strings.Contains(string(must(os.ReadFile(trace))), "Zq81")
			if leaks := !c.redact; spy.failed != leaks || inOutput != leaks || inTrace != leaks {
				t.Errorf("leaked to the recorder: %t, the output: %t, the CLI's trace: %t; want all %t\n%s", spy.failed, inOutput, inTrace, leaks, out)
			}
		})
	}
}
