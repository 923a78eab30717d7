variable "unique" {}

variable "api" {}

# The token is in VAULT_TOKEN.
provider "vault" {
  address          = var.api
  skip_child_token = true
}

resource "vault_mount" "subject" {
  path = "kv-${var.unique}"
  type = "kv"
}
