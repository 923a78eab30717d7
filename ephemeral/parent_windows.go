package ephemeral

import (
	"context"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// awaitParentExit reports whether the parent exited before ctx ended.
func awaitParentExit(ctx context.Context, parent int) bool {
	process, err := os.FindProcess(parent)
	if err != nil {
		return false
	}
	exited := make(chan struct{})
	go func() {
		if _, err := process.Wait(); err == nil {
			close(exited)
		}
	}()
	return await(ctx, exited)
}

// commandLine returns the arguments of a process, or nil.
func commandLine(pid int) []string {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return nil
	}
	defer func() { _ = windows.CloseHandle(process) }()

	// The answer is a header that points to the text after it.
	answer := new(struct {
		header windows.NTUnicodeString
		_      [1 << 15]uint16
	})
	err = windows.NtQueryInformationProcess(process, windows.ProcessCommandLineInformation, unsafe.Pointer(answer), uint32(unsafe.Sizeof(*answer)), nil)
	if err != nil {
		return nil
	}
	args, _ := windows.DecomposeCommandLine(answer.header.String())
	return args
}
