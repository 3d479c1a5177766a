package isolation

import (
	"net"
	"strings"
	"testing"
	"testing/fstest"
)

const table = `10 9 0:50 / / ro,relatime master:1 - overlay overlay rw,lowerdir=/a b
11 10 0:51 / /proc rw,nosuid - proc proc rw
12 10 0:52 / /sys/fs/cgroup ro - cgroup2 cgroup rw
13 10 0:53 / /tmp rw - tmpfs  rw,size=1k
`

// version2 is a sandbox under cgroup version 2, with some files replaced.
func version2(replaced map[string]string) System {
	files := map[string]string{
		"proc/self/mountinfo": table, "proc/self/cgroup": "0::/\n", "proc/meminfo": "SwapTotal: 8 kB\n", "src/nonce": "n", "tmp/x": "",
		"proc/self/status": "Uid:\t7\t7\t7\t7\nGid:\t7\t7\t7\t7\nGroups:\t\nNoNewPrivs:\t1\nSeccomp:\t2\n" +
			strings.ReplaceAll("CapInh:0\nCapPrm:0\nCapEff:0\nCapBnd:0\nCapAmb:0\n", ":0", ":\t0000000000000000"),
		"sys/fs/cgroup/cgroup.controllers": "", "sys/fs/cgroup/memory.max": "1048576\n", "sys/fs/cgroup/memory.swap.max": "0\n",
		"sys/fs/cgroup/pids.max": "9\n", "sys/fs/cgroup/cpu.max": "150000 100000\n",
		"sys/fs/cgroup/memory.events": "oom 5\noom_kill 2\n", "sys/fs/cgroup/pids.events": "max 3\n",
	}
	root := fstest.MapFS{}
	for _, set := range []map[string]string{files, replaced} {
		for name, text := range set {
			if root[name] = (&fstest.MapFile{Data: []byte(text)}); text == "absent" {
				delete(root, name)
			}
		}
	}
	never := func(string) bool { return false }
	return System{Root: root, CanWrite: never, CanEnter: never, Interfaces: func() ([]net.Interface, error) {
		return []net.Interface{{Name: "lo", Flags: net.FlagLoopback | net.FlagUp}, {Name: "tunl0"}}, nil
	}}
}

var asked = Expected{User: 7, MemoryBytes: 1 << 20, Pids: 9, CPUs: 1.5, Nonce: "n"}

func doubts(reports []Check) string {
	var found []string
	for _, r := range reports {
		if r.Outcome != Held {
			found = append(found, r.Name+"="+string(r.Outcome))
		}
	}
	return strings.Join(found, " ")
}

func TestWithoutSwapAccountingOnlyAHostWithNoSwapWillDo(t *testing.T) {
	want := asked
	want.SwapUnlimited = true
	for swap, doubt := range map[string]string{"0": "", "8": "limits=violated"} {
		system := version2(map[string]string{"sys/fs/cgroup/memory.swap.max": "absent", "proc/meminfo": "SwapTotal: " + swap + " kB\n"})
		if got := doubts(Run(system, want)); got != doubt {
			t.Errorf("with %s kB of swap: got %q", swap, got)
		}
	}
}

func TestAVariableThatTheEngineAddsMustBeNamedAndEmpty(t *testing.T) {
	want := asked
	want.Emptied = []string{"container"}
	for variable, doubt := range map[string]string{"container=": "", "container=podman": "environment=violated", "OTHER=": "environment=violated"} {
		system := version2(nil)
		system.Environment = []string{variable}
		if got := doubts(Run(system, want)); got != doubt {
			t.Errorf("%s: got %q", variable, got)
		}
	}
}

func TestWhatCannotBeCheckedIsUnknownAndNeverHeld(t *testing.T) {
	const noTable = "read_only_root=unknown read_only_mounts=unknown no_sockets=unknown"
	for _, c := range []struct{ file, text, want string }{
		{"tmp/x", "", ""},
		{"proc/self/mountinfo", "absent", noTable},
		{"proc/self/mountinfo", "", noTable},
		{"proc/self/mountinfo", table[:len(table)-1], noTable},
		{"proc/self/mountinfo", table[:strings.Index(table, "13 ")], noTable},
		{"proc/self/mountinfo", table + "14 10 0:54 / /mnt\n", noTable},
		{"proc/self/mountinfo", table + `14 10 0:54 / /m\9 ro - ext4 x rw` + "\n", noTable},
		{"proc/self/mountinfo", table + "14 10 0:54 / /proc/x rw - ext4 x rw\n", "read_only_mounts=violated"},
		{"proc/self/status", "absent", "user=unknown no_capabilities=unknown no_new_privileges=unknown seccomp=unknown"},
		{"sys/fs/cgroup/memory.max", "max\n", "limits=violated"},
		{"sys/fs/cgroup/memory.swap.max", "max\n", "limits=violated"},
		{"sys/fs/cgroup/memory.swap.max", "absent", "limits=unknown"},
		{"sys/fs/cgroup/cpu.max", "max 100000\n", "limits=violated"},
		{"sys/fs/cgroup/pids.max", "nine\n", "limits=unknown"},
		{"src/nonce", "another", "workspace=violated"},
	} {
		reports := Run(version2(map[string]string{c.file: c.text}), asked)
		if got := doubts(reports); got != c.want || Permit(reports, false) != (c.want == "") || Permit(reports, true) == strings.Contains(c.want, "violated") {
			t.Errorf("%s as %q: got %v", c.file, c.text, got)
		}
		if Permit(reports[1:], true) {
			t.Error("a report that lacks a check was permitted")
		}
	}
}

func TestHitsAreReadInCgroupVersion2(t *testing.T) {
	if memory, pids := OpenCgroup(version2(nil).Root).Hits(); memory != 2 || pids != 3 {
		t.Errorf("got %d and %d", memory, pids)
	}
}

func TestWhatIsHeldLeavesOutThePageCacheInBothVersions(t *testing.T) {
	v2 := version2(map[string]string{"sys/fs/cgroup/memory.stat": "anon 100\nfile 5020\nshmem 20\nanon_thp 64\n"}).Root
	v1 := fstest.MapFS{"sys/fs/cgroup/memory/memory.stat": {Data: []byte("cache 5020\nrss 100\nrss_huge 64\nshmem 20\ntotal_rss 100\n")}}
	if first, second := OpenCgroup(v1).HeldBytes(), OpenCgroup(v2).HeldBytes(); first != 120 || second != 120 {
		t.Errorf("got %d and %d", first, second)
	}
}

func TestSharedMemoryMustBeTheSandboxsOwn(t *testing.T) {
	want := asked
	want.SharedKB = 512
	for mount, held := range map[string]bool{"tmpfs x rw,size=512k,inode64": true, "tmpfs x rw,size=65536k": false, "tmpfs x rw": false, "ext4 x rw,size=512k": false} {
		system := version2(map[string]string{"proc/self/mountinfo": table + "14 10 0:54 / /dev/shm rw - " + mount + "\n"})
		if got := doubts(Run(system, want)); (got == "") != held {
			t.Errorf("%s: got %q", mount, got)
		}
	}
}

func TestUnderComparesWholeSegments(t *testing.T) {
	if Under("/src2", "/src") || !Under("/src/a", "/src") || !Under("/src", "/src") || !Under("/src", "/") {
		t.Error("wrong")
	}
}

// Whatever a mount point is called, it comes back as it was.
func FuzzMountPoint(f *testing.F) {
	for _, name := range []string{"a b", "a\tb", "a\nb", `a\b`, `a\012b`, " - x", "\r\xff"} {
		f.Add(name)
	}
	escape := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`)
	f.Fuzz(func(t *testing.T, name string) {
		mounts, err := ParseMounts(table + "14 10 0:54 / /" + escape.Replace(name) + " rw - ext4 x rw\n")
		if err != nil || len(mounts) != 5 || mounts[4] != (Mount{Point: "/" + name, Type: "ext4"}) {
			t.Errorf("got %+v, %v", mounts, err)
		}
	})
}

func FuzzParseMounts(f *testing.F) {
	f.Add(table)
	f.Fuzz(func(t *testing.T, text string) {
		if mounts, err := ParseMounts(text); err == nil && len(mounts) != strings.Count(text, "\n") {
			t.Errorf("%d mounts", len(mounts))
		}
	})
}
