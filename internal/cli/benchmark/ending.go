package benchmark

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/buildgate/buildgate/api"
)

// The benchmark passes any program that exits with 0, even one whose sample exits before a test has run. So the tests get
// a last statement that exits with a code of its own.

const testsEnded = 86

var wholeTest = api.Case{Name: fmt.Sprint("the tests, which exit with ", testsEnded, " if they all run and pass"), Expect: api.Expect{ExitCode: testsEnded}}

// ending says how a language's tests exit. exit is a format for the code.
type ending struct {
	exit string
	// main is the function that holds the tests, and is empty if they are at the top level.
	main string
}

var lastReturn = regexp.MustCompile(`\breturn\s+0\s*;\s*$`)

// withEnding adds no line inside the test, so that errors keep their places.
func (l braced) withEnding(test string) (string, error) {
	exit := fmt.Sprintf(l.ending.exit, testsEnded)
	if l.ending.main == "" {
		return test + "\n;" + exit + "\n", nil
	}
	tokens := l.scan(test)
	for i, t := range tokens {
		if !t.Is(l.ending.main) || !tokens.At(i+1).Is("(") {
			continue
		}
		body := nextBrace(tokens, i)
		if end := tokens.At(tokens.Closing(body)); body > i && end.Is("}") {
			return lastReturn.ReplaceAllString(test[:end.Offset()], "") + ";" + exit + test[end.Offset():], nil
		}
	}
	return "", errors.New("its problem's test has no function " + l.ending.main)
}
