variable "unique" {}

resource "local_file" "subject" {
  filename = "${path.module}/out/${var.unique}.txt"
  content  = "text"
}
