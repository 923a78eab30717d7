terraform {
  required_providers {
    writeonly = { source = "example.com/providerkit/writeonly" }
  }
}

variable "api" {}

variable "unique" {}

provider "writeonly" {
  endpoint = var.api
}

resource "writeonly_bundle" "subject" {
  name      = "bundle-${var.unique}"
  values_wo = { database = "a-password-for-the-test" }
}

resource "writeonly_bundle" "subject_renamed" {
  name      = "Other-${var.unique}"
  values_wo = { database = "a-password-for-the-test" }
}
