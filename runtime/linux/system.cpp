// The System that a native program runs on: the kernel, the C library and libgcc's unwinder.
#include "runtime/linux/system.h"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unwind.h>

#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstring>

#include "runtime/linux/loaded_file.h"
#include "runtime/process.h"
#include "runtime/stack/walk.h"
#include "runtime/system.h"

struct FunctionBases {
  void* text;
  void* data;
  void* function;
};

extern "C" {
// libgcc's search for the FDE of the function around an address. It knows the tables of every
// loaded file and those given to __register_frame.
const std::uint8_t* _Unwind_Find_FDE(void* address, FunctionBases* bases);
extern void* __libc_stack_end;
[[gnu::weak, gnu::visibility("default")]] extern rootwalk::runtime::Address llvm_gc_root_chain;
void rootwalk_foreign_return();  // In threads/doors.S.
}

namespace rootwalk::runtime {
namespace {

// ---- Where a coroutine's stack begins ----

// A coroutine that `makecontext` starts returns, in the end, to some code in the C library. That
// code has no name to look up, so make a context, and read the return address from its stack.
Address find_start_of_context() {
  std::array<Address, 64> stack{};
  ucontext_t context{};
  getcontext(&context);
  context.uc_stack = {.ss_sp = stack.data(), .ss_size = sizeof stack};
  makecontext(&context, [] {}, 0);
  return *word_at(context.uc_mcontext.gregs[REG_RSP]);
}

// Whether this is the return address of a function that `makecontext` started.
bool is_start_of_context(Address return_address) {
  static const Address start = find_start_of_context();
  return return_address == start;
}

// ---- The backtrace ----

// It has a fixed size, so that a jump out of the unwinder leaves nothing half done.
struct Backtrace {
  std::array<TracedFrame, most_traced_frames> frames;
  std::size_t count = 0;
  bool is_running = false;
  sigjmp_buf way_out;
};

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* /*data*/) {
  Backtrace& backtrace = the<Backtrace>();
  TracedFrame& frame = backtrace.frames[backtrace.count++];
  int was_interrupted = 0;
  frame.address = _Unwind_GetIPInfo(context, &was_interrupted);
  frame.was_interrupted = was_interrupted != 0;
  frame.stack_pointer = _Unwind_GetCFA(context);
  for (std::size_t i = 0; i < frame.registers.size(); ++i) {
    frame.registers[i] = _Unwind_GetGR(context, dwarf::callee_saved[i]);
  }
  return backtrace.count < backtrace.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void unwind(Backtrace& backtrace) {
  backtrace.count = 0;
  backtrace.is_running = true;
  if (sigsetjmp(backtrace.way_out, /*save_signal_mask=*/1) == 0) {
    _Unwind_Backtrace(add_frame, nullptr);
  }
  backtrace.is_running = false;
}

class Linux final : public System {
  LoadCounts count_loads() override { return count_loaded_files(); }

  std::vector<SystemFile> list_files() override {
    std::vector<SystemFile> files;
    for (const LoadedFile& file : list_loaded_files()) files.push_back(file.describe());
    return files;
  }

  Address shadow_stack_head() override { return reinterpret_cast<Address>(&llvm_gc_root_chain); }

  bool write_code(Address address, std::span<const std::uint8_t> bytes) override {
    constexpr Address page = 4096;
    void* const pages = reinterpret_cast<void*>(address - address % page);
    const std::size_t size = address % page + bytes.size();
    // The pages stay executable, because this very function may be on one of them.
    if (mprotect(pages, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return false;
    std::memcpy(reinterpret_cast<void*>(address), bytes.data(), bytes.size());
    return mprotect(pages, size, PROT_READ | PROT_EXEC) == 0;
  }

  Address call(Address function, Address first, Address second) override {
    return reinterpret_cast<Address (*)(Address, Address)>(function)(first, second);
  }

  UnwindRule find_unwind_rule(Address return_address) override {
    if (is_start_of_context(return_address)) return {Unwinding::OtherStack};
    // A call that never returns may be its function's last instruction, so look inside the call.
    FunctionBases bases{};
    const std::uint8_t* entry =
        _Unwind_Find_FDE(reinterpret_cast<void*>(return_address - 1), &bases);
    if (!entry) return {Unwinding::NoTable};
    return read_unwind_rule(entry, reinterpret_cast<Address>(bases.function), return_address);
  }

  StackBounds stack_of(pthread_t thread) override {
    pthread_attr_t attributes;
    if (pthread_getattr_np(thread, &attributes) != 0) return {0, UINT64_MAX};
    void* lowest = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    const auto begin = reinterpret_cast<Address>(lowest);
    return {begin, begin + size};
  }

  Address thread_pointer() override {
    return reinterpret_cast<Address>(__builtin_thread_pointer());
  }

  bool is_in_signal_handler() override {
    bool was_interrupted = false;
    const auto look = [](_Unwind_Context* context, void* found) {
      int is_interrupted = 0;
      _Unwind_GetIPInfo(context, &is_interrupted);
      *static_cast<bool*>(found) = is_interrupted != 0;
      return is_interrupted ? _URC_END_OF_STACK : _URC_NO_REASON;
    };
    _Unwind_Backtrace(look, &was_interrupted);
    return was_interrupted;
  }

  bool adapt_foreign_call(Registers& call) override { return adapt_thread_call(call); }
  Address original_callee(Address callee) override { return original_of_thread_call(callee); }
  void pin_words_of_threads(std::vector<PinRequest>& pins) override {
    pin_arguments_and_results_of_threads(pins);
  }

  Address return_address_in_trampoline() override {
    return reinterpret_cast<Address>(&rootwalk_foreign_return);
  }

  std::vector<TracedFrame> trace_stack() override {
    Backtrace& backtrace = the<Backtrace>();
    unwind(backtrace);
    return {backtrace.frames.begin(), backtrace.frames.begin() + backtrace.count};
  }

  std::span<const Address> words_if_mapped(Address address, std::size_t count) override {
    return words_at(address, count);
  }

  std::vector<std::span<const Address>> words_from_malloc() override {
    return {words_of_small_blocks()};
  }

  // A thread that has been stopped may hold the lock of any stream, so this takes none.
  void print_report(const std::string& report) override {
    fflush_unlocked(stdout);
    fputs_unlocked(report.c_str(), stderr);
  }

  void flush_files() override { fcloseall(); }  // It flushes them as `exit` does.
};

constinit Linux the_linux;

}  // namespace

System& linux_system() { return the_linux; }

void abandon_backtrace() {
  if (Exclusive::is_held() && the<Backtrace>().is_running) siglongjmp(the<Backtrace>().way_out, 1);
}

void find_stack_base() {
  // The process's first frame is in _start, which has pushed two words since it set this.
  constexpr Address first_frame_bytes = 64;
  rootwalk_stack_base = reinterpret_cast<Address>(__libc_stack_end) - first_frame_bytes;
}

}  // namespace rootwalk::runtime
