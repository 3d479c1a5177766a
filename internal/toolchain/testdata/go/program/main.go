package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"time"
)

func main() {
	switch os.Args[1] {
	case "echo":
		for _, arg := range os.Args[2:] {
			fmt.Print(arg, "|")
		}
		io.Copy(os.Stdout, os.Stdin)
		fmt.Fprint(os.Stderr, "done")
	case "exit":
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	case "hog":
		var all [][]byte
		for {
			all = append(all, bytes.Repeat([]byte{1}, 8<<20))
		}
	}
}
