// Which part of a compilation is to be shown: one function, or one block of it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipeline/compilation.h"

namespace rootwalk::viz {

struct Focus {
  ir::FunctionId function;
  ir::BlockId block;  // Absent for all of them.
  // A picture holds only as much as can be laid out quickly and read, and says what it left out.
  // The rest is on further pages, counted from 1. Text and JSON are always whole.
  std::uint32_t page = 1;
  bool has_caption = true;  // The explorer sets the title and the notes in its own type.
};

// The names that a Focus's block may be given by, without `%`, for the blocks that the passes left.
struct NamedBlock {
  std::string name;
  ir::BlockId block;
};
std::vector<NamedBlock> named_blocks(const pipeline::Compilation& compilation,
                                     ir::FunctionId function);

}  // namespace rootwalk::viz
