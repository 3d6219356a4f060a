// Starting an executable's runtime before its `main`, and turning fatal signals into reports.
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "runtime/code/modules.h"
#include "runtime/linux/system.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/stack/walk.h"
#include "runtime/start/start.h"
#include "runtime/threads/threads.h"

namespace rootwalk::runtime {

namespace {

struct FatalSignal {
  int number = 0;
  const char* meaning = nullptr;
};

constexpr std::array<FatalSignal, 6> fatal_signals = {{
    {SIGSEGV, crash::bad_access},
    {SIGBUS, crash::bus_error},
    {SIGFPE, crash::division},
    {SIGILL, crash::trap},
    {SIGTRAP, crash::breakpoint},
    {SIGABRT, crash::abort},
}};

std::array<Address, 16> by_dwarf_number(const greg_t* registers) {
  constexpr std::array order = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                REG_R12, REG_R13, REG_R14, REG_R15};
  std::array<Address, order.size()> values{};
  for (std::size_t i = 0; i < order.size(); ++i) values[i] = registers[order[i]];
  return values;
}

// After a call through a bad pointer there is no code to unwind from. Go back to the call.
void undo_call(greg_t* registers) {
  registers[REG_RIP] = *reinterpret_cast<greg_t*>(registers[REG_RSP]) - 1;
  registers[REG_RSP] += sizeof(Address);
}

// The program may have damaged malloc's records, and then every attempt at a report ends in `abort`
// or another fault. This one needs no memory. A few faults are to be expected of a damaged stack.
void give_up_if_reports_fail(int number, const char* meaning) {
  constexpr int most_faults = 8;
  static constinit thread_local const char* first_meaning = nullptr;
  static constinit thread_local int count = 0;
  if (++count == 1) first_meaning = meaning;
  if (count == 1 || (number != SIGABRT && count < most_faults)) return;
  fflush_unlocked(stdout);
  for (const char* part : {"rootwalk: error: ", first_meaning,
                           "\nnote: there is no more to tell, since malloc fails too; the program "
                           "probably wrote past the end of a block\n"}) {
    fputs_unlocked(part, stderr);
  }
  _exit(static_cast<int>(StopStatus::Signal));
}

// The report allocates and prints, which a handler shouldn't. But the program won't continue, and a
// second fault still ends in a message.
void on_fatal_signal(int number, siginfo_t* signal, void* context) {
  const char* meaning = std::ranges::find(fatal_signals, number, &FatalSignal::number)->meaning;
  give_up_if_reports_fail(number, meaning);
  abandon_backtrace();
  Exclusive::seize();

  // A signal that some process sent has no address. Nor does the kernel give one for a pointer that
  // is outside the address space altogether.
  const bool has_address = signal->si_code > 0 && signal->si_code != SI_KERNEL;
  if (number == SIGSEGV && has_address) {
    greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    const auto address = reinterpret_cast<Address>(signal->si_addr);
    if (address == static_cast<Address>(registers[REG_RIP])) undo_call(registers);
    stop_on_bad_access(address, by_dwarf_number(registers));
  }
  stop(StopStatus::Signal, meaning);
}

constexpr std::size_t signal_stack_size = 1 << 20;
constinit thread_local void* signal_stack = nullptr;

// After an overflow there is no room for the handler on the program's stack. This gives the calling
// thread a stack for signals, unless it has one.
void make_room_for_reports() {
  stack_t present{};
  if (sigaltstack(nullptr, &present) != 0 || present.ss_flags != SS_DISABLE) return;
  void* memory =
      mmap(nullptr, signal_stack_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return;
  signal_stack = memory;
  const stack_t stack{memory, 0, signal_stack_size};
  sigaltstack(&stack, nullptr);
}

constinit bool has_started = false;

// The system calls the constructors of low priority first, and programs may use those from 101 up.
// The compilers warn of a lower one, so this is put in its section by hand.
void start_executable() {
  if (is_hosted() || has_started) return;
  find_stack_base();
  start_runtime(options_from_environment());
  // What is in .preinit_array runs before there is an environment. Then this must be done again.
  has_started = environ != nullptr;
}

[[gnu::used, gnu::section(".init_array.00000")]] constexpr auto first_constructor =
    &start_executable;

}  // namespace

// A shared library's constructors run even before ours.
void start_in_this_thread() {
  start_executable();
  make_room_for_reports();
}

void end_in_this_thread() {
  if (!signal_stack) return;
  const stack_t none{nullptr, SS_DISABLE, 0};
  if (sigaltstack(&none, nullptr) == 0)
    munmap(std::exchange(signal_stack, nullptr), signal_stack_size);
}

void catch_fatal_signals() {
  make_room_for_reports();
  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const FatalSignal& signal : fatal_signals) sigaction(signal.number, &action, nullptr);
}

}  // namespace rootwalk::runtime
