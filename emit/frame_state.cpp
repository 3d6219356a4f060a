#include "emit/frame_state.h"

#include <algorithm>

namespace rootwalk::emit {

using machine::Register;

constexpr std::uint32_t word_bytes = 8;

FrameState state_after_prologue(const machine::Frame& frame) {
  const auto to_return_address = static_cast<std::uint32_t>(frame.below_return_address(0).offset);
  return {.depth = to_return_address + word_bytes,
          .saved = static_cast<std::uint32_t>(frame.saved.size()),
          .uses_frame_pointer = has_frame_pointer(frame)};
}

FrameState state_after(FrameState state, const machine::Assembly& assembly) {
  const std::string_view mnemonic = assembly.mnemonic;
  const Register reg = assembly.arguments[0].reg;
  // A popped register still counts as saved: nothing overwrites the 128 bytes below rsp.
  if (mnemonic == "push") ++state.saved;

  if (state.uses_frame_pointer) {
    // What happens to rsp doesn't matter until the frame pointer is given back.
    if (mnemonic == "pop" && reg == Register::Rbp) {
      return {.depth = state.depth - word_bytes, .saved = state.saved};
    }
    return state;
  }
  if (mnemonic == "mov" && reg == Register::Rbp) state.uses_frame_pointer = true;
  if (mnemonic == "push") state.depth += word_bytes;
  if (mnemonic == "pop") state.depth -= word_bytes;
  if (mnemonic == "sub" && reg == Register::Rsp) state.depth += assembly.arguments[1].value;
  if (mnemonic == "add" && reg == Register::Rsp) {
    // It goes further only if it has taken the return address along.
    state.depth = std::max<std::int64_t>(state.depth - assembly.arguments[1].value, word_bytes);
  }
  return state;
}

}  // namespace rootwalk::emit
