package golang

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// sourcesOf sets apart the files in testdata, which are often wrong on purpose, unless they are all that there is.
func sourcesOf(job *buildgate.Job) (sources, data []string) {
	for _, p := range basics.Sources(job) {
		if kit.InFolder(p, "testdata") {
			data = append(data, p)
		} else {
			sources = append(sources, p)
		}
	}
	if len(sources) == 0 {
		return data, nil
	}
	return sources, data
}

// leftOutList names the files for the image's tool to check.
const leftOutList = kit.BinFolder + "/left-out.json"

// checkLeftOut checks, without their imports, the files that only another build has: one for another system or with
// other tags, or another module's.
func (b *build) checkLeftOut(ctx context.Context) error {
	compiled := map[string]bool{}
	for _, p := range b.Compiled {
		compiled[p] = true
	}
	b.PassedOver = slices.DeleteFunc(b.PassedOver, func(p string) bool { return compiled[p] })
	left := slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool {
		return compiled[p] || b.IsHidden(p) || buildgate.Covers(b.Job.Options.AllowUncompiled, p) || !b.inModule(p)
	})
	if !b.Succeeded() || len(compiled) == 0 || len(left) == 0 {
		return nil
	}
	list, _ := json.Marshal(left) // it holds only strings
	b.Next = []buildgate.File{{Path: leftOutList, Content: list}}
	printed, _, complaints, err := b.Run(ctx, run.Command{Argv: []string{"/opt/gate/leftout", leftOutList}, Dir: guest.WorkDir})
	if err != nil || b.Stopped() {
		return err
	}
	if !b.Succeeded() {
		b.Crashed, b.LastWords = true, fmt.Sprintf("%.500s", complaints)
	}
	type checked struct {
		Path   string
		Errors []struct {
			Line, Column int
			Message      string
		}
	}
	for file := range kit.Lines[checked](printed) {
		b.Shallow = append(b.Shallow, file.Path)
		b.Reach(api.StageBodies, []string{file.Path})
		for _, e := range file.Errors {
			b.Fail(api.Diagnostic{
				Severity: api.SeverityError, Code: name, Origin: api.OriginCompiler, Path: file.Path, Line: e.Line, Message: b.diagnoser.scrub(e.Message),
				Column: b.Column(basics, file.Path, e.Line, e.Column, func(r rune, _ int) int { return len(string(r)) }),
			})
		}
	}
	return nil
}

func (b *build) inModule(source string) bool {
	return slices.ContainsFunc(b.module.files, func(f buildgate.File) bool {
		return path.Base(f.Path) == modFile && (f.Path == modFile || strings.HasPrefix(source, path.Dir(f.Path)+"/"))
	})
}
