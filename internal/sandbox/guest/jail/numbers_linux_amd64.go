package jail

// The package syscall lacks these.
const (
	auditArch       = 0xc000003e
	sysSchedSetattr = 314
	sysMemfdCreate  = 319
)
