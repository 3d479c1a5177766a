package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/report"
)

// ownInput is what a tool that builds takes besides the fields of a submission.
type ownInput struct {
	Folder   string   `json:"folder,omitempty" doc:"A folder of the host to build in place of files, if the host allows that."`
	Exclude  []string `json:"exclude,omitempty" doc:"With folder: globs of files or folders to leave out. One with no slash is a name at any depth."`
	MaxChars int      `json:"max_chars,omitempty" doc:"The most characters of feedback to return."`
}

// object keeps its values as text, so that numbers keep every digit and null stays apart from absent.
type object = map[string]json.RawMessage

// read puts each of a call's arguments in its place in a submission, which the API's own decoder then reads. Its error is a refusal.
func (f form) read(arguments json.RawMessage, policy buildgate.Policy) (submission api.Submission, own ownInput, err error) {
	var given object
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return submission, own, api.Refuse(api.ReasonInvalidRequest, "", "the arguments must be a JSON object")
	}
	top, groups := map[string]any{}, map[string]object{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		a, known := f.arguments[name]
		members := object{a.field: given[name]}
		switch isGroup := slices.ContainsFunc(f.names, func(other string) bool { return f.arguments[other].group == name }); {
		case !known:
			return submission, own, f.unknown(name)
		case string(given[name]) == "null":
			continue
		case a.isOwn:
			if alone, _ := json.Marshal(members); json.Unmarshal(alone, &own) != nil {
				return submission, own, api.Refuse(api.ReasonInvalidRequest, name, "%s must be of the type %s", name, a.schema.Type)
			}
			continue
		case isGroup:
			if a.group, members = name, nil; json.Unmarshal(given[name], &members) != nil {
				return submission, own, api.Refuse(api.ReasonInvalidRequest, name, "%s must be an object", name)
			}
		case a.group == "":
			top[name] = given[name]
			continue
		}
		if groups[a.group] == nil {
			groups[a.group] = object{}
			top[a.group] = groups[a.group]
		}
		for field, value := range members {
			if _, twice := groups[a.group][field]; twice {
				return submission, own, api.Refuse(api.ReasonInvalidRequest, name, "%s.%s is given twice", a.group, field)
			}
			groups[a.group][field] = value
		}
	}
	body, err := report.JSONLine(top)
	if err != nil {
		return submission, own, err
	}
	submission, refusal := decode.Decode(body, policy)
	if refusal != nil {
		return submission, own, refusal
	}
	return submission, own, nil
}

func (f form) unknown(name string) *api.Refusal {
	advice := "the arguments are " + strings.Join(f.names, ", ")
	if meant, near := text.Nearest(name[strings.LastIndexByte(name, '.')+1:], f.names); near {
		advice = fmt.Sprintf("did you mean %q?", meant)
	}
	name = diagnostics.Clip(name, 80)
	return api.Refuse(api.ReasonInvalidRequest, name, "this tool has no argument %q; %s", name, advice)
}

// fillDefaults gives a submission what the tool that starts this group implies.
func fillDefaults(s *api.Submission, starts string) {
	if s.Base == "" { // a round keeps its base's
		s.Options.AllErrors = cmp.Or(s.Options.AllErrors, new(true))
	}
	if starts == "run" {
		s.Run = cmp.Or(s.Run, &api.Run{})
	}
	if starts != "tests" {
		return
	}
	tests := cmp.Or(s.Tests, &api.Tests{})
	switch {
	case s.Base != "" && reflect.ValueOf(*tests).IsZero():
		s.Tests = nil
	case s.Base == "" && tests.Cases == nil && tests.Call == "" && tests.Script == "" && tests.Checker == nil:
		s.Tests, tests.Suite = tests, cmp.Or(tests.Suite, &api.Suite{})
	}
}
