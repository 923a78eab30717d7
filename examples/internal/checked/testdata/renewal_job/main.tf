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
  # A job has no name. Any use of var.unique lets many be made at once.
  token_wo = var.unique != "" ? ephemeral.renewal_api_token.token.token : null
}
