package promises

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

const releasesDir = "testdata/releases"

// release is the folder of one recording.
type release string

// eachRelease runs a subtest for every recording, since a promise is made to the users of every earlier release.
func eachRelease(t *testing.T, test func(*testing.T, release)) {
	entries, err := os.ReadDir(releasesDir)
	check(t, err)
	if len(entries) == 0 {
		t.Fatalf("%s holds no recording", releasesDir)
	}
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) { test(t, release(filepath.Join(releasesDir, entry.Name()))) })
	}
}

func (r release) path(name string) string { return filepath.Join(string(r), name) }

func (r release) read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(r.path(name))
	check(t, err)
	return data
}

func (r release) write(t *testing.T, name string, data []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	check(t, os.WriteFile(r.path(name), data, 0o644))
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v in %.300s", err, data)
	}
	return value
}

func encode(t *testing.T, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	check(t, err)
	return data
}

func decodeLines[T any](t *testing.T, data []byte) (values []T) {
	t.Helper()
	for line := range bytes.Lines(data) {
		values = append(values, decode[T](t, line))
	}
	return values
}

func encodeLines[T any](t *testing.T, values []T) (data []byte) {
	t.Helper()
	for _, value := range values {
		data = append(append(data, encode(t, value)...), '\n')
	}
	return data
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
