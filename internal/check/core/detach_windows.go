package core

import (
	"os/exec"
	"syscall"
)

// detach keeps a console's Ctrl-C from the CLI. Windows cannot interrupt one
// process, so a cancelled CLI runs on until it ends or is killed.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	cmd.Cancel = func() error { return nil }
}
