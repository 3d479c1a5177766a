package service

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestEveryAuthorsFeedbackComesInOneCall(t *testing.T) {
	g := newGate(t)
	g.addWorker(1)
	build := g.Build(api.Submission{Files: []api.File{file("A.cs", "error mistyped", "ada"), file("B.cs", "", "bob")}})
	route := "GET /v1/builds/" + build.ID + "/feedback"
	c, err := client.New(g.URL, g.Token)
	must(t, err)
	all, err := c.FeedbackByAuthor(t.Context(), build.ID, 0)
	must(t, err)
	want(t, "authors", len(all.Authors), 2)
	want(t, "the whole text", all.Text, string(g.Do(route, nil, "Accept", "application/json, text/plain, */*").Body))
	for author, text := range all.Authors {
		want(t, author, text, string(g.Do(route+"?author="+author, nil).Body))
		want(t, "the error is told to "+author, strings.Contains(text, "mistyped"), author == "ada")
	}
	if text := string(g.Do(route+"?author=adda", nil).Body); !strings.Contains(text, `no author "adda". Its authors are ada, bob.`) {
		t.Error(text)
	}

	var many api.Submission
	for i := range 101 {
		many.Files = append(many.Files, file(fmt.Sprint(i, ".cs"), "", fmt.Sprint(i)))
	}
	answer := g.Do("GET /v1/builds/"+g.Build(many).ID+"/feedback", nil, "Accept", "application/json")
	wantRefusal(t, answer, http.StatusRequestEntityTooLarge, api.ReasonTooLarge)
}

func TestOwnersHoldAlongStoredRoundsWhichAreListedByTheirBase(t *testing.T) {
	g := newGate(t)
	g.addWorker(1)
	first := g.Build(api.Submission{Owners: map[string]string{"A.cs": "ada"}, Files: []api.File{file("A.cs", "", "")}})
	second := g.Build(api.Submission{Base: first.ID, Files: []api.File{file("B.cs", "", "bob")}})
	want(t, "owner", second.Owners["A.cs"], "ada")
	answer := g.Do("POST /v1/builds", api.Submission{Base: second.ID, Files: []api.File{file("A.cs", "x", "bob")}})
	wantRefusal(t, answer, http.StatusForbidden, api.ReasonProtectedBoundary)
	rounds := gatetest.Decode[api.BuildList](g.Do("GET /v1/builds?base="+first.ID, nil), http.StatusOK).Builds
	if len(rounds) != 1 || rounds[0].ID != second.ID {
		t.Error(jsonOf(rounds))
	}
}
