variable "api" {}

# The API server's address is passed with -api. It must allow anonymous requests.
provider "kubernetes" {
  host = var.api
}
