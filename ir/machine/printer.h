// Machine instructions as text, in Intel's operand order.
#pragma once

#include <string>
#include <string_view>

#include "ir/machine/function.h"
#include "ir/module.h"

namespace rootwalk::machine {

std::string_view mnemonic(Opcode opcode);    // `add`, `cmov`
std::string_view name(Condition condition);  // `ne`
std::string name(VirtualId value);           // `v3`
std::string name(SlotId slot);               // `slot2`
std::string name(BlockId block);             // `bb1`
std::string name(const ir::Module& module, const Symbol& symbol);

// Before allocation, with virtual registers and slots: `v3 = add v1, [slot2 + 8]`. Afterwards, as
// the assembly that it becomes: `add rax, [rsp + 24]`, with `; ` between several, and nothing
// where it needs no code. Blocks are `bb3`. `block` is the one that the instruction is in.
std::string print(const ir::Module& module, const Function& function, BlockId block,
                  const Instruction& instruction);

}  // namespace rootwalk::machine
