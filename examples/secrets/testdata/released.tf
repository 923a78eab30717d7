# The v0.1.0 build of this provider applied this file, and wrote v0.1.0.tfstate.
# The dependencies fix the order in which the sandbox gives out ids.

resource "secrets_host_key" "unset" {}

resource "secrets_host_key" "empty" {
  comment    = ""
  rotation   = "1"
  depends_on = [secrets_host_key.unset]
}

resource "secrets_connector" "full" {
  name            = "etl"
  api_key         = "key-1"
  bootstrap_creds = { root = "boot-1" }
  users           = [{ name = "web", password = "pw-web" }, { name = "cron", password = "pw-cron" }]
}
