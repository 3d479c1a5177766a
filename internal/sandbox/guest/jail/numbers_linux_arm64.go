package jail

// The package syscall lacks these.
const (
	auditArch       = 0xc00000b7
	sysSchedSetattr = 274
	sysMemfdCreate  = 279
)
