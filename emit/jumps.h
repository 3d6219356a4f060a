// Choosing how long each jump is, and so where each block goes.
//
// A jump is two bytes long if its target is near, and five or six if not. How near the target is
// depends on the other jumps. So all of them start long, and all distances are overestimated: then
// a jump that is found near enough stays so, whatever happens to the others.
#pragma once

#include <array>
#include <cstdint>

#include "emit/bytes.h"
#include "ir/containers.h"
#include "ir/machine.h"
#include "target/x64/instructions.h"

namespace rootwalk::emit {

// Of functions, and of the tops of hot loops.
inline constexpr std::uint32_t code_alignment = 16;

struct Jump {
  machine::BlockId target;  // Absent if there is no such jump.
  bool is_conditional = false;
  machine::Condition condition = machine::Condition::Equal;
  bool is_short = false;

  static constexpr std::uint32_t short_length = 2;

  std::uint32_t length() const {
    if (!target) return 0;
    if (is_short) return short_length;
    return is_conditional ? 6 : 5;
  }
};

// A block's code: a body, then perhaps a conditional jump, then perhaps an unconditional one.
struct BlockCode {
  Range body;  // Among the encoder's bytes.
  std::array<Jump, 2> jumps;
  std::uint32_t offset = 0;  // From the start of the function.

  std::uint32_t length() const { return body.count + jumps[0].length() + jumps[1].length(); }
};

using BlockCodes = Table<machine::BlockId, BlockCode>;

// Shortens the jumps that can be short, and sets the blocks' offsets. Returns the function's size.
std::uint32_t place_blocks(const machine::Function& function, BlockCodes& blocks);

// `distance` is from the start of the jump to its target.
void write_jump(ByteWriter& out, const Jump& jump, std::int64_t distance);

}  // namespace rootwalk::emit
