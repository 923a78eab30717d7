// Package released opens the state files that earlier releases wrote, for one
// resource that has every rule.
package released
