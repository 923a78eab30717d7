terraform {
  required_providers {
    secrets = { source = "example.com/providerkit/secrets" }
  }
}

variable "api" {}

variable "unique" {}

provider "secrets" {
  endpoint = var.api
}

resource "secrets_host_key" "subject" {
  comment = "key ${var.unique}"
}

resource "secrets_host_key" "subject_rsa" {
  comment   = "key ${var.unique}"
  algorithm = "rsa"
  bits      = 2048
}
