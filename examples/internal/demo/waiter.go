package main

import "time"

func waiterStory(s *stage) {
	const web = `
resource "waiter_container" "web" {
  name    = "web"
  image   = "busybox"
  command = ["sleep", "3600"]
  restart = "always"
  state   = %q
}

output "status" {
  value = waiter_container.web.status
}`
	docker := s.sandbox.Docker
	s.provider("provider \"waiter\" {\n  host = %q\n}\n", "tcp://"+s.sandbox.Listener.Addr().String())

	s.say("Create a container. The provider starts it, and waits until it has stayed up for a second.")
	s.config(web, "running")
	s.succeeds(`status = "running"`, "apply", "-auto-approve")

	s.say("Pause it. state is what you ask for; status is what Docker says.")
	s.config(web, "paused")
	s.succeeds(`status = "paused"`, "apply", "-auto-approve")

	s.say("Someone stops it by hand. That is drift, and the apply corrects it: start, then pause.")
	docker.Stop("web")
	s.succeeds(`state = "stopped" -> "paused"`, "apply", "-auto-approve")

	s.say("Docker also has a status called restarting, but nobody can ask for that.")
	s.config(web, "restarting")
	s.fails("is a passing status", "plan")

	s.say("Let it run again.")
	s.config(web, "running")
	s.succeeds(`status = "running"`, "apply", "-auto-approve")

	s.say("Its process crashes, and Docker is restarting it. A refresh shows that in status, and leaves state alone.")
	docker.Crash("web", time.Hour)
	s.succeeds(`status = "restarting"`, "apply", "-refresh-only", "-auto-approve")

	s.say("restarting stands for running, so the plan is empty, and it does not wait for the restart.")
	s.succeeds("No changes.", "plan", "-detailed-exitcode")

	s.say("Destroy does not wait for the container to settle either, but it does wait out removing.")
	docker.SlowRemoval("web", 3, false)
	s.succeeds("Destroy complete! Resources: 1 destroyed.", "destroy", "-auto-approve")
}
