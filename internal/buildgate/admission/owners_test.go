package admission_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/blame"
	"github.com/buildgate/buildgate/internal/buildgate/rounds"
)

const owned = `{"owners": {"Cart/**": "cart", "Cart/Tax.cs": "tax"}, "files": [
	{"path": "Cart/Cart.cs", "content": "a"}, {"path": "Cart/Tax.cs", "content": "b"}, {"path": "Free.cs", "content": "c"}]}`

func TestAFileWithNoAuthorGetsTheOwnerWithTheLongestGlob(t *testing.T) {
	job, refusal := admit(owned, nil)
	if refusal != nil {
		t.Fatal(refusal)
	}
	if got := fmt.Sprintf("%q %q %q", job.Files[0].Author, job.Files[1].Author, job.Files[2].Author); got != `"cart" "tax" ""` {
		t.Error(got)
	}
}

func TestOnlyItsOwnerWritesAFileInAnyLaterRound(t *testing.T) {
	first, _ := admit(owned, nil)
	second, _ := admit(`{"base": "b", "files": [{"path": "Free.cs", "content": "d"}]}`, first)
	for fields, want := range map[string]string{
		`"files": [{"path": "Cart/Cart.cs", "content": "x", "author": "cart"}]`: "admitted",
		`"files": [{"path": "Cart/Cart.cs", "content": "a"}]`:                   "admitted",
		`"files": [{"path": "Cart/Cart.cs", "content": "x"}]`:                   `protected_boundary files "Cart/Cart.cs" belongs to "cart"`,
		`"files": [{"path": "Cart/Cart.cs", "content": "a", "author": "tax"}]`:  "protected_boundary files",
		`"files": [{"path": "Cart/Tax.cs", "content": "x", "author": "cart"}]`:  `belongs to "tax"`,
		`"files": [{"path": "Cart/New.cs", "content": "x", "author": "tax"}]`:   "protected_boundary files",
		`"files": [{"path": "Cart\\New.cs", "content": "x"}]`:                   "protected_boundary files",
		`"delete": ["Cart/Cart.cs"]`:                                            "protected_boundary delete",
		`"options": {"allow_uncompiled": ["Cart"]}`:                             "protected_boundary options.allow_uncompiled",
		`"options": {"allow_uncompiled": ["Free.cs"]}`:                          "admitted",
		`"delete": ["Free.cs"]`:                                                 "admitted",
		`"owners": {"Cart/**": "cart", "Free.cs": "ann"}`:                       "admitted",
		`"owners": {"Cart/**": "tax"}`:                                          "protected_boundary owners",
		`"owners": {"Cart/Later.cs": "tax"}`:                                    "protected_boundary owners",
		`"owners": {"**/*.cs": "tax"}`:                                          "protected_boundary owners",
	} {
		expect(t, `{"base": "b", `+fields+`}`, second, want)
	}
}

func TestBadOwnersAreRefusedByName(t *testing.T) {
	var many []string
	for i := range 257 {
		many = append(many, fmt.Sprintf(`"%d.cs": "a"`, i))
	}
	for owners, want := range map[string]string{
		`"A.cs": ""`:                 "invalid_request owners the owner",
		`"../A.cs": "a"`:             "not a relative glob",
		`"A.cs": "a", "./A.cs": "b"`: "given twice",
		strings.Join(many, ","):      "too_large owners",
	} {
		expect(t, withField(`"owners": {`+owners+`}`), nil, want)
	}
}

func TestAnErrorGoesToTheOwnerWhoeverWroteTheFile(t *testing.T) {
	job, _ := admit(`{"owners": {"A.cs": "ann"}, "files": [{"path": "A.cs", "content": "", "author": "bob"}]}`, nil)
	build := rounds.Finish(api.Build{}, job, api.Result{Diagnostics: []api.Diagnostic{{Path: "A.cs"}}}, blame.Sources{}, time.Now())
	if got := build.Diagnostics[0].Author; got != "ann" {
		t.Error(got)
	}
}
