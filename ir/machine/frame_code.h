// The instructions that build a frame (see frame.h), grow it and take it down.
//
// The stack ends in a guard page, which catches an overflow only if something touches it. So when
// rsp may go down by more than a page, each page on the way is touched: it is *probed*.
#pragma once

#include "ir/machine/assembly_writer.h"
#include "ir/machine/frame.h"

namespace rootwalk::machine {

void write_prologue(AssemblyWriter& out, const Frame& frame);
// Leaves rsp at the return address, or at the copy of it in the tail room.
void write_epilogue(AssemblyWriter& out, const Frame& frame);
// After the epilogue: returns, and takes `popped_bytes` of arguments off the stack.
void write_return(AssemblyWriter& out, const Frame& frame, std::uint32_t popped_bytes);

// Moves rsp up by `distance`, or down if that is negative, and the word that it points at with it.
void move_return_address(AssemblyWriter& out, std::int64_t distance);

// Takes `bytes` more of the stack, and puts their address in `result`.
void write_stack_growth(AssemblyWriter& out, const Frame& frame, Register result,
                        const Argument& bytes);

}  // namespace rootwalk::machine
