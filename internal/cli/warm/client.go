package warm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// patience bounds the wait for a process to greet a command, or to stop its build.
const patience = 20 * time.Second

var errEnded = errors.New("the process that keeps the sandboxes warm ended before the build did; it was stopped or killed")

// Client builds in the user's process, which it starts if need be. It never talks to the engine itself.
type Client struct {
	// Args make this binary call [Serve], with the key that is added as the last argument. Their paths are absolute.
	Args []string
	// Env holds the settings that arguments would expose.
	Env []string
	// WorkspaceRoot is the one that Args name.
	WorkspaceRoot string
	KeepFor       time.Duration
	Warnings      io.Writer

	files []api.File
}

// BuildJSON builds a submission as the local gate does.
func (c *Client) BuildJSON(ctx context.Context, body []byte) (api.Build, error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return api.Build{}, fmt.Errorf("GATE_KEEP_WARM: %w", err)
	}
	defer func() { _ = conn.Close() }()
	// An interrupted command still waits for the answer, which comes once the build has stopped.
	defer context.AfterFunc(ctx, func() {
		_ = conn.CloseWrite()
		_ = conn.SetDeadline(time.Now().Add(patience))
	})()
	got, err := c.exchange(ctx, conn, order{Submission: body, KeepFor: c.KeepFor, Watched: buildgate.ProgressWatcher(ctx) != nil})
	switch {
	case err != nil || ctx.Err() != nil:
		return api.Build{}, cmp.Or(ctx.Err(), errEnded)
	case got.Refusal != nil:
		return api.Build{}, got.Refusal
	case got.Fault != "":
		return api.Build{}, errors.New(got.Fault)
	}
	c.files = got.Files
	return got.Build, nil
}

// Files returns those of the last build.
func (c *Client) Files(context.Context, string) ([]api.File, error) { return c.files, nil }

func (c *Client) exchange(ctx context.Context, conn net.Conn, o order) (outcome, error) {
	if err := json.NewEncoder(conn).Encode(o); err != nil {
		return outcome{}, err
	}
	answers := json.NewDecoder(conn)
	for {
		var next answer
		if err := answers.Decode(&next); err != nil {
			return outcome{}, err
		}
		if next.Outcome != nil {
			return *next.Outcome, nil
		}
		if next.Progress != nil {
			buildgate.TellProgress(ctx, *next.Progress)
			continue
		}
		_, _ = io.WriteString(c.Warnings, next.Warning)
	}
}

// connect returns a connection to a process that has agreed to build, and so will not end for idleness or a successor.
func (c *Client) connect(ctx context.Context) (*net.UnixConn, error) {
	launch, err := newLaunch(c.Args, c.Env...)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(socketFolder(), 0o700); err != nil {
		return nil, err
	}
	sockets, err := lockSockets(ctx)
	if err != nil {
		return nil, err
	}
	defer sockets.unlock()
	conns, err := sockets.dialAll()
	if err != nil {
		return nil, err
	}
	for i, conn := range conns {
		if accepts(ctx, conn, launch.key) {
			closeAll(conns[i+1:])
			return conn, nil
		}
		_ = conn.Close()
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return c.start(ctx, sockets, launch)
}

// start connects before the process starts, so there is no wait for it to listen, and it always gets a first connection.
func (c *Client) start(ctx context.Context, sockets sockets, launch launch) (*net.UnixConn, error) {
	listener, path, err := sockets.listen(c.WorkspaceRoot)
	if err != nil {
		return nil, err
	}
	conn, err := dial(path)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	if err := errors.Join(launch.start(listener), listener.Close()); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	if !accepts(ctx, conn, launch.key) {
		return nil, errors.Join(fmt.Errorf("%s was started to keep the sandboxes, and did not answer", launch.binary), conn.Close())
	}
	return conn, nil
}

// accepts reports whether the process will build for this key. One that hangs up or says nothing will not.
func accepts(ctx context.Context, conn net.Conn, key string) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if json.NewEncoder(conn).Encode(hello{Key: key}) != nil {
		return false
	}
	var reply greeting
	return json.NewDecoder(conn).Decode(&reply) == nil && reply.Accepted
}

// Stop ends the user's processes with their builds, and returns once they have removed their sandboxes.
func Stop(ctx context.Context) error {
	sockets, err := lockSockets(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	conns, err := sockets.dialAll()
	sockets.unlock()
	if err != nil {
		return err
	}
	defer closeAll(conns)
	for _, conn := range conns {
		_ = json.NewEncoder(conn).Encode(hello{Stop: true}) // it may be ending already
	}
	// Removing a container can take the engine a minute.
	ctx, cancel := context.WithTimeout(ctx, time.Minute+patience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { closeAll(conns) })()
	for _, conn := range conns {
		_, _ = io.Copy(io.Discard, conn) // a reset also says that it has exited
	}
	if ctx.Err() != nil {
		return errors.New("the process that keeps the sandboxes warm has not ended; it is listed as `gate keep-warm`")
	}
	Tidy(ctx) // one that was being killed may still have taken the connection
	return nil
}

// Tidy removes what killed processes have left. It makes nothing, and gives way to a command that is busy with them.
func Tidy(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	sockets, err := lockSockets(ctx)
	if err != nil {
		return
	}
	defer sockets.unlock()
	conns, _ := sockets.dialAll()
	closeAll(conns)
}
