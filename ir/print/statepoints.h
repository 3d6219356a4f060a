// In the IR, a statepoint, gc.result and gc.relocate are instructions. LLVM's text has them as
// calls of intrinsics, with rules of their own about landing pads and variadic callees.
#pragma once

#include <string>

#include "ir/module.h"

namespace rootwalk::ir {

// The intrinsic that one of the three is written as a call of.
std::string gc_intrinsic_name(const Module& module, const Function& function, ValueId value);
// Its declaration, or nothing for any other instruction.
std::string gc_intrinsic_declaration(const Module& module, const Function& function, ValueId value);

// LLVM wants a relocate's landing pad to be a token, and a function's pads to have one type. So if
// any pad has a relocate, all are written as tokens.
bool has_token_pads(const Function& function);

// Throws if the function does something that those rules leave no way to write.
void require_llvm_spelling(const Module& module, const Function& function);

}  // namespace rootwalk::ir
