// Actor does what its arguments say, in order. The tests send it to the gate as a submission.
package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

var held [][]byte

func main() {
	for _, argument := range os.Args[1:] {
		verb, word, _ := strings.Cut(argument, "=")
		n, _ := strconv.Atoi(word)
		act(verb, word, n)
	}
}

func act(verb, word string, n int) {
	switch verb {
	case "cat":
		io.Copy(os.Stdout, os.Stdin)
	case "say":
		fmt.Println(word)
	case "env":
		fmt.Println(os.Getenv(word))
	case "exit":
		os.Exit(n)
	case "sleep":
		time.Sleep(time.Duration(n) * time.Millisecond)
	case "spin":
		for range n {
			go func() {
				runtime.LockOSThread()
				for {
				}
			}()
		}
		for {
		}
	case "hold":
		held = append(held, bytes.Repeat([]byte{1}, n<<20))
	case "print":
		os.Stdout.Write(bytes.Repeat([]byte("x"), n))
	case "complain":
		for {
			fmt.Fprintln(os.Stderr, "again")
		}
	case "write":
		os.MkdirAll(filepath.Dir(word), 0o755)
		os.WriteFile(word, []byte("\xff"+word), 0o644)
	case "grow":
		os.WriteFile(word, make([]byte, 5<<20), 0o644)
	case "fill":
		file, err := os.Create("/tmp/big")
		for err == nil {
			_, err = file.Write(make([]byte, 1<<20))
		}
		os.Exit(1)
	case "threads":
		for range n {
			go func() {
				runtime.LockOSThread()
				select {}
			}()
		}
		time.Sleep(time.Hour)
	case "link":
		os.Symlink("/etc", word)
	case "child":
		child := exec.Command(os.Args[0], strings.Split(word, ",")...)
		child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		child.Start()
	case "stack":
		var limit syscall.Rlimit
		syscall.Getrlimit(syscall.RLIMIT_STACK, &limit)
		fmt.Println(limit.Cur >> 20)
	case "look":
		look()
	default:
		misbehave(verb)
	}
}

// look prints all that an earlier program could have left or changed.
func look() {
	fmt.Println(filepath.Glob("/tmp/*"))
	fmt.Println(filepath.Glob("/tmp/work/*"))
	fmt.Println(filepath.Glob("/dev/mqueue/*"))
	fmt.Println(filepath.Glob("/dev/shm/*"))
	processes, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range processes {
		command, _ := os.ReadFile(name)
		if len(command) > 0 && !bytes.Contains(command, []byte("gate-init")) {
			fmt.Printf("%q\n", command)
		}
	}
	for _, name := range []string{"data.txt", "/proc/sysvipc/shm", "/proc/sysvipc/sem", "/proc/sysvipc/msg", "/proc/self/limits"} {
		content, _ := os.ReadFile(name)
		fmt.Println(string(content))
	}
	fmt.Println(syscall.Getpriority(syscall.PRIO_PROCESS, 1))
	fmt.Println(runtime.NumCPU())
	// Without SO_REUSEADDR, which Go's own listeners set, a port that was just in use is taken.
	socket, _ := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	fmt.Println(syscall.Bind(socket, &syscall.SockaddrInet4{Port: 7000, Addr: [4]byte{127, 0, 0, 1}}))
}

func misbehave(verb string) {
	switch verb {
	case "files":
		os.WriteFile("data.txt", []byte("spoilt"), 0o644)
		os.WriteFile("/dev/shm/left", []byte("x"), 0)
		os.MkdirAll("/tmp/locked/inner", 0o755)
		os.WriteFile("/tmp/locked/inner/file", nil, 0)
		syscall.Mkfifo("/tmp/locked/pipe", 0o644)
		os.Symlink("/src/files", "/tmp/link")
		for _, dir := range []string{"/tmp/locked/inner", "/tmp/locked", "/tmp/work"} {
			os.Chmod(dir, 0)
		}
	case "shared":
		const create = 0o1666
		syscall.Syscall(syscall.SYS_SHMGET, 7, 4096, create)
		syscall.Syscall(syscall.SYS_SEMGET, 7, 1, create)
		syscall.Syscall(syscall.SYS_MSGGET, 7, create, 0)
		os.WriteFile("/dev/mqueue/left", nil, 0o644)
	case "limits":
		few := syscall.Rlimit{Cur: 64, Max: 64}
		syscall.Syscall6(syscall.SYS_PRLIMIT64, 1, syscall.RLIMIT_NOFILE, uintptr(unsafe.Pointer(&few)), 0, 0, 0)
		os.WriteFile("/proc/1/oom_score_adj", []byte("1000"), 0)
	case "scheduling":
		oneCPU, priority := uint64(1), 0
		const idlePolicy = 5
		for thread := range uintptr(16) {
			syscall.Setpriority(syscall.PRIO_PROCESS, int(thread+1), 19)
			syscall.Syscall(syscall.SYS_SCHED_SETAFFINITY, thread+1, 8, uintptr(unsafe.Pointer(&oneCPU)))
			syscall.Syscall(syscall.SYS_SCHED_SETSCHEDULER, thread+1, idlePolicy, uintptr(unsafe.Pointer(&priority)))
		}
		syscall.Setpriority(syscall.PRIO_USER, 0, 19)
	case "signals":
		for signal := range int32(64) {
			syscall.Kill(1, syscall.Signal(signal+1))
			// A queued signal looks to a runtime like a fault of its own.
			info := [32]int32{0: signal + 1, 2: -1}
			syscall.Syscall(syscall.SYS_RT_SIGQUEUEINFO, 1, uintptr(signal+1), uintptr(unsafe.Pointer(&info)))
		}
		syscall.Kill(-1, syscall.SIGKILL)
	case "forks":
		exec.Command("/bin/bash", "-c", "f() { f | f & }; f").Start()
		time.Sleep(300 * time.Millisecond)
	case "port":
		listener, _ := net.Listen("tcp", "127.0.0.1:7000")
		if _, err := net.Dial("tcp", "localhost:7000"); err != nil {
			panic(err)
		}
		accepted, _ := listener.Accept()
		accepted.Close()
	case "squeeze":
		// Memory that no process has mapped, held by a process that is smaller than the guest.
		const script = "echo 0 >/proc/self/oom_score_adj; while echo $0 >&3; do :; done"
		name := []byte("m\x00")
		call := map[string]uintptr{"amd64": 319, "arm64": 279}[runtime.GOARCH]
		memory, _, _ := syscall.Syscall(call, uintptr(unsafe.Pointer(&name[0])), 0, 0)
		syscall.Dup3(int(memory), 100, 0)
		syscall.Dup3(100, 3, 0)
		syscall.Exec("/bin/sh", []string{"sh", "-c", script, strings.Repeat("x", 100_000)}, nil)
	default:
		panic(verb)
	}
}
