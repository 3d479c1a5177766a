package admission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/workspace"
)

// mergeFiles gives the job the base's files, less those deleted, with the submitted ones over them, and its entry.
func (d *draft) mergeFiles() *api.Refusal {
	job, sub, from := d.job, d.sub, d.from
	if int64(len(sub.Files)) > d.Policy.MaxFiles {
		return d.tooManyFiles()
	}
	gone := map[string]bool{}
	for i, raw := range sub.Delete {
		target := fmt.Sprintf("delete[%d]", i)
		path, refusal := d.cleanPath(target, raw)
		if refusal != nil {
			return refusal
		}
		if _, ok := from.File(path); !ok {
			return api.Refuse(api.ReasonInvalidRequest, target, "%s %q is not a file of the base", target, path)
		}
		gone[path] = true
	}
	given := make([]buildgate.File, len(sub.Files))
	d.namedAuthors = make(map[string]string, len(given))
	for i, f := range sub.Files {
		file, refusal := d.readFile(fmt.Sprintf("files[%d]", i), f)
		if refusal != nil {
			return refusal
		}
		old, _ := from.File(file.Path)
		file.Author, file.Hidden = cmp.Or(f.Author, old.Author), f.Hidden || old.Hidden
		given[i], gone[file.Path], d.namedAuthors[file.Path] = file, true, f.Author
	}

	var paths workspace.PathSet
	for _, f := range from.Files {
		if !gone[f.Path] {
			_ = paths.Add(f.Path) // they stood together in the base
			job.Files = append(job.Files, f)
		}
	}
	for i, f := range given {
		if err := paths.Add(f.Path); err != nil {
			target := fmt.Sprintf("files[%d].path", i)
			return api.Refuse(api.ReasonInvalidPath, target, "%s %q %v", target, sub.Files[i].Path, err)
		}
	}
	job.Files = append(job.Files, given...)
	slices.SortFunc(job.Files, func(a, b buildgate.File) int { return strings.Compare(a.Path, b.Path) })

	d.markInert()

	job.Entry = from.Entry
	if sub.Entry != "" {
		entry, refusal := d.cleanPath("entry", sub.Entry)
		if refusal != nil {
			return refusal
		}
		job.Entry = entry
	}
	return d.checkTotals(job.Files)
}

func (d *draft) readFile(target string, f api.File) (buildgate.File, *api.Refusal) {
	path, refusal := d.cleanPath(target+".path", f.Path)
	if refusal != nil {
		return buildgate.File{}, refusal
	}
	if (f.Content == nil) == (f.ContentBase64 == nil) {
		return buildgate.File{}, api.Refuse(api.ReasonInvalidRequest, target, "%s needs exactly one of content and content_base64", target)
	}
	content, err := f.Bytes()
	switch limit := d.Policy.MaxFileBytes; {
	case err != nil:
		return buildgate.File{}, api.Refuse(api.ReasonInvalidRequest, target+".content_base64", "%s.content_base64 is not base64: %v", target, err)
	case int64(len(content)) > limit:
		return buildgate.File{}, api.Refuse(api.ReasonTooLarge, target, "%s %q is larger than %d bytes", target, path, limit).WithLimit(limit)
	case len(f.Author) > buildgate.MaxIDBytes:
		return buildgate.File{}, api.Refuse(api.ReasonTooLarge, target+".author", "%s.author is longer than %d bytes", target, buildgate.MaxIDBytes).WithLimit(buildgate.MaxIDBytes)
	}
	return buildgate.NewFile(path, content), nil
}

func (d *draft) cleanPath(target, raw string) (string, *api.Refusal) {
	shown := diagnostics.Clip(raw, 200)
	if limit := d.Policy.MaxPathBytes; int64(len(raw)) > limit {
		return "", api.Refuse(api.ReasonTooLarge, target, "%s %q is longer than %d bytes", target, shown, limit).WithLimit(limit)
	}
	path, err := workspace.CleanPath(raw)
	if err == nil {
		err = d.toolchain.CheckPath(path)
	}
	if err != nil {
		return "", api.Refuse(api.ReasonInvalidPath, target, "%s %q %v", target, shown, err)
	}
	if limit := d.Policy.MaxPathDepth; int64(strings.Count(path, "/")) >= limit {
		return "", api.Refuse(api.ReasonTooLarge, target, "%s %q has more than %d segments", target, shown, limit).WithLimit(limit)
	}
	return path, nil
}

func (d *draft) checkTotals(files []buildgate.File) *api.Refusal {
	var total int64
	for _, f := range files {
		total += int64(f.Size)
	}
	switch limit := d.Policy.MaxTotalBytes; {
	case len(files) == 0:
		return api.Refuse(api.ReasonInvalidRequest, "files", "there are no files to build")
	case int64(len(files)) > d.Policy.MaxFiles:
		return d.tooManyFiles()
	case total > limit:
		return api.Refuse(api.ReasonTooLarge, "files", "the files are larger than %d bytes together", limit).WithLimit(limit)
	}
	return nil
}

func (d *draft) tooManyFiles() *api.Refusal {
	return api.Refuse(api.ReasonTooLarge, "files", "there are more than %d files", d.Policy.MaxFiles).WithLimit(d.Policy.MaxFiles)
}

// otherSources returns the paths of the job's sources that are neither the chosen toolchain's nor a part's.
func otherSources(all buildgate.Toolchains, job *buildgate.Job, chosen buildgate.Toolchain) []string {
	var paths []string
	for _, f := range job.Files {
		if !buildgate.Compiles(chosen, f.Path) && !inParts(job, f.Path) && slices.ContainsFunc(all, func(other buildgate.Toolchain) bool { return buildgate.IsSource(other, f.Path) }) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// checkHasSource refuses a job with nothing to compile. It names every kind of source that would have done.
func checkHasSource(all buildgate.Toolchains, job *buildgate.Job, chosen buildgate.Toolchain, wasNamed bool) *api.Refusal {
	if slices.ContainsFunc(job.Files, func(f buildgate.File) bool { return buildgate.IsSource(chosen, f.Path) }) {
		return nil
	}
	if wasNamed {
		all = buildgate.Toolchains{chosen}
	}
	var extensions []string
	for _, toolchain := range all {
		extensions = append(extensions, toolchain.Extensions()...)
	}
	return api.Refuse(api.ReasonInvalidRequest, "files",
		"there is no source file: a submission needs a %s file", strings.Join(extensions, " or "))
}
