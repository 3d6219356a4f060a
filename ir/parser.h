// Reads LLVM's textual IR.
#pragma once

#include <memory>

#include "ir/diagnostic.h"
#include "ir/module.h"

namespace rootwalk::ir {

// Throws at the first syntax error, undefined name, mismatched type or unsupported construct.
// Every other rule is left to `verify`.
Module parse(std::shared_ptr<const Source> source, Diagnostics& warnings);

}  // namespace rootwalk::ir
