// A function's stack frame. From high addresses to low:
//
//     incoming arguments      Incoming slots; `offset` counts from the first of them
//     return address
//     saved registers         pushed in the order of `saved`
//     locals and spills       every other slot; `offset` counts from rsp after the prologue
//     outgoing arguments      reserved once, so that rsp is the same at every call
//
// The prologue pushes the saved registers and subtracts `local_bytes` from rsp. A frame that is
// *dynamic* (it grows at run time) or *realigned* (a local needs more than 16-byte alignment) has a
// frame pointer: rbp is pushed first and set to rsp at once. A realigned frame ends its prologue by
// rounding rsp down, and if it is dynamic too, by copying rsp to rbx.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/constant.h"
#include "ir/id.h"
#include "ir/machine/instruction.h"
#include "ir/machine/register.h"

namespace rootwalk::machine {

inline constexpr std::uint32_t stack_alignment = 16;  // Of rsp, at every call.

enum class SlotKind : std::uint8_t {
  Incoming,    // An argument that the caller put on the stack.
  Local,       // An alloca, or room for a result too large for registers.
  Statepoint,  // Stored before a statepoint and loaded after it.
  Home,        // Where one recorded value lives, with all its relocations.
  Spill,       // Where the allocator keeps a value that it has no register for.
};

// Home and Spill slots that are never in use together may be given the same offset.
struct Slot {
  SlotKind kind = SlotKind::Spill;
  std::uint32_t size = 8;
  std::uint32_t alignment = 8;
  ir::ValueId origin;  // The value that it is for, if there is just one.
  std::int32_t offset = 0;
};

struct FrameAddress {
  Register base = Register::Rsp;
  std::int32_t offset = 0;
};

struct Frame {
  Table<SlotId, Slot> slots;
  std::uint32_t outgoing_bytes = 0;
  std::uint32_t alignment = stack_alignment;
  bool is_dynamic = false;
  // It calls `setjmp`, so no slot is ever known to be finished with.
  bool may_resume_twice = false;

  // Set by allocation and frame layout.
  std::vector<Register> saved;
  std::uint32_t local_bytes = 0;  // Includes the outgoing arguments.

  bool is_realigned() const { return alignment > stack_alignment; }
  bool has_frame_pointer() const { return is_dynamic || is_realigned(); }
  bool has_base_pointer() const { return is_dynamic && is_realigned(); }
  // From rsp after the prologue to the return address, if the frame has no frame pointer.
  std::uint32_t size() const { return local_bytes + 8 * static_cast<std::uint32_t>(saved.size()); }

  FrameAddress address_of(SlotId id) const {
    const Slot& slot = slots[id];
    constexpr std::int32_t word = 8;
    // The return address, which is one word above where a frame pointer points.
    const FrameAddress top = has_frame_pointer()
                                 ? FrameAddress{Register::Rbp, word}
                                 : FrameAddress{Register::Rsp, static_cast<std::int32_t>(size())};
    if (slot.kind == SlotKind::Incoming) return {top.base, top.offset + word + slot.offset};
    if (has_base_pointer()) return {Register::Rbx, slot.offset};
    if (is_dynamic) return {top.base, top.offset - static_cast<std::int32_t>(size()) + slot.offset};
    return {Register::Rsp, slot.offset};
  }
};

}  // namespace rootwalk::machine
