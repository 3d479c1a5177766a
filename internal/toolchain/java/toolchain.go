// Package java is the Java toolchain. It calls javac's API with no annotation processor, and runs neither Maven nor Gradle.
package java

import (
	"path"
	"regexp"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// Language is the registry's line.
var Language = toolchain.Language{
	Toolchain: language{basics},
	Tooling: toolchain.Tooling{
		Image: toolchain.Image{Folder: "java-build", Environment: kit.Environment, Bases: []toolchain.Base{toolchain.GoBase, {
			Argument: "JAVA_IMAGE", Setting: "java-image", Made: true,
			Usage: "an image with JDK 25, and JUnit 5 in /opt/packages; by default, one that is made from the official image",
		}}},
		Open: compiler.Open, Packages: ecosystem,
	},
}

var basics = kit.Basics{
	ID: "java", Title: "Java", Own: []string{".java"}, LineEnd: kit.AnyLineEnds,
	Syntax: regexp.MustCompile(`^compiler\.err\.(expected|illegal\.(char|start)|premature|unclosed|unmappable|not\.stmt|class\.method)`),
	CutOff: regexp.MustCompile(`^compiler\.err\.(premature\.eof|unclosed\.(comment|text\.block))`),
	Facts: toolchain.Profile{
		Summary: "Java (.java), with JUnit 4 and 5, AssertJ and Mockito: a file that is alone may name its public class as it likes.",
		Text:    sourceText, Skips: skipWords, Equality: equalityWords,
		OutputFolders: []string{"target", ".gradle"},
		IsProject:     func(name string) bool { return name == pomFile || strings.HasPrefix(name, "build.gradle") },
		Sample:        toolchain.Sample{Path: "A.java", Good: sample, Broken: `class A { int n = ""; }`, Code: "compiler.err.prob.found.req"},
	},
}

const sample = `import java.util.*;
class A {
    public static void main(String[] args) {
        Map<String, List<Integer>> seen = new HashMap<>();
        for (String word : args) seen.computeIfAbsent(word, key -> new ArrayList<>()).add(word.length());
        System.out.println("words: " + seen.values().stream().mapToInt(List::size).sum());
    }
}
`

type language struct{ kit.Basics }

// Inspect implements toolchain.Toolchain.
func (l language) Inspect(job *buildgate.Job) (buildgate.Inspection, *api.Refusal) {
	steering := kit.Paths(job, func(f buildgate.File) bool {
		return path.Base(f.Path) == "junit-platform.properties" || kit.InFolder(f.Path, "META-INF") || isManifest(f.Path)
	})
	seen := kit.Inspection(l.Sources(job), steering)
	seen.Variables = append(seen.Variables, "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
	return seen, nil
}

var (
	uncaught = regexp.MustCompile(`Exception in thread "[^"\n]*" `)
	// frame has a class for its path, which the program's Sources turn into a file. The JDK's own start with their module.
	frame = regexp.MustCompile(`(?m)^\tat (?P<function>(?P<path>[^/(\n]+)\.[^.(\n]+)\([^:\n]*:(?P<line>\d{1,9})\)$`)
)

// ReadCrash implements toolchain.Toolchain. The frames of the first cause come before those of what wraps it.
func (language) ReadCrash(stderr, _ string) (buildgate.Crash, bool) {
	start := kit.LastMatch(uncaught, stderr)
	if start == nil {
		return buildgate.Crash{}, false
	}
	crash := buildgate.Crash{Start: start[0]}
	var said []string
	for exception := range strings.SplitSeq(stderr[start[1]:], "\nCaused by: ") {
		what, _, _ := strings.Cut(exception, "\n\t")
		said, crash.Frames = append(said, strings.TrimSpace(what)), append(kit.Frames(exception, "", frame), crash.Frames...)
	}
	crash.What = strings.Join(said, "\nCaused by: ")
	return crash, true
}
