package upstream_test

import (
	"cmp"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest/nugettest"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/feed"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/upstream"
)

var needs = nugettest.Needs

type rig struct {
	*testing.T
	source   *nugettest.Server
	supplier *upstream.Supplier
	dir      string
}

func newRig(t *testing.T, paged bool, s toolchain.Upstream) rig {
	r := rig{T: t, source: nugettest.Start(t, paged), dir: t.TempDir()}
	s.URL, s.Allow = r.source.Index(), "Acme, acme.*"
	s.Timeout, s.MaxMB, s.FeedMB = cmp.Or(s.Timeout, time.Minute), cmp.Or(s.MaxMB, 100), cmp.Or(s.FeedMB, 100)
	if err := s.Check(); err != nil {
		t.Fatal(err)
	}
	r.supplier = upstream.New(s, r.dir, slog.New(slog.DiscardHandler))
	return r
}

func wanting(wants ...string) dotnet.Wanted {
	wanted := dotnet.Wanted{Frameworks: []string{"net10.0"}}
	for _, want := range wants {
		name, versions, _ := strings.Cut(want, "@")
		wanted.Packages = append(wanted.Packages, dotnet.Want{Name: name, Versions: versions})
	}
	return wanted
}

func (r rig) supplies(wants ...string) upstream.Supply {
	r.Helper()
	supply, err := r.supplier.Supply(r.Context(), wanting(wants...))
	if err != nil {
		r.Error(err)
	}
	return supply
}

func (r rig) refuses(want, why string) {
	r.Helper()
	name, _, _ := strings.Cut(strings.ToLower(want), "@")
	if got := r.supplies(want).Unfetched[name]; !strings.Contains(got, why) {
		r.Errorf("%s: want %q in %q", want, why, got)
	}
}

func (r rig) faults(want, why string) {
	r.Helper()
	_, err := r.supplier.Supply(r.Context(), wanting(want))
	fault, ok := errors.AsType[*buildgate.Fault](err)
	if !ok || fault.Code != api.CodeSourceDown || !strings.Contains(fault.Message, why) || strings.Contains(fault.Message, "127.0.0.1") {
		r.Errorf("want a fault with %q, got %v", why, err)
	}
}

// holds also finds a staging folder that was left.
func (r rig) holds(want string) {
	r.Helper()
	folders, _ := filepath.Glob(filepath.Join(r.dir, "*", "*"))
	left, _ := filepath.Glob(filepath.Join(r.dir, ".*"))
	if got := strings.ReplaceAll(strings.Join(append(folders, left...), " "), r.dir+"/", ""); got != want {
		r.Errorf("the feed holds %q, want %q", got, want)
	}
}

func TestAPackageIsFetchedOnceWithWhatItNeeds(t *testing.T) {
	for _, paged := range []bool{false, true} {
		r := newRig(t, paged, toolchain.Upstream{})
		r.source.Publish("Acme", "1.0.0", "")
		r.source.Publish("Acme", "2.0.0", `<group targetFramework="net462">`+needs("Old", "1")+`</group><group targetFramework="net8.0">`+needs("Acme.Core", "1.1")+"</group>")
		for _, version := range []string{"1.0.0", "1.1.0", "1.2.0"} {
			r.source.Publish("Acme.Core", version, needs("Acme", "2.0"))
		}
		var builds sync.WaitGroup
		for range 8 {
			builds.Go(func() { r.supplies("ACME@2.0") })
		}
		builds.Wait()
		r.holds("acme/2.0.0 acme.core/1.1.0")
		if n := r.source.Asked(".nupkg"); n != 2 {
			t.Errorf("%d downloads", n)
		}
		r.source.Close()
		if supply := r.supplies("Acme@2.0.0", "Acme.Core@1.*"); supply.Grew || len(supply.Unfetched) > 0 {
			t.Errorf("with the source gone: %+v", supply)
		}
	}
}

func TestAnotherVersionInTheFeedDoesNotStandInForTheOneThatIsNamed(t *testing.T) {
	r := newRig(t, false, toolchain.Upstream{})
	r.source.Publish("Acme", "1.0.0", "")
	r.source.Publish("Acme", "2.0.0", "")
	r.source.Publish("Acme.Other", "1.0.0", "")
	before := r.supplies("Acme@2.0.0").Digest
	if r.supplies("Acme.Other@1.0.0"); r.supplies("Acme@2.0.0").Digest != before {
		t.Error("another package changed the digest")
	}
	if r.supplies("Acme@1.0.0"); r.supplies("Acme@2.0.0").Digest == before {
		t.Error("another version did not change the digest")
	}
	r.holds("acme/1.0.0 acme/2.0.0 acme.other/1.0.0")
}

func TestWhatIsNotAllowedIsNeverAskedForAndNothingThatNeedsItIsKept(t *testing.T) {
	r := newRig(t, false, toolchain.Upstream{})
	r.source.Publish("Acme", "1.0.0", needs("Acme.Core", "1.0.0")+needs("AcmeToo", "1.0.0"))
	r.source.Publish("Acme.Core", "1.0.0", "")
	r.source.Publish("AcmeToo", "1.0.0", "")
	r.refuses("AcmeToo@1.0.0", "add AcmeToo to GATE_UPSTREAM_ALLOW")
	r.refuses("Acme./../acmetoo@1.0.0", "not a package's id")
	for range 2 {
		r.refuses("Acme@1.0.0", "may not fetch AcmeToo, which Acme depends on")
	}
	r.holds("")
	if r.source.Asked("acmetoo") > 0 || r.source.Asked("acme.1.0.0.nupkg") != 1 {
		t.Error("it asked for too much")
	}
}

func answering(part string, status int, body string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, part) {
			return false
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}
}

func TestAPackageThatDoesNotExistIsNoFault(t *testing.T) {
	for paged, empty := range map[bool]string{false: "\uFEFF" + `{"versions": []}`, true: `{"count": 0, "items": []}`} {
		r := newRig(t, paged, toolchain.Upstream{})
		r.source.Publish("Acme", "1.0.0", "")
		r.source.Before(answering("acme.empty", http.StatusOK, empty))
		r.refuses("Acme.Gone@1.0.0", "has no package Acme.Gone")
		r.refuses("Acme.Empty@1.0.0", "has no package Acme.Empty")
		r.refuses("Acme@9.0.0", "no version 9.0.0 of Acme. Its newest are 1.0.0.")
		r.refuses("Acme@"+dotnet.Unworked, "Write the version out")
		r.holds("")
	}
}

func TestASourceThatFailsIsTheGatesFaultAndIsAskedAgain(t *testing.T) {
	for _, c := range []struct {
		paged     bool
		part      string
		status    int
		body, why string
	}{
		{false, "/v3/", 404, "", "404"},
		{false, "/v3/", 401, "", "GATE_UPSTREAM_CREDENTIALS"},
		{false, "/v3/", 200, "<html>", "not that of a NuGet v3 source"},
		{false, "/v3/", 200, "{}", "names no place"},
		{false, "acme/index", 503, "", "503"},
		{false, "acme/index", 429, "", "429"},
		{false, "acme/index", 200, "", "cut short"},
		{false, "acme/index", 200, "{}", "not that of"},
		{true, "acme/index", 200, "{}", "not that of"},
		{true, "/page/", 404, "", "404"},
		{true, "/page/", 200, "{}", "not that of"},
		{false, "core.1.0.0.nupkg", 404, "", "404"},
		{false, "core.1.0.0.nupkg", 200, "", "not that package"},
		{false, "core.1.0.0.nupkg", 200, string(nugettest.Nupkg("Other", "1.0.0", "")), "not that package"},
		{false, "core.1.0.0.nupkg", 200, string(nugettest.Nupkg("Acme.Core", "1.0.0", "", "%2E%2E/out.txt", "")), "not that package"},
	} {
		r := newRig(t, c.paged, toolchain.Upstream{})
		r.source.Publish("Acme", "0.1.0", "")
		r.source.Publish("Acme", "1.0.0", needs("Acme.Core", "1.0.0"))
		r.source.Publish("Acme.Core", "1.0.0", "")
		r.source.Before(answering(c.part, c.status, c.body))
		r.faults("Acme@1.0.0", c.why)
		r.holds("")
		r.source.Before(nil)
		r.supplies("Acme@1.0.0")
		r.holds("acme/1.0.0 acme.core/1.0.0")
	}
	r := newRig(t, false, toolchain.Upstream{})
	r.source.Close()
	r.faults("Acme@1.0.0", "cannot be reached")
}

// stall starts each download, calls then, and never finishes.
func (r rig) stall(then func()) {
	r.source.Publish("Acme", "1.0.0", "")
	r.source.Before(func(w http.ResponseWriter, request *http.Request) bool {
		if !answering(".nupkg", http.StatusOK, "PK")(w, request) {
			return false
		}
		w.(http.Flusher).Flush()
		then()
		<-request.Context().Done()
		return true
	})
}

func TestASlowSourceIsGivenUpOnAndACancelIsNoFault(t *testing.T) {
	r := newRig(t, false, toolchain.Upstream{Timeout: 300 * time.Millisecond})
	r.stall(func() {})
	r.faults("Acme@1.0.0", "GATE_UPSTREAM_TIMEOUT")
	r.holds("")

	r = newRig(t, false, toolchain.Upstream{})
	ctx, cancel := context.WithCancel(t.Context())
	r.stall(cancel)
	if _, err := r.supplier.Supply(ctx, wanting("Acme@1.0.0")); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	r.holds("")
}

func TestAPackageThatUnpacksPastABoundIsRefused(t *testing.T) {
	for setting, bounds := range map[string]toolchain.Upstream{"GATE_UPSTREAM_MAX_MB": {MaxMB: 1}, "GATE_UPSTREAM_FEED_MB": {FeedMB: 1}} {
		r := newRig(t, false, bounds)
		r.source.Publish("Acme", "1.0.0", "", "zeros.bin", strings.Repeat("0", 2<<20))
		r.source.Publish("Acme.Small", "1.0.0", "")
		r.refuses("Acme@1.0.0", setting)
		r.supplies("Acme.Small@1.0.0")
		r.holds("acme.small/1.0.0")
	}
}

func TestCredentialsGoOnlyToTheSourceItself(t *testing.T) {
	r, storage := newRig(t, false, toolchain.Upstream{Credentials: "ann:se:cret"}), nugettest.Start(t, false)
	r.source.Publish("Acme", "1.0.0", "")
	storage.Publish("Acme", "1.0.0", "")
	r.source.Before(func(w http.ResponseWriter, request *http.Request) bool {
		if user, password, _ := request.BasicAuth(); user != "ann" || password != "se:cret" {
			return answering("", http.StatusUnauthorized, "")(w, request)
		}
		isDownload := strings.HasSuffix(request.URL.Path, ".nupkg")
		if isDownload {
			http.Redirect(w, request, storage.URL+request.URL.Path, http.StatusFound)
		}
		return isDownload
	})
	storage.Before(func(_ http.ResponseWriter, request *http.Request) bool {
		if request.Header.Get("Authorization")+request.Referer() != "" {
			t.Errorf("another server got %v", request.Header)
		}
		return false
	})
	r.supplies("Acme@1.0.0")
	r.holds("acme/1.0.0")
}

func TestAnyUserCanRunAFetchedPackagesTools(t *testing.T) {
	r := newRig(t, false, toolchain.Upstream{})
	r.source.Publish("Acme", "1.0.0", "", "tools/protoc", "")
	tool, hash := filepath.Join(r.dir, "acme/1.0.0/tools/protoc"), filepath.Join(r.dir, "acme/1.0.0/acme.1.0.0.nupkg.sha512")
	for _, when := range []string{"as it is fetched", "once an older release has fetched it"} {
		r.supplies("Acme@1.0.0")
		if info, err := os.Stat(tool); err != nil || info.Mode().Perm() != 0o755 {
			t.Errorf("%s: %v, %v", when, info, err)
		}
		if err := errors.Join(os.Chmod(tool, 0o644), os.Chmod(hash, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestASignedPackageIsLaidOutWithTheHashThatLockFilesHave(t *testing.T) {
	r := newRig(t, false, toolchain.Upstream{})
	files := []string{"lib/portable%2Bwin8/A.txt", "a", ".nupkg.metadata", "its own"}
	unsigned := sha512.Sum512(nugettest.Nupkg("Acme", "1.0.0", "", files...))
	r.source.Publish("Acme", "1.0.0", "", append(files, ".signature.p7s", "signature")...)
	r.supplies("Acme@1.0.0")
	for name, want := range map[string]string{".nupkg.metadata": base64.StdEncoding.EncodeToString(unsigned[:]), "lib/portable+win8/A.txt": "a"} {
		if got, err := os.ReadFile(filepath.Join(r.dir, "acme/1.0.0", name)); !strings.Contains(string(got), want) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	if found, err := feed.Scan(r.dir, feed.Contents{}); err != nil || len(found.Own) > 0 || found.Packages[0].Name != "Acme" {
		t.Errorf("%+v, %v", found, err)
	}
}
