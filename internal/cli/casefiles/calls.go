package casefiles

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// ReadCalls is [Set.Read] for a function: NAME.in has its arguments and NAME.out the value that it must return, both as
// JSON. An empty NAME.in stands for no arguments. No error quotes a file, since the case may be hidden.
func (s Set) ReadCalls(policy buildgate.Policy) ([]api.Case, error) {
	cases, err := s.Read(policy)
	if err != nil {
		return nil, err
	}
	for i, c := range cases {
		arguments, isJSON := compact(c.Stdin)
		if strings.TrimSpace(c.Stdin) != "" && (!isJSON || arguments[0] != '[' && arguments[0] != '{') {
			return nil, fmt.Errorf("%s must hold the arguments as JSON: one list, or one object of named arguments", s.pairs[i].in.Name)
		}
		value, isJSON := compact(*c.Expect.Stdout)
		if !isJSON {
			return nil, fmt.Errorf(`%s must hold the returned value as JSON, such as 3, "text", true or null`, s.pairs[i].out.Name)
		}
		cases[i] = api.Case{Name: c.Name, Arguments: arguments, Expect: api.Expect{Value: value}}
	}
	return cases, nil
}

func compact(text string) (value api.JSON, isJSON bool) {
	var out bytes.Buffer
	if json.Compact(&out, []byte(text)) != nil {
		return "", false
	}
	return api.JSON(out.String()), true
}
