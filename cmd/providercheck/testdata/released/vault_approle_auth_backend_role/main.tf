variable "unique" {}

variable "api" {}

# The token is in VAULT_TOKEN.
provider "vault" {
  address          = var.api
  skip_child_token = true
}

resource "vault_auth_backend" "approle" {
  type = "approle"
  path = "approle-${var.unique}"
}

resource "vault_approle_auth_backend_role" "subject" {
  backend   = vault_auth_backend.approle.path
  role_name = "role-${var.unique}"
}
