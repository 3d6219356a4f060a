#include "runtime/stack/thread.h"

#include <pthread.h>
#include <ucontext.h>

#include <array>
#include <atomic>

#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/stop.h"

rootwalk::runtime::Address rootwalk_stack_base = UINTPTR_MAX;

namespace rootwalk::runtime {
namespace {

struct Bounds {
  Address begin = 0;
  Address end = UINTPTR_MAX;
};

Bounds find_own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* begin = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &begin, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<Address>(begin), reinterpret_cast<Address>(begin) + size};
}

// The C library has no name for it. But a context starts with it on top of its stack.
Address find_start_of_context() {
  std::array<Address, 64> stack{};
  ucontext_t context{};
  getcontext(&context);
  context.uc_stack = {.ss_sp = stack.data(), .ss_size = sizeof stack};
  makecontext(&context, [] {}, 0);
  return *word_at(context.uc_mcontext.gregs[REG_RSP]);
}

}  // namespace

void require_the_one_thread() {
  static constinit std::atomic_flag is_taken;
  static constinit thread_local bool is_mine = false;
  if (is_mine) return;
  if (is_taken.test_and_set()) {
    stop(StopStatus::Misuse,
         "a second thread reached the collector; only the first thread that allocates, collects "
         "or throws may do so");
  }
  is_mine = true;
  start_in_this_thread();
}

bool is_on_own_stack(Address address) {
  static thread_local const Bounds stack = find_own_stack();
  return address >= stack.begin && address < stack.end;
}

bool is_later_thread() { return !is_on_own_stack(rootwalk_stack_base); }

bool is_start_of_context(Address return_address) {
  static const Address start = find_start_of_context();
  return return_address == start;
}

}  // namespace rootwalk::runtime
