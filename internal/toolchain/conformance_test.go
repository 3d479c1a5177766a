package toolchain_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

const isolationChecks = 12

func TestTheAPIListsExactlyTheRegistry(t *testing.T) {
	field, _ := reflect.TypeFor[api.Submission]().FieldByName("Toolchain")
	if got, want := field.Tag.Get("enum"), strings.Join(registry.Toolchains().Names(), ","); got != want {
		t.Errorf("the enum of Submission.Toolchain is %q, and the registry has %q", got, want)
	}
}

func TestGoodCodePassesWithItsEvidence(t *testing.T) {
	inBothLanes(t, func(s subject, asked api.Lane) {
		result := s.Expect(inLane(asked, s.fixture("good")), "passed")
		if (result.Lane == api.LaneFull) != (asked == api.LaneFull) || !result.Complete {
			s.Errorf("it took the %s lane, and complete is %v", result.Lane, result.Complete)
		}
		evidence := result.Evidence
		if evidence.Sources != (api.Sources{Submitted: 2, Compiled: 2}) || evidence.BuildLogic != api.LogicGate {
			s.Errorf("the evidence is %+v", evidence)
		}
		isOwnImage := func(served api.Toolchain) bool {
			return served.Name == s.language.Name() && served.Image == evidence.Image
		}
		if !strings.HasPrefix(evidence.Image, "sha256:") || !slices.ContainsFunc(s.Executor.Toolchains(), isOwnImage) {
			s.Errorf("the image is %q", evidence.Image)
		}
		isolation, checks := evidence.Isolation, evidence.Isolation.Checks
		notHeld := func(check api.Check) bool { return check.Outcome != api.OutcomeHeld }
		if isolation.Claim != api.ClaimVerified || len(checks) != isolationChecks || slices.ContainsFunc(checks, notHeld) {
			s.Errorf("the isolation is %+v", isolation)
		}
	})
}

func TestAnErrorHasItsCodeAndItsPlaceInUTF16Units(t *testing.T) {
	inBothLanes(t, func(s subject, asked api.Lane) {
		result := s.Expect(inLane(asked, s.fixture("broken")), "failed code "+s.want.Error)
		if d := result.Diagnostics[0]; d.Origin != api.OriginCompiler || d.Severity != api.SeverityError || d.Message == "" {
			s.Errorf("got %+v", d)
		}
	})
}

func TestTheDoctorsSampleIsGoodAndBrokenAsItSays(t *testing.T) {
	forEachLanguage(t, executortest.Shared, func(s subject) {
		sample := s.language.Profile().Sample
		s.Expect(executortest.Files{sample.Path: sample.Good}.Submission(), "passed")
		got := executortest.Summary(s.Build(executortest.Files{sample.Path: sample.Broken}.Submission()))
		if !strings.HasPrefix(got, "failed code "+sample.Code+"@"+sample.Path) {
			s.Errorf("got %q", got)
		}
	})
}

func TestAFileThatIsLeftOutFailsUnlessThatIsAllowed(t *testing.T) {
	forEachLanguage(t, executortest.Shared, func(s subject) {
		submission := s.fixture("left-out")
		submission.Options = s.want.Options
		if s.want.LeftOut == "" {
			if result := s.Build(submission); result.Cause != api.CauseCode {
				s.Errorf("a broken file that nothing names gives %s", executortest.Summary(result))
			}
			return
		}
		// It is named as not compiled or, where the toolchain can check it anyway, for its own error.
		if result := s.Build(submission); result.Status != api.StatusFailed || result.Diagnostics[0].Path != s.want.LeftOut {
			s.Errorf("got %s", executortest.Summary(result))
		}
		submission.Options.AllowUncompiled = []string{s.want.LeftOut}
		if sources := s.Expect(submission, "passed").Evidence.Sources; sources.Compiled != sources.Submitted-1 {
			s.Errorf("the evidence counts %+v", sources)
		}
	})
}

func TestAMissingPackageIsUnavailableAndNotTheCodesFault(t *testing.T) {
	forEachLanguage(t, executortest.Shared, func(s subject) {
		result := s.Build(s.fixture("missing-package"))
		if said := executortest.Said(result); result.Cause != api.CauseUnavailable || !strings.Contains(strings.ToLower(said), "absent") {
			s.Errorf("got %s: %s", executortest.Summary(result), said)
		}
	})
}

func TestABuildThatRunsOutOfTimeFailsOnItsLimitAndHarmsNoOther_long(t *testing.T) {
	inBothLanes(t, func(s subject, asked api.Lane) {
		submission := inLane(asked, s.fixture("good"))
		submission.Limits.TimeoutMS = 1
		*submission.Files[0].Content += strings.Repeat("\n", 2<<20) // or the quickest compilers would be in time
		s.Expect(submission, "failed limit GATE0002")
		s.Expect(s.fixture("good"), "passed")
	})
}

func TestAProgramGetsItsArgumentsAndItsInput(t *testing.T) {
	inBothLanes(t, func(s subject, asked api.Lane) {
		submission := s.program(api.Run{Args: []string{"echo", "two words", "", "$HOME"}, Stdin: "é😀\n"})
		run := s.Expect(inLane(asked, submission), "passed").Run
		if run.Stdout != "two words||$HOME|é😀\n" || run.Stderr != "done" || run.ExitCode != 0 {
			s.Errorf("got %+v", run)
		}
	})
}

func TestAProgramThatEndsBadlyFailsTheRunAndSaysWhy(t *testing.T) {
	forEachLanguage(t, executortest.Shared, func(s subject) {
		for _, c := range []struct {
			mode       string
			timeoutMS  int64
			code, says string
		}{
			{"exit", 60_000, api.CodeRunFailed, "code 3"},
			{"hang", 500, api.CodeTimeout, "500 ms"},
			{"hog", 60_000, api.CodeResourceLimit, "memory"},
		} {
			s.run(c.mode, func(s subject) {
				result := s.Build(s.program(api.Run{Args: []string{c.mode}, TimeoutMS: c.timeoutMS}))
				if got, _, _ := strings.Cut(executortest.Summary(result), "@"); got != "failed run "+c.code { // some say where they were
					s.Fatalf("got %q: %+v", got, result.Diagnostics)
				}
				if said := executortest.Said(result); !strings.Contains(said, c.says) || result.Run.ExitCode == 0 {
					s.Errorf("got %q and %+v", said, result.Run)
				}
			})
		}
	})
}
