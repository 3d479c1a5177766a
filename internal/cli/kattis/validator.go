package kattis

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/cli/checkerfiles"
)

// defaultValidator judges by the flags that the gate's own comparison has no equal of.
//
//go:embed default_validator.py
var defaultValidator string

func (r *reader) chooseValidator(ctx context.Context, tests *api.Tests, cases []*testCase) error {
	args := cases[0].validatorArgs
	for _, c := range cases {
		if !slices.Equal(c.validatorArgs, args) {
			return fmt.Errorf("%s and %s have different flags for the output validator, and gate judges all cases alike", cases[0].Name, c.Name)
		}
	}
	program, err := r.findValidator()
	if err != nil {
		return err
	}
	if program == "" {
		return compareByDefault(tests, args)
	}
	files, identities, err := checkerfiles.Read(ctx, filepath.Join(r.dir, program), r.policy)
	r.secrets = append(r.secrets, identities...)
	tests.Checker = &api.Checker{Files: files, Protocol: api.ProtocolKattis, Args: args, Interactive: r.config.is("interactive")}
	return err
}

// findValidator returns the file or folder of the package's own validator, or nothing if the default one judges.
func (r *reader) findValidator() (string, error) {
	needed := r.config.is("custom") || r.config.is("interactive")
	if r.config.isLegacy() && !needed {
		return "", nil
	}
	for _, dir := range []string{"output_validator", "output_validators"} {
		entries, _ := fs.ReadDir(r.files, dir) // a folder that cannot be read is named below
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })
		switch {
		case len(entries) == 0:
			_, err := fs.Lstat(r.files, dir)
			needed = needed || err == nil && dir == "output_validator"
		case len(entries) == 1:
			_, err := fs.Stat(r.files, path.Join(dir, entries[0].Name())) // which refuses a link out of the package
			return path.Join(dir, entries[0].Name()), err
		case dir == "output_validator" || !slices.ContainsFunc(entries, fs.DirEntry.IsDir):
			return dir, nil
		default:
			return "", errors.New("output_validators has several programs, and gate runs only one")
		}
	}
	if needed {
		return "", errors.New("it needs its own output validator, but there is none to read in output_validator or output_validators")
	}
	return "", nil
}

// compareByDefault does what the format's default validator does with these flags.
func compareByDefault(tests *api.Tests, flags []string) error {
	tests.Compare, tests.IgnoreCase = api.CompareTokens, true
	var absolute, relative *float64
	for i := 0; i < len(flags); i++ {
		switch flag := flags[i]; flag {
		case "case_sensitive":
			tests.IgnoreCase = false
		case "space_change_sensitive":
			tests.Compare = api.CompareExact
		case "float_tolerance", "float_absolute_tolerance", "float_relative_tolerance":
			i++
			tolerance, err := strconv.ParseFloat(strings.Join(flags[i:min(i+1, len(flags))], ""), 64)
			if err != nil || !(tolerance >= 0 && tolerance < 1e300) {
				return fmt.Errorf("the validator flag %s must be followed by a number that is not negative", flag)
			}
			if flag != "float_relative_tolerance" {
				absolute = &tolerance
			}
			if flag != "float_absolute_tolerance" {
				relative = &tolerance
			}
		default:
			return fmt.Errorf("the default output validator has no flag %.40q", flag)
		}
	}
	switch {
	case absolute == nil && relative == nil:
	case absolute != nil && relative != nil && *absolute == *relative && tests.Compare == api.CompareTokens:
		tests.Tolerance = absolute
	default: // the gate's own tolerance is always both absolute and relative, and is only for tokens
		tests.Compare, tests.IgnoreCase = "", false
		tests.Checker = &api.Checker{Files: []api.File{{Path: "validator.py", Content: &defaultValidator}}, Protocol: api.ProtocolKattis, Args: flags}
	}
	return nil
}
