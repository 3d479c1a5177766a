package api

import "time"

// Batch is the progress of a JSON Lines upload. It has ended when Done equals Total.
type Batch struct {
	ID         string      `json:"id"`
	Total      int         `json:"total" doc:"The lines that are not blank."`
	Done       int         `json:"done" doc:"The lines that were refused, or whose build has ended."`
	Counts     BatchCounts `json:"counts"`
	Passes     BatchPasses `json:"passes" required:"false" doc:"What passing meant. Lines that an older release ended are not counted."`
	Grade      *Grade      `json:"grade,omitempty" doc:"Only with group_by."`
	Cancelled  bool        `json:"cancelled" doc:"A cancel was asked for."`
	CreatedAt  time.Time   `json:"created_at"`
	FinishedAt time.Time   `json:"finished_at,omitzero" required:"false"`
}

// Ended reports whether every line has its answer.
func (b Batch) Ended() bool { return b.Done >= b.Total }

// BatchCounts splits a batch's finished lines by how they ended.
type BatchCounts struct {
	Passed    int `json:"passed"`
	Failed    int `json:"failed"`
	Error     int `json:"error" doc:"The gate's faults; they say nothing about the code."`
	Cancelled int `json:"cancelled"`
	Refused   int `json:"refused"`
}

// BatchResult is the answer to one line: a build or a refusal.
type BatchResult struct {
	Line    int      `json:"line" doc:"1-based; blank lines count."`
	Build   *Build   `json:"build,omitempty"`
	Refusal *Refusal `json:"refusal,omitempty"`
}

// BatchList is a page of batches, newest first.
type BatchList struct {
	Batches []Batch `json:"batches" nullable:"false"`
	Next    string  `json:"next,omitempty" doc:"The cursor of the next page; absent on the last."`
}

// BatchPasses splits a batch's passed lines by what passing meant.
type BatchPasses struct {
	Compiled int `json:"compiled" doc:"They compiled, and asked for nothing more."`
	Ran      int `json:"ran" doc:"Their program exited with 0. Its output was not checked."`
	Tested   int `json:"tested" doc:"They passed their tests."`
}

// Grade is a batch's pass@k. The lines that have the same value of one label are a group: the samples of one problem.
type Grade struct {
	GroupBy string       `json:"group_by" doc:"The label's name."`
	Groups  int          `json:"groups" doc:"How many values the label has."`
	Samples int          `json:"samples" doc:"The lines that have the label, and count as passed or failed."`
	Passed  int          `json:"passed" doc:"Those of them that passed."`
	PassAtK []PassAtK    `json:"pass_at_k" nullable:"false" doc:"By rising k."`
	LeftOut GradeLeftOut `json:"left_out"`

	LackedPackages int `json:"lacked_packages,omitempty" doc:"The samples that lacked a package, framework or SDK. They count as failed. Lines that an older release ended are not counted."`
	RefusedSamples int `json:"refused_samples,omitempty" doc:"The samples that were refused for files that are too large or protected, or for a patch that does not apply. They count as failed."`
}

// PassAtK is the chance that at least one of K samples passes, as the mean of each group's unbiased estimate.
type PassAtK struct {
	K      int      `json:"k"`
	Value  *float64 `json:"value,omitempty" doc:"From 0 to 1. Absent if no group has k samples."`
	Groups int      `json:"groups" doc:"The groups that have at least k samples. The value is their mean."`
	TooFew int      `json:"too_few" doc:"The other groups, which have no unbiased estimate."`
}

// GradeLeftOut counts the lines that are not samples, each once.
type GradeLeftOut struct {
	Error      int `json:"error" doc:"The gate's faults."`
	Refused    int `json:"refused"`
	Cancelled  int `json:"cancelled"`
	Unfinished int `json:"unfinished" doc:"Until this is 0, the grade can change."`
	Unlabelled int `json:"unlabelled" doc:"They passed or failed, but the label is missing or empty."`
}

// LineRefused stands for the status of a batch's line that was refused, and so has no build.
const LineRefused Status = "refused"
