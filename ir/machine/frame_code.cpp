#include "ir/machine/frame_code.h"

#include <algorithm>
#include <cstdint>
#include <iterator>

namespace rootwalk::machine {
namespace {

using enum Mnemonic;
using enum Register;

constexpr std::int32_t page_bytes = 4096;

// Touches each page from rsp down to `reach` bytes below it.
void probe(AssemblyWriter& out, std::int64_t reach) {
  const Argument depth = in(general_scratch);
  out.put(Mov, depth, immediate(-page_bytes));
  out.put(LoopTop);
  out.put(Test, indexed(at(Rsp, 0, 8), general_scratch, 1), depth);
  out.put(Sub, depth, immediate(page_bytes));
  out.put(Cmp, depth, immediate(-reach));
  out.put_if(J, Condition::GreaterOrEqual);
}

}  // namespace

// What is far below rsp may be overwritten by a signal handler, so rsp never passes the new place.
void move_return_address(AssemblyWriter& out, std::int64_t distance) {
  if (distance == 0) return;
  out.put(Mov, in(general_scratch), at(Rsp, 0, 8));
  if (distance < 0) out.put(Sub, in(Rsp), immediate(-distance));
  out.put(Mov, at(Rsp, std::max<std::int64_t>(distance, 0), 8), in(general_scratch));
  if (distance > 0) out.put(Add, in(Rsp), immediate(distance));
}

void write_prologue(AssemblyWriter& out, const Frame& frame) {
  if (frame.tail_room > page_bytes) probe(out, frame.tail_room);
  move_return_address(out, -std::int64_t{frame.tail_room});
  for (const Register reg : frame.saved) {
    out.put(Push, in(reg));
    if (reg == Rbp && frame.has_frame_pointer()) out.put(Mov, in(Rbp), in(Rsp));
  }
  const std::int64_t reach =
      std::int64_t{frame.local_bytes} + (frame.is_realigned() ? frame.alignment : 0);
  if (reach > page_bytes) probe(out, reach);
  if (frame.local_bytes != 0) out.put(Sub, in(Rsp), immediate(frame.local_bytes));
  if (frame.is_realigned()) out.put(And, in(Rsp), immediate(-std::int64_t{frame.alignment}));
  if (frame.has_base_pointer()) out.put(Mov, in(Rbx), in(Rsp));
  for (const Register reg : frame.saved_sse()) {
    out.put(Movups, at(frame.kept_address(reg), 16), in(reg));
  }
}

void write_epilogue(AssemblyWriter& out, const Frame& frame) {
  for (const Register reg : frame.saved_sse()) {
    out.put(Movups, in(reg), at(frame.kept_address(reg), 16));
  }
  if (frame.has_frame_pointer()) {
    const auto pushed_after_rbp = 8 * (std::ssize(frame.saved) - 1);
    out.put(Lea, in(Rsp), at(Rbp, -pushed_after_rbp, 0));
  } else if (frame.local_bytes != 0) {
    out.put(Add, in(Rsp), immediate(frame.local_bytes));
  }
  for (std::size_t i = frame.saved.size(); i-- > 0;) out.put(Pop, in(frame.saved[i]));
}

void write_return(AssemblyWriter& out, const Frame& frame, std::uint32_t popped_bytes) {
  if (frame.tail_room != 0) out.put(Add, in(Rsp), immediate(frame.tail_room));
  if (popped_bytes != 0 && popped_bytes <= UINT16_MAX) return out.put(Ret, immediate(popped_bytes));
  move_return_address(out, popped_bytes);  // `ret` has only 16 bits for the count.
  out.put(Ret);
}

// Goes down a page at a time. The count ends below zero, by as much as the last step went too far.
void write_stack_growth(AssemblyWriter& out, const Frame& frame, Register result,
                        const Argument& bytes) {
  const Argument remaining = in(general_scratch);
  out.put(Mov, remaining, bytes);
  out.put(LoopTop);
  out.put(Test, at(Rsp, 0, 8), remaining);
  out.put(Sub, in(Rsp), immediate(page_bytes));
  out.put(Sub, remaining, immediate(page_bytes));
  out.put_if(J, Condition::AboveOrEqual);
  out.put(Sub, in(Rsp), remaining);
  out.put(Lea, in(result), at(Rsp, frame.outgoing_bytes, 0));
}

}  // namespace rootwalk::machine
