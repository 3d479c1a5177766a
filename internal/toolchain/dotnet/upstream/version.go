package upstream

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// version is NuGet's: up to four numbers and a prerelease label, in lower case. Build metadata does not count.
type version struct {
	numbers [4]int
	label   string
}

var versionForm = regexp.MustCompile(`^(\d{1,10}(?:\.\d{1,10}){0,3})(?:-([0-9a-z-]+(?:\.[0-9a-z-]+)*))?(?:\+[0-9a-z.-]+)?$`)

func parseVersion(text string) (v version, ok bool) {
	const maxLength = 100
	m := versionForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil || len(text) > maxLength {
		return version{}, false
	}
	for i, number := range strings.Split(m[1], ".") {
		v.numbers[i], _ = strconv.Atoi(number) // it is ten digits at most
	}
	v.label = m[2]
	return v, true
}

// String returns the normalised form, which names a version in URLs and in the feed.
func (v version) String() string {
	text := fmt.Sprintf("%d.%d.%d", v.numbers[0], v.numbers[1], v.numbers[2])
	if v.numbers[3] != 0 {
		text += "." + strconv.Itoa(v.numbers[3])
	}
	if v.label != "" {
		text += "-" + v.label
	}
	return text
}

func (v version) compare(other version) int {
	if order := slices.Compare(v.numbers[:], other.numbers[:]); order != 0 || v.label == other.label {
		return order
	}
	if v.label == "" || other.label == "" { // a release follows its prereleases
		return cmp.Compare(other.label, v.label)
	}
	return slices.CompareFunc(strings.Split(v.label, "."), strings.Split(other.label, "."), compareLabelParts)
}

// compareLabelParts puts numbers before words.
func compareLabelParts(a, b string) int {
	x, xErr := strconv.Atoi(a)
	y, yErr := strconv.Atoi(b)
	switch {
	case xErr == nil && yErr == nil:
		return cmp.Compare(x, y)
	case xErr == nil:
		return -1
	case yErr == nil:
		return 1
	}
	return cmp.Compare(a, b)
}

// versionRange is what a reference asks for: 1.2 and above, an interval such as [1.2,2), or a floating version, 1.*.
type versionRange struct {
	least, most          *version
	openBelow, openAbove bool
	// float, unless it is nil, says which versions a floating range takes the highest of.
	float func(version) bool
}

func parseRange(text string) (r versionRange, ok bool) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	low, high := text, ""
	if len(text) > 2 && strings.ContainsAny(text[:1], "[(") && strings.ContainsAny(text[len(text)-1:], "])") {
		r.openBelow, r.openAbove = text[0] == '(', text[len(text)-1] == ')'
		var isInterval bool
		if low, high, isInterval = strings.Cut(text[1:len(text)-1], ","); !isInterval {
			high = low
		}
	}
	if strings.Contains(low, "*") {
		low, r.float = parseFloat(low)
	}
	least, isLeast := parseVersion(low)
	most, isMost := parseVersion(high)
	if isLeast {
		r.least = &least
	}
	if isMost {
		r.most = &most
	}
	return r, (isLeast || low == "") && (isMost || high == "")
}

// parseFloat returns the lowest version that a floating one covers, and a test for those that it does.
func parseFloat(text string) (lowest string, covers func(version) bool) {
	numbers, label, takesPrereleases := strings.Cut(text, "-")
	fixed := len(version{}.numbers)
	if start, floats := strings.CutSuffix(numbers, "*"); floats {
		numbers, fixed = start+"0", strings.Count(start, ".")
	}
	lowest, label = numbers, strings.TrimSuffix(label, "*")
	if takesPrereleases {
		lowest += "-" + cmp.Or(strings.TrimSuffix(label, "."), "0")
	}
	base, _ := parseVersion(numbers) // if it is none, neither is lowest
	fixed = min(fixed, len(base.numbers))
	return lowest, func(v version) bool {
		return slices.Equal(v.numbers[:fixed], base.numbers[:fixed]) && (v.label == "" || takesPrereleases && strings.HasPrefix(v.label, label))
	}
}

func (r versionRange) holds(v version) bool {
	beyond := func(order int, open bool) bool { return order > 0 || open && order == 0 }
	takesPrereleases := r.least != nil && r.least.label != "" || r.most != nil && r.most.label != ""
	return (r.least == nil || !beyond(r.least.compare(v), r.openBelow)) && (r.most == nil || !beyond(v.compare(*r.most), r.openAbove)) &&
		(v.label == "" || takesPrereleases)
}

// best returns the version that NuGet would take among these: the highest that a float covers, or else the lowest.
func (r versionRange) best(versions []version) (best version, found bool) {
	fitting := slices.DeleteFunc(slices.Clone(versions), func(v version) bool { return !r.holds(v) })
	if len(fitting) == 0 {
		return version{}, false
	}
	slices.SortFunc(fitting, version.compare)
	for _, v := range slices.Backward(fitting) {
		if r.float != nil && r.float(v) {
			return v, true
		}
	}
	return fitting[0], true
}

// isSettledBy reports whether a version in the feed spares asking the source for a better one. One that a float covers
// does, as a restore that has been done is not done again.
func (r versionRange) isSettledBy(v version) bool {
	if r.float != nil {
		return r.float(v)
	}
	return r.least == nil || r.openBelow || v == *r.least
}
