package buildgate

import "slices"

// Owner is the one author who may write the files of a glob.
type Owner struct {
	Glob   string `json:"glob"`
	Author string `json:"author"`
}

// FirstOwner returns the first owner whose glob matches, if one does.
func FirstOwner(owners []Owner, path string) Owner {
	for _, owner := range owners {
		if Protects([]string{owner.Glob}, path) {
			return owner
		}
	}
	return Owner{}
}

// OwnerOf returns the author who owns a path, if any does.
func OwnerOf(owners []Owner, path string) string { return FirstOwner(owners, path).Author }

// Authors returns the names of the job's authors and owners, sorted.
func (j *Job) Authors() []string {
	names := []string{}
	for _, owner := range j.Owners {
		names = append(names, owner.Author)
	}
	for _, f := range j.Files {
		if f.Author != "" {
			names = append(names, f.Author)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
