variable "unique" {}

variable "api" {}

# The token is in VAULT_TOKEN.
provider "vault" {
  address          = var.api
  skip_child_token = true
}

resource "vault_mount" "transit" {
  path = "transit-${var.unique}"
  type = "transit"
}

resource "vault_transit_secret_backend_key" "subject" {
  backend          = vault_mount.transit.path
  name             = "key-${var.unique}"
  deletion_allowed = true
}
