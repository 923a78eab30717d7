terraform {
  required_providers {
    hooks = { source = "example.com/providerkit/hooks" }
  }
}

resource "hooks_webhook" "subject" {
  name = "hook"
}

resource "hooks_webhook" "subject_renamed" {
  name = "other"
}
