// Package checked has the test that runs providercheck on each example resource.
package checked
