// Machine code, before allocation or after it, as lines of code.
#pragma once

#include <vector>

#include "viz/accounts/shown_function.h"
#include "viz/code/code_block.h"

namespace rootwalk::viz {

// `bb1(v3) from %loop`
Text machine_heading(const ShownFunction& shown, const machine::Function& function,
                     machine::BlockId block);

// In a block, a call's line also says what its record will hold.
CodeBlock machine_block(const ShownFunction& shown, const machine::Function& function,
                        machine::BlockId block);
std::vector<CodeBlock> machine_blocks(const ShownFunction& shown,  // Those in focus.
                                      const machine::Function& function);

// The instruction that was encoded there, as assembly.
CodeLine assembly_line(const ShownFunction& shown, const emit::EncodedInstruction& encoded);

}  // namespace rootwalk::viz
