// The root checker: a proof, for one compilation, that no collection can go unnoticed.
//
// It reads the allocated machine code and the decoded stack map, and shares no logic with the
// stages that made them. For each function it shows that
//
//   - each record has the shape and the constants that its call asks for (records.h);
//   - each instruction's operands are in registers that it can use;
//   - each operand's register holds the value that the operand names, each location of a record
//     holds the value recorded there, and a reference that is used after a safepoint is read from
//     a place that the collector updated (demands.h);
//   - each derived pointer is paired with its true base (bases.h).
#pragma once

#include <span>

#include "ir/module.h"
#include "runtime/format/stack_map.h"
#include "target/x64/instructions.h"
#include "verify/failure.h"

namespace rootwalk::verify {

// `functions` are in the order in which they were emitted, and `table` is decoded from the image.
// Throws a RootError for the first fault that it finds.
void check_roots(const ir::Module& module, std::span<const machine::Function* const> functions,
                 const stack_map::Table& table);

}  // namespace rootwalk::verify
