package main

import (
	"os"
	"testing"
)

func TestThePythonTypesAreThoseOfTheOpenAPIDocument(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(typesFile)
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != want {
		t.Error("the API has changed: run `go generate ./clients/...`")
	}
}
