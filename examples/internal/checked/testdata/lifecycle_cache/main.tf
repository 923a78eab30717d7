terraform {
  required_providers {
    lifecycle = { source = "example.com/providerkit/lifecycle" }
  }
}

variable "api" {}

variable "unique" {}

provider "lifecycle" {
  endpoint       = var.api
  project        = "checked"
  default_labels = { team = "web" }
}

resource "lifecycle_cache" "subject" {
  name    = "cache-${var.unique}"
  size_gb = 2
}

resource "lifecycle_cache" "subject_larger" {
  name    = "larger-${var.unique}"
  size_gb = 4
}
