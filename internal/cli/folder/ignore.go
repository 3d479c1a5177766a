package folder

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/buildgate/buildgate/internal/buildgate/text"
)

// ignoreRules are the lines of the .gitignore files in force, outermost first. The last that matches decides.
type ignoreRules []ignoreRule

type ignoreRule struct {
	folder               string // where its .gitignore is
	glob                 string
	negated, foldersOnly bool
}

// inherited returns the rules that the folders above this one set, up to the top of its Git repository. A folder that
// they ignore inherits none, since the user has asked for it by name.
func inherited(folder string) (ignoreRules, error) {
	chain := []string{folder}
	for !exists(filepath.Join(chain[0], ".git")) {
		parent := filepath.Dir(chain[0])
		if parent == chain[0] {
			return ignoreRules{}, nil
		}
		chain = slices.Insert(chain, 0, parent)
	}
	var rules ignoreRules
	for i, below := range chain[1:] {
		var err error
		rules, err = rules.with(chain[i])
		if err != nil {
			return nil, err
		}
		if rules.ignores(below, true) {
			return ignoreRules{}, nil
		}
	}
	return rules, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// with returns the rules with those of the folder's .gitignore added. Like Git, it does not follow a link of that name.
func (rules ignoreRules) with(folder string) (ignoreRules, error) {
	path := filepath.Join(folder, ".gitignore")
	if !isRegular(path) {
		return rules, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	rules = slices.Clip(rules)
	// PowerShell's > writes UTF-16. Git cannot read that, but its author meant those files to be left out.
	for line := range strings.Lines(text.String(content)) {
		if rule, ok := parseRule(folder, strings.TrimRight(line, "\r\n")); ok {
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// unescapedBrace finds what is plain text to Git and a list of alternatives to doublestar.
var unescapedBrace = regexp.MustCompile(`\\?[{}]`)

func parseRule(folder, line string) (ignoreRule, bool) {
	glob := strings.TrimRight(line, " ")
	if strings.HasSuffix(glob, `\`) && glob != line {
		glob += " "
	}
	if glob == "" || glob[0] == '#' {
		return ignoreRule{}, false
	}
	rule := ignoreRule{folder: folder}
	glob, rule.negated = strings.CutPrefix(glob, "!")
	glob, rule.foldersOnly = strings.CutSuffix(glob, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // what is inside, and not the folder itself
	}
	rule.glob = unescapedBrace.ReplaceAllStringFunc(strings.TrimPrefix(glob, "/"), func(brace string) string {
		return `\` + brace[len(brace)-1:]
	})
	return rule, doublestar.ValidatePattern(rule.glob)
}

func (rules ignoreRules) ignores(path string, isFolder bool) bool {
	path = filepath.ToSlash(path)
	for _, rule := range slices.Backward(rules) {
		relative := strings.TrimPrefix(path[len(rule.folder):], "/")
		if (isFolder || !rule.foldersOnly) && doublestar.MatchUnvalidated(rule.glob, relative) {
			return !rule.negated
		}
	}
	return false
}
