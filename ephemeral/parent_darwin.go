package ephemeral

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// commandLine returns the arguments of a process, or nil.
func commandLine(pid int) []string {
	// The answer is a count, the executable's path, padding, the arguments and
	// then the environment.
	answer, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(answer) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(answer[4:]), "\x00")
	args := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return args[:min(len(args), int(binary.NativeEndian.Uint32(answer)))]
}
