package kit

import (
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// Callee is where the function that a job's tests call is.
type Callee struct {
	token.Function
	// Path is empty if no source even has its name.
	Path string
	// Declared says that its declaration was found. Otherwise only a runtime can tell whether the file has such a function.
	Declared bool
	// Code is that of the whole file.
	Code token.Tokens
}

// FindCallee looks among the sources that the tests' entry leaves. A guarded declaration comes first, so that no round can
// displace it. Then comes one in the class that the tests name, then one in no class, and then one in any. Of overloads it takes
// the one with the fewest parameters, since the others are mostly its helpers.
func FindCallee(job *buildgate.Job, grammar token.Grammar, sources []string) Callee {
	class, name := job.Callee()
	var best Callee
	bestRank := 0
	for _, p := range InEntry(job, sources) {
		f, _ := job.File(p)
		code, _ := grammar.Scan(text.String(f.Content))
		if bestRank == 0 && slices.ContainsFunc(code, func(t token.Token) bool { return t.Is(name) }) {
			best, bestRank = Callee{Path: p, Code: code}, 1
		}
		for _, function := range code.Functions() {
			rank := 2
			for _, preferred := range []bool{job.Guards(p), function.Owner == class, function.Owner == ""} {
				if rank *= 2; preferred {
					rank++
				}
			}
			isShorter := rank == bestRank && len(function.Parameters) < len(best.Parameters)
			if function.Name == name && !function.Nested && (rank > bestRank || isShorter) {
				best, bestRank = Callee{function, p, true, code}, rank
			}
		}
	}
	return best
}

// Declares returns the function of that name at a file's top level, and reports whether there is one.
func Declares(code token.Tokens, name string) (token.Function, bool) {
	functions := code.Functions()
	i := slices.IndexFunc(functions, func(f token.Function) bool { return f.Name == name && f.Owner == "" && !f.Nested })
	if i < 0 {
		return token.Function{}, false
	}
	return functions[i], true
}

// Appended returns the files with text added at the end of one, where it moves no line.
func Appended(files []buildgate.File, path, more string) []buildgate.File {
	files = slices.Clone(files)
	for i, f := range files {
		if f.Path == path {
			files[i].Content = slices.Concat(f.Content, []byte("\n"+more+"\n"))
		}
	}
	return files
}
