package cli

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/api"
)

// launchFlags say how run and test start the program. Their names begin with "run" where the build has a flag of that name.
type launchFlags struct {
	launch  api.Launch
	cpuTime time.Duration
	env     []string
}

func bindLaunch(f *pflag.FlagSet) *launchFlags {
	l := &launchFlags{}
	f.Int64Var(&l.launch.MemoryMB, "run-memory-mb", 0, "the program's memory limit; the build's by default")
	f.DurationVar(&l.cpuTime, "cpu-time", 0, "the program's limit on processor time, such as 500ms")
	f.Int64Var(&l.launch.StackMB, "stack-mb", 0, "the program's stack; 256 by default, and less in a managed runtime")
	f.Int64Var(&l.launch.OutputBytes, "output-bytes", 0, "stop the program once it has printed more than this")
	f.StringVar(&l.launch.Entry, "run-entry", "", "the program to start where there are several, as a `PATH` in the submission")
	f.StringArrayVar(&l.env, "env", nil, "a variable for the program, as `NAME=VALUE`")
	return l
}

func (l *launchFlags) read() (api.Launch, error) {
	launch := l.launch
	launch.CPUMS, launch.Env = milliseconds(l.cpuTime), map[string]string{}
	for _, variable := range l.env {
		name, value, ok := strings.Cut(variable, "=")
		if !ok || !utf8.ValidString(variable) {
			return launch, usagef("--env %q must be NAME=VALUE, in UTF-8", name)
		}
		launch.Env[name] = value
	}
	return launch, nil
}
