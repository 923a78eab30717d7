resource "random_password" "example" {
  length = 16
}
