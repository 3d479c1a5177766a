package client_test

import (
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
)

func TestOnlyACheckerThatDoesNotCompileIsBad(t *testing.T) {
	for code, want := range map[string]bool{api.CodeBadChecker: true, api.CodeSourceDown: false} {
		build := api.Build{Result: api.Result{Status: api.StatusError, Diagnostics: []api.Diagnostic{{Code: code}}}}
		if client.BadChecker(build) != want {
			t.Errorf("%s: want %v", code, want)
		}
	}
}
