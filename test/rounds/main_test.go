package rounds

import (
	"os"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/buildgate/blame"
	"github.com/buildgate/buildgate/internal/buildgate/rounds"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
	"github.com/buildgate/buildgate/internal/report"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

func TestMain(m *testing.M) {
	// A new container for each program would take most of the time.
	if err := os.Setenv("GATE_SANDBOX_REUSE", "tenant"); err != nil {
		panic(err)
	}
	executortest.Main(m)
}

// patienceMS allows for a busy machine.
const patienceMS = 300_000

type files = executortest.Files

// withAuthors gives each file an author of its own, who is named as the file is.
func withAuthors(f files) api.Submission {
	s := f.Submission()
	for i, file := range s.Files {
		s.Files[i].Author = file.Path
	}
	return s
}

// round builds on a base, unless that is empty.
func round(t *testing.T, base admission.Base, submission api.Submission) admission.Base {
	t.Helper()
	g := executortest.Shared(t)
	submission.Base, submission.Limits.TimeoutMS = base.Build.ID, patienceMS
	job, refusal := registry.Admission(buildgate.DefaultPolicy()).Admit(submission, buildgate.Grant{Tenant: g.Tenant, Scopes: buildgate.AllScopes()}, base)
	if refusal != nil {
		t.Fatal(refusal)
	}
	sources := blame.Sources{Language: registry.LanguageOf}
	return admission.Base{Job: job, Build: rounds.Finish(buildgate.NewBuild(job, time.Now()), job, g.BuildJob(job), sources, time.Now())}
}

func feedback(built admission.Base, author string) string {
	return report.Feedback(built.Build, built.Job.ShownSource, report.FeedbackOptions{Author: author})
}
