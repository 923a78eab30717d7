variable "unique" {}

resource "tls_private_key" "key" {
  algorithm = "ECDSA"
}

resource "tls_cert_request" "subject" {
  private_key_pem = tls_private_key.key.private_key_pem

  subject {
    common_name = var.unique
  }
}
