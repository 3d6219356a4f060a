#include "emit/frame_state.h"

namespace rootwalk::emit {

using machine::Mnemonic;
using machine::Register;

constexpr std::uint32_t word_bytes = 8;

FrameState state_after_prologue(const machine::Frame& frame) {
  // A frame pointer points at the saved rbp, which is right below the return address.
  const std::uint32_t to_return_address = frame.has_frame_pointer() ? word_bytes : frame.size();
  return {.depth = to_return_address + word_bytes,
          .saved = static_cast<std::uint32_t>(frame.saved.size()),
          .uses_frame_pointer = frame.has_frame_pointer()};
}

FrameState state_after(FrameState state, const machine::Assembly& assembly) {
  const Mnemonic mnemonic = assembly.mnemonic;
  const Register reg = assembly.arguments[0].reg;
  // A popped register still counts as saved: nothing overwrites the 128 bytes below rsp.
  if (mnemonic == Mnemonic::Push) ++state.saved;

  if (state.uses_frame_pointer) {
    // What happens to rsp doesn't matter until the frame pointer is given back.
    if (mnemonic == Mnemonic::Pop && reg == Register::Rbp) return {.saved = state.saved};
    return state;
  }
  if (mnemonic == Mnemonic::Mov && reg == Register::Rbp) state.uses_frame_pointer = true;
  if (mnemonic == Mnemonic::Push) state.depth += word_bytes;
  if (mnemonic == Mnemonic::Pop) state.depth -= word_bytes;
  if (mnemonic == Mnemonic::Sub && reg == Register::Rsp) state.depth += assembly.arguments[1].value;
  if (mnemonic == Mnemonic::Add && reg == Register::Rsp) state.depth -= assembly.arguments[1].value;
  return state;
}

}  // namespace rootwalk::emit
