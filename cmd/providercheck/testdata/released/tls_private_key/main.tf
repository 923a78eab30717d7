resource "tls_private_key" "subject" {
  algorithm = "ECDSA"
}

resource "tls_private_key" "subject_ed25519" {
  algorithm = "ED25519"
}
