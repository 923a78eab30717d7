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
  state   = "stopped"
}
