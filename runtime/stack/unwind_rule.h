// How to get from a frame to its caller's, read from the unwind tables (.eh_frame).
//
// After `push rbx; sub rsp, 16`, the *rule* at a call is: the frame ends at rsp + 32, and the
// caller's rbx is saved 16 bytes below that end. The return address is always just below the end.
//
// The stack map's own frame size can't tell us this. It is unknown for a frame of variable size,
// LLVM's omits pushed arguments, and it says nothing of where callee-saved registers went. An
// unwind table is a little program that yields the rule for each address in a function. The
// system's unwinder runs it at every step; we run it once for each return address.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/events.h"
#include "runtime/format/dwarf.h"
#include "runtime/steps/walk_stack.h"

namespace rootwalk::runtime {

using steps::frame_end_base, steps::FrameOffset, steps::SavedRegister;

enum class Unwinding : std::uint8_t {
  Possible,
  Outermost,  // The table says that there is no caller.
  NoTable,
  SignalHandler,
  OtherStack,   // This is where a stack that the program made begins.
  Unsupported,  // The rules are of a kind that compilers don't emit around calls.
};

struct UnwindRule {
  Unwinding unwinding = Unwinding::NoTable;
  // `frame_end` is then not the end, but the address of a word that holds it. GCC does this in a
  // function that realigns its stack.
  bool frame_end_is_stored = false;
  std::uint8_t saved_count = 0;
  FrameOffset frame_end;
  // The first `saved_count` are used. The other callee-saved registers still hold their values.
  std::array<SavedRegister, dwarf::callee_saved.size()> saved;
};

// The system finds the `start` of the table's entry for the function that a call is in.
UnwindRule read_unwind_rule(const std::uint8_t* start, Address function, Address return_address);

// For an entry that our own compiler wrote. Null if the function has no landing pads.
const std::uint8_t* find_exception_table(const std::uint8_t* start);

}  // namespace rootwalk::runtime
