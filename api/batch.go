package api

import "time"

// Batch is the progress of a JSON Lines upload. It has ended when Done equals Total.
type Batch struct {
	ID         string      `json:"id"`
	Total      int         `json:"total" doc:"The lines that are not blank."`
	Done       int         `json:"done" doc:"The lines that were refused, or whose build has ended."`
	Counts     BatchCounts `json:"counts"`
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
