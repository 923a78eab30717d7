terraform {
  required_providers {
    renewal = { source = "example.com/providerkit/renewal" }
  }
}

variable "endpoint" {
  type    = string
  default = "http://127.0.0.1:8642"
}

provider "renewal" {
  endpoint = var.endpoint
}

ephemeral "renewal_api_token" "early" {
  ttl          = "15m"
  min_lifetime = "10m"
}

resource "renewal_job" "slow" {
  token_wo = ephemeral.renewal_api_token.early.token
  delay    = "1s"
}

# Without depends_on this block would open at the start, and age while it waits.
ephemeral "renewal_api_token" "late" {
  ttl        = "15m"
  depends_on = [renewal_job.slow]
}

resource "renewal_job" "last" {
  token_wo = ephemeral.renewal_api_token.late.token

  lifecycle {
    precondition {
      condition     = timecmp(timestamp(), ephemeral.renewal_api_token.late.expires_at) < 0
      error_message = "The token expired before this job could start."
    }
  }
}
