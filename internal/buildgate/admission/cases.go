package admission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// maxWeight keeps a sum of weights finite.
const maxWeight = 1e12

// readCases never quotes a case, which may be hidden.
func (d *draft) readCases(tests *api.Tests) (*buildgate.File, *api.Refusal) {
	cases := slices.Clone(tests.Cases)
	for i, c := range cases {
		target := fmt.Sprintf("tests.cases[%d]", i)
		refusal := cmp.Or(checkTestName(target+".name", c.Name), checkTestName(target+".group", c.Group),
			checkArguments(target+".args", c.Args), checkCase(target, c, tests.Call != ""))
		if refusal != nil {
			return nil, refusal
		}
		cases[i].Hidden = c.Hidden || tests.Hidden
	}
	data := buildgate.PackCases(cases)
	if limit := d.Policy.MaxTotalBytes; int64(len(data.Content)) > limit {
		return nil, api.Refuse(api.ReasonTooLarge, "tests.cases", "the cases are larger than %d bytes together", limit).WithLimit(limit)
	}
	return data, nil
}

func checkCase(target string, c api.Case, calls bool) *api.Refusal {
	const forPrograms = "is for a program; with tests.call, a case has arguments and expect.value"
	switch arguments := strings.TrimSpace(string(c.Arguments)); {
	case c.Expect.ExitCode < 0 || c.Expect.ExitCode > 255:
		return invalid(target+".expect.exit_code", "must be from 0 to 255")
	case c.Weight != nil && !(*c.Weight >= 0 && *c.Weight <= maxWeight):
		return invalid(target+".weight", fmt.Sprintf("must be from 0 to %g", float64(maxWeight)))
	case !calls && arguments != "":
		return invalid(target+".arguments", "needs tests.call, which names the function; a program's are args")
	case !calls && c.Expect.Value != "":
		return invalid(target+".expect.value", "needs tests.call, which names the function")
	case !calls:
	case c.Stdin != "":
		return invalid(target+".stdin", forPrograms)
	case len(c.Args) > 0:
		return invalid(target+".args", forPrograms)
	case c.Expect.Stdout != nil:
		return invalid(target+".expect.stdout", forPrograms)
	case c.Expect.ExitCode != 0:
		return invalid(target+".expect.exit_code", forPrograms)
	case c.Expect.Value == "":
		return invalid(target+".expect.value", "is missing, which would pass any function; for one that returns nothing, give null")
	case arguments != "" && arguments[0] != '[' && arguments[0] != '{':
		return invalid(target+".arguments", "is a list, or an object for named arguments")
	}
	return cmp.Or(checkParts(target+".arguments", c.Arguments), checkParts(target+".expect.value", c.Expect.Value))
}

func checkParts(target string, value api.JSON) *api.Refusal {
	const most = buildgate.MaxValueParts
	if len(value) <= most {
		return nil
	}
	for decoder, parts := jsontext.NewDecoder(strings.NewReader(string(value))), 0; parts <= most; {
		next, err := decoder.ReadToken()
		if err != nil {
			return nil
		}
		if next.Kind() != ']' && next.Kind() != '}' {
			parts++
		}
	}
	return api.Refuse(api.ReasonTooLarge, target, "%s has more than %d items, names and values", target, most).WithLimit(most)
}
