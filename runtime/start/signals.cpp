#include "runtime/start/signals.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <string>

#include "runtime/heap/heap.h"
#include "runtime/report/backtrace.h"
#include "runtime/report/bad_reference.h"
#include "runtime/report/stop.h"
#include "runtime/text.h"

namespace rootwalk::runtime {
namespace {

struct FatalSignal {
  int number = 0;
  const char* meaning = nullptr;
};

constexpr std::array<FatalSignal, 6> fatal_signals = {{
    {SIGSEGV, "invalid memory access (SIGSEGV)"},
    {SIGBUS, "invalid memory access (SIGBUS)"},
    {SIGFPE, "integer division by zero, or one that overflows (SIGFPE)"},
    {SIGILL, "reached `unreachable`, a trap or an illegal instruction (SIGILL)"},
    {SIGTRAP, "reached a trap (SIGTRAP)"},
    {SIGABRT, "aborted (SIGABRT)"},
}};

constexpr Address null_page_size = 4096;

constinit Address stack_start = 0;  // The stack grows down from about here.

// Everything from a little below the stack pointer up to the stack's start should be there.
bool is_stack_overflow(Address address, Address stack_pointer) {
  constexpr Address reach = 64 << 10;
  return address + reach >= stack_pointer && address < stack_start;
}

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

// The report allocates and prints, which a handler shouldn't. But the program has one thread and
// won't continue, and a second fault still ends in a message.
void on_fatal_signal(int number, siginfo_t* signal, void* context) {
  abandon_backtrace();
  std::string problem = std::ranges::find(fatal_signals, number, &FatalSignal::number)->meaning;

  // A signal that some process sent has no address. Nor does the kernel give one for a pointer that
  // is outside the address space altogether.
  const bool has_address = signal->si_code > 0 && signal->si_code != SI_KERNEL;
  if (number == SIGSEGV && has_address) {
    greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    const auto address = reinterpret_cast<Address>(signal->si_addr);
    if (address == static_cast<Address>(registers[REG_RIP])) undo_call(registers);
    if (!is_in_current_space(address)) stop_if_stale_access(address, by_dwarf_number(registers));
    if (is_stack_overflow(address, registers[REG_RSP])) {
      stop(StopStatus::OutOfMemory, "stack overflow (`ulimit -s` sets the stack's size)");
    }
    problem +=
        address < null_page_size ? " through a null pointer" : formatted(" at %#lx", address);
  }
  stop(StopStatus::Signal, problem);
}

}  // namespace

void catch_fatal_signals() {
  stack_start = reinterpret_cast<Address>(__builtin_frame_address(0));

  // After an overflow there is no room for the handler on the program's stack.
  constexpr std::size_t size = 1 << 20;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const stack_t stack{memory, memory == MAP_FAILED ? SS_DISABLE : 0, size};
  sigaltstack(&stack, nullptr);

  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const FatalSignal& signal : fatal_signals) sigaction(signal.number, &action, nullptr);
}

}  // namespace rootwalk::runtime
