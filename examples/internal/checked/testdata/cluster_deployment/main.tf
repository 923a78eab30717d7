terraform {
  required_providers {
    cluster = { source = "example.com/providerkit/cluster" }
  }
}

variable "api" {}

variable "unique" {}

provider "cluster" {
  endpoint = var.api
}

resource "cluster_deployment" "subject" {
  name   = "cluster-${var.unique}"
  shards = [{ regions = [{ name = "west" }] }]
}

resource "cluster_deployment" "subject_scaling" {
  name = "Other-${var.unique}"
  shards = [{ regions = [{
    name            = "east"
    auto_scaling    = { enabled = true, max_instance_size = "M60" }
    electable_specs = { instance_size = "M30", disk_size_gb = 45 }
    read_only_specs = { instance_size = "M40", node_count = 2 }
  }] }]
}
