// Machine instructions as text, in Intel's operand order.
#pragma once

#include <string>

#include "ir/machine.h"
#include "ir/module.h"

namespace rootwalk::machine {

// Before allocation, with virtual registers and slots: `v3 = add v1, [slot2 + 8]`. Afterwards, as
// the assembly that it becomes: `add rax, [rsp + 24]`, with `; ` between several, and nothing
// where it needs no code. Blocks are `bb3`. `block` is the one that the instruction is in.
std::string print(const ir::Module& module, const Function& function, BlockId block,
                  const Instruction& instruction);

}  // namespace rootwalk::machine
