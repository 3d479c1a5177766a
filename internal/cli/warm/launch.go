package warm

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// listenerFD is where the process finds its socket: the first descriptor after the standard streams.
const listenerFD = 3

// launch is all that a process is started with. One that was started otherwise is replaced.
type launch struct {
	binary    string
	args, env []string
	key       string
}

func newLaunch(args []string, env ...string) (launch, error) {
	binary, err := os.Executable()
	if err != nil {
		return launch{}, err
	}
	info, err := os.Stat(binary)
	if err != nil {
		return launch{}, err
	}
	l := launch{binary: binary, args: args, env: append(environment(), env...)}
	inode := info.Sys().(*syscall.Stat_t).Ino
	identity := fmt.Appendf(nil, "%d %d %d %q %q %q", inode, info.Size(), info.ModTime().UnixNano(), l.args, l.env, dockerConfig())
	l.key = fmt.Sprintf("%x", sha256.Sum256(identity))
	return l, nil
}

// environment returns only the variables that choose the engine and the user's folders, with their paths made absolute.
func environment() []string {
	env := []string{} // with nil, the process would inherit all
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		socket, isSocket := strings.CutPrefix(value, "unix://")
		switch {
		case value == "":
		case slices.Contains([]string{"HOME", "TMPDIR", "DOCKER_CONFIG", "DOCKER_CERT_PATH"}, name):
			env = append(env, name+"="+absolute(value))
		case name == "DOCKER_HOST" && isSocket:
			env = append(env, name+"=unix://"+absolute(socket))
		case name == "XDG_CACHE_HOME", strings.HasPrefix(name, "SSL_CERT_"), strings.HasPrefix(name, "DOCKER_"), strings.HasSuffix(strings.ToUpper(name), "_PROXY"):
			env = append(env, variable)
		}
	}
	slices.Sort(env)
	return env
}

// dockerConfig returns the file in which `docker context use` chooses another engine.
func dockerConfig() []byte {
	folder := cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(os.Getenv("HOME"), ".docker"))
	content, _ := os.ReadFile(filepath.Join(folder, "config.json")) // there need be none
	return content
}

// absolute leaves a path as it is if there is no working folder, in which case it names nothing.
func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// start starts the process with nothing of the command's: not its streams, terminal, process group or working folder.
func (l launch) start(listener *os.File) error {
	keepDescriptorsFromChildren()
	cmd := exec.Command(l.binary, append(slices.Clone(l.args), l.key)...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = "/", l.env, []*os.File{listener}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

// keepDescriptorsFromChildren covers those that the command inherited, such as a shell's 4>&1, which Go would pass on.
func keepDescriptorsFromChildren() {
	open, _ := os.ReadDir("/dev/fd") // as many as can be listed
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
