variable "unique" {}

variable "host" {}

provider "docker" {
  host = var.host
}

resource "docker_tag" "subject" {
  source_image = "busybox"
  target_image = "copy:${var.unique}"
}
