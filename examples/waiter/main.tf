terraform {
  required_providers {
    waiter = { source = "example.com/providerkit/waiter" }
  }
}

variable "host" {
  description = "A Docker engine that has the busybox image, or the sandbox."
  type        = string
  default     = "tcp://127.0.0.1:8642"
}

variable "state" {
  description = "Try paused, stopped, and restarting."
  type        = string
  default     = "running"
}

provider "waiter" {
  host = var.host
}

resource "waiter_container" "service" {
  name    = "waiter-service"
  image   = "busybox"
  command = ["sleep", "3600"]
  restart = "always"
  state   = var.state
}

# Runs once. The container is then removed, and its result stays in state.
resource "waiter_container" "migration" {
  name     = "waiter-migration"
  image    = "busybox"
  command  = ["sh", "-c", "echo migrated"]
  state    = "removed"
  timeouts = { create = "5m" }
}

output "service_status" {
  value = waiter_container.service.status
}

output "migration_logs" {
  value = waiter_container.migration.logs
}
