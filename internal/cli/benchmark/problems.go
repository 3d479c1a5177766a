// Package benchmark joins a benchmark's samples to its problems, and makes a submission of each. It knows the formats of
// HumanEval, MBXP and LeetCodeDataset, and nothing of flags or gates.
package benchmark

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
)

// Label is the label that names a sample's problem.
const Label = "task_id"

// Problems are those of one benchmark.
type Problems struct {
	// TimeoutMS bounds the tests of one sample. Zero means the gate's default.
	TimeoutMS int64

	byID map[taskID]problem
}

type problem struct {
	ID       taskID `json:"task_id"`
	Language string `json:"language"`
	Prompt   string `json:"prompt"`
	Entry    string `json:"entry_point"`
	Test     string `json:"test"`

	// Only LeetCodeDataset has these: the signature, a right solution and a model's reply.
	Starter    string `json:"starter_code"`
	Completion string `json:"completion"`
	Response   string `json:"response"`
}

// taskID is written as a string or as a number.
type taskID string

func (id *taskID) UnmarshalJSON(text []byte) error {
	var number json.Number
	if json.Unmarshal(text, &number) == nil {
		*id = taskID(number)
		return nil
	}
	return json.Unmarshal(text, (*string)(id))
}

// ReadProblems reads JSON Lines. It fails unless every line is a problem of a known format.
func ReadProblems(input io.Reader, policy buildgate.Policy) (*Problems, error) {
	problems := &Problems{byID: map[taskID]problem{}}
	for lines := decode.NewLines(input, policy); ; {
		line, body, tooLong, err := lines.Next()
		if refusal, ok := errors.AsType[*api.Refusal](err); ok {
			_, why, _ := strings.Cut(refusal.Detail, "but this ")
			return nil, fmt.Errorf("problems are JSON Lines, but this %s", why)
		}
		switch {
		case errors.Is(err, io.EOF) && len(problems.byID) == 0:
			return nil, errors.New("it has no problems")
		case errors.Is(err, io.EOF):
			return problems, nil
		case err != nil:
			return nil, err
		case tooLong != nil:
			return nil, fmt.Errorf("line %d is larger than %d bytes", line, policy.MaxBodyBytes())
		}
		if err := problems.add(body); err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
}

func (all *Problems) add(body []byte) error {
	var read struct {
		problem
		PlusInput json.RawMessage `json:"plus_input"`
	}
	if err := unmarshal(body, &read); err != nil {
		return err
	}
	p := read.problem
	var missing []string
	for _, field := range [][2]string{{"task_id", string(p.ID)}, {"prompt", p.Prompt}, {"entry_point", p.Entry}, {"test", p.Test}} {
		if strings.TrimSpace(field[1]) == "" {
			missing = append(missing, field[0])
		}
	}
	const known = "the known formats are those of HumanEval, MBXP and LeetCodeDataset"
	switch {
	case len(missing) > 0:
		return fmt.Errorf("unknown format: it has no %s; %s", strings.Join(missing, " and no "), known)
	case read.PlusInput != nil:
		return errors.New("unknown format: it is EvalPlus's, whose plus_input would not be tested; " + known)
	}
	p.Language, p.Entry = cmp.Or(languageName(p.Language), python), strings.TrimSpace(p.Entry)
	p.Prompt, p.Test, p.Starter = tidy(p.Prompt), tidy(p.Test), tidy(p.Starter)
	if earlier, seen := all.byID[p.ID]; seen && earlier != p {
		return fmt.Errorf("an earlier line has another problem with the task_id %.80q", p.ID)
	}
	all.byID[p.ID] = p
	return nil
}

// unmarshal words its error for one who has the file in hand.
func unmarshal(body []byte, into any) error {
	err := json.Unmarshal(body, into)
	wrong, isType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err != nil && !isType:
		return fmt.Errorf("it is not JSON: %w", err)
	case !bytes.HasPrefix(body, []byte("{")):
		return errors.New("it is not a JSON object")
	case isType:
		return fmt.Errorf("%s must be a string", cmp.Or(wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], "task_id"))
	}
	return nil
}

// tidy gives a text the line ends of Linux, and no byte order mark.
func tidy(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}
