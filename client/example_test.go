package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
)

func Example() {
	gate, err := client.New(os.Getenv("GATE_URL"), os.Getenv("GATE_TOKEN"))
	if err != nil {
		log.Fatal(err)
	}
	build, err := gate.Build(context.Background(), api.Submission{
		Files: []api.File{api.NewFile("Cart.cs", []byte(`public class Cart { public int Total => "0"; }`), "pricing-agent")},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(build.Status)
	for _, d := range build.Diagnostics {
		fmt.Printf("%s:%d:%d %s, by %s\n", d.Path, d.Line, d.Column, d.Code, d.Author)
	}
	// Output:
	// failed
	// Cart.cs:1:41 CS0029, by pricing-agent
}

func ExampleClient_Build_refusal() {
	gate, err := client.New(os.Getenv("GATE_URL"), os.Getenv("GATE_TOKEN"))
	if err != nil {
		log.Fatal(err)
	}
	_, err = gate.Build(context.Background(), api.Submission{Files: []api.File{api.NewFile("../Cart.cs", nil, "")}})
	if refusal, ok := errors.AsType[*api.Refusal](err); ok {
		fmt.Println(refusal.Reason, refusal.Target, refusal.ExecutionState)
	}
	// Output: invalid_path files[0].path not_started
}

func ExampleClient_RunBatch() {
	gate, err := client.New(os.Getenv("GATE_URL"), os.Getenv("GATE_TOKEN"))
	if err != nil {
		log.Fatal(err)
	}
	lines := strings.NewReader(`{"files": [{"path": "A.cs", "content": "public class A { }"}]}
{"files": []}`)
	err = gate.RunBatch(context.Background(), io.NewSectionReader(lines, 0, lines.Size()), nil, func(result api.BatchResult) error {
		if result.Refusal != nil {
			fmt.Println(result.Line, result.Refusal.Reason)
		} else {
			fmt.Println(result.Line, result.Build.Status)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1 passed
	// 2 invalid_request
}
