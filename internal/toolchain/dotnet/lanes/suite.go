package lanes

import (
	"path"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
	"github.com/buildgate/buildgate/internal/workspace"
)

// maxSuiteBytes bounds the test projects' output once each has its own copy of what they share.
const maxSuiteBytes = 256 << 20

// noteSuite takes the test projects that the resident compiler made. root is the folder that MSBuild built in.
func (b *build) noteSuite(built *answer, root string) {
	if len(built.TestProjects) == 0 {
		if b.missingAdapter != "" {
			b.noteDiagnostic(dotnet.MissingAdapter(b.missingAdapter))
			b.seen.Unavailable = true
		}
		return
	}
	program := &run.Program{StackMB: stackMB}
	var outputs []string
	for _, project := range built.TestProjects {
		// Tests often find their data by climbing out of this folder, so it is as deep as the usual one.
		output := path.Join(project.Folder, "bin", "Debug", project.Framework)
		for slices.Contains(outputs, output) { // two projects can share a folder
			output += "_"
		}
		outputs = append(outputs, output)
		b.seen.Suite = append(b.seen.Suite, b.suitePart(project, output, root))
		b.seen.TestSources = append(b.seen.TestSources, project.Sources...)
	}
	program.Files, b.seen.NoProgram = withTestOutputs(b.layout.Files, outputs, built)
	if b.seen.NoProgram == "" {
		b.seen.Program = program
	}
}

// withTestOutputs adds each test project's files, below its output folder, to the submitted ones, or says why it cannot.
func withTestOutputs(submitted []buildgate.File, outputs []string, built *answer) (files []buildgate.File, whyNot string) {
	contents, sound := run.SplitFiles(built.ProgramFiles, built.body)
	var paths workspace.PathSet
	for _, f := range submitted {
		_ = paths.Add(f.Path) // they were admitted together
	}
	files, size := slices.Clone(submitted), 0
	for i, project := range built.TestProjects {
		for _, f := range project.Files {
			name := outputs[i] + "/" + f.Path
			if !sound || int(f.Content) >= len(contents) || !addOutputPath(&paths, name) {
				return nil, "a test project's output folder has a file that cannot be used"
			}
			files = append(files, buildgate.File{Path: name, Content: contents[f.Content].Content})
			size += len(contents[f.Content].Content)
		}
	}
	if size > maxSuiteBytes {
		return nil, "the test projects' output folders together are larger than 256 MiB"
	}
	return files, ""
}

// suitePart runs one project's tests as `dotnet test --no-build` would, but with no MSBuild.
func (b *build) suitePart(project testProject, output, root string) toolchain.SuitePart {
	const reportName = "report.trx"
	results := output + ".results"
	flags := []string{"--nologo", "--Logger:trx;LogFileName=" + reportName, "--Logger:console;Verbosity=quiet"}
	if filter := b.job.Tests.Suite.Filter; filter != "" {
		flags = append(flags, "--TestCaseFilter:"+filter)
	}
	// The test host would otherwise hold back results, and take them along if it crashed.
	flags = append(flags, "--", "RunConfiguration.BatchSize=1")
	reader := trxReader{root: root, job: b.job}
	start := []string{
		b.tools.dotnet, "exec", b.tools.vstest(), path.Join(run.Work, output, project.Assembly),
		"--ResultsDirectory:" + path.Join(run.Work, results),
	}
	return toolchain.SuitePart{
		Command: run.Command{
			Argv: append(start, flags...), Dir: path.Join(run.Work, output),
			Env: append(b.programVariables(), dotnet.RollForwardVariable+"=Major"),
		},
		ReportFile: path.Join(results, reportName),
		Read:       reader.read,
	}
}
