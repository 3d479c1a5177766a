package buildgate

// History is what a round knows of the changes that led to it.
type History struct {
	// Authors are those who changed a file in this round, sorted.
	Authors []string `json:"authors,omitempty"`
	// Versions are those that were replaced since the sources last compiled, the newest first.
	Versions []Version `json:"versions,omitempty"`
}

// Version is a file as it was before a round changed it. Its Digest is empty if the round added it. Its content is not
// stored with the job, so it is there only for as long as a build that has it.
type Version struct {
	File
	// ChangedBy is the author who replaced it.
	ChangedBy string `json:"changed_by,omitempty"`
	// Older says that a round before this one did.
	Older bool `json:"older,omitempty"`
}

// WriterOf returns who may write a file: its owner or, if it has none, its author.
func (j *Job) WriterOf(path string) string {
	f, submitted := j.File(path)
	if !submitted {
		return ""
	}
	if owner := OwnerOf(j.Owners, path); owner != "" {
		return owner
	}
	return f.Author
}
