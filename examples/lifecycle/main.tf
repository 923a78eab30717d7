terraform {
  required_providers {
    lifecycle = { source = "example.com/providerkit/lifecycle" }
  }
}

variable "endpoint" {
  type    = string
  default = "http://127.0.0.1:8642"
}

provider "lifecycle" {
  endpoint       = var.endpoint
  project        = "shop"
  default_labels = { team = "web" }
}

resource "lifecycle_cache" "sessions" {
  name          = "sessions"
  size_gb       = 2
  labels        = { tier = "gold" }
  force_destroy = true
  timeouts      = { create = "5m" }
}

data "lifecycle_cache" "sessions" {
  name       = lifecycle_cache.sessions.name
  depends_on = [lifecycle_cache.sessions]
}

output "cache" {
  value = {
    id     = lifecycle_cache.sessions.id
    host   = data.lifecycle_cache.sessions.host
    labels = lifecycle_cache.sessions.effective_labels
  }
}
