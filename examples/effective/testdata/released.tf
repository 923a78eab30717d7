# The v0.1.0 build of this provider applied this file, and wrote v0.1.0.tfstate.
# The dependencies fix the order in which the sandbox gives out ids.

resource "effective_database" "unset" {
  category = "web"
}

resource "effective_database" "empty" {
  category    = "web"
  description = ""
  labels      = {}
  depends_on  = [effective_database.unset]
}

resource "effective_database" "overridden" {
  category    = "analytics"
  description = "reports"
  performance = "low"
  size_gb     = 500
  version     = "8.0"
  labels      = { team = "finance" }
  depends_on  = [effective_database.empty]
}
