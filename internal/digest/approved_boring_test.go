//go:build boringcrypto

package digest

import "testing"

func TestBoringCryptoUsesPBKDF2(t *testing.T) { expectApprovedOnly(t) }
