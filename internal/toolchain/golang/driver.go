package golang

import (
	"context"
	"fmt"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// Backend builds in sandboxes of images/go-build.
var Backend = toolchain.Backend{
	Image: toolchain.Image{Folder: "go-build", Bases: []toolchain.Base{toolchain.GoBase}, Environment: []string{"LANG=C.UTF-8"}},
	Open:  func(config toolchain.Config) toolchain.Driver { return driver{config} },
}

const compilers = "compiler"

// driver runs the go command. The fast lane does so in a sandbox that the tenant's next build gets after a reset, so
// that no embed or include can reach an earlier submission. The full lane does the same in a sandbox that serves once.
type driver struct{ config toolchain.Config }

// Contents implements toolchain.Driver.
func (driver) Contents() toolchain.Contents { return toolchain.Contents{SDK: Version} }

// Refresh implements toolchain.Driver.
func (driver) Refresh() {}

// Pools implements toolchain.Driver.
func (d driver) Pools() []toolchain.Pool {
	size := min(d.config.Warm, d.config.MaxCompilers)
	return []toolchain.Pool{{Name: compilers, Size: size, Max: d.config.MaxCompilers, Resident: true, Reset: true}}
}

// Compile implements toolchain.Driver.
func (driver) Compile(ctx context.Context, bench toolchain.Bench) (toolchain.Built, error) {
	job := bench.Job()
	m, refusal := findModule(job)
	if refusal != nil {
		return toolchain.Built{}, refusal // it was admitted, so this is the gate's fault
	}
	b := &build{job: job, module: m, diagnoser: &diagnoser{module: m, lines: map[string][]string{}}}
	b.Compilation = buildgate.Compilation{Sources: m.sources, HowToInclude: howToInclude}
	sandbox, err := bench.Take(ctx, toolchain.Claim{Pool: compilers, Limits: bench.Limits(), Unused: job.Lane == api.LaneFull})
	if err != nil {
		return toolchain.Built{}, err
	}
	b.sandbox = sandbox
	defer func() { sandbox.Release(err == nil && job.Lane == api.LaneFast && b.Exit != nil) }()
	err = b.compile(ctx)
	b.dropLastWords()
	b.Output, b.Truncated = diagnostics.Print(b.Diagnostics, job.MaxOutput, asPrinted)
	return b.Built, err
}

func asPrinted(d api.Diagnostic) string {
	if d.Line == 0 {
		return d.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", d.Path, d.Line, d.Column, d.Message)
}
