package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

const (
	bundleAddress = "writeonly_bundle.test"
	bundleName    = "team/app #1?" // It must be escaped in a URL.
)

type values = map[string]string

func (f fixture) bundle(arguments ...string) string {
	return fmt.Sprintf(`
		provider "writeonly" { endpoint = %q }
		resource "writeonly_bundle" "test" {
			name = %q
			%s
		}`, f.URL, bundleName, strings.Join(arguments, "\n"))
}

func token(secret string) string { return fmt.Sprintf("values_wo = { token = %q }", secret) }

// sent returns a check of the writes since the last one.
func (f fixture) sent(want ...values) func() {
	return func() {
		f.t.Helper()
		got := f.Bundles.Sent()
		if !slices.EqualFunc(got, want, func(b sandbox.Bundle, v values) bool { return maps.Equal(b.Values, v) }) {
			f.t.Errorf("the server was sent %q, want %q", got, want)
		}
	}
}

func TestValueIsSentOnceWhenItChanges(t *testing.T) {
	f := start(t)
	f.run(resource.TestStep{
		Config:        f.bundle(token(first)),
		PostApplyFunc: f.sent(values{"token": first}),
	}, resource.TestStep{
		Config: f.bundle(token(second)),
		ConfigPlanChecks: updatesInPlace(bundleAddress,
			plancheck.ExpectUnknownValue(bundleAddress, tfjsonpath.New("values_wo_version")),
			plancheck.ExpectKnownValue(bundleAddress, tfjsonpath.New("id"), knownvalue.StringExact(bundleName))),
		PostApplyFunc: f.sent(values{"token": second}),
	}, resource.TestStep{
		// ignore_changes holds, even in an update that has another cause.
		Config:           f.bundle(token(third), `values_wo_version = 1`, `lifecycle { ignore_changes = [values_wo] }`),
		ConfigPlanChecks: updatesInPlace(bundleAddress),
		PostApplyFunc:    f.sent(),
	}, resource.TestStep{
		// Removing the value clears nothing.
		Config:        f.bundle(),
		PostApplyFunc: f.sent(),
	})
}

func TestSwitchingToAVersionAndBackLosesNoRotation(t *testing.T) {
	f := start(t)
	f.run(
		resource.TestStep{Config: f.bundle(token(first)), PostApplyFunc: f.sent(values{"token": first})},
		resource.TestStep{Config: f.bundle(token(second), `values_wo_version = 1`), PostApplyFunc: f.sent(values{"token": second})},
		// While it is set, the version alone decides.
		resource.TestStep{Config: f.bundle(token(third), `values_wo_version = 1`), PlanOnly: true},
		resource.TestStep{Config: f.bundle(token(third)), PostApplyFunc: f.sent(values{"token": third})},
	)
}

func TestValueThatIsNewOnEveryRunConvergesWithAVersion(t *testing.T) {
	f := start(t)
	w := f.workspace(`values_wo = { token = var.secret }`, `values_wo_version = 1`)
	w.Apply("-var=secret=" + first)
	w.NoChanges("-var=secret=" + second)
	f.sent(values{"token": first})()
}

// workspace is for what terraform-plugin-testing cannot do: give each command
// its own value of an ephemeral variable.
func (f fixture) workspace(arguments ...string) *clitest.Workspace {
	return clitest.Serve(f.t, "writeonly", f.rec).Config(`
		variable "secret" { ephemeral = true }
		%s`, f.bundle(arguments...))
}

func TestValueAtApplyDecidesWhatASavedPlanSends(t *testing.T) {
	f := start(t)
	w := f.workspace(`values_wo = { token = var.secret }`)
	planThenApply := func(atPlan, atApply string) {
		w.Succeeds("plan", "-out="+clitest.PlanFile, "-var=secret="+atPlan)
		w.Apply("-var=secret="+atApply, clitest.PlanFile)
	}
	planThenApply(second, first)
	planThenApply(second, first) // planned as a change, but there is none
	planThenApply(first, second) // planned as nothing, so the change waits
	f.sent(values{"token": first})()

	planThenApply(second, third)
	w.NoChanges("-var=secret=" + third)
	f.sent(values{"token": third})()
}

func TestValueUnknownAtPlanIsComparedAtApply(t *testing.T) {
	f := start(t)
	late := func(step int, secret string) string {
		return f.bundle(fmt.Sprintf(`values_wo = { token = terraform_data.late.output > 0 ? %q : "" }`, secret)) +
			fmt.Sprintf("\n"+`resource "terraform_data" "late" { input = %d }`, step)
	}
	f.run(
		resource.TestStep{Config: late(1, first), PostApplyFunc: f.sent(values{"token": first})},
		resource.TestStep{Config: late(2, first), PostApplyFunc: f.sent()},
		resource.TestStep{Config: late(3, second), PostApplyFunc: f.sent(values{"token": second})},
	)
}

func TestFailedSendIsRetriedEvenIfReverted(t *testing.T) {
	f := start(t)
	fails := func(fault sandbox.Fault) resource.TestStep {
		return resource.TestStep{
			PreConfig:   func() { f.Bundles.FailNextWrite(fault) },
			Config:      f.bundle(token(first)),
			ExpectError: regexp.MustCompile(`"token":"\(redacted\)"`),
		}
	}
	old, rotated := values{"token": second}, values{"token": first}
	f.run(
		resource.TestStep{Config: f.bundle(token(second))},
		fails(sandbox.Refused),
		fails(sandbox.FailedButTaken),
		resource.TestStep{Config: f.bundle(token(second)), PostApplyFunc: f.sent(old, rotated, rotated, old)},
	)
}

func TestImportedBundleIsUpdatedInPlace(t *testing.T) {
	f := start(t)
	f.Bundles.Edit(bundleName, func(b *sandbox.Bundle) { b.Values = values{"token": first} })
	f.run(resource.TestStep{
		Config:           f.bundle(token(second)) + importBlock(bundleAddress, bundleName),
		ConfigPlanChecks: updatesInPlace(bundleAddress),
		PostApplyFunc:    f.sent(values{"token": second}),
	})
}

// terraform-plugin-testing cannot read a state that has for_each in it.
func TestKeysDriveForEach(t *testing.T) {
	f := start(t)
	w := f.workspace(`values_wo = { for key in ["a", "b", "c"] : key => strcontains(var.secret, "+${key}") ? var.secret : null }`)
	if err := w.Write("each.tf", `resource "terraform_data" "each" { for_each = writeonly_bundle.test.keys }`); err != nil {
		t.Fatal(err)
	}
	apply := func(keys ...string) {
		t.Helper()
		secret := second + "+" + strings.Join(keys, "+")
		w.Apply("-var=secret=" + secret)
		state, want := w.State(), values{}
		for _, key := range keys {
			want[key] = secret
			delete(state, fmt.Sprintf("terraform_data.each[%q]", key))
		}
		if len(w.State()) != len(keys)+1 || len(state) != 1 {
			t.Errorf("state has %q, want the bundle and an instance for each of %q", slices.Sorted(maps.Keys(w.State())), keys)
		}
		f.sent(want)()
	}
	apply("a")
	apply("a", "b")
	apply("b")
	f.Bundles.Edit(bundleName, func(b *sandbox.Bundle) { b.Values["stray"] = third })
	apply("b")
}
