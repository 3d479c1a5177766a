package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// lender is its own sandboxes. Each start ends as the next of its endings says.
type lender struct {
	endings    []string
	resetFails bool
	engine     error
	did        []string
	last       guest.Request
}

func (l *lender) note(what string)               { l.did = append(l.did, what) }
func (l *lender) EngineUp(context.Context) error { return l.engine }
func (l *lender) Folders() (string, string)      { return "/src", "/here" }
func (l *lender) Release(fit bool)               { l.note(map[bool]string{true: "keep", false: "drop"}[fit]) }
func (l *lender) Fill([]buildgate.File) error    { return nil }

func (l *lender) Uses() int                 { return 0 }
func (l *lender) Tell([]byte, guest.Notice) {}
func (l *lender) NoteReset(isolation.Check) {}

func (l *lender) Lend(context.Context) (Stage, error) {
	l.note("lend")
	return l, nil
}

func (l *lender) Do(context.Context, guest.Request, [][]byte, func([]byte)) (guest.Reply, []byte, error) {
	return guest.Reply{}, nil, errors.ErrUnsupported
}

func (l *lender) Exchange(_ context.Context, all []guest.Exchange) error {
	for i, e := range all {
		if e.Request.Reset {
			l.note("reset")
			if l.resetFails {
				all[i].Reply.Checks = []isolation.Check{{Outcome: isolation.Violated}}
				return nil
			}
		}
		ending := l.endings[0]
		l.endings, l.last = l.endings[1:], e.Request
		l.note(ending)
		switch ending {
		case "lost":
			clear(all) // the guest had held back the earlier replies
			return buildgate.ErrSandboxLost
		case "stalled":
			return guest.ErrLaunchStalled
		}
		all[i].Reply = guest.Reply{Exit: new(0)}
	}
	return nil
}

func TestAfterALostSeriesNoStartIsBlamedForAnother(t *testing.T) {
	l := &lender{endings: []string{"exit", "lost", "exit"}}
	session := Session{Program: &Program{}, Lender: l}
	done, err := session.RunSome(t.Context(), make([]Start, 2))
	if did := strings.Join(l.did, " "); err != nil || len(done) != 1 || !done[0].Succeeded() || did != "lend exit reset lost drop lend exit" {
		t.Errorf("got %+v and %v after %q", done, err, did)
	}
}

func TestASessionKeepsItsSandboxOnlyWhileThatIsSound(t *testing.T) {
	away := errors.New("no engine")
	for name, c := range map[string]struct {
		lender lender
		starts int
		did    string
		fault  error
	}{
		"two starts":                      {lender{endings: []string{"exit", "exit"}}, 2, "lend exit reset exit keep", nil},
		"a reset that is not verified":    {lender{endings: []string{"exit", "exit"}, resetFails: true}, 2, "lend exit reset drop lend exit keep", nil},
		"a sandbox that is lost once":     {lender{endings: []string{"lost", "exit"}}, 1, "lend lost drop lend exit keep", nil},
		"a program that ends two":         {lender{endings: []string{"lost", "lost"}}, 1, "lend lost drop lend lost drop", nil},
		"an engine that loses two":        {lender{endings: []string{"lost", "lost"}, engine: away}, 1, "lend lost drop lend lost drop", away},
		"a launcher that stalls is fault": {lender{endings: []string{"stalled"}}, 1, "lend stalled drop", guest.ErrLaunchStalled},
	} {
		session := Session{Program: &Program{}, Lender: &c.lender}
		var err error
		for range c.starts {
			_, err = session.Run(t.Context(), Start{})
		}
		session.Close()
		if did := strings.Join(c.lender.did, " "); did != c.did || !errors.Is(err, c.fault) {
			t.Errorf("%s: got %q and %v, want %q and %v", name, did, err, c.did, c.fault)
		}
	}
}

func TestACommandGetsTheWorkFolderAndStaysAsItWas(t *testing.T) {
	l, command := &lender{endings: []string{"exit"}}, Command{Argv: []string{Work + "/a"}, Env: []string{"P=" + Work + ":" + Work}, Dir: Work}
	session := Session{Program: &Program{}, Lender: l}
	session.Launch.Env = map[string]string{"B": "2", "A": "1"}
	if _, err := session.Run(t.Context(), Start{Command: command, Args: []string{"x"}}); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintf("%v %v %s", l.last.Argv, l.last.Env, l.last.Dir); got != "[/here/a x] [P=/here:/here A=1 B=2] /here" {
		t.Errorf("got %s", got)
	}
	if !slices.Equal(command.Argv, []string{Work + "/a"}) {
		t.Errorf("a kept program would start with %q the next time", command.Argv)
	}
}

func TestLastWordsNeedAFailureAndThePattern(t *testing.T) {
	for _, c := range []struct {
		words LastWords
		exit  int
		want  bool
	}{
		{LastWords{Pattern: "heap"}, 1, true}, {LastWords{Pattern: "heap"}, 0, false}, {LastWords{Pattern: "stack"}, 1, false},
		{LastWords{}, 1, false}, {LastWords{Pattern: "heap", Exit: 134}, 1, false}, {LastWords{Pattern: "heap", Exit: 134}, 134, true},
	} {
		if got := c.words.Match(c.exit, "the heap is full"); got != c.want {
			t.Errorf("%+v after exit code %d: got %v", c.words, c.exit, got)
		}
	}
}
