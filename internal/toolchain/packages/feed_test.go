package packages_test

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// shop is an ecosystem with no tool. A job's file "wants" has NAME@VERSION words, with ? after an optional one, and its
// file "imports" has names. A tree has a file NAME@VERSION for each package. The package outer needs inner.
type shop struct {
	*packages.Feed
	fetches atomic.Int64
	// more, if not nil, adds to each tree.
	more func(*tar.Writer)
}

func wordsOf(job *buildgate.Job, name string) []string {
	f, _ := job.File(name)
	return strings.Fields(string(f.Content))
}

func jobOf(wants, imports string) *buildgate.Job {
	return &buildgate.Job{Files: []buildgate.File{buildgate.NewFile("imports", []byte(imports)), buildgate.NewFile("wants", []byte(wants))}}
}

func openShop(t *testing.T) *shop {
	s := &shop{}
	s.Feed = &packages.Feed{Dir: t.TempDir(), Mounted: "/feed", Run: s.run, Ecosystem: &packages.Ecosystem{
		Name: "shop", Stock: packages.StockOf("usual@1"), NotFound: regexp.MustCompile("no such"),
		Fits:    func(version, wanted string) bool { return wanted == "" || version == wanted },
		Imports: func(job *buildgate.Job) []string { return wordsOf(job, "imports") },
		NeedsOf: func(job *buildgate.Job) (needs packages.Needs) {
			for _, word := range wordsOf(job, "wants") {
				name, version, _ := strings.Cut(strings.TrimSuffix(word, "?"), "@")
				needs.Wants = append(needs.Wants, packages.Want{Name: name, Range: version, Optional: strings.HasSuffix(word, "?")})
			}
			return needs
		},
		Fetch: func(order packages.Order) (errand packages.Errand, err error) {
			for _, w := range order.Wants {
				errand.Script += strings.Replace(w.Name+"@"+w.Range+" ", "outer@", "inner@1 outer@", 1)
			}
			return errand, nil
		},
		Read: func(tree fs.FS) (contents packages.Contents, err error) {
			names, err := fs.Glob(tree, "*@*")
			contents.Packages = packages.StockOf(strings.Join(names, " "))
			for _, p := range contents.Packages {
				contents.Provides = append(contents.Provides, p.Name)
			}
			return contents, err
		},
	}}
	return s
}

func (s *shop) run(ctx context.Context, plan func(func(string) string) (packages.Errand, error), _ packages.Bounds, tree, said io.Writer) (bool, error) {
	s.fetches.Add(1)
	errand, _ := plan(nil)
	switch {
	case strings.Contains(errand.Script, "absent"):
		_, _ = fmt.Fprint(said, "no such package")
		return false, nil
	case strings.Contains(errand.Script, "failing"):
		return false, nil
	case strings.Contains(errand.Script, "slow"):
		<-ctx.Done()
		return false, ctx.Err()
	}
	if strings.Contains(errand.Script, "silent") {
		return true, nil
	}
	archive := tar.NewWriter(tree)
	for name := range strings.FieldsSeq(errand.Script) {
		_ = archive.WriteHeader(&tar.Header{Name: name, Mode: 0o4700})
	}
	if s.more != nil {
		s.more(archive)
	}
	return true, archive.Close()
}

func (s *shop) add(t *testing.T, wants string) {
	t.Helper()
	request := packages.Request{Job: jobOf(wants, ""), Messages: io.Discard}
	if name, version, _ := strings.Cut(wants, "@"); name[0] == '=' {
		request.Job, request.Named = nil, packages.Want{Name: name[1:], Range: version}
	}
	if _, err := s.Add(t.Context(), request); err != nil {
		t.Fatal(err)
	}
}

func summary(s packages.Selection, err error) string {
	var words []string
	if fault, isFault := errors.AsType[*buildgate.Fault](err); isFault {
		return fault.Code + " " + fault.Message
	} else if err != nil {
		return err.Error()
	}
	for _, tree := range s.Trees {
		for _, p := range tree.Packages {
			words = append(words, p.Name+"@"+p.Version)
		}
	}
	for _, w := range s.Missing {
		words = append(words, "-"+w.Name)
	}
	for _, w := range s.Replaced {
		words = append(words, "~"+w.Name)
	}
	return strings.TrimSpace(strings.Join(words, " ") + " " + s.Why)
}

func TestABuildGetsTheTreesThatFitIt(t *testing.T) {
	for _, c := range []struct{ added, wants, imports, want string }{
		{"", "a@1 usual@1", "", "-a"},
		{"", "usual@2", "", "~usual"},
		{"a@1, a@2", "a@1", "", "a@1"},
		{"a@1, a@2", "a@2", "", "a@2"},
		{"a@1, a@2", "a@3", "a", "-a"},
		{"a@1, a@2", "", "a", "a@2"},
		{"a@1, a@2", "", "b", ""},
		{"a@1, b@1", "a@1 b@1", "", "a@1 b@1"},
		{"a@1 b@2, b@1", "a@1 b@1", "", "b@1 -a"},
		{"a@1 usual@2", "", "usual", ""},
		{"a@1 usual@2", "a@1 usual@1", "", "-a"},
		{"=usual@2", "", "usual", "usual@2"},
		{"=usual@2", "usual@1", "usual", ""},
		{"a@1 absent@1?", "a@1 absent@1?", "", "a@1 -absent"},
		{"a@1, b@1", "a@1 b@1?", "", "a@1 -b"},
		{"a@1, b@1", "a@1 b@1?", "b", "a@1 b@1"},
	} {
		s := openShop(t)
		for wants := range strings.SplitSeq(c.added, ", ") {
			if wants != "" {
				s.add(t, wants)
			}
		}
		if got := summary(s.Select(t.Context(), jobOf(c.wants, c.imports))); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func onDemand(t *testing.T, change func(*packages.Demand)) *shop {
	s, demand := openShop(t), packages.Demand{
		Sources: []string{"http://localhost"}, Timeout: time.Minute, Bytes: 1 << 20, FeedBytes: 1 << 30, Log: slog.New(slog.DiscardHandler),
		Allows: func(name string) bool { return !slices.Contains([]string{"inner", "barred", "usual"}, name) },
	}
	change(&demand)
	s.OnDemand(demand)
	return s
}

func TestAFetchOnDemandKeepsToItsBounds(t *testing.T) {
	usual := func(*packages.Demand) {}
	for _, c := range []struct {
		wants   string
		change  func(*packages.Demand)
		want    string
		fetches int64
	}{
		{"a@1 barred@1?", usual, "a@1 -barred", 1},
		{"usual@2", usual, "~usual", 0},
		{"a@1 barred@1", usual, "-a -barred The operator does not allow barred", 0},
		{"outer@1", usual, "-outer The operator does not allow inner", 1},
		{"absent@1", usual, "-absent The operator's source lacks", 1},
		{"silent@1", usual, api.CodeSourceDown, 2},
		{"failing@1", usual, api.CodeSourceDown, 2},
		{"slow@1", func(d *packages.Demand) { d.Timeout = time.Millisecond }, api.CodeSourceDown + " The packages could not be fetched from the gate's package source: it took longer", 2},
		{"a@1", func(d *packages.Demand) { d.Bytes = 100 }, "-a The packages take more", 1},
		{"a@1", func(d *packages.Demand) { d.FeedBytes = 100 }, "-a The feed is full", -1},
	} {
		s := onDemand(t, c.change)
		digest := s.Digest()
		for range 2 {
			if got := summary(s.Select(t.Context(), jobOf(c.wants, ""))); !strings.HasPrefix(got, c.want) {
				t.Errorf("%s: got %q, want %q", c.wants, got, c.want)
			}
		}
		if fetches := s.fetches.Load(); c.fetches >= 0 && fetches != c.fetches || s.Digest() != digest {
			t.Errorf("%s: %d fetches, and the digest %q became %q", c.wants, fetches, digest, s.Digest())
		}
		// What one build fetched is no other's, or a verdict would depend on who came first.
		if got := summary(s.Select(t.Context(), jobOf("", "a"))); got != "" {
			t.Errorf("%s: another build got %q", c.wants, got)
		}
	}
}

func TestBuildsThatNeedTheSamePackagesShareOneFetch(t *testing.T) {
	s := onDemand(t, func(*packages.Demand) {})
	var builds sync.WaitGroup
	for range 8 {
		builds.Go(func() {
			if got := summary(s.Select(t.Context(), jobOf("a@1", ""))); got != "a@1" {
				t.Errorf("got %q", got)
			}
		})
	}
	if builds.Wait(); s.fetches.Load() != 1 {
		t.Errorf("%d fetches", s.fetches.Load())
	}
}

func TestATreeStaysInItsFolderAndCanBeReadByAll(t *testing.T) {
	s := openShop(t)
	s.more = func(w *tar.Writer) {
		_ = w.WriteHeader(&tar.Header{Name: "out", Typeflag: tar.TypeSymlink, Linkname: "../.."})
		_ = w.WriteHeader(&tar.Header{Name: "in", Typeflag: tar.TypeSymlink, Linkname: "a@1"})
	}
	left := filepath.Join(s.Dir, ".trees/shop/staging/of-a-dead-process")
	if err := os.MkdirAll(left, 0o755); err != nil {
		t.Fatal(err)
	}
	before := s.Digest()
	s.add(t, "a@1")
	files, _ := filepath.Glob(filepath.Join(s.Dir, ".trees/shop/[st]*/*/*"))
	_, leftErr := os.Stat(left)
	if len(files) != 2 || filepath.Base(files[1]) != "in" || s.Digest() == before || leftErr == nil {
		t.Fatalf("the feed has %q, and of what was left: %v", files, leftErr)
	}
	if info, _ := os.Stat(files[0]); info.Mode() != 0o755 {
		t.Errorf("the mode is %v", info.Mode())
	}
	s.more = func(w *tar.Writer) { _ = w.WriteHeader(&tar.Header{Name: "../../../escaped"}) }
	if _, err := s.Add(t.Context(), packages.Request{Job: jobOf("b@1", ""), Messages: io.Discard}); err == nil || len(s.Added()) != 1 {
		t.Errorf("got %v, and the feed has %v", err, s.Added())
	}
}
