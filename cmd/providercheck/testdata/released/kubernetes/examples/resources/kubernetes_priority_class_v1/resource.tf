resource "kubernetes_priority_class_v1" "example" {
  metadata {
    name = "urgent"
  }
  value = 100
}
