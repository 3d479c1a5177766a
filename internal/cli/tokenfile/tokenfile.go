// Package tokenfile reads and changes the service's tokens file. A change keeps the other entries as they are, fields
// that it does not know included.
package tokenfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/cli/atomicfile"
	"github.com/buildgate/buildgate/internal/report"
	"github.com/buildgate/buildgate/internal/service/auth"
)

// List returns the file's tokens, or the fault for which the API would refuse it.
func List(path string) ([]auth.Entry, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	entries, err := auth.Parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return append([]auth.Entry{}, slices.DeleteFunc(entries, func(e auth.Entry) bool { return !e.IsToken() })...), nil
}

// Add adds an entry, and makes the file if need be.
func Add(path string, entry auth.Entry) error {
	return change(path, os.O_CREATE, func(entries []json.RawMessage) ([]json.RawMessage, error) {
		if len(find(entries, entry.Name)) > 0 {
			return nil, fmt.Errorf("%s has a token named %q already; revoke that, or choose another name", path, entry.Name)
		}
		added, err := json.Marshal(entry)
		return append(entries, added), err
	})
}

// Revoke takes out the one token that has this name or id, and returns it.
func Revoke(path, name string) (revoked auth.Entry, err error) {
	err = change(path, 0, func(entries []json.RawMessage) ([]json.RawMessage, error) {
		switch found := find(entries, strings.TrimSpace(name)); len(found) {
		case 0: // the name is not repeated, since it may be the token itself
			return nil, errors.New("no token has that name or id; 'gate token list' has them")
		case 1:
			revoked = decode(entries[found[0]])
			return slices.Delete(entries, found[0], found[0]+1), nil
		default:
			return nil, fmt.Errorf("%d tokens are named %q; give the id that 'gate token list' has", len(found), name)
		}
	})
	return revoked, err
}

// find returns the places of the tokens with a name or an id, in any letter case.
func find(entries []json.RawMessage, name string) (places []int) {
	for i, raw := range entries {
		if e := decode(raw); name != "" && e.IsToken() && (strings.EqualFold(e.Name, name) || strings.EqualFold(e.ID(), name)) {
			places = append(places, i)
		}
	}
	return places
}

// decode reads as much as it can, so that a faulty entry can be revoked too.
func decode(raw json.RawMessage) (entry auth.Entry) {
	_ = json.Unmarshal(raw, &entry)
	return entry
}

func change(path string, flag int, edit func([]json.RawMessage) ([]json.RawMessage, error)) error {
	// The file is replaced, so the lock that keeps two of these from losing a change is on its folder.
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX) // a file system with no locks is no reason to stop

	// It holds no secret, and the API often reads it as another user.
	file, err := os.OpenFile(path, os.O_RDWR|flag, 0o644)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	var entries []json.RawMessage
	listed := strings.TrimSpace(text.String(content))
	if listed != "" && json.Unmarshal([]byte(listed), &entries) != nil {
		return fmt.Errorf("%s is not a JSON list of tokens, so it is left as it is", path)
	}
	if entries, err = edit(entries); err != nil {
		return err
	}
	if content, err = report.JSON(entries); err != nil {
		return err
	}
	return atomicfile.Replace(path, bytes.NewReader(content))
}
