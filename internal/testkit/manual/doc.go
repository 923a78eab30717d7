// Package manual holds the code that the pages under docs show, and
// the tests which prove that it does what they say.
package manual
