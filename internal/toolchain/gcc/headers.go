package gcc

import (
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	// standardHeaders are those of C, C++ and POSIX.
	standardHeaders = strings.Fields(`
		algorithm any array atomic barrier bit bitset cassert cctype cerrno cfenv cfloat charconv chrono cinttypes climits clocale cmath
		codecvt compare complex concepts condition_variable coroutine csetjmp csignal cstdarg cstddef cstdint cstdio cstdlib cstring ctime
		cuchar cwchar cwctype deque exception execution expected filesystem flat_map flat_set format forward_list fstream functional
		future generator initializer_list iomanip ios iosfwd iostream istream iterator latch limits list locale map mdspan memory
		memory_resource mutex new numbers numeric optional ostream print queue random ranges ratio regex scoped_allocator semaphore set
		shared_mutex source_location span spanstream sstream stack stacktrace stdexcept stdfloat stop_token streambuf string string_view
		syncstream system_error thread tuple type_traits typeindex typeinfo unordered_map unordered_set utility valarray variant vector
		version bits/stdc++.h
		assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h iso646.h limits.h locale.h math.h setjmp.h signal.h stdalign.h
		stdarg.h stdatomic.h stdbit.h stdbool.h stdckdint.h stddef.h stdint.h stdio.h stdlib.h stdnoreturn.h string.h tgmath.h threads.h
		time.h uchar.h wchar.h wctype.h
		arpa/inet.h dirent.h dlfcn.h fcntl.h getopt.h netdb.h netinet/in.h poll.h pthread.h regex.h sched.h semaphore.h strings.h
		sys/ioctl.h sys/mman.h sys/resource.h sys/select.h sys/socket.h sys/stat.h sys/time.h sys/types.h sys/wait.h termios.h unistd.h`)
	// realHeaders are those of well-known libraries and of other systems that are a slip away from a standard one.
	realHeaders = strings.Fields(`conio.h direct.h io.h mpi.h gmp.h tchar.h process.h pcre.h zmq.h curl.h match.h mach.h path.h timer.h
		sys/event.h sys/filio.h sys/sockio.h sys/timex.h`)
)

// importsOf knows the submitted headers by their paths, and by their names alone.
func importsOf(job *buildgate.Job) kit.Imports {
	imports := kit.Imports{Standard: standardHeaders, Real: realHeaders}
	for _, p := range kit.Paths(job, func(f buildgate.File) bool { return kit.HasExtension(f.Path, headers) }) {
		imports.Own = append(imports.Own, strings.TrimPrefix(p, "include/"), path.Base(p))
	}
	return imports
}

// noteMissingHeader blames the code for a header in quotes, and for one in angle brackets that is a mistake for a standard
// or a submitted one. Any other belongs to a library that the image lacks.
func (b *build) noteMissingHeader(d *api.Diagnostic) {
	name, isMissing := strings.CutSuffix(d.Message, ": No such file or directory")
	if !isMissing {
		return
	}
	f, _ := b.Job.File(d.Path)
	stem := strings.TrimSuffix(name, path.Ext(name))
	// A common mistake is <iostream.h>, <stdio> or <cvector>.
	other := slices.IndexFunc(standardHeaders, func(h string) bool { return h != name && (h == stem || h == stem+".h" || "c"+h == stem) })
	switch meant, misspelt := b.Imports.Meant(name); {
	case !strings.Contains(string(f.Content), "<"+name+">"):
		if misspelt {
			d.Hint = kit.DidYouMean(meant)
		}
	case slices.Contains(b.Imports.Own, name):
		d.Hint = "Include a submitted header in quotes, not in angle brackets."
	case other >= 0:
		d.Hint = kit.DidYouMean(standardHeaders[other])
	default:
		b.NoteMissing(d, name)
	}
}
