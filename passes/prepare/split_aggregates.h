// Splitting struct and array values, so that each reference inside is a value of its own that can
// be traced to its base and relocated.
//
// An aggregate is taken apart as soon as it arrives (from a load, a call or a parameter), and put
// together again right before an instruction that needs it whole. In between it is only a list of
// *members*: insertvalue and extractvalue edit the list, and a phi or select becomes one for each.
#pragma once

#include <vector>

#include "ir/module.h"

namespace rootwalk::passes {

// Replaces each struct or array value that holds references by its members, and returns them. The
// invokes must have been isolated.
std::vector<ir::ValueId> split_aggregates(ir::Module& module, ir::Function& function);

}  // namespace rootwalk::passes
