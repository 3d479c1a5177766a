package languages

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// tillCrate is an archive of the crate till, whose build script gives it its version.
func tillCrate(version string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, f := range [][2]string{
		{"Cargo.toml", strings.Replace(crate("till"), "0.1.0", version, 1)},
		{"build.rs", `fn main() { println!("cargo:rustc-env=MADE={}", env!("CARGO_PKG_VERSION")); }`},
		{"src/lib.rs", `pub const VERSION: &str = env!("MADE");`},
	} {
		_ = archive.WriteHeader(&tar.Header{Name: "till-" + version + "/" + f[0], Mode: 0o644, Size: int64(len(f[1]))})
		_, _ = io.WriteString(archive, f[1])
	}
	_, _ = archive.Close(), zipped.Close()
	return packed.Bytes()
}

// crateRegistry has two versions of till. It never answers about the crate slow, and fails for the crate failing.
func crateRegistry(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch name := path.Base(r.URL.Path); name {
		case "config.json":
			_, _ = fmt.Fprintf(w, `{"dl": "http://%s/{version}/archive"}`, r.Context().Value(http.LocalAddrContextKey))
		case "till":
			for _, version := range []string{"1.0.0", "1.1.0"} {
				_, _ = fmt.Fprintf(w, `{"name": "till", "vers": %q, "deps": [], "features": {}, "cksum": "%x"}`+"\n", version, sha256.Sum256(tillCrate(version)))
			}
		case "archive":
			_, _ = w.Write(tillCrate(path.Base(path.Dir(r.URL.Path))))
		case "slow":
			<-r.Context().Done()
		case "failing":
			w.WriteHeader(http.StatusForbidden)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

func needingCrates(dependencies string) files {
	return files{"Cargo.toml": cargo + "[dependencies]\n" + dependencies, "src/main.rs": `fn main() { print!("{}", till::VERSION); }`}
}

// locking returns a lock file for one crate of the default registry, whose name it takes from one that Cargo wrote.
func locking(g executortest.Gate, name, version, checksum string) string {
	printer := files{"Cargo.toml": cargo + "[dependencies]\nitertools = \"0.10\"\n", "src/main.rs": `fn main() { print!("{}", include_str!("../Cargo.lock")); }`}
	source := regexp.MustCompile(`source = .*`).FindString(g.Expect(printer.Running(api.Run{TimeoutMS: patienceMS}), "passed").Run.Stdout)
	return fmt.Sprintf("version = 4\n\n[[package]]\nname = \"my-shop\"\nversion = \"0.1.0\"\ndependencies = [\n %[1]q,\n]\n\n"+
		"[[package]]\nname = %[1]q\nversion = %q\n%s\nchecksum = %q\n", name, version, source, checksum)
}

func wantPrinted(g executortest.Gate, project files, want string) {
	g.Helper()
	if got := g.Expect(project.Running(api.Run{TimeoutMS: patienceMS}), "passed").Run.Stdout; got != want {
		g.Errorf("printed %q, want %q", got, want)
	}
}

func TestCratesAreAddedAsAProjectLocksThem(t *testing.T) {
	g, project := executortest.Own(t), t.TempDir()
	settings := fmt.Sprintf("[source.crates-io]\nreplace-with = \"ours\"\n[registries.ours]\nindex = \"sparse+%s\"\n", crateRegistry(t))
	if err := os.WriteFile(filepath.Join(project, "config.toml"), []byte(windows(settings)), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CARGO_HOME", project)
	newest := needingCrates("till = \"1\"\nagain = { package = \"till\", version = \"1\", optional = true }\n[dev-dependencies]\nabsent = \"1\"\n")
	locked := plus(needingCrates("till = \"1\"\n"), files{"Cargo.lock": windows(locking(g, "till", "1.0.0", fmt.Sprintf("%x", sha256.Sum256(tillCrate("1.0.0")))))})
	if said := executortest.Said(g.Expect(locked.Submission(), "failed unavailable rust@Cargo.toml")); !strings.Contains(said, "gate packages add") {
		t.Errorf("the command is not in %q", said)
	}
	rust, _ := registry.Find("rust")
	for _, submitted := range []files{locked, newest} {
		var said strings.Builder
		if _, err := g.Executor.Feed(rust).Add(t.Context(), packages.Request{Job: g.Admit(submitted.Submission()), Project: project, Messages: &said}); err != nil {
			t.Fatal(err, said.String())
		}
	}
	wantPrinted(g, locked, "1.0.0")
	wantPrinted(g, newest, "1.1.0")
	lone := files{"a.rs": newest["src/main.rs"]}.Running(api.Run{TimeoutMS: patienceMS})
	if _, err := g.Executor.Build(t.Context(), g.Admit(lone), nil); !errors.As(err, new(*buildgate.HandOver)) {
		t.Errorf("a resident sandbox got a crate's build script: %v", err)
	}
	lone.Options.Lane = api.LaneFull
	g.Expect(lone, "passed")
}

func TestACrateIsAddedByNameFromAFolder(t *testing.T) {
	g, source := executortest.Own(t), t.TempDir()
	err := os.CopyFS(filepath.Join(source, "till"), fstest.MapFS{
		"Cargo.toml": {Data: []byte(crate("till"))}, "src/lib.rs": {Data: []byte(`pub const VERSION: &str = "copied";`)}, ".cargo-checksum.json": {},
	})
	rust, _ := registry.Find("rust")
	want, _ := rust.Packages.Named("till", "0.1.0")
	var said strings.Builder
	if _, addErr := g.Executor.Feed(rust).Add(t.Context(), packages.Request{Named: want, Sources: []string{source}, Messages: &said}); err != nil || addErr != nil {
		t.Fatal(err, addErr, said.String())
	}
	own := plus(needingCrates("till = \"0.1\"\n"), files{"tests/t.rs": `#[test] fn a() { assert_eq!(till::VERSION, "copied") }`})
	g.Expect(example{files: own, suite: &api.Suite{Command: []string{"cargo", "test"}}}.submission(), "passed")
}

func TestASubmissionsOwnCopiesOfCratesAreUsed(t *testing.T) {
	project := plus(needingCrates("till = \"0.1\"\n"), files{
		"vendor/till/Cargo.toml": crate("till"), "vendor/till/src/lib.rs": `pub const VERSION: &str = "own";`, "vendor/till/.cargo-checksum.json": "{}",
	})
	wantPrinted(executortest.Shared(t), project, "own")
}

func TestAStockCrateStandsInForALockedOneWithAWarning(t *testing.T) {
	project := files{"Cargo.toml": cargo + "[dependencies]\nitertools = \"0.10\"\n", "src/lib.rs": "pub use itertools::Itertools;", "Cargo.lock": locking(executortest.Shared(t), "itertools", "0.10.5", "0")}
	check(t, map[string]example{"locked": {files: project, want: "passed " + api.CodeOtherVersion + "@Cargo.toml", says: "0.10.3"}})
}

func TestCratesAreFetchedOnDemand(t *testing.T) {
	t.Setenv("GATE_UPSTREAM_CARGO_URL", crateRegistry(t))
	t.Setenv("GATE_UPSTREAM_CARGO_ALLOW", "till,absent,slow,failing")
	g := executortest.Own(t)
	wantPrinted(g, needingCrates("till = \"=1.0.0\"\n"), "1.0.0")
	for name, why := range map[string]string{"absent": "source lacks", "other": "does not allow"} {
		if said := executortest.Said(g.Expect(needingCrates(name+" = \"1\"\n").Submission(), "failed unavailable rust@Cargo.toml")); !strings.Contains(said, why) {
			t.Errorf("%s: got %q", name, said)
		}
	}
	wantFault := func(g executortest.Gate, name, why string) {
		_, err := g.Executor.Build(t.Context(), g.Admit(needingCrates(name+" = \"1\"\n").Submission()), nil)
		if fault, is := errors.AsType[*buildgate.Fault](err); !is || fault.Code != api.CodeSourceDown || !strings.Contains(fault.Message, why) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	wantFault(g, "failing", "does not answer")
	t.Setenv("GATE_UPSTREAM_TIMEOUT", "3s")
	wantFault(executortest.Own(t), "slow", "took longer")
}
