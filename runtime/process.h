// What every part of the runtime shares: the options of this run, whoever listens to its events,
// and a few ways to build the text of a message.
//
// Take `ROOTWALK_GC_STRESS=1 ROOTWALK_GC_LOG=1 ./program`. Before main, the runtime reads those
// variables into the process's one Options. The heap then finds `options().stress` set, and
// collects at every allocation; and each event that it passes to `announce` reaches the log.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "runtime/events.h"
#include "runtime/platform.h"
#include "runtime/steps/copy_scan.h"
#include "runtime/steps/decode_stack_map.h"
#include "runtime/steps/stop_thread.h"
#include "runtime/steps/update_roots.h"
#include "runtime/steps/walk_stack.h"

namespace rootwalk::runtime {

// What a host (host.h) may replace or listen to.
struct Hooks {
  steps::DecodeStackMap decode_stack_map = steps::decode_stack_map;
  steps::WalkStack walk_stack = steps::walk_stack;
  steps::UpdateRoots update_roots = steps::update_roots;
  steps::CopyAndScan copy_and_scan = steps::copy_and_scan;
  steps::Protocol protocol = steps::stopping_protocol();
  EventSink sink;  // Called with each event, if it is set.

  // These let the log and the reports speak of the source. Each may be unset, or return "".
  std::function<std::string(const CodePoint&)> describe_code;  // "list.ll:14:3"
  std::function<std::string(const CodePoint&, std::uint32_t location)> describe_location;  // "%p"
  // The value that the instruction takes for an address, or the call passes as one: "%p".
  std::function<std::string(const CodePoint&)> describe_address;
  // For each call, the references that it is known to keep from the collector: "%p in rbx". Gives
  // nothing if the compiled code has no such fault.
  std::function<std::vector<std::string>(std::span<const CodePoint>)> describe_losses;
};

inline constexpr std::size_t mebibyte = 1 << 20;

// The playground, where a visitor is waiting, lowers this.
inline std::uint32_t default_million_instructions = 2000;

struct Options {
  std::uint64_t stress = 0;  // Collect at every Nth allocation or poll; 0 for no stress.
  bool log = false;          // Narrate on stderr.
  bool guard = true;         // Make each emptied space unreadable; see heap/space.cpp.
  std::size_t heap_limit = 1024 * mebibyte;  // In bytes, for each of the two spaces.
  // Stop at a root or a field that points outside the heap. A program that has no static objects
  // can hold such a word only by a mistake, perhaps the compiler's.
  bool strict = false;
  bool statistics = false;               // Sum up the pauses on stderr, at the end.
  std::uint32_t safepoint_seconds = 10;  // How long a thread may take to stop; 0 for no limit.
  // These two are for a host. The limit is what ends an endless loop in the simulator; 0 for none.
  bool simulate = !can_run_natively;
  std::uint32_t million_instructions = default_million_instructions;
  ValueFormat values;  // The program's objects may state it too; see report/values.cpp.
  Hooks hooks;
};

// The options that ROOTWALK_GC_STRESS and its like ask for. Ends the process if one of those
// variables is not a number.
Options options_from_environment();

// A path that opens this process's executable, perhaps through a link. The runtime reads names from
// that file, and the tool finds the runtime's archive beside it.
const char* executable_path();

// The process's one T. It is never destroyed, because a program may still allocate while it exits.
template <typename T>
T& the() {
  static T& instance = *new T;
  return instance;
}

inline const Options& options() { return the<Options>(); }
inline const Hooks& hooks() { return options().hooks; }

// Whether anyone listens to events. An event that is costly to build is built only if so.
inline bool is_watched() { return static_cast<bool>(hooks().sink); }

inline void announce(const Event& event) {
  if (is_watched()) hooks().sink(event);
}

// ---- Sharing among threads ----

// The program doesn't expect a poll or an allocation to change `errno`, or to be where its thread
// is cancelled. While one of these exists, neither happens.
class Undisturbed {
 public:
  Undisturbed();
  ~Undisturbed();
  Undisturbed(const Undisturbed&) = delete;
  Undisturbed& operator=(const Undisturbed&) = delete;

 private:
  int error_number_;
  int cancel_state_ = 0;
};

// Whoever uses the runtime's tables (of modules, call sites, roots and pins) or announces an event
// holds one of these. They may be nested. It is not the handshake's lock: a leaf such as
// rw_add_root can't stop for a collection, so it must never wait for a thread that waits for it.
class Exclusive {
 public:
  Exclusive();
  ~Exclusive();

  static bool is_held();  // By this thread.
  // For the report that ends a run. It goes on without the lock if that is not to be had soon.
  static void seize();

 private:
  Undisturbed undisturbed_;
};

// ---- Starting ----
//
// A linker takes a file out of an archive only if something in it is named, and nothing names the
// constructor that starts an executable (linux/start.cpp). So it is a use of this function that
// brings it into a program, with the heap and the signal handlers. The root walk names it only
// weakly, and can do without.

// Puts the options into effect. An executable does so before main, and a host in run_main.
void start_runtime(Options chosen);

// ---- Text ----
//
// The runtime is linked into users' programs, so it does without fmt.

std::string formatted_widely(const char* format, ...);

// What printf would print, but that `%d`, `%ld` and `%zu` each suit an integer of any width. Hosts
// differ in which of those an Address is.
template <class... Arguments>
std::string formatted(const char* format, Arguments... arguments) {
  const auto widened = []<class T>(T argument) {
    static_assert(std::is_arithmetic_v<T> || std::is_convertible_v<T, const char*>);
    return static_cast<std::conditional_t<std::is_integral_v<T>, long long, T>>(argument);
  };
  return formatted_widely(format, widened(arguments)...);
}

// "1 frame", "2 frames".
std::string counted(std::size_t count, const char* noun);

// With control characters escaped as the IR would, so that a name can't drive the terminal.
std::string printable(std::string_view name);

}  // namespace rootwalk::runtime
