variable "unique" {}

variable "api" {}

# The token is in VAULT_TOKEN.
provider "vault" {
  address          = var.api
  skip_child_token = true
}

resource "vault_password_policy" "subject" {
  name   = "policy-${var.unique}"
  policy = "length = 20\nrule \"charset\" { charset = \"abcde\" }"
}

resource "vault_password_policy" "subject_longer" {
  name   = "policy-${var.unique}"
  policy = "length = 30\nrule \"charset\" { charset = \"abcde\" }"
}
