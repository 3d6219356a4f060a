// The places where a reference leaves its function.
//
// The base search works within one function, and whatever is passed in, returned or loaded is a
// base by contract. A *sink* is an instruction that has to keep that contract: a store, a return,
// or a call that may collect.
#pragma once

#include <span>
#include <string>

#include "ir/function.h"
#include "passes/safety/inspection.h"

namespace rootwalk::passes {

// The operands that will be taken for bases; none if the instruction is no sink. `may_collect` is
// asked about a call.
template <class MayCollect>
std::span<const ir::ValueId> handed_on(const ir::Function& function, ir::ValueId instruction,
                                       MayCollect may_collect) {
  const ir::Value& value = function[instruction];
  if (value.opcode == ir::Opcode::Store) return function.operands(instruction).first(1);
  if (value.opcode == ir::Opcode::Return) return function.operands(instruction);
  if (!value.is_call() || !may_collect(instruction)) return {};
  return function.call_operands(instruction).arguments;
}

// How a sink hands a value on, to follow "is".
std::string describe_sink(const Inspection& inspection, Site sink);

}  // namespace rootwalk::passes
