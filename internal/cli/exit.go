package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
)

// exitCode is the error of a command that has said all there is to say.
type exitCode int

const (
	exitPassed      exitCode = 0
	exitFailed      exitCode = 1
	exitRefused     exitCode = 2
	exitFault       exitCode = 3
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// usageError is the user's to mend. Any other error of a command is the gate's fault.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func exitForStatus(status api.Status) exitCode {
	switch status {
	case api.StatusPassed:
		return exitPassed
	case api.StatusFailed:
		return exitFailed
	case api.StatusCancelled:
		return exitInterrupted
	default:
		return exitFault
	}
}

func exitForRefusal(refusal *api.Refusal) exitCode {
	if refusal.Reason == api.ReasonUnavailable {
		return exitFault // the service is down, and the request may be fine
	}
	return exitRefused
}

// exit says what went wrong, unless the command has, and returns the exit code.
func (c *console) exit(ctx context.Context, err error) int {
	if ctx.Err() != nil {
		if errors.Is(err, client.ErrLeftRunning) {
			c.say("%v", err)
		}
		c.say("interrupted")
		return int(exitInterrupted)
	}
	if err == nil {
		return int(exitPassed)
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if refusal, ok := errors.AsType[*api.Refusal](err); ok {
		c.say("refused (%s): %s", refusal.Reason, refusal.Detail)
		return int(exitForRefusal(refusal))
	}
	if errors.Is(err, errOutputClosed) {
		return int(exitInterrupted)
	}
	c.say("%v", err)
	if _, ok := errors.AsType[usageError](err); ok {
		return int(exitRefused)
	}
	return int(exitFault)
}
