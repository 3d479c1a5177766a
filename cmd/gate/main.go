// Command gate builds untrusted code in a locked-down container and prints the verdict. It needs only a Docker engine, or
// the URL of a service. It also runs programs and batches, and serves the gate to a model over MCP.
package main

import (
	"os"

	"github.com/buildgate/buildgate/internal/cli"
)

func main() { os.Exit(cli.Main()) }
