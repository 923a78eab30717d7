// Package histories tests the rules on generated schemas, through seeded random
// histories under a real CLI.
package histories
