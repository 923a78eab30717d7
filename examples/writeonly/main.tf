terraform {
  required_providers {
    writeonly = { source = "example.com/providerkit/writeonly" }
  }
}

variable "endpoint" {
  type    = string
  default = "http://127.0.0.1:8642"
}

# A literal, or a variable that is merely sensitive, would be in a saved plan.
variable "password" {
  type      = string
  ephemeral = true
}

variable "vault_users" {
  description = "Users to create in the Vault that VAULT_ADDR and VAULT_TOKEN name."
  type        = set(string)
  default     = []
}

provider "writeonly" {
  endpoint = var.endpoint
}

resource "writeonly_bundle" "app" {
  name      = "app"
  values_wo = { database = var.password, cache = null }
}

resource "terraform_data" "mount" {
  for_each = writeonly_bundle.app.keys
  input    = "/run/secrets/${each.key}"
}

resource "writeonly_vault_user" "service" {
  for_each    = var.vault_users
  name        = each.key
  policies    = ["app"]
  password_wo = var.password
}
