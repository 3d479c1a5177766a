package admission

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/patch"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/workspace"
)

// patchedTree is the base's files as a patch has left them so far.
type patchedTree struct {
	base    *buildgate.Job
	policy  buildgate.Policy
	applier patch.Applier
	written map[string][]byte
	gone    map[string]bool
	// authors has who wrote or deleted each file.
	authors map[string]string
	// size adds up all that was written, since a short patch can copy a large file many times.
	size int64
}

func (t *patchedTree) applyDiff(one diff) *api.Refusal {
	changes, err := patch.Parse(one.text)
	if err != nil {
		return api.Refuse(api.ReasonInvalidRequest, "patch", "the patch %v", err)
	}
	for _, c := range changes {
		changed, _ := cleanPatchPath(cmp.Or(c.To, c.From))
		if own, _ := cleanPatchPath(one.path); one.target != "patch" && changed != own {
			return invalid(one.target, fmt.Sprintf("changes %q, and may change only its own path", diagnostics.Clip(cmp.Or(c.To, c.From), 200)))
		}
		if refusal := t.apply(c, one.author); refusal != nil {
			return refusal
		}
	}
	return nil
}

func (t *patchedTree) apply(c patch.Change, author string) *api.Refusal {
	from, badFrom := cleanPatchPath(c.From)
	to, badTo := cleanPatchPath(c.To)
	if refusal := cmp.Or(badFrom, badTo, t.checkGuards(c, from, to)); refusal != nil {
		return refusal
	}
	content, exists := t.read(from)
	if original, inBase := t.base.File(from); c.Copies && inBase { // Git copies a file as it was before the patch
		content, exists = original.Content, true
	}
	if _, taken := t.read(to); taken && to != from {
		return doesNotApply(to, "the file exists already; write a diff that changes it")
	}
	if from != "" && !exists && !c.MayCreate() {
		return doesNotApply(from, "the base has no such file"+t.nearest(from))
	}
	content, err := t.applier.Apply(c, content)
	if err != nil {
		return doesNotApply(cmp.Or(from, to), err.Error())
	}
	if other, again := t.authors[from]; again && other != author && !c.Copies { // the last would answer for both
		return doesNotApply(cmp.Or(from, to), "two authors change the file in one round; send their diffs in a round each")
	}
	if from != "" && from != to && !c.Copies {
		delete(t.written, from)
		if _, inBase := t.base.File(from); inBase {
			t.gone[from], t.authors[from] = true, author
		}
	}
	if to != "" {
		t.written[to], t.authors[to], t.size = content, author, t.size+int64(len(content))
		delete(t.gone, to)
	}
	if limit := t.policy.MaxTotalBytes; t.size > limit {
		return api.Refuse(api.ReasonTooLarge, "patch", "the files that the patch writes are larger than %d bytes together", limit).WithLimit(limit)
	}
	return nil
}

// checkGuards comes before any hunk is tried. Whether one fits a hidden file would tell what that file holds.
func (t *patchedTree) checkGuards(c patch.Change, from, to string) *api.Refusal {
	for _, p := range []string{from, to} {
		f, _ := t.base.File(p)
		leavesAlone := from == to && !c.Edits() || c.Copies && p == from
		if p != "" && (f.Hidden || t.base.Guards(p) && !leavesAlone) {
			return api.Refuse(api.ReasonProtectedBoundary, "patch", "%q is protected, so it cannot be added, changed or deleted", p)
		}
	}
	return nil
}

func (t *patchedTree) read(p string) (content []byte, exists bool) {
	if content, written := t.written[p]; written {
		return content, true
	}
	if f, inBase := t.base.File(p); inBase && !t.gone[p] {
		return f.Content, true
	}
	return nil, false
}

// nearest names the file that a path may have meant: one of that name in another folder, or else one that is spelt like it.
func (t *patchedTree) nearest(p string) string {
	var all, sameName []string
	for _, f := range t.base.Files {
		if all = append(all, f.Path); path.Base(f.Path) == path.Base(p) && f.Path != p {
			sameName = append(sameName, f.Path)
		}
	}
	meant, found := text.Nearest(p, sameName)
	if !found && len(sameName) > 0 {
		meant, found = sameName[0], true
	} else if !found {
		meant, found = text.Nearest(p, all)
	}
	if !found || meant == p {
		return `; a new file's diff starts with "--- /dev/null"`
	}
	return fmt.Sprintf("; did you mean %q?", meant)
}

// checkApartFrom refuses a file that the patch and the rest of the submission both change.
func (t *patchedTree) checkApartFrom(sub api.Submission) *api.Refusal {
	named := slices.Clone(sub.Delete)
	for _, f := range sub.Files {
		named = append(named, f.Path)
	}
	for _, raw := range named {
		p, _ := workspace.CleanPath(raw) // a bad one is refused later
		if _, written := t.written[p]; written || t.gone[p] {
			return api.Refuse(api.ReasonInvalidRequest, "patch", "the patch changes %q, which is in files or delete too; change it in one way", p)
		}
	}
	return nil
}

func cleanPatchPath(raw string) (string, *api.Refusal) {
	if raw == "" {
		return "", nil
	}
	p, err := workspace.CleanPath(raw)
	if err != nil {
		return "", api.Refuse(api.ReasonInvalidPath, "patch", "the patch's file %q %v", diagnostics.Clip(raw, 200), err)
	}
	return p, nil
}

func doesNotApply(p, why string) *api.Refusal {
	return api.Refuse(api.ReasonInvalidRequest, "patch", "the patch does not apply to %q: %s", diagnostics.Clip(p, 200), why)
}
