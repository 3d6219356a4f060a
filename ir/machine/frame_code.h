// The instructions that build a frame (see frame.h), grow it and take it down.
//
// The stack ends in a guard page, which catches an overflow only if something touches it. So when
// rsp may go down by more than a page, each page on the way is touched: it is *probed*.
#pragma once

#include "ir/machine/assembly_writer.h"
#include "ir/machine/frame.h"

namespace rootwalk::machine {

void write_prologue(AssemblyWriter& out, const Frame& frame);
void write_epilogue(AssemblyWriter& out, const Frame& frame);

// Takes `bytes` more of the stack, and puts their address in `result`.
void write_stack_growth(AssemblyWriter& out, const Frame& frame, Register result,
                        const Argument& bytes);

}  // namespace rootwalk::machine
