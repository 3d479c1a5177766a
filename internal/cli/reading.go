package cli

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/cli/folder"
	"github.com/buildgate/buildgate/internal/report"
)

// readingFlags say which files the named paths stand for.
type readingFlags struct {
	exclude    []string
	repository string
	baseFolder string
	// runs says that the command starts a program.
	runs bool
}

func bindReading(cmd *cobra.Command) *readingFlags {
	r := &readingFlags{}
	cmd.Flags().StringArrayVar(&r.exclude, "exclude", nil, "a `GLOB` of files or folders to leave out; with no slash, a name at any depth")
	cmd.Flags().StringVar(&r.repository, "repository", "", "the `FOLDER` within which projects are followed; Git's top by default")
	cmd.Flags().StringVar(&r.baseFolder, "base-folder", "", "with --base: the `FOLDER` at which its paths start; by default, the one that holds its files")
	return r
}

// draft is a submission with the place that its files were read from, which is empty if none were.
type draft struct {
	api.Submission
	from folder.Tree
	// base is the earlier build, if it was read.
	base *folder.Base
}

// readOptions leave out the command's own output, and the files of except.
func (b oneBuild) readOptions(except ...fs.FileInfo) folder.Options {
	options := folder.Options{
		Toolchain: b.submission.toolchain, Policy: b.gate.policy, Exclude: b.reading.exclude, Repository: b.reading.repository,
		Hidden: b.submission.hidden, Entry: b.submission.entry, Round: b.submission.base != "", Runs: b.reading.runs, Except: slices.Concat(except, b.console.files),
	}
	if b.base != nil { // a round keeps its base's, whatever its own files are
		options.Toolchain = cmp.Or(options.Toolchain, b.base.Toolchain)
	}
	return options
}

// read returns the submission of the named files and folders.
func (b oneBuild) read(ctx context.Context, paths []string, except ...fs.FileInfo) (draft, error) {
	b, err := b.withBase(ctx, paths)
	if err != nil {
		return draft{}, err
	}
	if len(paths) == 0 {
		return b.draftOf(folder.Tree{})
	}
	tree, err := folder.Read(ctx, paths, b.readOptions(except...))
	if err != nil {
		return draft{}, usageError{err}
	}
	return b.draftOf(tree)
}

// draftOf is the rest of read, once the files are in hand.
func (b oneBuild) draftOf(tree folder.Tree) (d draft, err error) {
	if b.base != nil {
		if tree, err = b.overBase(tree); err != nil {
			return draft{}, err
		}
	}
	b.sayNotes(tree.Notes)
	d = draft{from: tree, base: b.base, Submission: api.Submission{Toolchain: tree.Toolchain, Entry: tree.Entry}}
	d.Files, d.Delete, d.Options.AllowUncompiled = slices.Clone(tree.Files), slices.Clone(tree.Gone), slices.Clone(tree.Foreign)
	err = b.submission.apply(&d.Submission, tree)
	return d, err
}

func (b oneBuild) sayNotes(notes []string) {
	for _, note := range folder.FirstNotes(notes) {
		b.console.say("%s", report.Line(note))
	}
}

// fromHere shortens an absolute path that is below the working directory.
func fromHere(path string) string {
	here, err := os.Getwd()
	if err != nil {
		return path
	}
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
