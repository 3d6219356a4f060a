// Preparing a function for the statepoint rewrite.
//
// The rewrite follows SSA values, so it can't see a reference that is kept in an `alloca` or inside
// a struct. Preparation brings each such reference into the open, as a value of its own. It also
// removes what a moving collector would make untrue, and finds the calls to make statepoints of.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/diagnostic.h"
#include "ir/module.h"
#include "passes/basics/leaf_calls.h"

namespace rootwalk::passes {

// A reference that has to stay in the frame, usually because its address is taken.
struct StackCell {
  ir::ValueId owner;  // An alloca or a byval parameter.
  std::uint64_t offset = 0;
  ir::ValueId address;  // Always `owner + offset`.
};

struct Prepared {
  std::vector<ir::ValueId> promoted;      // Allocas that became SSA values.
  std::vector<ir::ValueId> split;         // Structs and arrays that became their members.
  std::vector<ir::ValueId> calls;         // Those that are to become statepoints.
  std::vector<ir::ValueId> base_queries;  // See `is_base_query`.
  std::vector<StackCell> cells;
};

// Afterwards every block is reachable, and each of the `calls` that is an invoke has two blocks to
// itself, without phis.
Prepared prepare(ir::Module& module, ir::Function& function, const LeafCalls& leaves,
                 Diagnostics& warnings);

// Drops the attributes that a collection would make untrue, such as `memory(none)`, from every
// function and call in the module.
void drop_false_attributes(ir::Module& module);

// The three larger chores of `prepare` have a file each, and need every block to be reachable.

// Turns each alloca that is only loaded and stored, as a whole or member by member, into SSA
// values. Returns those allocas.
std::vector<ir::ValueId> promote_allocas(ir::Module& module, ir::Function& function);

// A copy to look at, with only the reachable blocks and with those allocas promoted. Its
// instructions have the same ids as the function's.
ir::Function with_locals_promoted(ir::Module& module, const ir::Function& function);

// Replaces each struct or array value that holds references by its members, and returns those
// values. Each invoke must have its blocks to itself.
std::vector<ir::ValueId> split_aggregates(ir::Module& module, ir::Function& function);

// Finds the cells, and computes their addresses at the top of the function. Warns of an alloca
// whose references can't be cells.
std::vector<StackCell> make_stack_cells(ir::Module& module, ir::Function& function,
                                        Diagnostics& warnings);

// Whether an instruction calls `gc.get.pointer.base` or `gc.get.pointer.offset`.
bool is_base_query(const ir::Module& module, const ir::Function& function, ir::ValueId instruction);

// Whether an instruction calls `llvm.lifetime.start` or `llvm.lifetime.end`.
bool is_lifetime_marker(const ir::Module& module, const ir::Function& function,
                        ir::ValueId instruction);

}  // namespace rootwalk::passes
