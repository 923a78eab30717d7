variable "generation" {
  default = 1
}

variable "password" {
  default = "wo-password"
}

resource "kit_thing" "x" {
  name        = "Main"
  engine      = "8"
  category    = "A"
  performance = "low"
  size        = 10
  labels      = { a = "1", b = "2" }
  api_key     = "key-0001"
  licence     = "licence-0001"
  bootstrap   = { k = "boot" }
  rotation    = var.generation

  password_wo       = var.password
  seal_wo           = "wo-seal"
  join_wo           = "wo-join"
  values_wo         = { x = "wo-value", y = null }
  values_wo_version = var.generation

  users = [
    { name = "a", password = "password-a", invite = "invite-a", quota = 9, token_wo = "wo-token" },
    { name = "b \"é\"", password = "password-b", token_wo = "wo-token" },
    { name = "c" },
  ]

  mounts {
    name     = "m"
    password = "password-m"
  }
}
