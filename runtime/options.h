// What can be chosen about a run: its settings, and the hooks by which a host takes part in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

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
  bool guard = true;         // Make each emptied space unreadable; see heap/spaces.h.
  std::size_t heap_limit = 1024 * mebibyte;  // In bytes, for each of the two spaces.
  Hooks hooks;
};

// The options that ROOTWALK_GC_STRESS, ROOTWALK_GC_LOG, ROOTWALK_GC_GUARD and ROOTWALK_HEAP_LIMIT
// ask for. Ends the process if one of them is not a number.
Options options_from_environment();

}  // namespace rootwalk::runtime
