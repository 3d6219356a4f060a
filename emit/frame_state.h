// How much of a function's frame exists at one instruction, which is what an unwinder must know to
// leave it. A prologue builds the frame a step at a time, and an epilogue takes it down.
#pragma once

#include <cstdint>

#include "target/x64/assembly.h"
#include "target/x64/frame.h"

namespace rootwalk::emit {

// The default is the state on entry, when the frame is only the return address.
struct FrameState {
  // From rsp, or from the frame pointer, to the frame's end, just above the return address.
  std::uint32_t depth = 8;
  std::uint32_t saved = 0;  // How many of the frame's saved registers have been pushed.
  bool uses_frame_pointer = false;

  bool operator==(const FrameState&) const = default;
};

FrameState state_after_prologue(const machine::Frame& frame);

// The effect of one instruction of a prologue or an epilogue.
FrameState state_after(FrameState state, const machine::Assembly& assembly);

}  // namespace rootwalk::emit
