//go:build boringcrypto

package digest

// approvedOnly is true because FIPS 140 is the one reason to build with
// boringcrypto, which crypto/fips140 does not report.
func approvedOnly() bool { return true }
