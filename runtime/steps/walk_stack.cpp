// When a record says that a root is in rbx, it means what rbx held at the call. Since then some
// callee may have put that value in its own frame, to restore it on return. So the walk tracks, for
// each callee-saved register, the *slot* that holds this frame's value. The collector rewrites the
// slot, and an ordinary return, or an exception, carries the new value back into the register.
#include "runtime/steps/walk_stack.h"

#include <cstddef>

namespace rootwalk::steps {
namespace {

Address value_of(const Frame& frame, std::uint16_t number) {
  return number == rsp_number ? frame.stack_pointer : *frame.register_slots[number];
}

Word* slot_of(const stack_map::Location& location, const Frame& frame, const Memory& memory) {
  const std::uint16_t number = location.dwarf_register;
  if (location.kind == stack_map::LocationKind::Register) return frame.register_slots[number];
  return memory.word_at(value_of(frame, number) + location.offset);
}

}  // namespace

// Exceptions, deoptimization and reports use these two as well; see stack/walk.h.

Address end_of(const Frame& frame, const CallSite& site, const Memory& memory) {
  const Address place = value_of(frame, site.frame_end.base) + site.frame_end.offset;
  return site.frame_end_is_stored ? *memory.word_at(place) : place;
}

void step_to_caller(Frame& frame, const CallSite& site, const Memory& memory) {
  const Address end = end_of(frame, site, memory);

  // A slot may be given relative to a register that is itself saved, so find all, then assign.
  decltype(frame.register_slots) found;
  for (const auto& [number, slot] : site.saved) {
    const Address base = slot.base == frame_end_base ? end : value_of(frame, slot.base);
    found[number] = memory.word_at(base + slot.offset);
  }
  for (const auto& [number, slot] : site.saved) frame.register_slots[number] = found[number];

  frame.stack_pointer = end;
  frame.return_address = *memory.word_at(end - word_size);
}

// `flatten` has the C++ compiler inline the helpers, which makes the whole walk one loop.
[[gnu::flatten]] void walk_stack(Frame frame, Stack& stack) {
  std::vector<RootPair> pairs;
  while (frame.stack_pointer != stack.end) {
    const CallSite* site = stack.site_of(frame);
    if (!site) return;
    pairs.clear();
    for (const auto& [base, derived] : site->roots) {
      pairs.push_back({slot_of(base, frame, stack), slot_of(derived, frame, stack)});
    }
    stack.visit(frame, pairs);
    step_to_caller(frame, *site, stack);
  }
}

}  // namespace rootwalk::steps
