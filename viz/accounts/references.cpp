#include "viz/accounts/references.h"

#include <span>
#include <utility>
#include <vector>

#include "ir/graph.h"
#include "passes/basics/relocated_pairs.h"

namespace rootwalk::viz {
namespace {

// The parameters and the reachable instructions, each after those that dominate it.
std::vector<ir::ValueId> values_in_order(const ir::Function& function) {
  std::vector<ir::ValueId> order;
  for (const ir::ValueId value : function.parameters()) order.push_back(value);
  for (const ir::Node block : ir::reverse_postorder(ir::control_flow_graph(function))) {
    const std::vector<ir::ValueId>& instructions = function.blocks[ir::BlockId{block}].instructions;
    order.insert(order.end(), instructions.begin(), instructions.end());
  }
  return order;
}

Table<ir::ValueId, ir::ValueId> find_originals(const ir::Function& function,
                                               const passes::RewriteAccount& rewrite,
                                               std::span<const ir::ValueId> order) {
  Table<ir::ValueId, ir::ValueId> originals(function.values.size());
  for (const passes::SafepointAccount& safepoint : rewrite.safepoints) {
    for (const passes::RelocationAccount& root : safepoint.relocated) {
      originals[root.relocate] = root.reference;
    }
  }
  for (const passes::Recomputation& pointer : rewrite.recomputations) {
    for (const ir::ValueId copy : pointer.copies) originals[copy] = pointer.reference;
  }
  // A merge joins versions of one reference, and at least one of them comes before it.
  for (const ir::ValueId value : order) {
    if (function[value].suffix == ir::Suffix::Merged) {
      for (const ir::ValueId version : function.operands(value)) {
        if (version.is_local() && originals[version]) originals[value] = originals[version];
      }
    }
    if (!originals[value]) originals[value] = value;
  }
  return originals;
}

Look look_by_definition(const ir::Function& function, const passes::RelocatedPairs& pairs,
                        ir::ValueId value) {
  const ir::Value& definition = function[value];
  if (definition.is_call()) return Look::Base;
  switch (definition.opcode) {
    case ir::Opcode::Parameter:
    case ir::Opcode::Load:
    case ir::Opcode::GcResult: return Look::Base;
    case ir::Opcode::GetElementPtr: return Look::Derived;
    case ir::Opcode::GcRelocate: {
      const auto [statepoint, base, derived] = pairs.of(value);
      return base == derived ? Look::Base : Look::Derived;
    }
    default: return Look::Reference;
  }
}

}  // namespace

ReferenceKinds sort_references(const ir::Module& module, const ir::Function& function,
                               const passes::RewriteAccount& rewrite) {
  const std::vector<ir::ValueId> order = values_in_order(function);
  Table<ir::ValueId, ir::ValueId> originals = find_originals(function, rewrite, order);

  Table<ir::ValueId, Look> looks(function.values.size(), Look::Plain);
  for (const ir::ValueId value : function.values.ids()) {
    if (module.types[function[value].type].holds_references) looks[value] = Look::Reference;
  }
  for (const passes::BaseAccount& account : rewrite.bases) {
    looks[account.reference] = account.base == account.reference ? Look::Base : Look::Derived;
  }
  for (const ir::ValueId value : rewrite.added_bases) looks[value] = Look::Base;

  const passes::RelocatedPairs pairs(function);
  for (const ir::ValueId value : order) {
    const ir::ValueId original = originals[value];
    if (original != value) {
      looks[value] = original.is_local() ? looks[original] : Look::Plain;
    } else if (looks[value] == Look::Reference ||
               function[value].opcode == ir::Opcode::GcRelocate) {
      looks[value] = look_by_definition(function, pairs, value);
    }
  }
  return {std::move(originals), std::move(looks)};
}

}  // namespace rootwalk::viz
