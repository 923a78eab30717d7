//go:build !windows && !darwin

package ephemeral

import (
	"fmt"
	"os"
	"strings"
)

// commandLine returns the arguments of a process, or nil.
func commandLine(pid int) []string {
	args, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	if err != nil {
		return nil
	}
	return strings.Split(string(args), "\x00")
}
