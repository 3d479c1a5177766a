package buildgate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/workspace"
)

// mergeFiles gives the job the base's files, less those deleted, with the submitted ones over them, and its entry.
func (a Admission) mergeFiles(job *Job, sub api.Submission, from *Job) *api.Refusal {
	if int64(len(sub.Files)) > a.Policy.MaxFiles {
		return a.tooManyFiles()
	}
	gone := map[string]bool{}
	for i, raw := range sub.Delete {
		target := fmt.Sprintf("delete[%d]", i)
		path, refusal := a.cleanPath(target, raw)
		if refusal != nil {
			return refusal
		}
		if _, ok := from.File(path); !ok {
			return api.Refuse(api.ReasonInvalidRequest, target, "%s %q is not a file of the base", target, path)
		}
		gone[path] = true
	}
	given := make([]File, len(sub.Files))
	for i, f := range sub.Files {
		file, refusal := a.readFile(fmt.Sprintf("files[%d]", i), f)
		if refusal != nil {
			return refusal
		}
		old, _ := from.File(file.Path)
		file.Author = cmp.Or(f.Author, old.Author)
		given[i], gone[file.Path] = file, true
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
	slices.SortFunc(job.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })

	if job.Entry = from.Entry; sub.Entry != "" {
		var refusal *api.Refusal
		if job.Entry, refusal = a.cleanPath("entry", sub.Entry); refusal != nil {
			return refusal
		}
	}
	return a.checkTotals(job.Files)
}

func (a Admission) readFile(target string, f api.File) (File, *api.Refusal) {
	path, refusal := a.cleanPath(target+".path", f.Path)
	if refusal != nil {
		return File{}, refusal
	}
	if (f.Content == nil) == (f.ContentBase64 == nil) {
		return File{}, api.Refuse(api.ReasonInvalidRequest, target, "%s needs exactly one of content and content_base64", target)
	}
	content, err := f.Bytes()
	switch limit := a.Policy.MaxFileBytes; {
	case err != nil:
		return File{}, api.Refuse(api.ReasonInvalidRequest, target+".content_base64", "%s.content_base64 is not base64: %v", target, err)
	case int64(len(content)) > limit:
		return File{}, api.Refuse(api.ReasonTooLarge, target, "%s %q is larger than %d bytes", target, path, limit).WithLimit(limit)
	case len(f.Author) > maxIDBytes:
		return File{}, api.Refuse(api.ReasonTooLarge, target+".author", "%s.author is longer than %d bytes", target, maxIDBytes).WithLimit(maxIDBytes)
	}
	return NewFile(path, content), nil
}

func (a Admission) cleanPath(target, raw string) (string, *api.Refusal) {
	shown := diagnostics.Clip(raw, 200)
	if limit := a.Policy.MaxPathBytes; int64(len(raw)) > limit {
		return "", api.Refuse(api.ReasonTooLarge, target, "%s %q is longer than %d bytes", target, shown, limit).WithLimit(limit)
	}
	path, err := workspace.CleanPath(raw)
	if err == nil {
		err = a.Toolchain.CheckPath(path)
	}
	if err != nil {
		return "", api.Refuse(api.ReasonInvalidPath, target, "%s %q %v", target, shown, err)
	}
	if limit := a.Policy.MaxPathDepth; int64(strings.Count(path, "/")) >= limit {
		return "", api.Refuse(api.ReasonTooLarge, target, "%s %q has more than %d segments", target, shown, limit).WithLimit(limit)
	}
	return path, nil
}

func (a Admission) checkTotals(files []File) *api.Refusal {
	var total int64
	for _, f := range files {
		total += int64(len(f.Content))
	}
	switch limit := a.Policy.MaxTotalBytes; {
	case len(files) == 0:
		return api.Refuse(api.ReasonInvalidRequest, "files", "there are no files to build")
	case int64(len(files)) > a.Policy.MaxFiles:
		return a.tooManyFiles()
	case total > limit:
		return api.Refuse(api.ReasonTooLarge, "files", "the files are larger than %d bytes together", limit).WithLimit(limit)
	}
	return nil
}

func (a Admission) tooManyFiles() *api.Refusal {
	return api.Refuse(api.ReasonTooLarge, "files", "there are more than %d files", a.Policy.MaxFiles).WithLimit(a.Policy.MaxFiles)
}
