//go:build !boringcrypto

package digest

import "crypto/fips140"

// approvedOnly reports whether the program may use only algorithms that FIPS 140 approves.
func approvedOnly() bool { return fips140.Enabled() }
