// Bringing a function into the shape that the rewrite expects.
//
// Liveness can see only SSA values that are references or vectors of them. So the references that
// hide in allocas and in struct values are first brought into the open, and those that can't be are
// named as stack cells. Each part keeps the function valid, and its meaning as it was.
#pragma once

#include <vector>

#include "ir/module.h"
#include "passes/rewrite_account.h"

namespace rootwalk::passes {

// Turns `llvm.experimental.deoptimize` into a call of the runtime that doesn't return.
void lower_deoptimize(ir::Module& module, ir::Function& function);

// Gives each invoke a normal block and a landing pad of its own, without phis, so that there is a
// place for what must happen on each of its edges.
void isolate_invokes(ir::Function& function);

// Where an alloca of a struct or array that holds references is only used member by member, gives
// each member an alloca of its own.
void split_allocas(ir::Module& module, ir::Function& function);

// Splits allocas, turns those that are only loaded and stored into SSA values, and returns them.
std::vector<ir::ValueId> promote_allocas(ir::Module& module, ir::Function& function);

// Replaces each struct or array value that holds references by its members, and returns them.
std::vector<ir::ValueId> split_aggregates(ir::Module& module, ir::Function& function);

// A collector follows whatever a root holds, so no reference may be left to chance: undefined
// references become null, and undefined choices between references become the first.
void define_references(ir::Module& module, ir::Function& function);

// Finds the references that stay in the frame, names the address of each in the entry block, and
// nulls them there unless the caller filled them in.
std::vector<StackCell> make_stack_cells(ir::Module& module, ir::Function& function,
                                        Diagnostics& warnings);

// A collection reads, writes and frees memory behind the program's back. These drop the attributes,
// metadata and markers that promise otherwise.
void drop_false_attributes(ir::Module& module);
void drop_false_annotations(ir::Module& module, ir::Function& function);

}  // namespace rootwalk::passes
