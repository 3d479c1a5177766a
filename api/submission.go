// Package api holds the types that cross the wire between buildgate and its callers. The OpenAPI document is made from
// them, so their `doc` and `enum` tags are part of the manual. It imports nothing else of the project.
package api

import (
	"encoding/base64"
	"unicode/utf8"
)

// Submission asks for one build.
type Submission struct {
	Files       []File            `json:"files,omitempty" doc:"The files to build. With a base, the files to add or replace."`
	Toolchain   string            `json:"toolchain,omitempty" enum:"dotnet,go,python,typescript,javascript,java,rust,cpp,c" doc:"Asks for this language alone. By default, every language among the files is checked."`
	Entry       string            `json:"entry,omitempty" doc:"The project, solution, module or single-file app to build."`
	Ref         string            `json:"ref,omitempty" doc:"The caller's own id, returned on every answer about this build."`
	Labels      map[string]string `json:"labels,omitempty" doc:"The caller's own tags, returned on every answer about this build. A round has its base's too, and its own win."`
	Options     Options           `json:"options,omitzero" required:"false"`
	Limits      Limits            `json:"limits,omitzero" required:"false"`
	Base        string            `json:"base,omitempty" doc:"An earlier build whose files, entry, options, limits, tests, labels and authors carry over."`
	Delete      []string          `json:"delete,omitempty" doc:"Paths of the base to drop."`
	Patch       string            `json:"patch,omitempty" doc:"A unified diff against the base, as git diff writes it. It stands for the files and deletions that it gives."`
	PatchAuthor string            `json:"patch_author,omitempty" doc:"The author of the files that the patch writes."`
	Protect     []string          `json:"protect,omitempty" doc:"Globs that no later build on this base may add, change or delete."`
	Owners      map[string]string `json:"owners,omitempty" doc:"From a glob to the only author who may write its files in a later round. The longest glob that matches counts."`
	Run         *Run              `json:"run,omitempty" doc:"After a good build, run the program in a new sandbox."`
	Tests       *Tests            `json:"tests,omitempty" doc:"After a good build, run these tests. A submission has run or tests, not both."`
	Webhook     string            `json:"webhook,omitempty" doc:"A URL, on the operator's allowlist, that gets the finished build."`
}

// File is one submitted file. It has exactly one of Content, ContentBase64 and Patch; in an answer, a hidden one has none.
type File struct {
	Path          string  `json:"path"`
	Content       *string `json:"content,omitempty"`
	ContentBase64 *string `json:"content_base64,omitempty" doc:"For bytes that are not UTF-8."`
	Patch         string  `json:"patch,omitempty" doc:"In a round, in place of content: a unified diff of this one file, or just its hunks. So one round can hold the diffs of several authors."`
	Author        string  `json:"author,omitempty" doc:"Comes back on this file's diagnostics."`
	Hidden        bool    `json:"hidden,omitempty" doc:"No answer gives back its content, and no round may change it."`
}

// NewFile returns a file that carries content unchanged: as text if it is UTF-8, else as base64.
func NewFile(path string, content []byte, author string) File {
	if utf8.Valid(content) {
		return File{Path: path, Content: new(string(content)), Author: author}
	}
	return File{Path: path, ContentBase64: new(base64.StdEncoding.EncodeToString(content)), Author: author}
}

// Bytes returns the file's content. It fails if ContentBase64 is not base64.
func (f File) Bytes() ([]byte, error) {
	switch {
	case f.Content != nil:
		return []byte(*f.Content), nil
	case f.ContentBase64 != nil:
		return base64.StdEncoding.DecodeString(*f.ContentBase64)
	}
	return nil, nil
}

// Options tune a build. A nil field takes the base's value, or else the default.
type Options struct {
	Lane             Lane     `json:"lane,omitempty" enum:"auto,full" doc:"full forces the language's own build tool, in a single-use sandbox."`
	Cache            *bool    `json:"cache,omitempty" doc:"false builds afresh."`
	WarningsAsErrors *bool    `json:"warnings_as_errors,omitempty" doc:"Does what -p:TreatWarningsAsErrors=true does."`
	AllErrors        *bool    `json:"all_errors,omitempty" doc:"Goes on past declaration errors, where the gate can."`
	AllowUncompiled  []string `json:"allow_uncompiled,omitzero" required:"false" doc:"Globs of source files that may stay out of the build."`
	Framework        string   `json:"framework,omitempty" doc:"dotnet only: of each project's target frameworks, build just this one or the nearest compatible. With no project, that of the supplied one."`
	ImplicitUsings   *bool    `json:"implicit_usings,omitempty" doc:"dotnet only: a setting of the project that the gate supplies; true by default."`
	Nullable         *bool    `json:"nullable,omitempty" doc:"dotnet only: a setting of the project that the gate supplies; true by default."`
	Unsafe           *bool    `json:"unsafe,omitempty" doc:"dotnet only: a setting of the project that the gate supplies; false by default."`
	TypeCheck        *bool    `json:"type_check,omitempty" doc:"python and javascript: runs a type checker too."`
	SyntaxOnly       *bool    `json:"syntax_only,omitempty" doc:"python, javascript and typescript: checks syntax alone. TypeScript's types are stripped."`
	Standard         string   `json:"standard,omitempty" doc:"c and cpp: the language standard, such as c17, c++20 or gnu++17."`
	Defines          []string `json:"defines,omitzero" required:"false" doc:"c and cpp: macros, each as NAME or NAME=VALUE."`
	Network          bool     `json:"network,omitempty" doc:"true is always refused."`
}

// Limits bound a build. In a submission, zero or negative means the default, never "unlimited".
type Limits struct {
	TimeoutMS int64   `json:"timeout_ms,omitempty" doc:"Covers the whole build, but not its wait in the queue."`
	MemoryMB  int64   `json:"memory_mb,omitempty"`
	CPUs      float64 `json:"cpus,omitempty"`
	Pids      int64   `json:"pids,omitempty"`
}

// Run asks for the built program to be run.
type Run struct {
	Args      []string `json:"args,omitempty"`
	Stdin     string   `json:"stdin,omitempty"`
	TimeoutMS int64    `json:"timeout_ms,omitempty" doc:"The program's own time limit; 10000 by default."`
	Fetch     []string `json:"fetch,omitempty" doc:"Globs of regular files, in the program's folder when it ends, to give back."`
	Launch
}

// Lane is a way of building.
type Lane string

// A submission asks for LaneAuto or LaneFull; a build took LaneFast or LaneFull.
const (
	LaneAuto Lane = "auto"
	LaneFast Lane = "fast"
	LaneFull Lane = "full"
)
