// Package clients tests the Python client and the TypeScript example against the real service.
package clients
