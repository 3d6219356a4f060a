#include "passes/polls/value_ranges.h"

#include <algorithm>
#include <span>
#include <utility>

namespace rootwalk::passes {

using namespace ir;

std::uint32_t ValueRanges::bits_of(ValueId value) const {
  const Type& type = module_.types[module_.type_of(function_, value)];
  return type.kind == TypeKind::Integer && type.bits <= 64 ? type.bits : 0;
}

Interval ValueRanges::range(ValueId value, Signedness signedness, Node block, int depth) const {
  const Interval whole = whole_range(bits_of(value), signedness);
  if (is_number(module_, value)) {
    const Wide number = signedness == Signedness::Signed ? Wide{signed_value(module_, value)}
                                                         : Wide{module_.constants[value].low};
    return {number, number};
  }
  if (!value.is_local() || depth == 0) return whole;

  Interval result = whole;
  const Opcode opcode = function_[value].opcode;
  const std::span<const ValueId> operands = function_.operands(value);
  if (opcode == Opcode::ZExt || opcode == Opcode::SExt) {
    result = range(operands[0], Signedness::Signed, block, depth - 1);
    if (opcode == Opcode::ZExt && result.low < 0) {
      result = range(operands[0], Signedness::Unsigned, block, depth - 1);
    }
  } else if (opcode == Opcode::And) {
    result = {0, range(operands[1], Signedness::Unsigned, block, depth - 1).high};
  }
  // A sign-extended negative number is no small one when it is read as unsigned.
  if (!whole.contains(result)) result = whole;
  return narrow_by_guards(result, value, signedness, block);
}

// Applies the comparisons of `value` with constants that must have held to reach `block`.
Interval ValueRanges::narrow_by_guards(Interval result, ValueId value, Signedness signedness,
                                       Node block) const {
  for (int climbed = 0; climbed < search_depth && block != 0; ++climbed) {
    const Node below = std::exchange(block, dominators_.immediate(block));
    const ValueId branch = function_.terminator(BlockId{block});
    if (function_[branch].opcode != Opcode::Branch || !is_only_entry(block, below)) continue;
    const ValueId test = function_.operands(branch)[0];
    if (!test.is_local() || function_[test].opcode != Opcode::ICmp) continue;
    const std::span<const ValueId> sides = function_.operands(test);
    if (sides[0] != value || !is_number(module_, sides[1])) continue;

    Relation relation = relation_of(function_[test].predicate);
    if (function_.targets(branch)[0].index != below) relation = relation.negated();
    if (!relation.can_be_read_as(signedness)) continue;
    const Wide number = range(sides[1], signedness, block).low;
    if (!relation.less) result.low = std::max(result.low, number);
    if (!relation.greater) result.high = std::min(result.high, number);
    if (!relation.equal && result.low == number) ++result.low;
    if (!relation.equal && result.high == number) --result.high;
  }
  return result;
}

// Whether `to` is entered by just one of the two edges of `from`, or else by its back edge.
bool ValueRanges::is_only_entry(Node from, Node to) const {
  const std::span<const Node> sources = graph_.predecessors(to);
  return graph_.successors(from).size() == 2 && sources.size() <= 2 &&
         std::ranges::all_of(sources, [&](Node source) {
           return source == from || dominators_.dominates(to, source);
         });
}

}  // namespace rootwalk::passes
