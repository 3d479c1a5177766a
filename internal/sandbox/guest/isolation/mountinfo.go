package isolation

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Mount is one line of /proc/self/mountinfo.
type Mount struct {
	Point, Type string
	ReadOnly    bool
	// SizeKB is that of a tmpfs, if it was given one.
	SizeKB int64
}

// mountLine is: id, parent, device, root, point, options, optional fields, "-", type, source, the file system's options.
var mountLine = regexp.MustCompile(`^\d+ \d+ \d+:\d+ [^ ]+ (/[^ ]*) (r[ow])(?:,[^ ]*)? (?:[a-z_]+(?::\d+)? )*- ([^ ]+) [^ ]* r[ow](?:.*?,size=(\d+)k)?(?:,.*)?$`)

// ParseMounts reads a whole mount table. One that is empty, cut off or garbled is an error, never a shorter list.
func ParseMounts(table string) ([]Mount, error) {
	table, whole := strings.CutSuffix(table, "\n")
	if !whole {
		return nil, errors.New("it is empty or cut off")
	}
	var mounts []Mount
	for i, line := range strings.Split(table, "\n") {
		m := mountLine.FindStringSubmatch(line)
		if m == nil {
			return nil, fmt.Errorf("line %d is garbled", i+1)
		}
		point, err := unescape(m[1])
		if err != nil {
			return nil, fmt.Errorf("line %d is garbled: %w", i+1, err)
		}
		size, _ := strconv.ParseInt(m[4], 10, 64) // most have none
		mounts = append(mounts, Mount{Point: point, Type: m[3], ReadOnly: m[2] == "ro", SizeKB: size})
	}
	// A cut at the end of a line shows only in what is missing.
	for _, point := range []string{"/", "/proc", scratch} {
		if !slices.ContainsFunc(mounts, func(m Mount) bool { return m.Point == point }) {
			return nil, fmt.Errorf("it lacks %s", point)
		}
	}
	return mounts, nil
}

// unescape undoes the kernel's octal escapes in one pass, so that a name's own "\012" stays four characters.
func unescape(text string) (string, error) {
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' {
			out = append(out, text[i])
			continue
		}
		code, err := strconv.ParseUint(text[i+1:min(i+4, len(text))], 8, 8)
		if err != nil || i+4 > len(text) {
			return "", errors.New("a backslash starts no escape")
		}
		out, i = append(out, byte(code)), i+3
	}
	return string(out), nil
}

// Under reports whether the clean path p is dir or is below it.
func Under(p, dir string) bool { return strings.HasPrefix(p+"/", strings.TrimSuffix(dir, "/")+"/") }
