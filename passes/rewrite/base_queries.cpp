#include "passes/rewrite/base_queries.h"

#include <initializer_list>
#include <utility>
#include <vector>

#include "ir/edit.h"
#include "passes/basics/check_answer.h"
#include "passes/basics/stand_in.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

ValueId pointer_of(const Function& function, const BaseQuery& query) {
  return function.call_operands(query.call).arguments[0];
}

ValueId create_distance(Function& function, const BaseQuery& query,
                        std::vector<Insertion>& insertions) {
  const auto add = [&](Opcode opcode, Suffix suffix, std::initializer_list<ValueId> operands) {
    const Value& call = function[query.call];
    const Value value = standing_for(call, opcode, call.type, suffix);
    insertions.push_back({function.create(value, operands), query.call});
    return insertions.back().instruction;
  };
  const ValueId address = add(Opcode::PtrToInt, Suffix::Recomputed, {pointer_of(function, query)});
  const ValueId start = add(Opcode::PtrToInt, Suffix::Base, {query.base});
  return add(Opcode::Sub, Suffix::None, {address, start});
}

}  // namespace

bool is_base_query(const Module& module, const Function& function, ValueId instruction) {
  const Intrinsic intrinsic = intrinsic_of(module, function, instruction);
  return (intrinsic == Intrinsic::GetPointerBase || intrinsic == Intrinsic::GetPointerOffset) &&
         function[instruction].opcode == Opcode::Call && !function.is_statepoint(instruction);
}

void demand_queried_bases(Module& module, const Function& function, const ReferenceFlow& flow,
                          BaseValues& bases, std::span<BaseQuery> queries) {
  for (BaseQuery& query : queries) {
    const ValueId pointer = pointer_of(function, query);
    const TypeId type = module.type_of(function, pointer);
    if (!module.types[type].is_relocatable()) {
      throw Error(function[query.call].position, "only a reference has a base and an offset");
    }
    query.base =
        pointer.is_constant() ? module.zero(type) : bases.demand(flow.reference_number(pointer));
    check_answer(query.base.is_constant() || !is_base_query(module, function, query.base), "base",
                 "took a derived pointer for a base");
  }
}

void answer_base_queries(const Module& module, Function& function,
                         std::span<const BaseQuery> queries) {
  if (queries.empty()) return;
  Table<ValueId, ValueId> answers(function.values.size());
  std::vector<Insertion> insertions;
  std::vector<ValueId> calls;
  for (const BaseQuery& query : queries) {
    const bool wants_base = intrinsic_of(module, function, query.call) == Intrinsic::GetPointerBase;
    answers[query.call] = wants_base ? query.base : create_distance(function, query, insertions);
    calls.push_back(query.call);
  }
  insert_instructions(function, insertions);
  remove_instructions(function, calls);
  replace_uses(function, std::move(answers));
}

}  // namespace rootwalk::passes
