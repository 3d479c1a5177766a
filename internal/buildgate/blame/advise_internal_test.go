package blame

import "testing"

func TestAKnownNameReplacesAGuessedOne(t *testing.T) {
	for _, c := range []struct{ guess, known, want string }{
		{"Did you mean 'x'?", "Use `y`.", "Use `y`."},
		{"Did you mean 'x'?", "", "Did you mean 'x'?"},
		{"Import it.", "Use `y`.", "Use `y`.\nImport it."},
	} {
		if got := overrule(c.guess, c.known); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
