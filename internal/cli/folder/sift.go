package folder

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

var (
	secretName = regexp.MustCompile(`(?i)(^|/)(\.env\.[^/]+|[^/]*\.env|\.envrc|id_(rsa|dsa|ecdsa|ed25519)|[._]netrc|\.npmrc|\.pypirc|` +
		`\.pgpass|\.git-credentials|\.aws/credentials|\.ssh/[^/]+)$`)
	// templateName is that of a file which only shows what the secret one should hold.
	templateName = regexp.MustCompile(`(?i)(^|[./])(example|sample|template|dist)(\.env)?$`)
	// embedding matches a line with which a source has its compiler read another file.
	embedding = regexp.MustCompile(`^\s*//\w+:embed\s|\binclude_(str|bytes)!|^\s*#\s*(include|embed)\s*["<]|\b(import|from|require)\s*\(?["']`)
	// embeddedGlobs matches such a line if it can name many. Its group has them.
	embeddedGlobs = regexp.MustCompile(`(?m)^\s*//\w+:embed\s(.*)`)
)

func isSecret(path string) bool {
	path = filepath.ToSlash(path)
	return secretName.MatchString(path) && !templateName.MatchString(path)
}

// sift leaves out secrets, and what is too large, unless the build needs it.
func (r *reader) sift() error {
	var total int64
	var spare []*candidate
	for _, c := range r.candidates() {
		total += c.size
		if !c.wanted && !r.isInput(c.path) {
			spare = append(spare, c)
		}
	}
	slices.SortStableFunc(spare, func(a, b *candidate) int { return cmp.Compare(b.size, a.size) })
	var texts []inputText
	for _, c := range spare {
		const large = 256 << 10
		why := "it may hold secrets"
		if !c.secret {
			why = fmt.Sprintf("it is large (%.1f MiB), and no build reads it", float64(c.size)/(1<<20))
		}
		crowds := total > r.Policy.MaxTotalBytes && c.size >= large
		if !c.secret && !crowds && c.size <= r.Policy.MaxFileBytes {
			continue
		}
		if texts == nil {
			var err error
			if texts, err = r.inputTexts(); err != nil {
				return err
			}
		}
		if !r.isMentioned(c, texts) {
			total -= c.size
			r.leaveOut(c.path, why)
		} else if c.secret {
			r.remark(c.path, "may hold secrets, and is sent since the build reads it")
		}
	}
	return nil
}

// isInput reports a file that builds read without being told to.
func (r *reader) isInput(path string) bool {
	return r.isSource(path) || r.kind(path) != toolchain.Unread || slices.ContainsFunc(registry.Languages, hasProject(path))
}

// inputText is that of a file which can name others.
type inputText struct {
	text, folder string
	isIndex      bool
}

// inputTexts stops at the limit on a submission's size, past which it is refused in any case.
func (r *reader) inputTexts() ([]inputText, error) {
	texts, left := []inputText{}, r.Policy.MaxTotalBytes
	for _, c := range r.candidates() {
		isIndex := r.kind(c.path) == toolchain.Index
		if left < 0 || !isIndex && !r.isSource(c.path) {
			continue
		}
		if err := r.load(c); err != nil {
			return nil, err
		}
		texts, left = append(texts, inputText{text.String(c.content), path.Dir(r.name(c.path)), isIndex}), left-c.size
	}
	return texts, nil
}

// isMentioned reports whether the build, or a program that will run, may read a file that no project names. A program
// gets no secret for the asking, and a language with project files has no other way to embed one.
func (r *reader) isMentioned(c *candidate, texts []inputText) bool {
	name := regexp.MustCompile("[\\s\"'`<>/\\\\]" + regexp.QuoteMeta(filepath.Base(c.path)) + "([\\s\"'`<>;]|$)")
	for _, input := range texts {
		if !c.secret && input.embeds(r.name(c.path)) {
			return true
		}
		if !strings.Contains(input.text, filepath.Base(c.path)) {
			continue
		}
		for line := range strings.Lines(input.text) {
			isRead := input.isIndex || r.Runs && !c.secret || r.projects() == nil && embedding.MatchString(line)
			if isRead && name.MatchString(line) {
				return true
			}
		}
	}
	return false
}

func (input inputText) embeds(name string) bool {
	for _, m := range embeddedGlobs.FindAllStringSubmatch(input.text, -1) {
		for word := range strings.FieldsSeq(m[1]) {
			glob := path.Join(literalGlob(input.folder), strings.TrimPrefix(strings.Trim(word, "\"`"), "all:"))
			if matchesAny([]string{glob, glob + "/**"}, name) {
				return true
			}
		}
	}
	return false
}
