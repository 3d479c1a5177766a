package benchmark

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// A fence can touch a tag such as <answer>, or end a sentence if it names a language.
	openingFence = regexp.MustCompile("^(?:( *)(?:<\\w+> *)?(`{3,}|~{3,}) *([^`\\s]*)[^`]*|[^`]*[.:] *(```)([A-Za-z][\\w+#]*) *)$")
	endOfThought = regexp.MustCompile("(?m)^ *</think>|</think> *$|</think> *```")
	closingTag   = regexp.MustCompile(` *</\w+>$`)
)

// notCode are the tags of blocks that hold commands or output.
var notCode = []string{"bash", "sh", "shell", "console", "text", "txt", "plaintext", "output", "json"}

// codeIn returns the code in a model's text. Of a reply's fenced blocks, that is the last that declares the function and
// is no sketch, or else the first: what follows it shows how to use it. among has all the blocks, if the code is one of them.
func codeIn(text string, declares func(code string) bool) (code string, among []string) {
	if ends := endOfThought.FindAllStringIndex(text, -1); ends != nil {
		_, text, _ = strings.Cut(text[ends[len(ends)-1][0]:], "</think>")
	}
	before, blocks := splitFences(text)
	if before == text {
		return text, nil
	}
	// Code that goes on from an open fence in the prompt ends with the closing one.
	first, _, _ := strings.Cut(strings.TrimLeft(before, "\n"), "\n")
	opening, _, _ := strings.Cut(text[len(before):], "\n")
	if strings.TrimSpace(opening) == "```" && strings.TrimSpace(before) != "" && (declares(before) || isIndented(first) && !slices.ContainsFunc(blocks, declares)) {
		return before, nil
	}
	isSketch := func(block string) bool { return strings.HasSuffix(strings.TrimSpace(block), "...") }
	for _, takesSketch := range []bool{false, true} {
		for _, block := range slices.Backward(blocks) {
			if declares(block) && (takesSketch || !isSketch(block)) {
				return block, blocks
			}
		}
	}
	if len(blocks) == 0 || declares(before) {
		return before, nil
	}
	return blocks[0], blocks
}

func isIndented(line string) bool {
	return strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
}

// splitFences returns the text before the first fence, and the blocks that may be code. One that is never closed runs to the end.
func splitFences(text string) (before string, blocks []string) {
	var block strings.Builder
	var fence, margin, tag string
	end := func() {
		if !slices.Contains(notCode, strings.ToLower(tag)) {
			blocks = append(blocks, block.String())
		}
		block.Reset()
		fence = ""
	}
	before, at := text, 0
	for line := range strings.Lines(text) {
		bare := closingTag.ReplaceAllString(strings.TrimSpace(line), "")
		switch {
		case fence == "":
			parts := openingFence.FindStringSubmatch(strings.TrimRight(line, "\n"))
			if parts != nil && (len(before) < len(text) || !inString(text[:at])) {
				margin, fence, tag = parts[1], parts[2]+parts[4], parts[3]+parts[5]
				before = before[:min(at, len(before))]
			}
		case strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "" && !strings.HasPrefix(line, margin+"    "):
			end()
		default:
			block.WriteString(strings.TrimPrefix(line, margin))
		}
		at += len(line)
	}
	if fence != "" {
		end()
	}
	return before, blocks
}

// inString reports whether code ends inside a docstring or a long comment, where a fence is only an example.
func inString(code string) bool {
	return strings.Count(code, `"""`)%2 == 1 || strings.Count(code, "'''")%2 == 1 || strings.Count(code, "/*") > strings.Count(code, "*/")
}
