#include "emit/jumps.h"

#include "emit/opcodes.h"

namespace rootwalk::emit {
namespace {

// Shortening one jump may bring another into range. A bound keeps the time linear.
constexpr int shortening_rounds = 3;

enum class Padding : std::uint8_t { Exact, Most };

std::uint32_t set_offsets(const machine::Function& function, BlockCodes& blocks, Padding padding) {
  std::uint32_t size = 0;
  for (const machine::BlockId block : function.layout) {
    if (function.blocks[block].is_aligned) {
      size = padding == Padding::Exact ? align_up(size, code_alignment) : size + code_alignment - 1;
    }
    blocks[block].offset = size;
    size += blocks[block].length();
  }
  return size;
}

// A short jump holds, in one signed byte, the distance from its end. If it goes forward, its target
// moves with its end when it shrinks.
bool can_be_short(std::int64_t start, std::int64_t long_end, std::int64_t target) {
  if (target >= long_end) return target - long_end <= INT8_MAX;
  return target - (start + Jump::short_length) >= INT8_MIN;
}

// Returns whether another round could shorten more.
bool shorten_jumps(const machine::Function& function, BlockCodes& blocks) {
  bool has_changed = false;
  bool has_long_jump = false;
  for (const machine::BlockId block : function.layout) {
    std::int64_t start = blocks[block].offset + blocks[block].body.count;
    for (Jump& jump : blocks[block].jumps) {
      const std::int64_t end = start + jump.length();
      if (jump.target && !jump.is_short) {
        jump.is_short = can_be_short(start, end, blocks[jump.target].offset);
        has_changed |= jump.is_short;
        has_long_jump |= !jump.is_short;
      }
      start = end;
    }
  }
  return has_changed && has_long_jump;
}

}  // namespace

std::uint32_t place_blocks(const machine::Function& function, BlockCodes& blocks) {
  for (int round = 0; round < shortening_rounds; ++round) {
    set_offsets(function, blocks, Padding::Most);
    if (!shorten_jumps(function, blocks)) break;
  }
  return set_offsets(function, blocks, Padding::Exact);
}

void write_jump(ByteWriter& out, const Jump& jump, std::int64_t distance) {
  const auto condition = static_cast<std::uint8_t>(jump.condition);
  const std::int64_t from_end = distance - jump.length();
  if (jump.is_short) {
    out.u8(jump.is_conditional ? opcode::short_jump_if + condition : opcode::short_jump);
    out.u8(from_end);
  } else {
    if (jump.is_conditional) out.u8(opcode::escape);
    out.u8(jump.is_conditional ? opcode::jump_if + condition : opcode::jump);
    out.u32(from_end);
  }
}

}  // namespace rootwalk::emit
