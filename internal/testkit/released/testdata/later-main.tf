variable "generation" {
  default = 1
}

variable "password" {
  default = "wo-password"
}

variable "image" {
  default = null
}

resource "kit_thing" "x" {
  image     = var.image
  owners    = [for n in range(var.generation) : "owner-${n + 1}"]
  token_wo  = "${var.password}-0123456789"
  values_wo = { x = "wo-value" }
  auth      = [{ user = "admin", key_wo = "wo-key" }]
}
