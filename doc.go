// Package providerkit is the entry point.
package providerkit
