// What the printer of modules needs to know about the text of a function.
#pragma once

#include <string>

#include "ir/module.h"

namespace rootwalk::ir {

// The name of the intrinsic that a statepoint, gc.result or gc.relocate is written as a call of.
std::string gc_intrinsic_name(const Module& module, const Function& function, ValueId value);

// LLVM wants a relocate's landing pad to be a token, and a function's pads to have one type. So if
// any pad has a relocate, all are written as tokens.
bool has_token_pads(const Function& function);

// The annotations of an instruction that LLVM allows on it.
Annotations printed_annotations(const Module& module, const Function& function, ValueId value);

}  // namespace rootwalk::ir
