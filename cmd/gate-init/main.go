//go:build linux

// Gate-init is the guest: process 1 of every sandbox. It checks the isolation from inside, runs tools and programs for
// the worker, and reports how they ended. It exits when its standard input closes, which ends all else in the container.
package main

import (
	"fmt"
	"os"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/sandbox/guest/jail"
	"github.com/buildgate/buildgate/internal/sandbox/guest/relay"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "gate-init:", err)
		os.Exit(1)
	}
}

func run() error {
	if len(os.Args) > 1 && os.Args[1] == jail.LauncherArgument {
		return jail.BeLauncher()
	}
	if len(os.Args) > 3 && os.Args[1] == relay.Argument {
		exit, err := relay.Run(os.Args[2], os.Args[3:])
		if err == nil {
			os.Exit(exit)
		}
		return err
	}
	container, err := jail.Enter()
	if err != nil {
		return err
	}
	supervisor := guest.Supervisor{SourceDir: guest.SourceDir, WorkDir: guest.WorkDir, Jail: container}
	supervisor.Serve(os.Stdin, os.Stdout)
	return nil
}
