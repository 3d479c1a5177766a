package admission

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/patch"
	"github.com/buildgate/buildgate/internal/workspace"
)

// MaxPatchLines bounds the memory that reading a submission's diffs takes.
const MaxPatchLines = 200_000

// diff is the submission's patch, or that of one of its files.
type diff struct {
	target, text, author string
	// path is that of its file, if it is one file's.
	path string
}

func diffsOf(sub api.Submission) (diffs []diff) {
	if sub.Patch != "" {
		diffs = append(diffs, diff{target: "patch", text: sub.Patch, author: sub.PatchAuthor})
	}
	for i, f := range sub.Files {
		if f.Patch != "" {
			diffs = append(diffs, diff{fmt.Sprintf("files[%d].patch", i), patch.WithHeader(f.Patch, f.Path), f.Author, f.Path})
		}
	}
	return diffs
}

// PatchLines counts the lines of a submission's diffs.
func PatchLines(sub api.Submission) int {
	lines := strings.Count(sub.Patch, "\n")
	for _, f := range sub.Files {
		lines += strings.Count(f.Patch, "\n")
	}
	return lines
}

// PatchReads returns the path of each file whose content a submission's diffs need, once for each time that they do. The [Base]
// that goes to [Admission.Admit] must have those contents.
func PatchReads(sub api.Submission) (paths []string) {
	if PatchLines(sub) > MaxPatchLines {
		return nil
	}
	for _, one := range diffsOf(sub) {
		changes, _ := patch.Parse(one.text) // admission gives the error
		for _, c := range changes {
			if p, err := workspace.CleanPath(c.From); err == nil && (c.To != "" || c.Edits()) {
				paths = append(paths, p)
			}
		}
	}
	return paths
}

// applyPatch turns the submission's diffs into the files and deletions that they stand for.
func (d *draft) applyPatch() *api.Refusal {
	sub, diffs := &d.sub, diffsOf(d.sub)
	mixed := slices.IndexFunc(sub.Files, func(f api.File) bool {
		return f.Patch != "" && (f.Content != nil || f.ContentBase64 != nil || f.Hidden)
	})
	switch {
	case sub.Patch == "" && sub.PatchAuthor != "":
		return invalid("patch_author", "needs a patch")
	case len(diffs) == 0:
		return nil
	case sub.Base == "":
		return invalid(diffs[0].target, "needs base, the build whose files it changes")
	case mixed >= 0:
		return invalid(fmt.Sprintf("files[%d].patch", mixed), "cannot go with content, content_base64 or hidden")
	case len(sub.PatchAuthor) > buildgate.MaxIDBytes:
		return api.Refuse(api.ReasonTooLarge, "patch_author", "patch_author is longer than %d bytes", buildgate.MaxIDBytes).WithLimit(buildgate.MaxIDBytes)
	case PatchLines(*sub) > MaxPatchLines:
		return api.Refuse(api.ReasonTooLarge, "patch", "the patch has more than %d lines; send the files whole", MaxPatchLines).WithLimit(MaxPatchLines)
	}
	tree := patchedTree{base: d.from, policy: d.Policy, written: map[string][]byte{}, gone: map[string]bool{}, authors: map[string]string{}}
	for _, one := range diffs {
		if refusal := tree.applyDiff(one); refusal != nil {
			refusal.Target = one.target
			return refusal
		}
	}
	sub.Files = slices.DeleteFunc(slices.Clone(sub.Files), func(f api.File) bool { return f.Patch != "" })
	if refusal := tree.checkApartFrom(*sub); refusal != nil {
		return refusal
	}
	sub.Delete, d.patchAuthors = slices.Concat(sub.Delete, slices.Sorted(maps.Keys(tree.gone))), tree.authors
	for _, p := range slices.Sorted(maps.Keys(tree.written)) {
		sub.Files = append(sub.Files, api.NewFile(p, tree.written[p], tree.authors[p]))
	}
	return nil
}

var listItem = regexp.MustCompile(`^(files|delete)\[(\d+)\]`)

// blamePatch words a refusal in terms of what the caller sent, and not of the files that a diff became.
func blamePatch(refusal *api.Refusal, sub api.Submission) {
	if len(diffsOf(sub)) == 0 || strings.HasSuffix(refusal.Target, "patch") {
		return
	}
	sent := map[string][]int{"files": nil, "delete": nil}
	for i := range sub.Delete {
		sent["delete"] = append(sent["delete"], i)
	}
	for i, f := range sub.Files {
		if f.Patch == "" {
			sent["files"] = append(sent["files"], i)
		}
	}
	item := listItem.FindStringSubmatch(refusal.Target)
	if item == nil {
		if places, isList := sent[refusal.Target]; isList && len(places) == 0 && sub.Patch != "" {
			refusal.Target = "patch"
		}
		return
	}
	target, name := "patch", "the patch's file"
	if index, _ := strconv.Atoi(item[2]); index < len(sent[item[1]]) {
		target = fmt.Sprintf("%s[%d]%s", item[1], sent[item[1]][index], refusal.Target[len(item[0]):])
		name = target
	}
	refusal.Detail, refusal.Target = strings.Replace(refusal.Detail, refusal.Target, name, 1), target
}
