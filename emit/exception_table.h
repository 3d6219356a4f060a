// A function's exception table (its LSDA), which tells the personality function where each call
// unwinds to, and for which exceptions.
//
//     header
//     call sites   a range of code, its landing pad and its first action
//     actions      chains of clauses: a type to catch (> 0), a filter (< 0) or a cleanup (0)
//     types        numbered backwards from their end
//     filters      lists of type numbers, each ended by 0
#pragma once

#include "emit/function_code.h"
#include "emit/image_builder.h"

namespace rootwalk::emit {

// Returns the table's address.
Target add_exception_table(const ir::Module& module, const FunctionCode& code, ImageBuilder& image);

}  // namespace rootwalk::emit
