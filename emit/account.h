// Where one function's instructions ended up, and what its stack map says, as plain data for
// listings and pictures. Offsets count from the start of the function.
#pragma once

#include <cstdint>
#include <vector>

#include "emit/image.h"
#include "ir/machine.h"
#include "runtime/format/stack_map.h"
#include "runtime/format/statepoint.h"

namespace rootwalk::emit {

struct EncodedInstruction {
  machine::BlockId block;
  std::uint32_t place = 0;  // Among the block's instructions.
  std::uint32_t offset = 0;
  std::uint32_t length = 0;  // 0 if it needed no code.
};

struct LocationAccount {
  stack_map::Role role = stack_map::Role::Deopt;
  stack_map::Location location;
  std::int64_t constant = 0;  // The value of a Constant or ConstantIndex.
  ir::ValueId origin;         // The statepoint's operand. Absent for the first three locations.
  machine::SlotId slot;       // Of a Direct or Indirect.
};

struct RecordAccount {
  machine::CallId call;
  ir::ValueId origin;       // The call in the IR.
  std::uint32_t index = 0;  // Among the module's records.
  std::uint64_t id = 0;
  std::uint32_t return_offset = 0;
  std::vector<LocationAccount> locations;
};

struct Account {
  // The function's bytes are `size` from `offset` in this section. Holes are zero there.
  SectionId section;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  std::uint64_t stack_size = 0;  // As the stack map gives it.

  // In address order. A gap between two is padding that aligns a block.
  std::vector<EncodedInstruction> instructions;
  std::vector<RecordAccount> records;  // In address order.
};

}  // namespace rootwalk::emit
