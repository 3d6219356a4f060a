// Step: walk a stack from its innermost frame outwards, and find where each frame's roots are.
//
// Say @main keeps a reference in rbx, and calls @f. That pushes rbx, makes room for one slot, and
// calls the runtime:
//
//     0x7018   ...                        @main's stack pointer, which is the *end* of @f's frame
//     0x7010   the return address, into @main
//     0x7008   what @main had in rbx
//     0x7000   a root of @f               @f's stack pointer
//
// The call site in @f says: the frame ends at rsp + 24, the caller's rbx is saved at end - 16, and
// there is a root in [rsp + 0]. The one in @main says only that there is a root in rbx. So the
// walk finds @f's root in the word at 0x7000, and @main's in the word at 0x7008.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/format/stack_map.h"
#include "runtime/steps/update_roots.h"
#include "runtime/steps/words.h"

namespace rootwalk::steps {

// Registers go by their DWARF numbers. Those that matter here are rsp, and the *callee-saved* ones:
// rbx (3), rbp (6), and r12 to r15 (12 to 15).
inline constexpr std::uint8_t rsp_number = 7;

// One frame, as it is during the call that it is making.
struct Frame {
  Address return_address = 0;  // Of that call, and so an address in this frame's own function.
  Address stack_pointer = 0;   // Its value of rsp.
  // For each callee-saved register, the word that holds this frame's value of it. Nobody looks at
  // the other entries, and rsp has none.
  std::array<Word*, 16> register_slots{};
};

// As a FrameOffset's base, this stands for the frame's end.
inline constexpr std::uint8_t frame_end_base = 0xFF;

// An address: the frame's value of a register, plus an offset.
struct FrameOffset {
  std::uint8_t base = frame_end_base;
  std::int64_t offset = 0;
};

// The function has put its *caller's* value of this register at that address.
struct SavedRegister {
  std::uint8_t number = 0;
  FrameOffset slot;
};

// Each is one word. A Register location is the frame's value of a callee-saved register. An
// Indirect one is the word at the frame's value of the register, plus the offset.
struct RootLocations {
  stack_map::Location base;
  stack_map::Location derived;
};

// What the unwind table and the stack map say of one return address.
struct CallSite {
  // The frame's end is its caller's stack pointer. The word just below is the caller's
  // `return_address`. This base is a register, most often rsp or rbp.
  FrameOffset frame_end;
  bool frame_end_is_stored = false;  // `frame_end` is then the address of a word that has the end.
  // In no order. The other callee-saved registers still hold the caller's values.
  std::vector<SavedRegister> saved;
  std::vector<RootLocations> roots;
};

class Memory {
 public:
  // The word at this address of the program. Never cast an address yourself: it may be made up.
  Word* word_at(Address address) const {
    if (translate) [[unlikely]] {
      return translate(address);
    }
    return reinterpret_cast<Word*>(address);
  }

  Word* (*translate)(Address address) = nullptr;  // For a program that is simulated.
};

class Stack : public Memory {
 public:
  // The walk is over at the first frame that has this stack pointer, or for which `site_of` gives
  // null. That frame is not the program's: it is not visited, and its caller can't be found.
  // `end` may be unset: it is then 0, or another value that no frame has. So test it with ==.
  Address end = 0;

  // Looks up the frame's return address. Stops the run if the frame can't be crossed.
  virtual const CallSite* site_of(const Frame& frame) = 0;

  // `pairs` has the slots of each of the call site's roots, in the same order.
  virtual void visit(const Frame& frame, std::span<const RootPair> pairs) = 0;

 protected:
  ~Stack() = default;
};

// Visits `frame`, then its caller, and so on: each frame of the program once, even if it has no
// roots. It writes to no slot. A stack may be millions of frames deep, so the depth of your own
// calls must not grow with it.
void walk_stack(Frame frame, Stack& stack);

using WalkStack = decltype(&walk_stack);

}  // namespace rootwalk::steps
