//go:build !windows

package ephemeral

import (
	"context"
	"os"
	"time"
)

// awaitParentExit reports whether the parent exited before ctx ended. Only a
// child can be waited for, but an orphan gets a new parent.
func awaitParentExit(ctx context.Context, parent int) bool {
	for os.Getppid() == parent {
		if !pause(ctx, 250*time.Millisecond) {
			return false
		}
	}
	return true
}
