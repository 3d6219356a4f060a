// The library calls that can wait for another thread, or for the world outside.
//
// One too many here costs a little time, and one too few can hold up every thread. So the name is
// enough: old C declares `sleep` with no prototype, and a language's own `send`, compiled in
// another file, tells the runtime that the thread is back as soon as it is entered.
#include <algorithm>
#include <string_view>

#include "passes/basics/leaf_calls.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// tests/safety/threads_test.cpp looks each of these up in the C and C++ libraries.
//
// Most of stdio is here because a stream has a lock, and may be a full pipe. `vfprintf` and its
// like are not: the strings in a `va_list` could move while it read them. The runtime has to see
// the calls that start or end a thread, and the `longjmp`s, though they don't wait.
// clang-format off
constexpr std::string_view blocking_names[] = {
    "_IO_getc", "_IO_putc", "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE",
    "_ZNSt6thread4joinEv", "__cxa_guard_acquire", "__dprintf_chk", "__fgets_chk", "__fprintf_chk",
    "__fread_chk", "__getdelim", "__isoc23_fscanf", "__isoc23_scanf", "__isoc99_fscanf",
    "__isoc99_scanf", "__longjmp_chk", "__open64_2", "__open_2", "__overflow", "__poll_chk",
    "__ppoll_chk", "__pread64_chk", "__pread_chk", "__printf_chk", "__read_chk", "__recv_chk",
    "__recvfrom_chk", "__uflow", "_longjmp", "accept", "accept4", "aio_suspend", "call_once",
    "clock_nanosleep", "cnd_timedwait", "cnd_wait", "connect", "creat", "creat64", "dprintf",
    "epoll_pwait", "epoll_pwait2", "epoll_wait", "eventfd_read", "eventfd_write", "fclose", "fcntl",
    "fcntl64", "fdatasync", "feof", "ferror", "fflush", "fflush_unlocked", "fgetc",
    "fgetc_unlocked", "fgets", "fgets_unlocked", "fgetwc", "fgetws", "flock", "flockfile", "fopen",
    "fopen64", "fprintf", "fputc", "fputc_unlocked", "fputs", "fputs_unlocked", "fputwc", "fputws",
    "fread", "fread_unlocked", "freopen", "freopen64", "fscanf", "fseek", "fseeko", "fseeko64",
    "fsync", "ftell", "fwprintf", "fwrite", "fwrite_unlocked", "getaddrinfo", "getc",
    "getc_unlocked", "getchar", "getchar_unlocked", "getdelim", "gethostbyname", "getline",
    "getnameinfo", "getrandom", "getwchar", "ioctl", "lockf", "lockf64", "longjmp", "mq_receive",
    "mq_send", "mq_timedreceive", "mq_timedsend", "msgrcv", "msgsnd", "msync", "mtx_lock",
    "mtx_timedlock", "nanosleep", "open", "open64", "openat", "openat64", "pause", "pclose",
    "perror", "poll", "ppoll", "pread", "pread64", "preadv", "preadv2", "preadv64", "printf",
    "pselect", "pthread_barrier_destroy", "pthread_barrier_wait", "pthread_clockjoin_np",
    "pthread_cond_clockwait", "pthread_cond_destroy", "pthread_cond_timedwait", "pthread_cond_wait",
    "pthread_create", "pthread_exit", "pthread_join", "pthread_mutex_clocklock",
    "pthread_mutex_lock", "pthread_mutex_timedlock", "pthread_once", "pthread_rwlock_clockrdlock",
    "pthread_rwlock_clockwrlock", "pthread_rwlock_rdlock", "pthread_rwlock_timedrdlock",
    "pthread_rwlock_timedwrlock", "pthread_rwlock_wrlock", "pthread_spin_lock",
    "pthread_timedjoin_np", "putc", "putc_unlocked", "putchar", "putchar_unlocked", "puts",
    "putwchar", "pwrite", "pwrite64", "pwritev", "pwritev2", "pwritev64", "read", "readv", "recv",
    "recvfrom", "recvmmsg", "recvmsg", "rewind", "scanf", "sched_yield", "select", "sem_clockwait",
    "sem_timedwait", "sem_wait", "semop", "semtimedop", "send", "sendfile", "sendfile64",
    "sendmmsg", "sendmsg", "sendto", "siglongjmp", "sigsuspend", "sigtimedwait", "sigwait",
    "sigwaitinfo", "sleep", "splice", "sync", "syscall", "system", "tcdrain", "thrd_create",
    "thrd_exit", "thrd_join", "thrd_sleep", "thrd_yield", "ungetc", "usleep", "wait", "wait3",
    "wait4", "waitid", "waitpid", "wprintf", "write", "writev",
};
// clang-format on

static_assert(std::ranges::is_sorted(blocking_names));

}  // namespace

std::span<const std::string_view> blocking_functions() { return blocking_names; }

bool can_block(const Module& module, const Function& function, ValueId call) {
  const GlobalId callee = direct_callee(module, function, call);
  if (!callee || module.globals[callee].is_defined()) return false;
  const TypeId result = module.types[function.call(call).signature].element;
  return function.call(call).convention == CallingConvention::C &&
         !module.types[result].holds_references &&
         std::ranges::binary_search(blocking_names, std::string_view(module.globals[callee].name));
}

}  // namespace rootwalk::passes
