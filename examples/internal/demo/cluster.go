package main

func clusterStory(s *stage) {
	s.provider("provider \"cluster\" { endpoint = %q }\n", s.sandbox.URL)
	configure := func(autoscale bool, nodes int) {
		s.config(`
resource "cluster_deployment" "orders" {
  name = "orders"
  shards = [{ regions = [{
    name            = "west"
    auto_scaling    = { enabled = %t }
    electable_specs = { instance_size = "M30", node_count = %d }
  }] }]
}

output "running" {
  value = cluster_deployment.orders.shards[0].regions[0].effective_electable_specs.instance_size
}`, autoscale, nodes)
	}

	s.say("The cluster starts at the configured size, with its autoscaler on.")
	configure(true, 3)
	s.succeeds(`running = "M30"`, "apply", "-auto-approve")

	s.say("The autoscaler moves it to M50. That is no drift: only the output changes.")
	s.sandbox.Clusters.Scale("cluster-1", "M50")
	s.succeeds("0 added, 0 changed, 0 destroyed", "apply", "-auto-approve")

	s.say("Adding two nodes does not undo its work.")
	configure(true, 5)
	s.succeeds(`running = "M50"`, "apply", "-auto-approve")

	s.say("Once the autoscaler is off, the configured size is sent.")
	configure(false, 5)
	s.succeeds(`running = "M30"`, "apply", "-auto-approve")
}
