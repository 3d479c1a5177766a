package api

import "time"

// Toolchains says what the gate can build with.
type Toolchains struct {
	Toolchains []Toolchain `json:"toolchains" nullable:"false" doc:"Empty while no worker is up."`
	Defaults   Limits      `json:"defaults"`
	Ceilings   Limits      `json:"ceilings"`
}

// Toolchain is what one image and one offline feed hold.
type Toolchain struct {
	Name       string    `json:"name"`
	SDK        string    `json:"sdk"`
	Frameworks []string  `json:"frameworks" nullable:"false"`
	Packages   []Package `json:"packages" nullable:"false"`
	Image      string    `json:"image"`
	Digest     string    `json:"digest" doc:"Covers the gate's version, the image and the feed's content: all that a cached verdict depends on."`
	BareDigest string    `json:"bare_digest,omitempty" doc:"The same without the feed, for the verdicts of builds that refer to no package."`
}

// Package is a package in the offline feed.
type Package struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// WorkerList holds the workers that are alive.
type WorkerList struct {
	Workers []Worker `json:"workers" nullable:"false"`
}

// Worker is one worker's last report.
type Worker struct {
	ID          string      `json:"id"`
	Host        string      `json:"host"`
	Version     string      `json:"version"`
	Ready       bool        `json:"ready" doc:"Its engine answers and its first sandboxes are warm."`
	Concurrency int         `json:"concurrency" doc:"Builds at once in each lane."`
	Running     int         `json:"running"`
	Pools       []Pool      `json:"pools" nullable:"false"`
	Toolchain   Toolchain   `json:"toolchain" doc:"The first of toolchains."`
	Toolchains  []Toolchain `json:"toolchains,omitempty" doc:"All that it serves."`
	StartedAt   time.Time   `json:"started_at"`
	SeenAt      time.Time   `json:"seen_at"`
}

// Pool counts a worker's sandboxes of one kind.
type Pool struct {
	Name     string `json:"name" doc:"What its sandboxes do, such as compiler or run. But for the default toolchain's, it starts with the toolchain, as in go.run."`
	Idle     int    `json:"idle"`
	Busy     int    `json:"busy"`
	Starting int    `json:"starting"`
	Evicted  int    `json:"evicted,omitempty" doc:"How many had to make room for another tenant's, since the worker started."`
}

// Stats are a tenant's figures over time.
type Stats struct {
	Unfinished  int         `json:"unfinished" doc:"Builds queued or running now."`
	StoredBytes int64       `json:"stored_bytes"`
	StepSeconds int         `json:"step_seconds"`
	Points      []Point     `json:"points" nullable:"false" doc:"One for each step, oldest first."`
	TopErrors   []CodeCount `json:"top_errors" nullable:"false" doc:"The commonest error codes in that time, counted once a build."`
	P50MS       int64       `json:"p50_ms" required:"false" doc:"As in a point, but over all of them."`
	P99MS       int64       `json:"p99_ms" required:"false"`
	Usage       Usage       `json:"usage" required:"false"`
	Tenants     []Usage     `json:"tenants,omitempty" doc:"Only with the scope admin: every tenant's usage, by name."`
}

// Usage is what a tenant holds now and has used so far, beside its bounds.
type Usage struct {
	Tenant         string  `json:"tenant"`
	Unfinished     int64   `json:"unfinished"`
	MaxUnfinished  int64   `json:"max_unfinished"`
	StoredBytes    int64   `json:"stored_bytes"`
	MaxStoredBytes int64   `json:"max_stored_bytes"`
	Builds         int64   `json:"builds" doc:"Builds that have ended, expired and deleted ones included."`
	WorkerMS       int64   `json:"worker_ms" doc:"The time that its builds have held workers' slots."`
	Weight         float64 `json:"weight" doc:"Its share of that time while tenants compete, against the others' weights."`
}

// Point sums up the builds that ended in one step of time.
type Point struct {
	At         time.Time `json:"at"`
	Passed     int       `json:"passed"`
	Failed     int       `json:"failed"`
	Error      int       `json:"error"`
	Cancelled  int       `json:"cancelled"`
	P50MS      int64     `json:"p50_ms" doc:"Of total_ms, as the upper edge of a histogram's bucket. Cancelled builds are left out; with no other, it is 0."`
	P99MS      int64     `json:"p99_ms"`
	QueueDepth int       `json:"queue_depth" doc:"The most unfinished builds seen."`
}

// CodeCount is how often a diagnostic code occurred.
type CodeCount struct {
	Code  string `json:"code"`
	Count int    `json:"count"`
}

// Grant is what a token may do.
type Grant struct {
	Tenant string   `json:"tenant"`
	Scopes []string `json:"scopes" nullable:"false"`
}

// Health is the answer of /healthz and /readyz.
type Health struct {
	Status string `json:"status" enum:"ok"`
}

// StatusEvent is the data of a server-sent `status` event. The data of the last event, `result`, is the Build.
type StatusEvent struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
}

// OutputEvent is the data of a server-sent `output` or `run_output` event.
type OutputEvent struct {
	Text string `json:"text"`
}
