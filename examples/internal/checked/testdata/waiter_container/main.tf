terraform {
  required_providers {
    waiter = { source = "example.com/providerkit/waiter" }
  }
}

variable "api" {}

variable "unique" {}

provider "waiter" {
  host = replace(var.api, "http://", "tcp://")
}

resource "waiter_container" "subject" {
  name    = "container-${var.unique}"
  image   = "busybox"
  command = ["sleep", "3600"]

  # A probe may ask for state = "exited", which this command never reaches.
  timeouts = { create = "4s", update = "4s" }
}

resource "waiter_container" "subject_stopped" {
  name     = "container-${var.unique}"
  image    = "busybox"
  command  = ["sleep", "3600"]
  state    = "stopped"
  timeouts = { create = "4s", update = "4s" }
}
