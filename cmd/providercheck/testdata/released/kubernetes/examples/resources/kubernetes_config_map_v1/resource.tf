resource "kubernetes_config_map_v1" "example" {
  metadata {
    name = "settings"
  }
  data = { host = "db" }
}
