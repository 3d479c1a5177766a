package gatetest

import (
	"fmt"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// Source returns a submission of one file that no other n shares. If brokenLine is above 0, that line has CS0029.
func Source(n, brokenLine int) api.Submission {
	value := "0"
	if brokenLine > 0 {
		value = `"0"`
	}
	text := strings.Repeat("\n", max(brokenLine-1, 0)) + fmt.Sprintf("public class C%d { public int Total = %s; }\n", n, value)
	return api.Submission{Ref: fmt.Sprint(n), Files: []api.File{api.NewFile("C.cs", []byte(text), "")}}
}

// WithCommand adds a project that runs a shell command before it compiles, which makes the build take the full lane.
func WithCommand(submission api.Submission, command string) api.Submission {
	project := `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>` +
		`<Target Name="Extra" BeforeTargets="CoreCompile"><Exec Command="` + command + `" /></Target></Project>`
	submission.Files = append(submission.Files, api.NewFile("App.csproj", []byte(project), ""))
	return submission
}
