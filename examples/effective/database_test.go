package main

import (
	"fmt"
	"maps"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

const (
	address = "effective_database.test"
	id      = "db-1" // the first that a sandbox gives out
)

// config declares the database, and a dependent that is replaced whenever
// effective_performance changes or is unknown.
func (f fixture) config(category, arguments string) string {
	return fmt.Sprintf(`
		provider "effective" { endpoint = %q }
		resource "terraform_data" "dependent" { triggers_replace = effective_database.test.effective_performance }
		resource "effective_database" "test" {
			category = %q
			%s
		}`, f.URL, category, arguments)
}

// console returns a PreConfig that edits the database outside Terraform.
func (f fixture) console(edit func(*sandbox.Database)) func() {
	return func() {
		f.rec.BeginStep()
		f.Databases.Edit(id, edit)
	}
}

// override returns a PreConfig after which the server edits the next write.
func (f fixture) override(edit func(*sandbox.Database)) func() {
	return func() {
		f.rec.BeginStep()
		f.Databases.OverrideNextWrite(edit)
	}
}

func (f fixture) warns(texts ...string) func() { return func() { f.rec.ExpectWarning(f.t, texts...) } }

func (f fixture) quiet() { f.rec.ExpectNoWarning(f.t) }

func (f fixture) hasLabels(want map[string]string) func() {
	return func() {
		if got := f.Databases.Get(id).Labels; !maps.Equal(got, want) {
			f.t.Errorf("the server has the labels %v, want %v", got, want)
		}
	}
}

func plans(action plancheck.ResourceActionType, more ...plancheck.PlanCheck) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: append(more, plancheck.ExpectResourceAction(address, action))}
}

func has(attribute, value string) resource.TestCheckFunc {
	return resource.TestCheckResourceAttr(address, attribute, value)
}

func TestOverrideConvergesAndDeclaredInputsSpareDependents(t *testing.T) {
	f := start(t)
	f.run(resource.TestStep{
		Config:        f.config("analytics", `performance = "low"`),
		Check:         resource.ComposeTestCheckFunc(has("performance", "low"), has("effective_performance", "high")),
		PostApplyFunc: f.warns("Requested Value Overridden", `"low"`, `"high"`),
	}, resource.TestStep{
		Config:           f.config("analytics", "performance = \"low\" \n description = \"edited\""),
		ConfigPlanChecks: plans(plancheck.ResourceActionUpdate, plancheck.ExpectResourceAction("terraform_data.dependent", plancheck.ResourceActionNoop)),
	}, resource.TestStep{
		PreConfig:        f.rec.BeginStep,
		Config:           f.config("web", "performance = \"low\" \n description = \"\""),
		ConfigPlanChecks: plans(plancheck.ResourceActionUpdate, plancheck.ExpectUnknownValue(address, tfjsonpath.New("effective_performance"))),
		Check:            has("effective_performance", "low"),
		PostApplyFunc:    f.quiet,
	})
}

func TestPostconditionCanRefuseAnOverride(t *testing.T) {
	f := start(t)
	const strict = `
		performance = "low"
		lifecycle {
			postcondition {
				condition     = self.effective_performance == self.performance
				error_message = "The server chose ${self.effective_performance}."
			}
		}`
	f.run(resource.TestStep{
		Config:      f.config("analytics", strict),
		ExpectError: regexp.MustCompile("The server chose high"),
	}, resource.TestStep{
		Config:           f.config("web", strict),
		ConfigPlanChecks: plans(plancheck.ResourceActionUpdate),
	})
}

func TestConsoleEditPlansOneCorrection(t *testing.T) {
	f := start(t)
	config := f.config("analytics", `performance = "low"`)
	f.run(resource.TestStep{
		Config: config,
	}, resource.TestStep{
		PreConfig:          f.console(func(db *sandbox.Database) { db.Performance = "medium" }),
		RefreshState:       true,
		ExpectNonEmptyPlan: true,
	}, resource.TestStep{
		// The server insists on high, and that is the end of it.
		Config:           config,
		ConfigPlanChecks: plans(plancheck.ResourceActionUpdate),
		Check:            has("effective_performance", "high"),
	})
}

func TestIgnoreChangesHoldsThroughAnUnrelatedUpdate(t *testing.T) {
	f := start(t)
	const ignored = "performance = \"low\" \n lifecycle { ignore_changes = [performance] } \n"
	f.run(resource.TestStep{
		Config: f.config("web", ignored),
	}, resource.TestStep{
		PreConfig: f.console(func(db *sandbox.Database) { db.Performance = "medium" }),
		Config:    f.config("web", ignored+`description = "edited"`),
		Check:     has("effective_performance", "medium"),
	})
}

func TestServerMovesValuesDuringAnUnrelatedUpdate(t *testing.T) {
	f := start(t)
	f.run(resource.TestStep{
		Config: f.config("web", ""),
	}, resource.TestStep{
		// The version has no declared inputs, so it is free to move. The performance was
		// promised to the plan, so its move waits for the next refresh.
		PreConfig:          f.override(func(db *sandbox.Database) { db.Version, db.Performance = "8.0.36", "medium" }),
		Config:             f.config("web", `description = "edited"`),
		Check:              resource.ComposeTestCheckFunc(has("effective_version", "8.0.36"), has("effective_performance", "low")),
		PostApplyFunc:      f.warns("effective_performance"),
		ExpectNonEmptyPlan: true, // for the dependent
	}, resource.TestStep{
		RefreshState:       true,
		RefreshPlanChecks:  resource.RefreshPlanChecks{PostRefresh: plans(plancheck.ResourceActionNoop).PreApply},
		Check:              has("effective_performance", "medium"),
		ExpectNonEmptyPlan: true,
	})
}

func TestLargerDiskAndLongerVersionSatisfyTheirRequests(t *testing.T) {
	f := start(t)
	const requests = "size_gb = 500 \n version = \"8.1\""
	f.run(resource.TestStep{
		Config:        f.config("web", requests),
		Check:         resource.ComposeTestCheckFunc(has("effective_size_gb", "504"), has("effective_version", "8.1.35")),
		PostApplyFunc: f.quiet,
	}, resource.TestStep{
		// 8.10 is not 8.1, so it is corrected. That update must ask for 640 GB: the sandbox would refuse 500.
		PreConfig: f.console(func(db *sandbox.Database) { db.SizeGB, db.Version = 640, "8.10" }),
		Config:    f.config("web", requests),
		Check:     resource.ComposeTestCheckFunc(has("size_gb", "500"), has("effective_size_gb", "640"), has("effective_version", "8.1.35")),
	}, resource.TestStep{
		// A resize that is accepted and ignored is not hidden.
		PreConfig:     f.override(func(db *sandbox.Database) { db.SizeGB = 640 }),
		Config:        f.config("web", `size_gb = 800`),
		Check:         has("effective_size_gb", "640"),
		PostApplyFunc: f.warns("size_gb", "800", "640"),
	})
}

func TestUserOwnsOnlyTheLabelsTheySet(t *testing.T) {
	f := start(t)
	const labels = `labels = { edited = "a", rewritten = "B", dropped = "c", unset = null }`
	meddle := func(db *sandbox.Database) {
		db.Labels["rewritten"] = "b"
		delete(db.Labels, "dropped")
	}
	f.run(resource.TestStep{
		PreConfig:     f.override(meddle),
		Config:        f.config("web", labels),
		PostApplyFunc: f.warns("Requested Value Overridden", "labels"),
	}, resource.TestStep{
		PreConfig: func() {
			f.Databases.Edit(id, func(db *sandbox.Database) { db.Labels["edited"], db.Labels["foreign"] = "x", "y" })
			f.Databases.OverrideNextWrite(meddle)
		},
		Config:        f.config("web", labels),
		PostApplyFunc: f.hasLabels(map[string]string{"edited": "a", "rewritten": "b", "foreign": "y", "zone": "north"}),
	}, resource.TestStep{
		Config:        f.config("web", `labels = {}`),
		PostApplyFunc: f.hasLabels(map[string]string{"foreign": "y", "zone": "north"}),
	}, resource.TestStep{
		Config:        f.config("web", ""),
		PostApplyFunc: f.hasLabels(map[string]string{"foreign": "y", "zone": "north"}),
	})
}

func TestFailedUpdateIsRetriedAndADeletedDatabaseRecreated(t *testing.T) {
	f := start(t)
	f.run(resource.TestStep{
		Config: f.config("web", `performance = "low"`),
	}, resource.TestStep{
		PreConfig:   func() { f.Databases.FailNextWrite(sandbox.Refused) },
		Config:      f.config("web", `performance = "medium"`),
		ExpectError: regexp.MustCompile(`storage\s+is\s+unavailable`),
	}, resource.TestStep{
		Config: f.config("web", `performance = "medium"`),
		Check:  has("effective_performance", "medium"),
	}, resource.TestStep{
		PreConfig:        func() { f.Databases.Remove(id) },
		Config:           f.config("web", `performance = "medium"`),
		ConfigPlanChecks: plans(plancheck.ResourceActionCreate),
	})
}

func TestImportReplacesNothing(t *testing.T) {
	f := start(t)
	f.Databases.Edit(id, func(db *sandbox.Database) {
		*db = sandbox.Database{Category: "web", Performance: "low", SizeGB: 640, Version: "8.0.40", Labels: map[string]string{"zone": "south"}}
	})
	f.run(resource.TestStep{
		Config: f.config("web", "size_gb = 500 \n version = \"8.0\" \n labels = { team = \"a\" }") + `
			import {
				to = effective_database.test
				id = "db-1"
			}`,
		ConfigPlanChecks: plans(plancheck.ResourceActionUpdate),
		Check:            resource.ComposeTestCheckFunc(has("effective_size_gb", "640"), has("effective_version", "8.0.40")),
		PostApplyFunc:    f.hasLabels(map[string]string{"team": "a", "zone": "south"}),
	})
}

func TestStateFromBeforeTheTwinsPlansNothing(t *testing.T) {
	f := start(t)
	w := clitest.Serve(t, "effective", f.rec)
	w.Config("%s", f.config("analytics", "performance = \"low\" \n size_gb = 500")).Apply()

	twins := regexp.MustCompile(`"effective_(performance|size_gb|version|labels)":\s*(\{[^}]*\}|[^,]*),`)
	state := string(w.Read("terraform.tfstate"))
	if n := len(twins.FindAllString(state, -1)); n != 4 {
		t.Fatalf("found %d twins in the state, want 4", n)
	}
	if err := w.Write("terraform.tfstate", twins.ReplaceAllString(state, "")); err != nil {
		t.Fatal(err)
	}
	w.NoChanges()
}
