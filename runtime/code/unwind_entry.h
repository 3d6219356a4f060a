// Finding a function's entry in the unwind tables (.eh_frame), and the instructions in it.
//
// An entry has two parts: the function's own (its FDE), and one that it shares with other functions
// (its CIE). Each is a header followed by instructions, which format/call_frame.h lists.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>

#include "runtime/events.h"

namespace rootwalk::runtime {

// Reads bytes without checking them: the tables are part of the running program, and are as
// trustworthy as its code.
struct Cursor {
  const std::uint8_t* next = nullptr;
  const std::uint8_t* end = nullptr;

  bool at_end() const { return next >= end; }

  template <typename T>
  T read() {
    T value;
    std::memcpy(&value, next, sizeof value);
    next += sizeof value;
    return value;
  }

  // DWARF's numbers: seven bits to a byte, with the top bit set on all but the last.
  std::uint64_t read_unsigned_leb();
  std::int64_t read_signed_leb();

  // A length, and then that many bytes.
  Cursor read_block();
};

struct UnwindEntry {
  Address function = 0;
  std::int64_t code_unit = 1;    // Advances are multiples of this,
  std::int64_t data_unit = 1;    // and the offsets of saved registers of this.
  bool is_signal_frame = false;  // The code is what a signal handler returns to.
  Cursor shared_instructions;
  Cursor own_instructions;
};

// The entry of the function that this address lies in.
std::optional<UnwindEntry> find_unwind_entry(Address address);

}  // namespace rootwalk::runtime
