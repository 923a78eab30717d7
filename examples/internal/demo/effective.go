package main

import "github.com/providerkit/providerkit/examples/internal/sandbox"

func effectiveStory(s *stage) {
	s.use("naive", "internal/demo/naive/effective")
	s.provider("provider \"naive\" { endpoint = %[1]q }\nprovider \"effective\" { endpoint = %[1]q }\n", s.sandbox.URL)

	s.say("The server gives every analytics database high performance. A naive resource stores that answer.")
	s.config(`
resource "naive_database" "reports" {
  category    = "analytics"
  performance = "low"
}`)
	s.fails("Provider produced inconsistent result after apply", "apply", "-auto-approve")
	s.forget()

	s.say("With EffectiveOf, the argument keeps the request and a twin holds the answer.")
	s.config(`
resource "effective_database" "reports" {
  category    = "analytics"
  performance = "low"
  size_gb     = 500
}

output "in_effect" {
  value = "${effective_database.reports.effective_performance}, ${effective_database.reports.effective_size_gb} GB"
}`)
	s.succeeds(`in_effect = "high, 504 GB"`, "apply", "-auto-approve")
	s.succeeds("No changes.", "plan")

	s.say("Drift still shows. Someone picks medium at the console, and the disk grows by itself to 640 GB, which satisfies 500.")
	s.sandbox.Databases.Edit("db-2", func(db *sandbox.Database) { db.Performance, db.SizeGB = "medium", 640 })
	s.succeeds(`performance = "medium" -> "low"`, "apply", "-auto-approve")

	s.say("The server insisted on high, so Terraform does not ask again.")
	s.succeeds("No changes.", "plan")
}
