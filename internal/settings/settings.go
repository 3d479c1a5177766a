// Package settings makes every setting both a flag and an environment variable: --redis-url is GATE_REDIS_URL.
package settings

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/buildgate"
)

const variableKey = "variable"

// Variable returns the name of a flag's variable.
func Variable(flag string) string {
	return "GATE_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// Bind makes settings of the flags that declare adds. Each is named in its help, and read by [FromEnv].
func Bind(flags *pflag.FlagSet, declare func(*pflag.FlagSet)) {
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	declare(own)
	own.VisitAll(func(f *pflag.Flag) {
		variable := Variable(f.Name)
		f.Usage += " [" + variable + "]"
		f.Annotations = map[string][]string{variableKey: {variable}}
		flags.AddFlag(f)
	})
}

// IsSetting reports a flag that [Bind] made.
func IsSetting(f *pflag.Flag) bool { return f.Annotations[variableKey] != nil }

// FromEnv sets each bound flag that the command line left alone from its variable. An empty variable counts as unset.
func FromEnv(flags *pflag.FlagSet) error {
	var errs []error
	flags.VisitAll(func(f *pflag.Flag) {
		for _, variable := range f.Annotations[variableKey] {
			if value := os.Getenv(variable); value != "" && !f.Changed {
				if err := f.Value.Set(value); err != nil {
					errs = append(errs, fmt.Errorf("%s=%q is not a valid %s", variable, value, f.Value.Type()))
				}
			}
		}
	})
	return errors.Join(errs...)
}

// DefaultLimits binds a build's default limits. Workers need them too, since they size the warm sandboxes.
func DefaultLimits(flags *pflag.FlagSet, p *buildgate.Policy) {
	Bind(flags, func(f *pflag.FlagSet) {
		d := &p.Defaults
		f.Int64Var(&d.TimeoutMS, "default-timeout-ms", d.TimeoutMS, "a build's time limit, unless it asks for another")
		f.Int64Var(&d.MemoryMB, "default-memory-mb", d.MemoryMB, "a build's memory limit, unless it asks for another")
		f.Float64Var(&d.CPUs, "default-cpus", d.CPUs, "a build's CPU limit, unless it asks for another")
		f.Int64Var(&d.Pids, "default-pids", d.Pids, "a build's process limit, unless it asks for another")
	})
}

// Policy binds all of p but the webhook allowlist, with its present values as the defaults.
func Policy(flags *pflag.FlagSet, p *buildgate.Policy) {
	DefaultLimits(flags, p)
	Bind(flags, func(f *pflag.FlagSet) {
		c := &p.Ceilings
		f.Int64Var(&c.TimeoutMS, "max-timeout-ms", c.TimeoutMS, "the highest time limit that a build or run may ask for")
		f.Int64Var(&c.MemoryMB, "max-memory-mb", c.MemoryMB, "the highest memory limit that a build may ask for")
		f.Float64Var(&c.CPUs, "max-cpus", c.CPUs, "the highest CPU limit that a build may ask for")
		f.Int64Var(&c.Pids, "max-pids", c.Pids, "the highest process limit that a build may ask for")
		f.DurationVar(&p.RunTimeout, "default-run-timeout", p.RunTimeout, "a program's time limit, unless it asks for another")
		f.Int64Var(&p.MaxFiles, "max-files", p.MaxFiles, "files in a submission")
		f.Int64Var(&p.MaxFileBytes, "max-file-bytes", p.MaxFileBytes, "bytes in one file")
		f.Int64Var(&p.MaxTotalBytes, "max-total-bytes", p.MaxTotalBytes, "bytes in all of a submission's files")
		f.Int64Var(&p.MaxPathBytes, "max-path-bytes", p.MaxPathBytes, "bytes in a path")
		f.Int64Var(&p.MaxPathDepth, "max-path-depth", p.MaxPathDepth, "segments in a path")
		f.Int64Var(&p.MaxDiagnostics, "max-diagnostics", p.MaxDiagnostics, "diagnostics listed in a result")
		f.Int64Var(&p.MaxOutputBytes, "max-output-bytes", p.MaxOutputBytes, "bytes of output kept in a result")
		f.Int64Var(&p.MaxStackMB, "max-stack-mb", p.MaxStackMB, "the highest stack limit that a program may ask for")
		f.Int64Var(&p.MaxProgramOutputBytes, "max-program-output-bytes", p.MaxProgramOutputBytes, "the highest output limit that a program may ask for")
		f.BoolVar(&p.DisableBuildLogic, "disable-build-logic", p.DisableBuildLogic, "refuse submissions with targets, tasks or imports")
		f.BoolVar(&p.DisableRun, "disable-run", p.DisableRun, "refuse to run programs and tests")
	})
}
