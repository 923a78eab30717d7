# The v0.1.0 build of this provider applied this file, and wrote v0.1.0.tfstate.

resource "writeonly_vault_user" "unset" {
  name        = "released-unset"
  password_wo = "lantern-osprey-9052"
}

resource "writeonly_vault_user" "empty" {
  name                = "released-empty"
  policies            = []
  password_wo         = "lantern-osprey-9052"
  password_wo_version = 1
}

resource "writeonly_vault_user" "respelled" {
  name                = "Released-Respelled"
  policies            = ["Readers"]
  password_wo         = "lantern-osprey-9052"
  password_wo_version = 1
}

resource "writeonly_bundle" "app" {
  name      = "app"
  values_wo = { database = "meridian-fennel-6381" }
}
