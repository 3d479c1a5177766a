// Package lanes_test holds the tests that build real C# in real sandboxes: the case files, the two lanes against each
// other, packages, programs, and what a submission cannot reach.
package lanes_test
