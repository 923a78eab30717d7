terraform {
  required_providers {
    cluster = { source = "example.com/providerkit/cluster" }
  }
}

variable "endpoint" {
  type    = string
  default = "http://127.0.0.1:8642"
}

provider "cluster" {
  endpoint = var.endpoint
}

resource "cluster_deployment" "orders" {
  name   = "orders"
  labels = { team = "shop" }

  shards = [for _ in range(2) : {
    regions = [
      {
        name            = "west"
        auto_scaling    = { enabled = true, max_instance_size = "M60" }
        electable_specs = { instance_size = "M30", disk_size_gb = 45 } # the size to start from; the disk is rounded up
      },
      {
        name            = "east"
        read_only_specs = { node_count = 2 } # the rest is left to the server
      },
    ]
  }]
}

output "running" {
  value = cluster_deployment.orders.shards[0].regions[0].effective_electable_specs
}
