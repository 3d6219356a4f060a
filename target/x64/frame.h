// Where things are in an x86-64 stack frame. From high addresses to low:
//
//     incoming arguments      Incoming slots; `offset` counts from the first of them
//     return address
//     tail room               for a tail call with more stack arguments than this function has
//     saved registers         pushed in the order of `saved`
//     kept words              saved SSE registers, and rsp during a call that may move it
//     locals and spills       every other slot; `offset` counts from rsp after the prologue
//     outgoing arguments      reserved once, so that rsp is the same at every call
//
// The prologue pushes the saved registers, and subtracts `local_bytes` from rsp for the last three
// rows. Tail room and kept words are rare. The tail room is a multiple of 16 bytes, and its lowest
// word holds a copy of the return address, as a tail call's arguments may overwrite the real one.
//
// Most frames are addressed from rsp. But one that is *dynamic* (it grows at run time) or
// *realigned* (a local needs more than 16-byte alignment) has no fixed size, and needs a frame
// pointer: rbp is pushed first and set to rsp at once. A realigned frame ends its prologue by
// rounding rsp down. If it is dynamic too, neither rbp nor rsp is a known distance from the locals,
// so the prologue copies the rounded rsp to a *base pointer*, rbx.
#pragma once

#include <cstdint>

#include "ir/machine.h"
#include "target/x64/registers.h"

namespace rootwalk::machine {

inline constexpr std::uint32_t word_bytes = 8;        // Of a return address or a pushed register.
inline constexpr std::uint32_t stack_alignment = 16;  // Of rsp, at every call.

inline constexpr Register stack_pointer = Register::Rsp;
inline constexpr Register frame_pointer = Register::Rbp;
inline constexpr Register base_pointer = Register::Rbx;

// Sizes.

// x86-64 can't push an SSE register, so these go in kept words.
inline RegisterSet saved_floats(const Frame& frame) {
  return frame.also_preserved & registers_of(Bank::Float);
}

inline std::uint32_t kept_bytes(const Frame& frame) {
  return 16 * saved_floats(frame).size() + (frame.keeps_stack_pointer ? word_bytes : 0);
}

inline std::uint32_t pushed_bytes(const Frame& frame) {
  return word_bytes * static_cast<std::uint32_t>(frame.saved.size());
}

inline bool is_realigned(const Frame& frame) { return frame.alignment > stack_alignment; }
inline bool has_fixed_size(const Frame& frame) { return !frame.is_dynamic && !is_realigned(frame); }

// From rsp after the prologue to the return address, if the frame has a fixed size.
inline std::uint32_t frame_size(const Frame& frame) {
  return frame.local_bytes + pushed_bytes(frame) + frame.tail_room;
}

// The registers that a frame takes for itself.

inline bool has_frame_pointer(const Frame& frame) {
  return !has_fixed_size(frame) || frame.wants_frame_pointer || frame.keeps_stack_pointer ||
         !saved_floats(frame).empty();
}

inline bool has_base_pointer(const Frame& frame) { return frame.is_dynamic && is_realigned(frame); }

// What is left for values.
inline RegisterSet allocatable_registers(const Frame& frame) {
  RegisterSet taken = {stack_pointer, general_scratch, float_scratch};
  if (has_frame_pointer(frame)) taken.add(frame_pointer);
  if (has_base_pointer(frame)) taken.add(base_pointer);
  return all_registers - taken;
}

// Addresses, which hold from the end of the prologue.

struct FrameAddress {
  Register base = stack_pointer;
  std::int32_t offset = 0;
};

inline FrameAddress below_return_address(const Frame& frame, std::int64_t bytes) {
  // A frame pointer points at the first of the saved registers.
  const bool is_from_rbp = has_frame_pointer(frame);
  const std::int64_t up = is_from_rbp ? word_bytes + frame.tail_room : frame_size(frame);
  return {is_from_rbp ? frame_pointer : stack_pointer, static_cast<std::int32_t>(up - bytes)};
}

// For one of `saved_floats`, which are kept in order, or for rsp, which comes below them.
inline FrameAddress kept_address(const Frame& frame, Register reg) {
  const RegisterSet up_to_it((2U << number(reg)) - 1);
  const std::uint32_t depth =
      reg == stack_pointer ? kept_bytes(frame) : 16 * (saved_floats(frame) & up_to_it).size();
  return below_return_address(frame, frame.tail_room + pushed_bytes(frame) + depth);
}

inline FrameAddress address_of(const Frame& frame, SlotId id) {
  const Slot& slot = frame.slots[id];
  const std::int64_t offset = slot.offset;
  if (slot.kind == SlotKind::Incoming) return below_return_address(frame, -(offset + word_bytes));
  if (has_base_pointer(frame)) return {base_pointer, slot.offset};
  if (frame.is_dynamic) return below_return_address(frame, frame_size(frame) - offset);
  return {stack_pointer, slot.offset};
}

}  // namespace rootwalk::machine
