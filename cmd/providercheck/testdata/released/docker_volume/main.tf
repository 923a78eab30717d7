variable "unique" {}

variable "host" {}

provider "docker" {
  host = var.host
}

resource "docker_volume" "subject" {
  name = "volume-${var.unique}"
}
