package main

import "github.com/providerkit/providerkit/examples/internal/sandbox"

func lifecycleStory(s *stage) {
	caches := s.sandbox.Caches
	s.provider(`provider "lifecycle" {
  endpoint       = %q
  project        = "shop"
  default_labels = { team = "web" }
}
`, s.sandbox.URL)
	configure := func(size int) {
		s.config(`
resource "lifecycle_cache" "carts" {
  name    = "carts"
  size_gb = %d
}`, size)
	}

	s.say("The API makes the cache, but answers 500. The create is repeated with its key, so there is one cache.")
	caches.FailNextWrite(sandbox.FailedButTaken)
	configure(1)
	s.succeeds("1 added", "apply", "-auto-approve")

	s.say("In the next run it answers 404, twice. The cache is new, so it is looked for again.")
	caches.Lag(2)
	s.succeeds("No changes", "plan")

	s.say("A resize fails, although the API then shows the new size.")
	caches.EndNextWriteFailed("no host has room")
	configure(2)
	s.fails("no host has room", "apply", "-auto-approve")

	s.say("The next apply sends it again, and replaces nothing.")
	s.succeeds("0 added, 1 changed, 0 destroyed", "apply", "-auto-approve")

	const many, perSecond = 60, 20
	s.say("Now %d caches, from an API that allows %d requests a second.", many, perSecond)
	s.forget()
	s.config(`
resource "lifecycle_cache" "many" {
  count   = %d
  name    = "cache-${count.index}"
  size_gb = 1
}`, many)
	caches.Allow(perSecond)
	caches.Calls()
	s.concludes("Apply complete! Resources: 60 added", "apply", "-auto-approve")
	calls := caches.Calls()
	s.say("One refusal holds back every caller: %d requests were answered, and %d refused.", calls.Writes+calls.Gets+calls.Lists, calls.Refused)

	s.concludes("No changes", "plan")
	calls = caches.Calls()
	s.say("That plan listed %d page and fetched %d cache, which saved %d of %d calls.", calls.Lists, calls.Gets, many-calls.Lists-calls.Gets, many)
}
