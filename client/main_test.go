package client_test

import (
	"errors"
	"flag"
	"os"

	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

// TestMain starts the service that the examples and the tests find in GATE_URL.
func TestMain(m *testing.M) {
	flag.Parse()
	scope := new(gatetest.Scope)
	var err error
	if testing.Short() {
		err = flag.Set("test.skip", "^Example") // an example cannot skip itself
	} else {
		stack := gatetest.Start(scope, gatetest.Options{WorkerEnv: gatetest.SmallWorker()})
		err = errors.Join(os.Setenv("GATE_URL", stack.URL), os.Setenv("GATE_TOKEN", stack.Token))
	}
	if err != nil {
		scope.Fatalf("%v", err)
	}
	defer scope.Close()
	m.Run()
}
