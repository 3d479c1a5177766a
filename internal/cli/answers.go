package cli

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/cli/casefiles"
	"github.com/buildgate/buildgate/internal/report"
)

// dropAnswers deletes the base's copies of a round's own cases and script, which the program could otherwise read. A plain
// build takes those as ordinary files.
func (b oneBuild) dropAnswers(ctx context.Context, d *draft) (err error) {
	if d.base == nil {
		if d.base, err = b.readBase(ctx); d.base == nil || err != nil {
			return err
		}
	}
	var dropped []string
	for _, f := range answersIn(d.base.Files, d.Tests) {
		switch {
		case slices.Contains(d.Delete, f.Path), slices.ContainsFunc(d.Files, func(sent api.File) bool { return sent.Path == f.Path }):
		case d.base.Guards(f):
			return usagef("the base has %s as a protected file, in which the program could read its answers; make the base with 'gate test', or with --exclude for that file", report.Line(f.Path))
		default:
			dropped = append(dropped, f.Path)
		}
	}
	d.Delete = append(d.Delete, dropped...)
	b.sayDeleted(dropped)
	return nil
}

func answersIn(files []api.File, tests *api.Tests) []api.File {
	paired, names := casefiles.Paired(files), map[string]bool{}
	for _, c := range tests.Cases {
		names[path.Base(c.Name)] = true
	}
	return slices.DeleteFunc(slices.Clone(files), func(f api.File) bool {
		isCase := paired[f.Path] && names[strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))]
		isScript := tests.Script != "" && f.Content != nil && strings.ReplaceAll(text.String([]byte(*f.Content)), "\r\n", "\n") == tests.Script
		return !isCase && !isScript
	})
}
