resource "kubernetes_secret_v1" "example" {
  metadata {
    name = "login"
  }
  data = { password = "an example password" }
}
