//go:build !linux

package gatetest

import "syscall"

func dieWithParent() *syscall.SysProcAttr { return nil }
