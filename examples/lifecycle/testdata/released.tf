# The v0.3.0 build of this provider applied this file, and wrote v0.3.0.tfstate.

resource "lifecycle_cache" "released" {
  name          = "carts"
  size_gb       = 2
  labels        = { tier = "gold" }
  force_destroy = true
  timeouts      = { create = "5m" }
}
