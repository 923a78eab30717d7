terraform {
  required_providers {
    writeonly = { source = "example.com/providerkit/writeonly" }
  }
}

variable "api" {}

variable "unique" {}

provider "writeonly" {
  vault_address = var.api # The token is in VAULT_TOKEN.
}

resource "writeonly_vault_user" "subject" {
  name        = "user-${var.unique}"
  password_wo = "a-password-for-the-test"
}

resource "writeonly_vault_user" "subject_renamed" {
  name        = "Other-${var.unique}"
  password_wo = "a-password-for-the-test"
}
