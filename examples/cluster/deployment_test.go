package main

import (
	"cmp"
	"fmt"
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
	address = "cluster_deployment.test"
	id      = "cluster-1" // the first that a sandbox gives out
)

// config declares the deployment. Each shard is a list of regions.
func (f fixture) config(arguments string, shards ...[]string) string {
	var list strings.Builder
	for _, regions := range shards {
		fmt.Fprintf(&list, "{ regions = [%s] },\n", strings.Join(regions, ",\n"))
	}
	return fmt.Sprintf(`
		provider "cluster" { endpoint = %q }
		resource "cluster_deployment" "test" {
			name   = "orders"
			shards = [%s]
			%s
		}`, f.URL, &list, arguments)
}

func regions(each ...string) []string { return each }

// scaled is the region "west", with its autoscaler on or off.
func scaled(enabled bool, specs string) string {
	return fmt.Sprintf(`{ name = "west", auto_scaling = { enabled = %t }, electable_specs = { %s } }`, enabled, specs)
}

// fixed is a region that says nothing of the autoscaler.
func fixed(name, specs string) string {
	return fmt.Sprintf("{ name = %q, electable_specs = { %s } }", name, specs)
}

// scale returns a PreConfig in which the autoscaler acts.
func (f fixture) scale(size string) func() { return func() { f.Clusters.Scale(id, size) } }

// leaves returns a check of a step: the writes that it made ("create", or the mask
// of a PATCH), its one warning, and the electable nodes of each shard afterwards.
func (f fixture) leaves(writes, warning string, shards ...string) func() {
	return func() {
		f.t.Helper()
		var masks, running []string
		for _, request := range f.Clusters.Sent() {
			masks = append(masks, cmp.Or(strings.Join(request.UpdateMask, ","), "create"))
		}
		if got := strings.Join(masks, " "); got != writes {
			f.t.Errorf("the writes were %q, want %q", got, writes)
		}
		for _, shard := range f.Clusters.Get(id).Shards {
			var nodes []string
			for _, r := range shard.Regions {
				s := r.ElectableSpecs
				nodes = append(nodes, fmt.Sprintf("%s %dx%s %dGB", r.Name, *s.NodeCount, s.InstanceSize, s.DiskSizeGB))
			}
			running = append(running, strings.Join(nodes, ", "))
		}
		if !slices.Equal(running, shards) {
			f.t.Errorf("the server runs %q, want %q", running, shards)
		}
		if warning == quietly {
			f.rec.ExpectNoWarning(f.t)
		} else {
			f.rec.ExpectWarning(f.t, warning)
		}
		f.rec.BeginStep()
	}
}

const (
	quietly  = ""
	noEffect = "Requested Value Has No Effect"
)

func plans(action plancheck.ResourceActionType, more ...plancheck.PlanCheck) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: append(more, plancheck.ExpectResourceAction(address, action))}
}

// has checks attributes of the first shard's first region, given as names and values in turn.
func has(pairs ...string) resource.TestCheckFunc {
	var checks []resource.TestCheckFunc
	for pair := range slices.Chunk(pairs, 2) {
		checks = append(checks, resource.TestCheckResourceAttr(address, "shards.0.regions.0."+pair[0], pair[1]))
	}
	return resource.ComposeAggregateTestCheckFunc(checks...)
}

func TestAutoscalerOwnsTheSizeWhileItIsOn(t *testing.T) {
	f := start(t)
	const labels = `labels = { team = "shop" }`
	west := func(enabled bool, size string, nodes int) []string {
		return regions(scaled(enabled, fmt.Sprintf("instance_size = %q, node_count = %d, disk_size_gb = 45", size, nodes)))
	}
	f.run(resource.TestStep{
		Config:        f.config("", west(true, "M30", 3)),
		Check:         has("electable_specs.disk_size_gb", "45", "effective_electable_specs.disk_size_gb", "50", "read_only_specs.node_count", "0"),
		PostApplyFunc: f.leaves("create", quietly, "west 3xM30 50GB"),
	}, resource.TestStep{
		PreConfig:    f.scale("M50"),
		RefreshState: true,
		Check:        has("electable_specs.instance_size", "M30", "effective_electable_specs.instance_size", "M50"),
	}, resource.TestStep{
		PreConfig:    f.scale("M10"),
		RefreshState: true,
		Check:        has("electable_specs.instance_size", "M30", "effective_electable_specs.instance_size", "M10"),
	}, resource.TestStep{
		// An edit elsewhere does not send the shards at all.
		PreConfig:     f.scale("M60"),
		Config:        f.config(labels, west(true, "M30", 3)),
		PostApplyFunc: f.leaves("labels", quietly, "west 3xM60 50GB"),
	}, resource.TestStep{
		// One in the same specs sends them, with the autoscaler's size.
		Config:        f.config(labels, west(true, "M30", 5)),
		PostApplyFunc: f.leaves("shards", quietly, "west 5xM60 50GB"),
	}, resource.TestStep{
		Config:        f.config(labels, west(true, "M20", 5)),
		PostApplyFunc: f.leaves("", noEffect, "west 5xM60 50GB"),
	}, resource.TestStep{
		Config:        f.config("", west(false, "M20", 5)),
		Check:         has("effective_electable_specs.instance_size", "M20", "effective_read_only_specs.instance_size", "M60"),
		PostApplyFunc: f.leaves("labels,shards", quietly, "west 5xM20 50GB"),
	})
}

func TestShardsAndRegionsComeAndGo(t *testing.T) {
	f := start(t)
	west, east := scaled(true, `instance_size = "M30"`), fixed("east", `instance_size = "M20", disk_size_gb = 100`)
	const north = `{ name = "north" }`
	host := func(shard int) tfjsonpath.Path { return tfjsonpath.New("shards").AtSliceIndex(shard).AtMapKey("host") }
	f.run(resource.TestStep{
		// The server answers with east first.
		Config: f.config("", regions(west, east)),
	}, resource.TestStep{
		// The new shard starts from the configured size, and the old one keeps the autoscaler's.
		PreConfig: f.scale("M50"),
		Config:    f.config("", regions(north, west, east), regions(west)),
		ConfigPlanChecks: plans(plancheck.ResourceActionUpdate,
			plancheck.ExpectKnownValue(address, host(0), knownvalue.StringExact("shard-0.example.com")),
			plancheck.ExpectUnknownValue(address, host(1))),
		PostApplyFunc: f.leaves("create shards", quietly, "east 3xM20 100GB, north 3xM10 10GB, west 3xM50 10GB", "west 3xM30 10GB"),
	}, resource.TestStep{
		// West moves to where north was, and north to where east was: neither takes over the other's specs.
		Config:        f.config("", regions(west, north), regions(west, east)),
		Check:         has("electable_specs.instance_size", "M30", "effective_electable_specs.instance_size", "M50"),
		PostApplyFunc: f.leaves("shards", quietly, "north 3xM10 10GB, west 3xM50 10GB", "east 3xM20 100GB, west 3xM30 10GB"),
	}, resource.TestStep{
		Config:        f.config("", regions(west, north)),
		PostApplyFunc: f.leaves("shards", quietly, "north 3xM10 10GB, west 3xM50 10GB"),
	})
}

func TestChangesAtTheConsoleAreCorrected(t *testing.T) {
	f := start(t)
	config := f.config("", regions(
		fixed("east", `instance_size = "M20", disk_size_gb = 20`),
		scaled(true, `instance_size = "M30", node_count = 3`),
	))
	w := clitest.Serve(t, "cluster", f.rec)
	w.Config("%s", config).Apply()
	f.leaves("create", quietly, "east 3xM20 20GB, west 3xM30 10GB")()
	corrects := func(running string, edit func(c *sandbox.Cluster, east, west *sandbox.Region)) {
		t.Helper()
		f.Clusters.Edit(id, func(c *sandbox.Cluster) { edit(c, &c.Shards[0].Regions[0], &c.Shards[0].Regions[1]) })
		w.Converges()
		f.leaves("shards", quietly, running)()
	}
	five := int64(5)

	// The larger disk and the node count that the user left unset both stay.
	corrects("east 5xM20 80GB, west 3xM30 10GB", func(_ *sandbox.Cluster, east, _ *sandbox.Region) {
		east.ElectableSpecs = sandbox.Specs{InstanceSize: "M40", NodeCount: &five, DiskSizeGB: 80}
	})
	// The autoscaler owns the size, and not the node count.
	corrects("east 5xM20 80GB, west 3xM50 10GB", func(_ *sandbox.Cluster, _, west *sandbox.Region) {
		west.ElectableSpecs.InstanceSize, west.ElectableSpecs.NodeCount = "M50", &five
	})
	// A region and a shard that were added are removed.
	corrects("east 5xM20 80GB, west 3xM50 10GB", func(c *sandbox.Cluster, east, _ *sandbox.Region) {
		stranger := *east
		stranger.Name = "central"
		c.Shards[0].Regions = slices.Insert(c.Shards[0].Regions, 0, stranger)
		c.Shards = append(c.Shards, sandbox.Shard{Regions: []sandbox.Region{stranger}})
	})
	// An autoscaler that the user did not ask for is turned off, and its work undone.
	corrects("east 5xM20 80GB, west 3xM50 10GB", func(_ *sandbox.Cluster, east, _ *sandbox.Region) {
		east.AutoScaling.Enabled, east.ElectableSpecs.InstanceSize = true, "M60"
	})
}

func TestFailedHandBackIsRetriedAndADeletedClusterRecreated(t *testing.T) {
	f := start(t)
	off := f.config("", regions(fixed("west", `instance_size = "M30"`)))
	f.run(resource.TestStep{
		Config: f.config("", regions(scaled(true, `instance_size = "M30"`))),
	}, resource.TestStep{
		PreConfig: func() {
			f.Clusters.Scale(id, "M50")
			f.Clusters.FailNextWrite(sandbox.Refused)
		},
		Config:      off,
		ExpectError: regexp.MustCompile(`storage\s+is\s+unavailable`),
	}, resource.TestStep{
		Config:        off,
		PostApplyFunc: f.leaves("create shards shards", quietly, "west 3xM30 10GB"),
	}, resource.TestStep{
		PreConfig:        func() { f.Clusters.Remove(id) },
		Config:           off,
		ConfigPlanChecks: plans(plancheck.ResourceActionCreate),
	})
}

func TestValuesThatAreUnknownUntilApply(t *testing.T) {
	f := start(t)
	// Each step changes the input, which makes the flag and the whole specs unknown in its plan.
	late := func(enabled bool, nodes int) string {
		return f.config("", regions(`{ name = "west", auto_scaling = { enabled = terraform_data.late.output.enabled }, electable_specs = terraform_data.late.output.specs }`)) +
			fmt.Sprintf("\n"+`resource "terraform_data" "late" { input = { enabled = %t, specs = { instance_size = "M30", node_count = %d } } }`, enabled, nodes)
	}
	w := clitest.Serve(t, "cluster", f.rec)
	w.Config("%s", late(true, 3)).Apply()
	f.Clusters.Scale(id, "M50")
	w.Config("%s", late(true, 5)).Converges()
	f.leaves("create shards", quietly, "west 5xM50 10GB")()
	w.Config("%s", late(false, 5)).Converges()
	f.leaves("shards", quietly, "west 5xM30 10GB")()
}

func TestImport(t *testing.T) {
	f := start(t)
	shard := regions(fixed("east", "node_count = 5"), scaled(true, `instance_size = "M30", disk_size_gb = 40`))
	config := f.config(`labels = { team = "shop" }`, shard, regions(`{ name = "north", read_only_specs = { node_count = 2 } }`))
	f.run(
		resource.TestStep{Config: config},
		resource.TestStep{ResourceName: address, ImportState: true, ImportStateVerify: true},
		// The harness fails this one unless the import block plans nothing.
		resource.TestStep{ResourceName: address, ImportState: true, ImportStateKind: resource.ImportBlockWithID},
	)
}

func TestImportLeavesAnAutoscaledClusterAlone(t *testing.T) {
	f := start(t)
	three := int64(3)
	running := sandbox.Specs{InstanceSize: "M50", NodeCount: &three, DiskSizeGB: 80}
	f.Clusters.Edit(id, func(c *sandbox.Cluster) {
		west := sandbox.Region{Name: "west", AutoScaling: sandbox.AutoScaling{Enabled: true}, ElectableSpecs: running, ReadOnlySpecs: running}
		*c = sandbox.Cluster{Name: "orders", Shards: []sandbox.Shard{{Host: "shard-0.example.com", Regions: []sandbox.Region{west}}}}
	})
	f.run(resource.TestStep{
		Config: f.config("labels = {}", regions(scaled(true, `instance_size = "M30", disk_size_gb = 45`))) + `
			import {
				to = cluster_deployment.test
				id = "cluster-1"
			}`,
		ConfigPlanChecks: plans(plancheck.ResourceActionUpdate),
		PostApplyFunc:    f.leaves("", noEffect, "west 3xM50 80GB"),
	})
}
