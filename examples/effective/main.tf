terraform {
  required_providers {
    effective = { source = "example.com/providerkit/effective" }
  }
}

variable "endpoint" {
  type    = string
  default = "http://127.0.0.1:8642"
}

provider "effective" {
  endpoint = var.endpoint
}

resource "effective_database" "reports" {
  category    = "analytics"
  performance = "low" # overridden, with a warning
  size_gb     = 500   # rounded up
  version     = "8.0" # completed
  labels      = { team = "finance" }
}

output "in_effect" {
  value = {
    performance = effective_database.reports.effective_performance
    size_gb     = effective_database.reports.effective_size_gb
    version     = effective_database.reports.effective_version
    labels      = effective_database.reports.effective_labels
  }
}
