package promises

import "github.com/buildgate/buildgate/api"

const goTest = `package main

import "testing"

func TestThree(t *testing.T) {
	if twice(3) != 6 {
		t.Fail()
	}
}
`

// endTests ends builds in a second toolchain, with owners, hidden cases and a hidden suite.
func (s *scene) endTests() {
	cases := withCases(doubler("n * n"))
	cases.Owners = map[string]string{"*.go": "go-team"}
	s.hiddenCases = s.build(cases, api.StatusFailed)

	test := file("main_test.go", goTest, "")
	test.Hidden = true
	s.hiddenSuite = s.build(api.Submission{Files: []api.File{doubler("n * n"), test}, Tests: &api.Tests{Suite: &api.Suite{}}}, api.StatusFailed)
}

// doubler returns a program that should print twice the number that it reads.
func doubler(expression string) api.File {
	const main = "package main\n\nimport \"fmt\"\n\nfunc main() {\n\tvar n int\n\tfmt.Scan(&n)\n\tfmt.Println(twice(n))\n}\n"
	return file("main.go", main+"\nfunc twice(n int) int { return "+expression+" }\n", "go-team")
}

func withCases(source api.File) api.Submission {
	return api.Submission{Files: []api.File{source}, Tests: &api.Tests{Cases: []api.Case{
		{Name: "two", Stdin: "2\n", Expect: api.Expect{Stdout: new("4\n")}},
		{Name: "three", Stdin: "3\n", Expect: api.Expect{Stdout: new("6\n")}, Hidden: true},
	}}}
}
