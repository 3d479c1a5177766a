package sandbox

import (
	"encoding/json"
	"strings"
	"sync"
)

// allowedCalls are what compilers, runtimes and ordinary programs use. A name that an architecture lacks is ignored.
var allowedCalls = strings.Fields(
	// Files and folders.
	`access chdir chmod chown close close_range copy_file_range creat dup dup2 dup3 faccessat faccessat2 fadvise64 fallocate
	fchdir fchmod fchmodat fchmodat2 fchown fchownat fcntl fdatasync flock fstat fstatfs fsync ftruncate futimesat getcwd
	getdents getdents64 ioctl lchown link linkat lseek lstat mkdir mkdirat mknod mknodat newfstatat open openat openat2 pipe
	pipe2 pread64 preadv preadv2 pwrite64 pwritev pwritev2 read readahead readlink readlinkat readv rename renameat renameat2
	rmdir sendfile splice stat statfs statx symlink symlinkat sync sync_file_range syncfs tee truncate umask unlink unlinkat
	utime utimensat utimes vmsplice write writev
	fgetxattr flistxattr fremovexattr fsetxattr getxattr lgetxattr listxattr llistxattr lremovexattr lsetxattr removexattr setxattr ` +
		// Memory.
		`brk madvise membarrier memfd_create mincore mlock mlock2 mlockall mmap mprotect mremap msync munlock munlockall munmap
	pkey_alloc pkey_free pkey_mprotect map_shadow_stack ` +
		// Processes, threads and who they are.
		`arch_prctl capget capset execve execveat exit exit_group fork futex futex_requeue futex_wait futex_waitv futex_wake
	get_robust_list getegid geteuid getgid getgroups getpgid getpgrp getpid getppid getresgid getresuid getsid gettid getuid
	landlock_add_rule landlock_create_ruleset landlock_restrict_self pidfd_open prctl rseq seccomp set_robust_list
	set_tid_address setfsgid setfsuid setgid setgroups setpgid setregid setresgid setresuid setreuid setsid setuid vfork
	wait4 waitid ` +
		// Limits and scheduling.
		`getcpu getpriority getrlimit getrusage ioprio_get ioprio_set prlimit64 sched_get_priority_max sched_get_priority_min
	sched_getaffinity sched_getattr sched_getparam sched_getscheduler sched_rr_get_interval sched_setaffinity sched_setattr
	sched_setparam sched_setscheduler sched_yield setpriority setrlimit ` +
		// Signals, time and the machine.
		`alarm clock_getres clock_gettime clock_nanosleep getitimer getrandom gettimeofday kill nanosleep pause pidfd_send_signal
	restart_syscall rt_sigaction rt_sigpending rt_sigprocmask rt_sigqueueinfo rt_sigreturn rt_sigsuspend rt_sigtimedwait
	rt_tgsigqueueinfo setitimer sigaltstack sysinfo tgkill time timer_create timer_delete timer_getoverrun timer_gettime
	timer_settime times tkill uname ` +
		// Waiting for events.
		`epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait eventfd eventfd2 inotify_add_watch inotify_init
	inotify_init1 inotify_rm_watch poll ppoll pselect6 select signalfd signalfd4 timerfd_create timerfd_gettime timerfd_settime ` +
		// Sockets, once there is one.
		`accept accept4 bind connect getpeername getsockname getsockopt listen recvfrom recvmmsg recvmsg sendmmsg sendmsg sendto
	setsockopt shutdown socketpair`)

// seccompProfile is the gate's own filter, since an engine's default may be none at all. Every call that it does not
// list looks to a program like one that the kernel lacks, so that libraries fall back on older ones.
var seccompProfile = sync.OnceValue(func() string {
	type object = map[string]any
	const allow, noSuchCall = "SCMP_ACT_ALLOW", 38
	allowIf := func(call, comparison string, value int) object {
		condition := object{"index": 0, "op": comparison, "value": value}
		return object{"names": []string{call}, "action": allow, "args": []object{condition}}
	}
	// With the mask as its value, this comparison holds if none of those flags is set.
	const namespaceFlags = 0x7E020000
	rules := []object{{"names": allowedCalls, "action": allow}, allowIf("clone", "SCMP_CMP_MASKED_EQ", namespaceFlags)}
	// Other families, such as vsock, reach past the network namespace.
	const unix, inet, inet6, netlink = 1, 2, 10, 16
	for _, family := range []int{unix, inet, inet6, netlink} {
		rules = append(rules, allowIf("socket", "SCMP_CMP_EQ", family))
	}
	// An engine that knows no defaultErrnoRet answers EPERM, after which the C library does not fall back on clone.
	rules = append(rules, object{"names": []string{"clone3"}, "action": "SCMP_ACT_ERRNO", "errnoRet": noSuchCall})
	profile, _ := json.Marshal(object{"defaultAction": "SCMP_ACT_ERRNO", "defaultErrnoRet": noSuchCall, "syscalls": rules}) // cannot fail
	return string(profile)
})
