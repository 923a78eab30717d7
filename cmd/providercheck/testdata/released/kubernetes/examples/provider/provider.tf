variable "api" {}

# The API server's address is passed with -api, and its token in KUBE_TOKEN.
provider "kubernetes" {
  host = var.api
}
