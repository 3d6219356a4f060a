// What every part of the runtime shares: the options of this run, the sink that is told of its
// events, and a few ways to build the text of a message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "runtime/events.h"
#include "runtime/steps/decode_stack_map.h"
#include "runtime/steps/update_roots.h"

namespace rootwalk::runtime {

struct Hooks {
  steps::DecodeStackMap decode_stack_map = steps::decode_stack_map;
  steps::UpdateRoots update_roots = steps::update_roots;
  EventSink sink;

  // These let the log and the reports speak of the source. Each may be unset, or return "".
  std::function<std::string(const CodePoint&)> describe_code;  // "list.ll:14:3"
  std::function<std::string(const CodePoint&, std::uint32_t location)> describe_location;  // "%p"
  // The value that the instruction takes for an address, or the call passes as one: "%p".
  std::function<std::string(const CodePoint&)> describe_address;
};

inline constexpr std::size_t mebibyte = 1 << 20;

struct Options {
  std::uint64_t stress = 0;  // Collect at every Nth allocation or poll; 0 for no stress.
  bool log = false;          // Narrate on stderr.
  bool guard = true;         // Make each emptied space unreadable; see heap/space.h.
  std::size_t heap_limit = 1024 * mebibyte;  // In bytes, for each of the two spaces.
  Hooks hooks;
};

// The options that ROOTWALK_GC_STRESS, ROOTWALK_GC_LOG, ROOTWALK_GC_GUARD and ROOTWALK_HEAP_LIMIT
// ask for. Ends the process if one of them is not a number.
Options options_from_environment();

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

// These three are in start/start.cpp, with the constructor that starts an executable. Nothing calls
// that constructor by name, so it is a use of one of these that makes the linker take it out of the
// archive.

// Puts the options into effect. An executable does so before main, and a host in run_main.
void start_runtime(Options chosen);
// Readies the runtime for the thread that is about to use it.
void start_in_this_thread();
// Whether a host (host.h) loaded the program, as opposed to its being an executable of its own.
bool is_hosted();

// The runtime is linked into users' programs, so it does without fmt.

// What printf would print.
[[gnu::format(printf, 1, 2)]] std::string formatted(const char* format, ...);

// "1 frame", "2 frames".
std::string counted(std::size_t count, const char* noun);

// With control characters escaped as the IR would, so that a name can't drive the terminal.
std::string printable(std::string_view name);

}  // namespace rootwalk::runtime
