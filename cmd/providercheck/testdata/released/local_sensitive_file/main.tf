variable "unique" {}

resource "local_sensitive_file" "subject" {
  filename = "${path.module}/out/${var.unique}.txt"
  content  = "not-for-the-log"
}
