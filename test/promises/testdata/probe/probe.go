// This file is laid over a command's package main, and makes it print its commands and flags as JSON Lines instead of
// running. Help would not do: it leaves out hidden flags, and shows words such as FILE in place of types.
package main

import (
	"encoding/json"
	"os"
	"runtime"
	"strconv"
	"strings"
	_ "unsafe" // for go:linkname

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Cobra calls this hook with the root command before it does anything else. It has no public way to hand that over.
//
//go:linkname probeHook github.com/spf13/cobra.preExecHookFn
var probeHook func(*cobra.Command)

func init() {
	probeHook = func(root *cobra.Command) {
		root.InitDefaultCompletionCmd()
		probeCommand(root)
		os.Exit(0)
	}
}

type probeEntry struct {
	Name      string `json:"name"`
	Shorthand string `json:"shorthand,omitempty"`
	Type      string `json:"type"`
	Default   string `json:"default"`
	Bare      string `json:"bare,omitempty"` // the value of a flag that is given without one
	Variable  string `json:"variable,omitempty"`
	Required  bool   `json:"required,omitempty"`
}

func probeCommand(cmd *cobra.Command) {
	out := json.NewEncoder(os.Stdout)
	_ = out.Encode(probeEntry{Name: cmd.CommandPath(), Type: "command"})
	cmd.InitDefaultHelpFlag() // it also merges in the parents' flags
	cmd.InitDefaultVersionFlag()
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		_ = out.Encode(probeEntry{
			Name: cmd.CommandPath() + " --" + flag.Name, Shorthand: flag.Shorthand,
			Type:    strings.TrimSuffix(flag.Value.Type(), "64"), // a user cannot tell int from int64
			Default: probeDefault(flag), Bare: flag.NoOptDefVal, Variable: probeVariable(cmd, flag),
			Required: len(flag.Annotations[cobra.BashCompOneRequiredFlag]) > 0,
		})
	})
	for _, child := range cmd.Commands() {
		probeCommand(child)
	}
}

// probeDefault names what a default takes from the machine. The test's environment does that for folders.
func probeDefault(flag *pflag.Flag) string {
	if flag.Name == "concurrency" && flag.DefValue == strconv.Itoa(runtime.NumCPU()) {
		return "$CPUS"
	}
	start, ok := strings.CutSuffix(flag.DefValue, "-"+strconv.Itoa(os.Geteuid()))
	if ok && start != "" {
		return start + "-$UID"
	}
	return flag.DefValue
}

// probeVariable returns the flag's variable, if setting that changes the flag by the time the command would run.
func probeVariable(cmd *cobra.Command, flag *pflag.Flag) string {
	variable := "GATE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
	before, changed := flag.Value.String(), flag.Changed
	_ = os.Setenv(variable, probeOtherValue(flag))
	probePrepare(cmd)
	_ = os.Unsetenv(variable)
	flag.Changed = changed // a subcommand shares the flag
	if flag.Value.String() == before {
		return ""
	}
	return variable
}

func probeOtherValue(flag *pflag.Flag) string {
	now := flag.Value.String()
	if flag.Value.Type() == "bool" {
		return strconv.FormatBool(now != "true")
	}
	value := "41"
	if strings.HasPrefix(now, value) {
		value = "43"
	}
	if flag.Value.Type() == "duration" {
		return value + "s"
	}
	return value
}

// probePrepare calls the hooks that cobra would call before the command. Their complaints about values do not matter.
func probePrepare(cmd *cobra.Command) {
	for owner := cmd; owner != nil; owner = owner.Parent() {
		if owner.PersistentPreRunE != nil {
			_ = owner.PersistentPreRunE(cmd, nil)
			break
		}
	}
	if cmd.PreRunE != nil {
		_ = cmd.PreRunE(cmd, nil)
	}
}
