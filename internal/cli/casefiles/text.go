package casefiles

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/cli/folder"
)

// Texts reads case files within one limit on all their text.
type Texts struct{ limit, used int64 }

// NewTexts starts with all the room that the policy gives a build's cases.
func NewTexts(policy buildgate.Policy) *Texts { return &Texts{limit: policy.MaxTotalBytes} }

// lineEnds also mends the CR CR LF of a file that was converted twice.
var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n")

// readFound takes no file for an empty one.
func (r *Texts) readFound(found *folder.Found) (string, error) {
	if found == nil {
		return "", nil
	}
	file, err := found.Open()
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return r.Read(found.Name, file)
}

// Read returns a file as it would be if it had been saved on Linux, where the program runs.
func (r *Texts) Read(name string, file io.Reader) (string, error) {
	content, err := io.ReadAll(io.LimitReader(text.NewReader(file), r.limit-r.used+1))
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", name, err)
	}
	r.used += int64(len(content))
	if r.used > r.limit {
		const detail = "with %q, the cases are larger than %d bytes together"
		return "", api.Refuse(api.ReasonTooLarge, "tests.cases", detail, name, r.limit).WithLimit(r.limit)
	}
	// DOS ends a file with Ctrl-Z.
	clean := lineEnds.Replace(strings.TrimSuffix(string(content), "\x1a"))
	return clean, checkText(name, clean)
}

// checkText never quotes the file, since the case may be hidden.
func checkText(name, content string) error {
	if strings.Contains(content, "\x00") {
		return fmt.Errorf("%s has NUL characters, as UTF-16 with no byte order mark has; save it as UTF-8", name)
	}
	if strings.Contains(content, "\r") && !strings.Contains(content, "\n") {
		return fmt.Errorf("%s ends its lines with CR alone; save it with LF or CRLF", name)
	}
	number := 0
	for line := range strings.Lines(content) {
		number++
		if !utf8.ValidString(line) {
			return fmt.Errorf("line %d of %s is not UTF-8; save the file as UTF-8", number, name)
		}
	}
	return nil
}
