resource "kubernetes_ingress_class_v1" "example" {
  metadata {
    name = "edge"
  }
  spec {
    controller = "example.com/ingress"
  }
}
