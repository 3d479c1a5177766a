package cli

import (
	"context"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/report"
)

// patchFlags make a build a round that applies a diff.
type patchFlags struct{ file, author string }

func bindPatch(f *pflag.FlagSet) *patchFlags {
	p := &patchFlags{}
	f.StringVar(&p.file, "patch", "", "apply the unified diff in this `FILE` to --base, or else to a build of PATH; - is standard input")
	f.StringVar(&p.author, "patch-author", "", "the `NAME` of who wrote the patch")
	return p
}

// given reports whether a flag asks for a patch.
func (p *patchFlags) given() bool { return *p != patchFlags{} }

// readPatch returns the diff that --patch names.
func (b oneBuild) readPatch(ctx context.Context) (string, error) {
	if b.patch.file == "" {
		return "", usagef("--patch-author needs --patch")
	}
	file, err := b.console.open(ctx, b.patch.file)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	limit := b.gate.policy.MaxTotalBytes
	diff, err := io.ReadAll(io.LimitReader(text.NewReader(file), limit+1))
	switch {
	case err != nil:
		return "", usageError{err}
	case int64(len(diff)) > limit:
		return "", api.Refuse(api.ReasonTooLarge, "patch", "the patch has more than %d bytes", limit).WithLimit(limit)
	case !utf8.Valid(diff):
		return "", api.Refuse(api.ReasonInvalidRequest, "patch", "the patch is not UTF-8; send the files that it changes whole")
	case strings.TrimSpace(string(diff)) == "":
		return "", api.Refuse(api.ReasonInvalidRequest, "patch", "the patch is empty")
	}
	return string(diff), nil
}

// buildPatched builds a draft with the patch. A draft with no base is first built as it is, to be the base. So the round is held to
// what the flags protect, and says what the patch broke.
func (b oneBuild) buildPatched(ctx context.Context, g builder, d draft) (answer, error) {
	diff, err := b.readPatch(ctx)
	if err != nil {
		return answer{}, err
	}
	if d.Base == "" {
		unpatched := d.Submission
		unpatched.Run, unpatched.Webhook = nil, ""
		body, err := report.JSONLine(unpatched)
		if err != nil {
			return answer{}, err
		}
		quiet := b
		quiet.ended = nil
		base, err := quiet.buildOn(ctx, g, body)
		if err != nil {
			return answer{}, err
		}
		d.Submission = api.Submission{Base: base.ID, Ref: d.Ref, Run: d.Run, Webhook: d.Webhook}
	}
	d.Patch, d.PatchAuthor = diff, b.patch.author
	return b.buildDraft(ctx, g, d)
}
