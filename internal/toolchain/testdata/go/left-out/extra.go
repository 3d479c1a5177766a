//go:build ignore

package shop

var count int = "none"
