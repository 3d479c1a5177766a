package toolchain

import "io/fs"

// Projects reads a language's project files, so that the command line can find what a build needs in a repository. It
// runs nothing, and so may name more than a build reads. Every path is relative to the repository's top.
type Projects interface {
	Kind(path string) FileKind
	// Read says what a project, a group or a single-file app needs. One that cannot be read needs nothing.
	Read(repository fs.FS, path string) Project
	// Join returns a group that builds these projects.
	Join(projects []string) (name string, content []byte)
	// IsGenerated reports whether builds leave a source file at this path below an output folder.
	IsGenerated(path string) bool
}

// FileKind is what a file is to a build, by its name.
type FileKind int

// A file is Unread unless builds read its kind without being told to.
const (
	Unread FileKind = iota
	Input
	Index       // an input that can name other files anywhere in its text
	ProjectFile // it owns its folder
	Group       // it only lists projects
)

// Project is what one project needs besides its own folder.
type Project struct {
	References []Reference
	// Outside are the references that lead out of the repository, each relative to the project's folder.
	Outside []string
	// Imports are the build files that it takes in, and Settings those that only tune its checks. Either may be absent.
	Imports, Settings []string
	// Files are named in full, and may be absent. Globs name several.
	Files, Globs []string
	// Names are globs for the last part of a path whose folder only a build can work out.
	Names []string
}

// Reference is a project that another one needs.
type Reference struct {
	Path string
	// Optional says that the build may do without it.
	Optional bool
}
