package dotnet

import "strings"

// Environment is all that the tools and a program see, besides HOME, PATH and HOSTNAME.
var Environment = []string{
	"DOTNET_NOLOGO=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_CLI_UI_LANGUAGE=en", "LANG=C.UTF-8",
	"DOTNET_GENERATE_ASPNET_CERTIFICATE=false", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1",
	"DOTNET_EnableDiagnostics=0", // the debugger's socket would let one process read another's memory
	"DOTNET_TieredPGO=0",
	"DOTNET_EnableWriteXorExecute=0",
	"DOTNET_gcServer=0",                   // the compiler server asks for a heap for each core
	"MSBuildEnableWorkloadResolver=false", // the image has no workloads to look for
}

// HeapVariable caps a program's heap, so that its collector works harder as it nears its memory limit.
const HeapVariable = "DOTNET_GCHeapHardLimit"

// RollForwardVariable lets a suite's test host, which the gate does not start itself, use the one runtime that there is.
const RollForwardVariable = "DOTNET_ROLL_FORWARD"

// ownVariables names those that a submission cannot set.
func ownVariables(suite bool) []string {
	names := []string{HeapVariable}
	if suite {
		names = append(names, RollForwardVariable)
	}
	for _, variable := range Environment {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
	}
	return names
}
