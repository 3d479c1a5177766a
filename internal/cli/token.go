package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/cli/atomicfile"
	"github.com/buildgate/buildgate/internal/report"
	"github.com/buildgate/buildgate/internal/service/auth"
)

func tokenCommand(console *console) *cobra.Command {
	var tenant, expires, file string
	var names []string
	cmd := &cobra.Command{
		Use:   "new",
		Short: "Make a token, and its entry for the service's tokens file",
		Long: `Make a token, and its entry for the service's tokens file (GATE_TOKENS_FILE).

It prints both as JSON. With --file, it adds the entry to that file and prints only the token.
The entry has only a digest, so the token cannot be shown again. Send gate-api SIGHUP to load it.`,
		Example: `  gate token new --tenant research --expires 90d
  gate token new --tenant ci --scopes read,build,build_logic,run --file tokens.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			token, entry, err := newToken(tenant, names, expires)
			if err != nil {
				return usageError{err}
			}
			if file == "" {
				text, err := report.JSON(map[string]any{"token": token, "entry": entry})
				return errors.Join(err, console.print(text))
			}
			if err := addEntry(file, entry); err != nil {
				return usageError{err}
			}
			return console.print([]byte(token + "\n"))
		},
	}
	f := cmd.Flags()
	f.StringVar(&tenant, "tenant", buildgate.DefaultTenant, "whose builds the token sees")
	f.StringSliceVar(&names, "scopes", []string{"read", "build"}, fmt.Sprintf("what it may do, of %v", buildgate.AllScopes()))
	f.StringVar(&expires, "expires", "", "`WHEN` it ends: in 12h or 90d, or on 2030-01-31 (UTC); never by default")
	f.StringVar(&file, "file", "", "add the entry to this tokens `FILE`, which is made if need be")
	return group("token", "Make tokens for the service", cmd)
}

func newToken(tenant string, names []string, when string) (string, auth.Entry, error) {
	var scopes []buildgate.Scope
	for _, name := range names {
		scopes = append(scopes, buildgate.Scope(strings.TrimSpace(name)))
	}
	expires, err := parseExpiry(when, time.Now())
	if err != nil {
		return "", auth.Entry{}, err
	}
	if when != "" && !expires.After(time.Now()) {
		return "", auth.Entry{}, fmt.Errorf("--expires %q is not in the future", when)
	}
	return auth.NewToken(tenant, scopes, expires)
}

func parseExpiry(when string, now time.Time) (time.Time, error) {
	if when == "" {
		return time.Time{}, nil
	}
	if d, err := time.ParseDuration(when); err == nil {
		return now.Add(d), nil
	}
	if number, ok := strings.CutSuffix(when, "d"); ok {
		if days, err := strconv.ParseInt(number, 10, 16); err == nil {
			return now.AddDate(0, 0, int(days)), nil
		}
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if at, err := time.Parse(layout, when); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("--expires %q must be like 12h, 90d, 2030-01-31 or 2030-01-31T12:00:00Z", when)
}

// addEntry keeps the other entries as they are, fields that it does not know included.
func addEntry(path string, entry auth.Entry) error {
	// The file is replaced, so the lock that keeps two of these from losing an entry is on its folder.
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX) // a file system with no locks is no reason to stop

	// It holds no secret, and the API often reads it as another user.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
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
	added, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	content, err = report.JSON(append(entries, added))
	if err != nil {
		return err
	}
	return atomicfile.Replace(path, bytes.NewReader(content))
}
