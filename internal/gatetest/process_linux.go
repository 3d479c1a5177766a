package gatetest

import "syscall"

// dieWithParent keeps a test that panics or times out from leaving processes behind.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGINT} }
