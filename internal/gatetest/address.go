package gatetest

import (
	"fmt"
	"math/rand/v2"
	"net"
)

// By default, neither Linux nor macOS picks one of these ports for a connection or for a listener on port 0.
const firstPort, lastPort = 20000, 32767

// FreeAddress returns a loopback address that nothing listens on. No test in any process gets it again until this one
// ends, so a server can take its time to start there, and can be restarted.
func FreeAddress(tb TB) string {
	tb.Helper()
	var err error
	for range 100 {
		address := fmt.Sprint("127.0.0.1:", firstPort+rand.IntN(lastPort-firstPort+1))
		if err = reserve(tb, address); err == nil {
			return address
		}
	}
	tb.Fatalf("gatetest: found no free port: %v", err)
	return ""
}

// reserve holds the UDP port as a lock on the TCP port of the same number, which must be free.
func reserve(tb TB, address string) error {
	lock, err := net.ListenPacket("udp", address)
	if err != nil {
		return err
	}
	tb.Cleanup(func() { _ = lock.Close() })
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}
