// Edits for a pass that follows an instruction with a test, and a call that seldom runs.
//
//     %is_old = icmp ...                     %is_old = icmp ...
//     call @rw_remember(...)         =>      br %is_old, %remember, %stored
//     ...                                  remember:
//                                            call @rw_remember(...)
//                                            br %stored
//                                          stored:
//                                            ...
#pragma once

#include <span>

#include "ir/function.h"

namespace rootwalk::passes {

// Code that is to follow an instruction goes before its entry in this table. For an invoke that is
// on its normal edge, which gets a block of its own if it needs one. A statepoint keeps its
// gc.result and gc.relocates beside it.
Table<ir::ValueId, ir::ValueId> find_places_after(ir::Function& function,
                                                  std::span<const ir::ValueId> instructions);

// A run of instructions in one block, whose results nothing outside the run uses.
struct Guard {
  ir::ValueId condition;
  ir::ValueId first;
  ir::ValueId last;
};

// The names are for each run's own block, and for the rest of the block that it was in.
void make_conditional(ir::Function& function, std::span<const Guard> guards, ir::NameId taken_name,
                      ir::NameId rest_name);

}  // namespace rootwalk::passes
