package buildgate

import (
	"regexp"
	"strings"
)

var toolingPath = regexp.MustCompile(`(?i)^([^/]+/)?(\.[^/]+|docs?|documentation|bench\w*|[\w-]*[-_]bench\w*|perf|performance|profil\w+|fuzz\w*|` +
	`examples?|samples?|demos?|scripts?|tools?|tooling|contrib|ci|website)/`)

// IsTooling reports a file in a folder that is for work on a project, such as its benchmarks or its documentation.
func IsTooling(p string) bool { return toolingPath.MatchString(p) && !strings.HasPrefix(p, "src/") }

var testDataPath = regexp.MustCompile(`(?i)(^|/)(test[-_]?data|_*fixtures?_*|golden|tests?/(data|resources))/`)

// IsTestData reports a file that is where a suite keeps what it reads. It may be wrong on purpose.
func IsTestData(p string) bool { return testDataPath.MatchString(p) }
