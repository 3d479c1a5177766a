package benchmark

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/report"
)

// sample is a line of a file of samples. A null text is an empty one: the model gave no answer, which fails.
type sample struct {
	ID         taskID   `json:"task_id"`
	Language   string   `json:"language"`
	Solution   optional `json:"solution"`
	Completion optional `json:"completion"`
	Response   optional `json:"response"`
}

type optional struct {
	text  string
	given bool
}

func (o *optional) UnmarshalJSON(text []byte) error {
	o.given = true
	return json.Unmarshal(text, &o.text)
}

// answer is the code of a sample.
type answer struct {
	code string
	// alone says that the code is a whole file, and fenced that it was taken out of a reply.
	alone, fenced bool
}

// Submission returns the JSON of the submission that tests one sample.
func (all *Problems) Submission(line []byte) ([]byte, *api.Refusal) {
	var s sample
	err := unmarshal(line, &s)
	var submission api.Submission
	if err == nil {
		submission, err = all.join(s)
	}
	submission.Ref = string(s.ID)
	if _, known := all.byID[s.ID]; known { // a mistyped id must not count as a problem
		submission.Labels = map[string]string{Label: string(s.ID)}
	}
	var body []byte
	if err == nil {
		body, err = report.JSONLine(submission)
	}
	if err != nil {
		refusal := api.Refuse(api.ReasonInvalidRequest, "", "the sample cannot be graded: %v", err)
		return nil, buildgate.WithIDs(refusal, submission.Ref, submission.Labels)
	}
	return body[:len(body)-1], nil
}

func (all *Problems) join(s sample) (api.Submission, error) {
	p, known := all.byID[s.ID]
	braced, isBraced := bracedLanguages[p.Language]
	switch {
	case s.ID == "":
		return api.Submission{}, errors.New("it has no task_id")
	case !known:
		return api.Submission{}, fmt.Errorf("no problem has the task_id %.80q", s.ID)
	case !isBraced && p.Language != python:
		names := append(slices.Sorted(maps.Keys(bracedLanguages)), python)
		return api.Submission{}, fmt.Errorf("%.80q is in %.40q, and the languages are %s", s.ID, p.Language, strings.Join(names, ", "))
	case cmp.Or(languageName(s.Language), p.Language) != p.Language:
		return api.Submission{}, fmt.Errorf("it is in %.40q, but the problem %.80q is in %s", s.Language, s.ID, p.Language)
	case !s.Solution.given && !s.Completion.given && !s.Response.given:
		return api.Submission{}, errors.New("it has no completion, solution or response")
	case isBraced:
		return braced.submission(p, s.answer(p, func(code string) bool { return braced.declaration(braced.scan(code), p.Entry) >= 0 }), all.TimeoutMS)
	}
	submission := pythonSubmission(p, s.answer(p, func(code string) bool { return defines(code, p.function()) }))
	submission.Tests.TimeoutMS = all.TimeoutMS
	return submission, nil
}

// answer takes the code from the field that the model wrote. declares says whether some code has the problem's function.
func (s sample) answer(p problem, declares func(code string) bool) answer {
	// A sample can be a copy of its problem with a new response, and then its completion is the data set's own solution.
	copied := s.Completion.text == p.Completion && s.Response.given && s.Response.text != p.Response
	text := s.Completion.text
	switch {
	case s.Solution.text != "":
		text = s.Solution.text
	case text == "" || copied:
		text = s.Response.text
	}
	code, blocks := codeIn(tidy(text), declares)
	fenced := len(blocks) > 0
	if len(blocks) > 1 && p.Language == python && startsAtMargin(code) && declares(code) {
		code = withHelpers(code, blocks, p.Prompt)
	}
	return answer{code: code, fenced: fenced, alone: s.Solution.text != "" && !fenced && declares(code)}
}
