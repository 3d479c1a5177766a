// Package chaos runs real builds while it kills the service's parts at random, and checks that every accepted build
// gets exactly one verdict, and the right one. `make chaos` runs the long form.
package chaos
