// Package relay is the inner end of an errand's only way out. Its container has no network, so a port on its loopback
// leads to a socket in its folder, where the gate's own proxy listens.
package relay

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
)

const (
	// Argument, as gate-init's first, has it call [Run] with the others.
	Argument = "relay"
	// Address is where the errand finds the proxy.
	Address = "127.0.0.1:3128"
)

// Run relays to a socket while a command runs, and returns the command's exit code.
func Run(socket string, command []string) (int, error) {
	listener, err := net.Listen("tcp", Address)
	if err != nil {
		return 0, err
	}
	go func() {
		for {
			inner, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				outer, err := net.Dial("unix", socket)
				if err != nil {
					_, _ = os.Stderr.WriteString("the gate's proxy cannot be reached: " + err.Error() + "\n")
					_ = inner.Close()
					return
				}
				Join(inner, outer)
			}()
		}
	}()
	// The errand ends with the gate that started it, which holds this connection.
	held, err := net.Dial("unix", socket)
	if err != nil {
		return 0, err
	}
	go func() {
		_, _ = io.Copy(io.Discard, held)
		os.Exit(1)
	}()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	err = cmd.Run()
	if ended, ok := errors.AsType[*exec.ExitError](err); ok {
		return max(ended.ExitCode(), 1), nil
	}
	return 0, err
}

// Join passes each side what the other sends until one of them ends, and then closes both.
func Join(a, b io.ReadWriteCloser) {
	ended := make(chan struct{}, 2)
	pass := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from)
		ended <- struct{}{}
	}
	go pass(a, b)
	go pass(b, a)
	<-ended
	_, _ = a.Close(), b.Close()
}
