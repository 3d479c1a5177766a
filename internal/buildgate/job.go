// Package buildgate has what the gate's rules are about: a job, the operator's policy, and what was observed. The rules
// are in the packages below it. None of them knows HTTP, Redis or Docker, or more of a language than its options' names.
package buildgate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/buildgate/buildgate/api"
)

// Builder turns a job into a result. A failed build is a result. An error means that the gate is at fault (see
// [FaultResult]), that ctx ended, or a [*HandOver].
type Builder interface {
	// Build passes the start of the build's output to live as it is printed, in order, if live is not nil. What it
	// passes is a prefix of the result's Output, and is bounded. live must not block. See also [WatchRun].
	Build(ctx context.Context, job *Job, live func(text string)) (api.Result, error)
}

type runWatcherKey struct{}

// WatchRun returns a context in which a [Builder] passes the start of a run's standard output to live, as it does the
// build's. It passes nothing of a job that has hidden files, and nothing of cases or a suite.
func WatchRun(ctx context.Context, live func(text string)) context.Context {
	return context.WithValue(ctx, runWatcherKey{}, live)
}

// RunWatcher returns the function that [WatchRun] was given, or nil.
func RunWatcher(ctx context.Context) func(text string) {
	live, _ := ctx.Value(runWatcherKey{}).(func(string))
	return live
}

// HandOver says that the fast lane is unsure of a job, which must be built again with Lane set to the full lane.
type HandOver struct {
	// Reason is one of a few fixed words, for the metrics. Detail is for the log.
	Reason, Detail string
}

func (h *HandOver) Error() string { return "the build needs the full lane: " + h.Detail }

// Job is an admitted submission, whole: its base is merged in and its defaults are filled. Its JSON form, which leaves
// out the files' contents, is a stored format.
type Job struct {
	Tenant    string            `json:"tenant"`
	Toolchain string            `json:"toolchain"`
	Ref       string            `json:"ref,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	Files     []File            `json:"files"` // sorted by path
	Entry     string            `json:"entry,omitempty"`
	Options   Options           `json:"options"`
	Limits    api.Limits        `json:"limits"`
	Run       *api.Run          `json:"run,omitempty"`
	Tests     *Tests            `json:"tests,omitempty"`
	Webhook   string            `json:"webhook,omitempty"`
	Foreign   *Foreign          `json:"foreign,omitempty"`
	// IsScript marks the job of a [Checker] whose one file is a script.
	IsScript bool `json:"is_script,omitempty"`

	Base    string   `json:"base,omitempty"`
	Protect []string `json:"protect,omitempty"`
	Owners  []Owner  `json:"owners,omitempty"` // the first that matches counts
	// Changed are the paths in which it differs from its base, sorted.
	Changed []string `json:"changed,omitempty"`
	History History  `json:"history,omitzero"`
	// Idle says that it is a round which changes nothing that is built.
	Idle bool `json:"idle,omitempty"`
	// Baseline is what the base's diagnostics were. It is nil if there is no base, or the base had not ended.
	Baseline *Baseline `json:"baseline,omitempty"`

	Lane       api.Lane       `json:"lane"` // fast or full: the lane to try
	BuildLogic api.BuildLogic `json:"build_logic"`
	Sources    int            `json:"sources"` // how many of the files are source files
	// Depth is how deeply the sources are checked, in a language that leaves a choice.
	Depth api.Depth `json:"depth,omitempty"`
	// EveryLanguage says that no toolchain was named, so that each other language among the files is one of Parts.
	EveryLanguage bool   `json:"every_language,omitempty"`
	Parts         []Part `json:"parts,omitempty"`
	// Stray marks the job of a part that is.
	Stray bool `json:"-"`
	// OtherSources are the paths of the sources that are neither the toolchain's nor a part's, sorted.
	OtherSources []string `json:"other_sources,omitempty"`
	// NoPackages says that, unless it has build logic or a suite, it takes nothing from the feed.
	NoPackages bool `json:"no_packages,omitempty"`
	// MaxDiagnostics and MaxOutput are the operator's bounds on the result.
	MaxDiagnostics int `json:"max_diagnostics"`
	MaxOutput      int `json:"max_output"`
}

// Options are a job's options, with the defaults filled.
type Options struct {
	Lane             api.Lane `json:"lane"` // auto or full: the lane asked for
	Cache            bool     `json:"cache"`
	WarningsAsErrors bool     `json:"warnings_as_errors,omitempty"`
	AllErrors        bool     `json:"all_errors,omitempty"`
	AllowUncompiled  []string `json:"allow_uncompiled,omitempty"`
	TypeCheck        bool     `json:"type_check,omitempty"`
	SyntaxOnly       bool     `json:"syntax_only,omitempty"`
	Standard         string   `json:"standard,omitempty"`
	Defines          []string `json:"defines,omitempty"`

	Project ProjectOptions `json:"project,omitzero"`
}

// Unusual returns those that differ from the defaults.
func (o Options) Unusual() api.Options {
	unless := func(usual, value bool) *bool {
		if value == usual {
			return nil
		}
		return &value
	}
	options := api.Options{
		Cache: unless(true, o.Cache), WarningsAsErrors: unless(false, o.WarningsAsErrors), AllErrors: unless(false, o.AllErrors),
		TypeCheck: unless(false, o.TypeCheck), SyntaxOnly: unless(false, o.SyntaxOnly), Standard: o.Standard,
		Defines: append([]string(nil), o.Defines...), AllowUncompiled: append([]string(nil), o.AllowUncompiled...),
		Framework: o.Project.Framework, Unsafe: unless(false, o.Project.Unsafe),
		ImplicitUsings: unless(true, !o.Project.NoImplicitUsings), Nullable: unless(true, !o.Project.NoNullable),
	}
	if o.Lane == api.LaneFull {
		options.Lane = o.Lane
	}
	return options
}

// File is a file with a clean, relative path.
type File struct {
	Path   string `json:"path"`
	Author string `json:"author,omitempty"`
	Hidden bool   `json:"hidden,omitempty"`
	Digest string `json:"digest"` // the SHA-256 of Content, in hex
	// Size is that of Content.
	Size int `json:"size,omitempty"`
	// Inert says that admission does not need this file's content.
	Inert   bool   `json:"inert,omitempty"`
	Content []byte `json:"-"`
}

// NewFile returns a file with its digest.
func NewFile(path string, content []byte) File {
	sum := sha256.Sum256(content)
	return File{Path: path, Digest: hex.EncodeToString(sum[:]), Size: len(content), Content: content}
}

// Starts reports whether anything is run after a good build.
func (j *Job) Starts() bool { return j.Run != nil || j.Tests != nil }

// RunsSuite reports whether the language's own test runner is what starts.
func (j *Job) RunsSuite() bool { return j.Tests != nil && j.Tests.Suite != nil }

// RunsCommand reports whether the project's own command takes that runner's place.
func (j *Job) RunsCommand() bool { return j.RunsSuite() && len(j.Tests.Suite.Command) > 0 }

// Launch says how the job's program is started.
func (j *Job) Launch() api.Launch {
	switch {
	case j.Run != nil:
		return j.Run.Launch
	case j.Tests != nil:
		return j.Tests.Launch
	}
	return api.Launch{}
}

// ProgramMemoryMB is how much memory the job's program may hold.
func (j *Job) ProgramMemoryMB() int64 { return cmp.Or(j.Launch().MemoryMB, j.Limits.MemoryMB) }

// ProgramTimeoutMS is the time limit of the job's run, of each of its cases, or of its whole suite.
func (j *Job) ProgramTimeoutMS() int64 {
	if j.Run != nil {
		return j.Run.TimeoutMS
	}
	return j.Tests.TimeoutMS
}

// Blobs returns all of the job that is stored once by its digest: its files, its cases, and its checker's files.
func (j *Job) Blobs() []*File {
	blobs := make([]*File, 0, len(j.Files)+1)
	for i := range j.Files {
		blobs = append(blobs, &j.Files[i])
	}
	if j.Tests != nil && j.Tests.Data != nil {
		blobs = append(blobs, j.Tests.Data)
	}
	if j.Tests != nil && j.Tests.Checker != nil {
		blobs = append(blobs, j.Tests.Checker.Job.Blobs()...)
	}
	if j.Foreign != nil && j.Foreign.Input != nil {
		blobs = append(blobs, j.Foreign.Input)
	}
	return blobs
}

// File returns the job's file at path.
func (j *Job) File(path string) (File, bool) {
	i, ok := slices.BinarySearchFunc(j.Files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
	if !ok {
		return File{}, false
	}
	return j.Files[i], true
}

// NewID returns an id with the prefix, such as "b". Ids sort by the time when they were made.
func NewID(prefix string) string { return prefix + "_" + strings.ToLower(ulid.Make().String()) }

// NewBuild returns the record of a job that has just been queued.
func NewBuild(job *Job, now time.Time) api.Build {
	build := api.Build{
		ID: NewID("b"), Ref: job.Ref, Labels: job.Labels, Toolchain: job.Toolchain, Toolchains: job.Toolchains(), Base: job.Base, Protect: job.Protect,
		Options: job.Options.Unusual(), Result: EmptyResult(job, api.StatusQueued), CreatedAt: now.UTC(),
	}
	if len(job.Owners) > 0 {
		build.Owners = map[string]string{}
	}
	for _, owner := range job.Owners {
		build.Owners[owner.Glob] = owner.Author
	}
	return build
}

// EmptyResult returns a result that claims nothing: that of a queued, running or cancelled job.
func EmptyResult(job *Job, status api.Status) api.Result {
	submitted := job.Sources
	for _, part := range job.CheckedParts() {
		submitted += part.Sources
	}
	return api.Result{
		Status: status, Diagnostics: []api.Diagnostic{}, Lane: job.Lane, Limits: job.Limits,
		Evidence: api.Evidence{BuildLogic: job.BuildLogic, Sources: api.Sources{Submitted: submitted}, Depth: job.Depth},
	}
}

// Baseline is what a base left open: its diagnostics, and those that it carried unchecked.
type Baseline struct {
	// Counts has them all, by a fingerprint that leaves out their position, so that one which only moved is the same.
	Counts map[string]int `json:"counts"`
	// Open lists as many as fit maxOpenBytes.
	Open []api.Unchecked `json:"open,omitempty"`
	// Cut is true if the base's diagnostics were truncated. Then one that it lacks need not be new.
	Cut bool `json:"cut,omitempty"`
	// Complete says that no error of the base can have hidden others.
	Complete bool `json:"complete,omitempty"`
	// Caused has the fingerprints of the errors to which the base gave a cause, sorted.
	Caused []string `json:"caused,omitempty"`
	// Ran names the tests of a pinned suite that ran in the base, or in a round before it.
	Ran []string `json:"ran,omitempty"`
}
