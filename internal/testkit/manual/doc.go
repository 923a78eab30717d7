// Package manual holds the code that the README and the pages under docs show, and
// the tests which prove that it does what they say. The tutorial's provider is in hooks.
package manual
