package gatetest

import (
	"path/filepath"
	"syscall"
)

// SwitchTo restarts the API from another folder of binaries, such as a release's, with these settings over its present
// ones. Workers that are added later come from that folder too.
func (s *Stack) SwitchTo(binaries string, apiEnv ...string) {
	s.tb.Helper()
	s.API.Stop(syscall.SIGINT)
	s.binaries = binaries
	s.API.path = filepath.Join(binaries, "gate-api")
	s.API.env = append(s.API.env, apiEnv...)
	s.API.Restart()
	s.WaitReady()
}
