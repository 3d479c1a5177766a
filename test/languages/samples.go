// Package languages tests the toolchains other than .NET's through the real executor. The benchmark shares its samples.
package languages

import (
	"embed"
	"strings"

	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

//go:embed testdata/samples
var sampleFiles embed.FS

// Sample is a program of 30 lines, with the plain command that compiles it in its toolchain's image.
type Sample struct{ Toolchain, Path, Recipe string }

// Samples has one for each toolchain. Each has the word SALT in a string.
var Samples = []Sample{
	{"python", "main.py", "python3 -m py_compile main.py"},
	{"javascript", "main.js", "node --check main.js"},
	{"typescript", "main.ts", "node /node_modules/typescript/bin/tsc --strict false --target esnext --module commonjs " +
		"--moduleDetection force --types node --skipLibCheck main.ts"},
	{"java", "Main.java", "/opt/gate/jdk/bin/javac Main.java"},
	{"go", "main.go", "/usr/local/go/bin/go build main.go"},
	{"rust", "main.rs", "/opt/gate/rustc --edition 2021 main.rs"},
	{"cpp", "main.cpp", "g++ main.cpp"},
	{"c", "main.c", "gcc main.c -lm"},
}

// Text returns its source.
func (s Sample) Text() string {
	content, _ := sampleFiles.ReadFile("testdata/samples/" + s.Path) // embedded, so it is there
	return string(content)
}

// InContainer returns docker's arguments for a script that starts in a copy of a folder, in a new container that is as locked
// down as the gate's.
func (s Sample) InContainer(folder, script string) []string {
	language, _ := registry.Find(s.Toolchain)
	args := strings.Fields(`run --rm --network none --read-only --cap-drop ALL --security-opt no-new-privileges --memory 1g --cpus 2
		--pids-limit 256 --tmpfs /tmp:rw,exec -e HOME=/tmp --entrypoint /bin/sh`)
	return append(args, "-v", folder+":/src:ro", setup.DefaultSettings().Image(language), "-c", "cp -r /src /tmp/app && cd /tmp/app && "+script)
}
