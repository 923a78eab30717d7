terraform {
  required_providers {
    renewal = { source = "example.com/providerkit/renewal" }
  }
}

variable "api" {}

variable "unique" {}

provider "renewal" {
  endpoint = var.api
}

ephemeral "renewal_api_token" "token" {
  ttl = "15m"
}

resource "renewal_job" "subject" {
  token_wo = ephemeral.renewal_api_token.token.token
}
