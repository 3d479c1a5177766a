package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

const projectText = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework><Nullable>enable</Nullable><ImplicitUsings>enable</ImplicitUsings>%s</PropertyGroup>
  %s
</Project>`

// sourceText takes a number, a name's suffix, and an expression that must be an int.
const sourceText = `namespace Depot.Aisle%[1]d;

public sealed record Crate%[2]s(string Label, int Units, decimal Kilos);

public interface IScale%[2]s
{
    decimal Weigh(IReadOnlyCollection<Crate%[2]s> crates);
}

public sealed class Scale%[2]s(decimal tare) : IScale%[2]s
{
    public decimal Weigh(IReadOnlyCollection<Crate%[2]s> crates) =>
        crates.Where(crate => crate.Kilos > tare).Sum(crate => crate.Units * (crate.Kilos - tare));

    public async Task<SortedDictionary<string, int>> TallyAsync(IEnumerable<Crate%[2]s> crates, CancellationToken stop)
    {
        var tally = new SortedDictionary<string, int>();
        foreach (var crate in crates)
        {
            await Task.Delay(1, stop);
            tally[crate.Label] = tally.GetValueOrDefault(crate.Label) + %[3]s;
        }
        return tally;
    }
}
`

// work describes submissions: how many files, how many of those are new each time, and what else the project does.
type work struct {
	files, fresh    int
	target, program bool
	// bare has no project. With ownProject no two have the same one. With oneBody a method of the first file is new too.
	bare, ownProject, oneBody bool
	memoryMB                  int64
}

var small = work{files: 3, fresh: 3}

// submission returns the nth, and whether it is broken. A program never is, since it has to run.
func (w work) submission(n int) (s api.Submission, broken bool) {
	salt, properties, target := rand.Text()[:8], "", ""
	s.Limits.MemoryMB = w.memoryMB
	if w.target {
		target = `<Target Name="Note" BeforeTargets="Build"><Message Text="` + salt + `" /></Target>`
	}
	if broken = n%4 == 3 && !w.program; w.program {
		properties, s.Run = "<OutputType>Exe</OutputType>", &api.Run{}
		s.Files = append(s.Files, api.NewFile("Program.cs", fmt.Appendf(nil, "Console.Write(new Depot.Aisle0.Scale%[1]s(1).Weigh([new(\"a\", 6, 8)]));", salt), ""))
	}
	if w.ownProject {
		properties += "<RootNamespace>N" + salt + "</RootNamespace>"
	}
	if !w.bare {
		s.Files = append(s.Files, api.NewFile("Depot.csproj", fmt.Appendf(nil, projectText, properties, target), ""))
	}
	for i := range w.files {
		suffix, units := "", "crate.Units"
		if i < w.fresh {
			suffix = salt
		}
		if broken && i == 0 {
			units = "crate.Kilos"
		}
		if w.oneBody && i == 0 {
			units += ` + "` + salt + `".Length`
		}
		s.Files = append(s.Files, api.NewFile(fmt.Sprintf("Aisle%d.cs", i), fmt.Appendf(nil, sourceText, i, suffix, units), ""))
	}
	return s, broken
}

func (b *bench) verify(build api.Build, broken bool) {
	right := build.Status == api.StatusPassed && len(build.Diagnostics) == 0 && (build.Run == nil || build.Run.Stdout == "42")
	if broken {
		right = build.Status == api.StatusFailed && len(build.Diagnostics) == 1 && build.Diagnostics[0].Code == "CS0266"
	}
	if !right || build.Cached {
		b.Fatalf("a wrong or cached verdict: %+v", build)
	}
}

// onDisk writes the nth submission into a new folder, runs the command that is made for it, and checks its verdict.
func (b *bench) onDisk(w work, n int, command func(dir string) *exec.Cmd) {
	submission, broken := w.submission(n)
	dir, err := os.MkdirTemp("", "gate-bench")
	b.must(err)
	defer func() { b.must(os.RemoveAll(dir)) }()
	b.must(os.Chmod(dir, 0o755))
	for _, f := range submission.Files {
		b.must(os.WriteFile(filepath.Join(dir, f.Path), []byte(*f.Content), 0o644))
		b.must(os.Chmod(filepath.Join(dir, f.Path), 0o644))
	}
	said, err := command(dir).CombinedOutput()
	if (err != nil) != broken || strings.Contains(string(said), "CS0266") != broken || w.program && string(said) != "42" {
		b.Fatalf("a wrong verdict: %v: %s", err, said)
	}
}

// recipe is what users do without the gate, in a container as locked down as the gate's.
func (b *bench) recipe(w work) func(int) {
	script := "cp -r /src /tmp/app && cd /tmp/app && echo '<configuration><packageSources><clear/></packageSources></configuration>' >NuGet.config && dotnet "
	script += map[bool]string{false: "build -nologo -v:q", true: "run"}[w.program]
	return func(n int) {
		b.onDisk(w, n, func(dir string) *exec.Cmd {
			return exec.Command("docker", append(lockedDown("/bin/sh"), "-v", dir+":/src:ro", setup.DefaultSettings().Image(registry.Languages[0]), "-c", script)...)
		})
	}
}

// lockedDown returns Docker's arguments for a new container that starts the program.
func lockedDown(program string) []string {
	return append(strings.Fields(`run --rm --network none --read-only --cap-drop ALL --security-opt no-new-privileges --memory 1g --cpus 2
		--pids-limit 256 --tmpfs /tmp:rw,exec -e HOME=/tmp --entrypoint`), program)
}
