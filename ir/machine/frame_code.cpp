#include "ir/machine/frame_code.h"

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

void write_prologue(AssemblyWriter& out, const Frame& frame) {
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
}

void write_epilogue(AssemblyWriter& out, const Frame& frame) {
  if (frame.has_frame_pointer()) {
    const auto pushed_after_rbp = 8 * (std::ssize(frame.saved) - 1);
    out.put(Lea, in(Rsp), at(Rbp, -pushed_after_rbp, 0));
  } else if (frame.local_bytes != 0) {
    out.put(Add, in(Rsp), immediate(frame.local_bytes));
  }
  for (std::size_t i = frame.saved.size(); i-- > 0;) out.put(Pop, in(frame.saved[i]));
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
