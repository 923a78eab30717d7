// Package upgrade holds the test that takes every rule from a release of a
// provider without it to one with it, under a real CLI.
package upgrade
