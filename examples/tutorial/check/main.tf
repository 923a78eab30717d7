terraform {
  required_providers {
    hooks = { source = "example.com/providerkit/hooks" }
  }
}

variable "unique" {}

resource "hooks_webhook" "subject" {
  name = "hook-${var.unique}"
}

resource "hooks_webhook" "subject_renamed" {
  name = "other-${var.unique}"
}
