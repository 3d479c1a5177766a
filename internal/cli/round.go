package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/cli/casefiles"
	"github.com/buildgate/buildgate/internal/cli/folder"
	"github.com/buildgate/buildgate/internal/report"
)

// withBase returns the command with the base that the named paths go over, if there is one.
func (b oneBuild) withBase(ctx context.Context, paths []string) (oneBuild, error) {
	if b.submission.base == "" {
		if b.reading.baseFolder != "" {
			return b, usagef("--base-folder needs --base")
		}
		return b, nil
	}
	if i := slices.IndexFunc(paths, isPatch); i >= 0 {
		return b, usagef("%s is a patch; give it as --patch %[1]s", paths[i])
	}
	var err error
	if len(paths) > 0 {
		b.base, err = b.readBase(ctx)
	}
	return b, err
}

// readBase returns nil with no service. There is then no earlier build, and admission says so.
func (b oneBuild) readBase(ctx context.Context) (read *folder.Base, err error) {
	if b.gate.url == "" {
		return nil, nil
	}
	err = b.gate.with(ctx, b.console, oneOff, func(g gate) error {
		base, err := folder.ReadBase(ctx, g, b.submission.base)
		read = &base
		return err
	})
	if refusal, ok := errors.AsType[*api.Refusal](err); ok {
		refusal.Target, refusal.Detail = "base", "the base cannot be read, so the files cannot be placed in it: "+refusal.Detail
	} else if err != nil {
		err = fmt.Errorf("the base cannot be read: %w", err)
	}
	return read, err
}

func isPatch(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	info, err := os.Stat(name)
	return (extension == ".diff" || extension == ".patch") && err == nil && !info.IsDir()
}

// overBase returns the tree with the paths that its files have in the base, and with what its folders no longer hold.
func (b oneBuild) overBase(tree folder.Tree) (folder.Tree, error) {
	if !b.reading.runs && mayHaveCases(*b.base) { // run and test have chosen their files already
		tree = withoutCases(tree)
	}
	top, err := tree.TopOf(*b.base, b.reading.baseFolder)
	if err == nil {
		tree, err = tree.Over(*b.base, top)
	}
	if err != nil {
		return tree, usageError{err}
	}
	b.sayDeleted(tree.Gone)
	return tree, nil
}

func (b oneBuild) sayDeleted(gone []string) {
	const shown = 5
	names := strings.Join(gone[:min(len(gone), shown)], ", ")
	if len(gone) > shown {
		names += ", …"
	}
	if len(gone) > 0 {
		b.console.say("the round deletes %s of the base: %s", report.Count(len(gone), "file"), report.Line(names))
	}
}

// mayHaveCases reports whether a round may run cases that were kept out of the base's files. A base that did not get as
// far as its tests does not show what kind they are.
func mayHaveCases(base folder.Base) bool {
	switch {
	case len(casefiles.Paired(base.Files)) > 0: // it was given them as ordinary files
		return false
	case base.Tests != nil:
		return base.Tests.Proof == api.ProofOutside
	}
	return base.Status != api.StatusPassed
}

// withoutCases leaves out the files of cases, in which the program could read its answers.
func withoutCases(tree folder.Tree) folder.Tree {
	paired := casefiles.Paired(tree.Files)
	if len(paired) > 0 {
		tree = tree.Without(paired)
		tree.Notes = append(slices.Clone(tree.Notes), "the NAME.in and NAME.out files are left out, since they may hold the answers to the base's cases")
	}
	return tree
}
