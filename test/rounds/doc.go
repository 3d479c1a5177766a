// Package rounds holds the tests of what each author is told after a round, on the real compilers and test runners.
package rounds
