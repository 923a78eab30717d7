variable "unique" {}

variable "api" {}

# The token is in VAULT_TOKEN.
provider "vault" {
  address          = var.api
  skip_child_token = true
}

resource "vault_identity_group" "subject" {
  name = "group-${var.unique}"
}
