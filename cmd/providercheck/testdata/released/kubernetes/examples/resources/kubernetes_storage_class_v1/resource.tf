resource "kubernetes_storage_class_v1" "example" {
  metadata {
    name = "fast"
  }
  storage_provisioner = "example.com/disk"
}
