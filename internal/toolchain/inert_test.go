package toolchain_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// The service admits a round without the contents of its base's inert files.
func TestARoundIsAdmittedAlikeWithoutItsBasesInertFiles(t *testing.T) {
	admitting, grant := registry.Admission(buildgate.DefaultPolicy()), buildgate.Grant{Scopes: buildgate.AllScopes()}
	bare := func(t *testing.T) executortest.Gate { return executortest.Gate{T: t} }
	forEachLanguage(t, bare, func(s subject) {
		for _, name := range strings.Fields("good broken left-out missing-package program") {
			job, refusal := admitting.Admit(s.fixture(name), grant, admission.Base{})
			if refusal != nil {
				s.Fatalf("%s: %v", name, refusal)
			}
			round := func() []any {
				base := admission.Base{Build: api.Build{ID: "b_1"}, Job: job}
				round, refusal := admitting.Admit(api.Submission{Base: "b_1"}, grant, base)
				if refusal != nil {
					s.Fatalf("%s: %v", name, refusal)
				}
				inspection, _ := s.language.Inspect(round)
				return []any{inspection, round.Lane, judge.CacheKey(round, "digest")}
			}
			whole, inert := round(), 0
			for i, file := range job.Files {
				if file.Inert {
					job.Files[i].Content, inert = nil, inert+1
				}
			}
			if skimmed := round(); !reflect.DeepEqual(whole, skimmed) {
				s.Errorf("%s: got %+v, and with the contents %+v", name, skimmed, whole)
			}
			if inert == 0 && name == "good" {
				s.Errorf("no file is inert, so every round would load its whole base")
			}
		}
	})
}
