terraform {
  required_providers {
    secrets = { source = "example.com/providerkit/secrets" }
  }
}

variable "endpoint" {
  type    = string
  default = "http://127.0.0.1:8642"
}

provider "secrets" {
  endpoint = var.endpoint
}

resource "secrets_connector" "billing" {
  name            = "billing"
  api_key         = "example-key"                    # an edit is sent once
  bootstrap_creds = { root = "example-first-login" } # an edit plans nothing

  users = [
    { name = "writer", password = "example-writer-password" },
    { name = "reader", password = "example-reader-password" },
  ]
}

resource "secrets_host_key" "gateway" {
  rotation = "1" # an edit makes a new key
}

output "host_key" {
  value     = secrets_host_key.gateway.key
  sensitive = true
}
