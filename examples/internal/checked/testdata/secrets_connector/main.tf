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

resource "secrets_connector" "subject" {
  name = "connector-${var.unique}"
}

resource "secrets_connector" "subject_renamed" {
  name = "Other-${var.unique}"
}
