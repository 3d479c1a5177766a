// Package languages tests the toolchains that are built on internal/toolchain/kit, through the real executor.
package languages
