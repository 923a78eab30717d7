// Package histories tests all the rules on one resource: through seeded random
// histories under a real CLI, and on state files that earlier releases wrote.
package histories
