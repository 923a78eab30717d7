variable "unique" {}

variable "api" {}

# The token is in VAULT_TOKEN.
provider "vault" {
  address          = var.api
  skip_child_token = true
}

resource "vault_mount" "kv" {
  path    = "kv-${var.unique}"
  type    = "kv"
  options = { version = "2" }
}

resource "vault_kv_secret_v2" "subject" {
  mount     = vault_mount.kv.path
  name      = "secret-${var.unique}"
  data_json = jsonencode({ user = "one" })
}
