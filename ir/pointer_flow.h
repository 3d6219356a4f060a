// Which operands carry a pointer into this result, and how?
//
// Whatever follows a pointer through a function asks this: the search for base pointers, the
// warnings, the points-to analysis and the pictures. They all get their answer here, from a column
// of the tables in ir/opcode.h and ir/intrinsic.cpp, so they can't disagree.
//
//     %q = getelementptr i8, ptr %p, i64 %n          Offset, from %p
//     %r = select i1 %c, ptr %p, ptr %q              Choice, from %p and %q
//     %s = call ptr @llvm.ptrmask(ptr %r, i64 -8)    Offset, from %r
//     %t = load ptr, ptr %s                          Source, from nothing
//
// The answer doesn't depend on types. An integer can hold an address too, so a `phi` of integers
// is a Choice like any other, and a caller that follows only references checks the type itself.
#pragma once

#include <cstddef>
#include <span>

#include "ir/module.h"

namespace rootwalk::ir {

struct PointerFlow {
  FlowKind how = FlowKind::None;
  std::span<const ValueId> inputs;  // A run of the instruction's operands,
  std::size_t first = 0;            // which starts at this one. A call's operand 0 is its callee.

  bool carries(std::size_t operand) const {
    return operand >= first && operand < first + inputs.size();
  }
};

// `value` is a parameter or an instruction. A call of anything but an intrinsic is a Source.
inline PointerFlow pointer_flow(const Module& module, const Function& function, ValueId value) {
  PointerRule rule = info(function[value].opcode).pointers;
  std::span<const ValueId> operands = function.operands(value);
  std::size_t first = 0;
  if (const Intrinsic intrinsic = intrinsic_of(module, function, value);
      intrinsic != Intrinsic::None) {
    rule = info(intrinsic).pointers;
    operands = function.call_operands(value).arguments;
    first = 1;
  }
  switch (rule.carriers) {
    case Carriers::None: break;
    case Carriers::First: return {rule.how, operands.first(1), first};
    case Carriers::FirstTwo: return {rule.how, operands.first(2), first};
    case Carriers::AllButFirst: return {rule.how, operands.subspan(1), first + 1};
    case Carriers::All: return {rule.how, operands, first};
  }
  return {rule.how};
}

}  // namespace rootwalk::ir
