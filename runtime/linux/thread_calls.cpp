// The C library's calls that start, end and join threads.
//
// They come through the trampoline like any GC transition (threads/foreign.cpp), and get some help
// there, since they hand a word from one thread to another. `pthread_create(&t, 0, f, list)`
// becomes a call of `create_thread`, which keeps `list` pinned for as long as `f` runs.
#include <threads.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <map>
#include <memory>

#include "runtime/linux/system.h"
#include "runtime/threads/threads.h"

extern "C" void __longjmp_chk(jmp_buf, int);  // What `longjmp` is called under _FORTIFY_SOURCE.

namespace rootwalk::runtime {
namespace {

template <class Function>
Address address_of(Function* function) {
  return reinterpret_cast<Address>(function);
}

// A thread's function gets its argument as a plain pointer, and may keep it to the end. A result
// may be fetched at any time, so it is pinned until the system has reused the thread's identity.
struct HandedWords {
  std::map<ThreadNumber, PinRequest> arguments;
  std::map<pthread_t, PinRequest> results;
};

void keep_result(Address result) {
  const Exclusive exclusive;
  the<HandedWords>().results[pthread_self()] = {result, Pin::ThreadResult, this_thread.number};
}

// It lasts from the call that makes the thread until the thread's function is left.
struct Launch {
  Launch(void* (*function)(void*), void* argument) : function(function), argument(argument) {
    const Exclusive exclusive;
    the<HandedWords>().arguments[number] = {address_of(argument), Pin::ThreadArgument, number};
  }
  ~Launch() {
    const Exclusive exclusive;
    the<HandedWords>().arguments.erase(number);
  }

  void* (*function)(void*);
  void* argument;
  ThreadNumber number = take_thread_number();
};

// This is also the function of a C11 thread, whose result is the low half of a pointer.
void* run_thread(void* data) {
  const auto end = [](Launch* launch) {
    this_thread.stack.known_end = UINTPTR_MAX;  // The thread's destructors may run above that end.
    delete launch;
  };
  const std::unique_ptr<Launch, decltype(end)> launch(static_cast<Launch*>(data), end);
  this_thread.number = launch->number;
  this_thread.stack.start_function = address_of(launch->function);
  enter_program();
  keep_result(0);
  void* result = launch->function(launch->argument);
  keep_result(address_of(result));
  return result;
}

// A collection runs on the stack of whichever thread needs it, and a program that chose a stack's
// size didn't plan for that.
pthread_attr_t with_room_to_collect(pthread_attr_t attributes) {
  constexpr std::size_t room = 128 << 10;
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  // Unless the program has supplied the memory too, the C library gives the stack's end as 0.
  if (size != 0 && address_of(lowest) + size == 0) {
    pthread_attr_setstacksize(&attributes, size + room);
  }
  return attributes;
}

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                  void* argument) {
  const pthread_attr_t roomy = attributes ? with_room_to_collect(*attributes) : pthread_attr_t{};
  auto* launch = new Launch(function, argument);
  const int error = pthread_create(thread, attributes ? &roomy : nullptr, run_thread, launch);
  if (error != 0) delete launch;
  return error;
}

int create_c11_thread(thrd_t* thread, void* (*function)(void*), void* argument) {
  auto* launch = new Launch(function, argument);
  const int outcome = thrd_create(
      thread, [](void* data) { return static_cast<int>(address_of(run_thread(data))); }, launch);
  if (outcome != thrd_success) delete launch;
  return outcome;
}

// A new thread may take over the identity before this one has even woken up. So the result is
// delivered to a word that pins it.
int join_thread(pthread_t thread, void** result) {
  if (!result) return pthread_join(thread, nullptr);
  Address& kept = this_thread.joined[this_thread.join_count++ % this_thread.joined.size()];
  const int error = pthread_join(thread, reinterpret_cast<void**>(&kept));
  if (error == 0) *result = reinterpret_cast<void*>(kept);
  return error;
}

}  // namespace

bool adapt_thread_call(Registers& call) {
  Address& callee = call.general[dwarf::r11];
  const std::array jumps = {address_of(&longjmp), address_of(&_longjmp), address_of(&siglongjmp),
                            address_of(&__longjmp_chk)};
  if (std::ranges::count(jumps, callee) != 0) {
    // This may be a signal handler, on its way out of the call that it interrupted.
    if (this_thread.state == Handshake::State::Stopped) enter_program();
    return false;
  }
  if (callee == address_of(&pthread_exit)) {
    keep_result(call.general[dwarf::rdi]);
    return false;
  }
  if (callee == address_of(&pthread_create) || callee == address_of(&thrd_create)) {
    callee = callee == address_of(&thrd_create) ? address_of(&create_c11_thread)
                                                : address_of(&create_thread);
    enter_program();
  }
  if (callee == address_of(&pthread_join)) callee = address_of(&join_thread);
  return true;
}

Address original_of_thread_call(Address callee) {
  if (callee == address_of(&create_thread)) callee = address_of(&pthread_create);
  if (callee == address_of(&create_c11_thread)) callee = address_of(&thrd_create);
  if (callee == address_of(&join_thread)) callee = address_of(&pthread_join);
  return callee;
}

void pin_arguments_and_results_of_threads(std::vector<PinRequest>& pins) {
  for (const auto& [thread, pin] : the<HandedWords>().arguments) pins.push_back(pin);
  for (const auto& [thread, pin] : the<HandedWords>().results) pins.push_back(pin);
}

// An exception, or the cancelling of the thread, leaves the call without returning from it.
extern "C" _Unwind_Reason_Code rootwalk_on_unwinding_foreign_call(int /*version*/,
                                                                  _Unwind_Action action) {
  if ((action & _UA_CLEANUP_PHASE) != 0) enter_program();
  return _URC_CONTINUE_UNWIND;
}

}  // namespace rootwalk::runtime
