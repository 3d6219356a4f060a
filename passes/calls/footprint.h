// The memory that one instruction may read or write.
//
// An instruction reaches memory in two ways: through the pointers that it is given, and through
// pointers that it finds for itself, as an unknown function may. The second way leads only to
// memory that has escaped, so the two are kept apart.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.h"
#include "passes/basics/memory_location.h"
#include "passes/calls/summaries.h"

namespace rootwalk::passes {

struct Footprint {
  // What is done through one pointer operand.
  struct Part {
    std::uint32_t operand = 0;
    MemoryLocation location;
    ir::Access access = ir::Access::None;
    bool keeps_pointer = false;  // The pointer may be stored or returned, and so escapes.
  };

  std::vector<Part> parts;                  // In no particular order.
  ir::Access elsewhere = ir::Access::None;  // In any memory that has escaped.
};

// Overwrites `footprint`, reusing its storage.
void find_footprint(const ir::Module& module, const Summaries& summaries,
                    const ir::Function& function, ir::ValueId instruction, Footprint& footprint);

}  // namespace rootwalk::passes
