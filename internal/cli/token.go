package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/tokenfile"
	"github.com/buildgate/buildgate/internal/report"
	"github.com/buildgate/buildgate/internal/service/auth"
)

func tokenCommand(console *console) *cobra.Command {
	return group("token", "Make, list and revoke the service's tokens",
		newTokenCommand(console), listTokensCommand(console), revokeTokenCommand(console))
}

func newTokenCommand(console *console) *cobra.Command {
	var name, tenant, expires, file string
	var names []string
	cmd := &cobra.Command{
		Use:   "new",
		Short: "Make a token, and its entry for the service's tokens file",
		Long: `Make a token, and its entry for the service's tokens file (GATE_TOKENS_FILE).

It prints both as JSON. With --file, it adds the entry to that file and prints only the token.
The entry has only a digest, so the token cannot be shown again. Send gate-api SIGHUP to load it.`,
		Example: `  gate token new --tenant research --expires 90d
  gate token new --name nightly --tenant ci --scopes read,build,build_logic,run --file tokens.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			token, entry, err := newToken(tenant, names, expires)
			if err == nil {
				entry, err = entry.Named(name)
			}
			if err != nil {
				return usageError{err}
			}
			if file == "" {
				text, err := report.JSON(map[string]any{"token": token, "entry": entry})
				return errors.Join(err, console.print(text))
			}
			if err := tokenfile.Add(file, entry); err != nil {
				return usageError{err}
			}
			return console.print([]byte(token + "\n"))
		},
	}
	f := cmd.Flags()
	f.StringVar(&name, "name", "", "what the log, 'gate token list' and 'gate token revoke' call it")
	f.StringVar(&tenant, "tenant", buildgate.DefaultTenant, "whose builds the token sees")
	f.StringSliceVar(&names, "scopes", []string{"read", "build"}, fmt.Sprintf("what it may do, of %v", buildgate.AllScopes()))
	f.StringVar(&expires, "expires", "", "`WHEN` it ends: in 12h or 90d, or on 2030-01-31 (UTC); never by default")
	f.StringVar(&file, "file", "", "add the entry to this tokens `FILE`, which is made if need be")
	return cmd
}

// tokensFile is the file that a command works on: the one that it is given, or else the API's.
type tokensFile struct{ path string }

func bindTokensFile(cmd *cobra.Command) *tokensFile {
	file := new(tokensFile)
	cmd.Flags().StringVar(&file.path, "file", "", "the tokens `FILE`; by default, the one that GATE_TOKENS_FILE names")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if file.path = cmp.Or(file.path, os.Getenv("GATE_TOKENS_FILE")); file.path == "" {
			return usagef("name the tokens file with --file, or set GATE_TOKENS_FILE")
		}
		return nil
	}
	return file
}

func listTokensCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the tokens of a tokens file", Example: "  gate token list --file tokens.json", Args: cobra.NoArgs}
	file, format := bindTokensFile(cmd), bindListFormat(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		tokens, err := tokenfile.List(file.path)
		if err != nil {
			return usageError{err}
		}
		return format.print(console, tokens, "ID NAME TENANT SCOPES EXPIRES", rowsOf(tokens, tokenRow))
	}
	return cmd
}

func tokenRow(entry auth.Entry) []string {
	var scopes []string
	for _, scope := range entry.Scopes {
		scopes = append(scopes, string(scope))
	}
	expires := entry.ExpiresAt.Format(time.RFC3339)
	if entry.ExpiresAt.IsZero() {
		expires = "never"
	} else if !time.Now().Before(entry.ExpiresAt) {
		expires += " (expired)"
	}
	return []string{entry.ID(), entry.Name, entry.Tenant, strings.Join(scopes, ","), expires}
}

func revokeTokenCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "revoke NAME",
		Short:   "Take a token out of a tokens file, by its name or its id",
		Long:    "Take a token out of a tokens file, by its name or its id. It works until each gate-api is sent SIGHUP.",
		Example: "  gate token revoke nightly --file tokens.json",
		Args:    cobra.ExactArgs(1),
	}
	file := bindTokensFile(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		entry, err := tokenfile.Revoke(file.path, args[0])
		if err != nil {
			return usageError{err}
		}
		console.say("revoked %s, of the tenant %s; it works until each gate-api is sent SIGHUP", entry.Label(), entry.Tenant)
		return nil
	}
	return cmd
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
