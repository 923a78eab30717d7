terraform {
  required_providers {
    effective = { source = "example.com/providerkit/effective" }
  }
}

variable "api" {}

variable "unique" {}

provider "effective" {
  endpoint = var.api
}

resource "effective_database" "subject" {
  category    = "general"
  description = "database ${var.unique}"
}

resource "effective_database" "subject_overridden" {
  category    = "analytics"
  description = "database ${var.unique}"
  performance = "low"
  size_gb     = 500
  version     = "8.0"
}
