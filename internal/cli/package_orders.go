package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/folder"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/executor/fetch"
	"github.com/buildgate/buildgate/internal/report"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// packageOrders works out what each argument of `gate packages add` asks of which ecosystem, before anything is fetched.
type packageOrders struct {
	toolchain string
	sources   []string
	messages  io.Writer
	orders    []packageOrder
}

type packageOrder struct {
	what string
	fill func(context.Context, *executor.Executor) ([]api.Package, error)
}

func (p *packageOrders) plan(ctx context.Context, what string) error {
	language, known := registry.Find(p.toolchain)
	if !known {
		_, refusal := registry.Toolchains().Named(p.toolchain)
		return errors.New(refusal.Detail)
	}
	info, err := os.Stat(what)
	// A bare word with --toolchain is a package's name, even beside a folder of that name.
	isPath := err == nil && (p.toolchain == "" || !info.IsDir() || filepath.IsAbs(what) || what[0] == '.' || strings.HasSuffix(what, "/"))
	if language.Feed != nil && (!isPath || !info.IsDir()) {
		usualErr := p.planUsual(language, what)
		if usualErr != nil && !isPath {
			return fmt.Errorf("%w; for another language's package, add --toolchain", usualErr)
		} else if usualErr == nil || p.planProject(ctx, what) == nil {
			return nil
		}
		return usualErr
	}
	switch {
	case isPath:
		return p.planProject(ctx, what)
	case language.Packages == nil:
		return fmt.Errorf("the toolchain %s has no package feed; its libraries go in its image", language.Name())
	}
	name, version := what, ""
	if at := strings.LastIndex(what, "@"); at > 0 {
		name, version = what[:at], what[at+1:]
	}
	want, err := language.Packages.Named(name, version)
	p.order(what, language, packages.Request{Named: want, Project: "."})
	return err
}

func (p *packageOrders) planUsual(language toolchain.Language, what string) error {
	planned, err := language.Feed.Plan(what, p.sources)
	if err == nil {
		p.orders = append(p.orders, packageOrder{what, func(ctx context.Context, e *executor.Executor) ([]api.Package, error) {
			return fetch.Add(ctx, e, language, planned, p.messages)
		}})
	}
	return err
}

// planProject reads a project as a build would, so that it needs here what it will need there.
func (p *packageOrders) planProject(ctx context.Context, what string) error {
	const plenty = 1 << 40
	policy := buildgate.DefaultPolicy()
	policy.MaxFiles, policy.MaxTotalBytes = plenty, plenty
	tree, err := folder.Read(ctx, []string{what}, folder.Options{Toolchain: p.toolchain, Policy: policy})
	if err != nil {
		return err
	}
	job := &buildgate.Job{Entry: tree.Entry}
	for _, f := range tree.Files {
		content, _ := f.Bytes() // it was encoded just now
		job.Files = append(job.Files, buildgate.NewFile(f.Path, content))
	}
	slices.SortFunc(job.Files, func(a, b buildgate.File) int { return strings.Compare(a.Path, b.Path) })
	var ordered []*packages.Ecosystem
	hasManifest := false
	for _, language := range registry.Languages {
		if p.toolchain != "" && p.toolchain != language.Name() {
			continue
		}
		hasManifest = hasManifest || slices.ContainsFunc(job.Paths(), language.IsManifest)
		switch ecosystem := language.Packages; {
		case p.toolchain == "" && isOnlyForTooling(language, job):
		case language.Feed != nil:
			known, unknown := language.Feed.Needs(job)
			for _, one := range known {
				err = errors.Join(err, p.planUsual(language, one))
			}
			for _, name := range unknown {
				_, _ = fmt.Fprintf(p.messages, "gate: no project states the version of %s; add it by name, or name its project file\n", report.Line(name))
			}
		case ecosystem != nil && !slices.Contains(ordered, ecosystem) && len(ecosystem.NeedsOf(job).Wants) > 0:
			ordered = append(ordered, ecosystem)
			p.order(what+" ("+ecosystem.Name+")", language, packages.Request{Job: job, Project: tree.Root})
		}
	}
	if !hasManifest && len(ordered) == 0 {
		return fmt.Errorf("%s has no manifest that names packages; name them, with --toolchain", what)
	}
	if len(p.orders) == 0 {
		p.orders = append(p.orders, packageOrder{what, func(context.Context, *executor.Executor) ([]api.Package, error) { return nil, nil }})
	}
	return err
}

// isOnlyForTooling reports a language whose manifests are all among a project's documentation, examples and the like.
func isOnlyForTooling(language toolchain.Language, job *buildgate.Job) bool {
	manifests := slices.DeleteFunc(job.Paths(), func(name string) bool { return !language.IsManifest(name) })
	return len(manifests) > 0 && !slices.ContainsFunc(manifests, func(name string) bool { return !buildgate.IsTooling(name) })
}

func (p *packageOrders) order(what string, language toolchain.Language, request packages.Request) {
	request.Sources, request.Messages = p.sources, p.messages
	p.orders = append(p.orders, packageOrder{what, func(ctx context.Context, e *executor.Executor) ([]api.Package, error) {
		return e.Feed(language).Add(ctx, request)
	}})
}
