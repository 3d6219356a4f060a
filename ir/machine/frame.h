// A function's stack frame. From high addresses to low:
//
//     incoming arguments      Incoming slots; `offset` counts from the first of them
//     return address
//     tail room               for a tail call with more stack arguments than this function has
//     saved registers         pushed in the order of `saved`
//     kept words              saved SSE registers, and rsp during a call that may move it
//     locals and spills       every other slot; `offset` counts from rsp after the prologue
//     outgoing arguments      reserved once, so that rsp is the same at every call
//
// Tail room and kept words are rare. The prologue pushes the saved registers and subtracts
// `local_bytes` from rsp. A frame that is *dynamic* (it grows at run time) or *realigned* (a local
// needs more than 16-byte alignment) has no fixed size, and needs a frame pointer: rbp is pushed
// first and set to rsp at once. A realigned frame ends its prologue by rounding rsp down, and if it
// is dynamic too, by copying rsp to rbx.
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
  bool wants_frame_pointer = false;  // The input says "frame-pointer".
  // It calls a `tailcc` function, which takes its own arguments off the stack.
  bool keeps_rsp = false;
  // A multiple of 16. Its lowest word holds a copy of the return address, which a tail call's
  // arguments may overwrite.
  std::uint32_t tail_room = 0;
  // What its callers expect to find unchanged, besides the callee-saved registers.
  RegisterSet also_preserved;

  // Set by allocation and frame layout.
  std::vector<Register> saved;
  std::uint32_t local_bytes = 0;  // Includes the kept words and the outgoing arguments.

  bool is_realigned() const { return alignment > stack_alignment; }
  bool has_fixed_size() const { return !is_dynamic && !is_realigned(); }
  bool has_frame_pointer() const {
    return !has_fixed_size() || wants_frame_pointer || kept_bytes() > 0;
  }
  bool has_base_pointer() const { return is_dynamic && is_realigned(); }
  std::uint32_t pushed_bytes() const { return 8 * static_cast<std::uint32_t>(saved.size()); }
  // From rsp after the prologue to the return address, if the frame has a fixed size.
  std::uint32_t size() const { return local_bytes + pushed_bytes() + tail_room; }

  RegisterSet saved_sse() const { return also_preserved & registers_of(Bank::Sse); }
  std::uint32_t kept_bytes() const { return 16 * saved_sse().size() + (keeps_rsp ? 8 : 0); }
  // For one of `saved_sse`, or for rsp.
  FrameAddress kept_address(Register reg) const {
    const RegisterSet up_to_it((2U << number(reg)) - 1);
    const std::uint32_t depth =
        reg == Register::Rsp ? kept_bytes() : 16 * (saved_sse() & up_to_it).size();
    return below_return_address(tail_room + pushed_bytes() + depth);
  }

  FrameAddress below_return_address(std::int64_t bytes) const {
    // A frame pointer points at the first of the saved registers.
    const std::int64_t up = has_frame_pointer() ? 8 + tail_room : size();
    return {has_frame_pointer() ? Register::Rbp : Register::Rsp,
            static_cast<std::int32_t>(up - bytes)};
  }

  FrameAddress address_of(SlotId id) const {
    const Slot& slot = slots[id];
    if (slot.kind == SlotKind::Incoming) return below_return_address(-8 - slot.offset);
    if (has_base_pointer()) return {Register::Rbx, slot.offset};
    if (is_dynamic) return below_return_address(std::int64_t{size()} - slot.offset);
    return {Register::Rsp, slot.offset};
  }
};

}  // namespace rootwalk::machine
