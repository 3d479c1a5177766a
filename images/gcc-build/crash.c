/* Linked into every program. When a signal is about to end one, this prints its stack, which internal/toolchain/gcc reads.
   It allocates nothing, since the heap may be what broke. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

enum { MAX_FRAMES = 32, FIRST_ADDRESS = 4, DIGITS = 2 * sizeof(uintptr_t) };

extern const char __executable_start[], __etext[];

static char addresses[MAX_FRAMES][DIGITS + 1];
static char *command[FIRST_ADDRESS + MAX_FRAMES + 1] = {ADDR2LINE, "-Cfip", "-e"};
static int frames;
static int past_handler;
static uintptr_t stack_top;

/* A program may well have a function or a variable named write, wait or raise, so those are asked of the kernel by number. */
static void say(const char *text) { syscall(SYS_write, STDERR_FILENO, text, strlen(text)); }

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *unused) {
    (void)unused;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    address -= !interrupted; /* a return address is that of what follows the call */
    past_handler |= interrupted;
    if (past_handler && address >= (uintptr_t)__executable_start && address < (uintptr_t)__etext) {
        for (int digit = DIGITS - 1; digit >= 0; digit--, address >>= 4) {
            addresses[frames][digit] = "0123456789abcdef"[address & 15];
        }
        command[FIRST_ADDRESS + frames] = addresses[frames];
        frames++;
    }
    return frames < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The stack grows by itself up to its limit, so a fault that is near or within that reach has passed it. */
static int is_overflow(uintptr_t address) {
    struct rlimit stack;
    syscall(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &stack);
    return stack.rlim_cur != RLIM_INFINITY && address < stack_top && stack_top - address < 2 * stack.rlim_cur;
}

static void report(int number, siginfo_t *fault, void *unused) {
    (void)unused;
    say("\nFatal signal: ");
    say(sigdescr_np(number));
    if (number == SIGSEGV && fault->si_code > 0 && is_overflow((uintptr_t)fault->si_addr)) {
        say(" (stack overflow)");
    }
    say("\n");
    _Unwind_Backtrace(note_frame, NULL);
    command[FIRST_ADDRESS - 1] = (char *)getauxval(AT_EXECFN);
    pid_t child = frames > 0 ? _Fork() : -1;
    if (child == 0) {
        syscall(SYS_dup3, STDERR_FILENO, STDOUT_FILENO, 0);
        execv(command[0], command);
        _exit(1);
    }
    if (child > 0) {
        syscall(SYS_wait4, child, NULL, 0, NULL);
    }
    syscall(SYS_tgkill, getpid(), gettid(), number); /* the handler is gone by now */
}

__attribute__((constructor(101))) static void install(void) {
    static char spare[1 << 16]; /* for when the stack is what ran out */
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    stack_top = (uintptr_t)__builtin_frame_address(0);
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        sigaction(fatal[i], &(struct sigaction){.sa_sigaction = report, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND}, NULL);
    }
}
