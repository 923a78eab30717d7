variable "unique" {}

variable "api" {}

# The token is in VAULT_TOKEN.
provider "vault" {
  address          = var.api
  skip_child_token = true
}

resource "vault_policy" "subject" {
  name   = "policy-${var.unique}"
  policy = <<-EOT
    path "secret/*" { capabilities = ["read"] }
  EOT
}

resource "vault_policy" "subject_other" {
  name   = "Other-${var.unique}"
  policy = "path \"other/*\" { capabilities = [\"list\"] }"
}
