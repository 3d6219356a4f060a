#include "verify/webs.h"

#include <span>
#include <vector>

namespace rootwalk::verify {

Webs::Webs(const ir::Module& module, const ir::Function& function)
    : module_(module), function_(function), is_transparent_(function.values.size()) {
  for (const ir::ValueId id : function.values.ids()) leaders_.add(id);

  std::vector<ir::ValueId> transparent;
  const Table<ir::ValueId, ir::ValueId> statepoints = statepoints_of_tokens(function);
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId id : function.blocks[block].instructions) {
      const std::span<const ir::ValueId> operands = function.operands(id);
      switch (function[id].opcode) {
        case ir::Opcode::GcRelocate:
          if (operands[0].is_local() && statepoints[operands[0]]) {
            const auto live = function.call_operands(statepoints[operands[0]]).live;
            unite(id, live[function[id].derived_index]);
          }
          break;
        case ir::Opcode::GcResult:
        case ir::Opcode::Phi:
        case ir::Opcode::BitCast:
        case ir::Opcode::Freeze:
          for (const ir::ValueId input : operands) unite(id, input);
          break;
        case ir::Opcode::Call:
        case ir::Opcode::Invoke:
          if (intrinsic_of(module, function, id) != ir::Intrinsic::None) transparent.push_back(id);
          break;
        default: transparent.push_back(id);
      }
    }
  }

  for (const ir::ValueId id : function.values.ids()) leaders_[id] = find(id);
  for (const ir::ValueId id : transparent) is_transparent_[leaders_[id]] = true;
}

ir::ValueId Webs::find(ir::ValueId value) {
  while (leaders_[value] != value) {
    leaders_[value] = leaders_[leaders_[value]];  // Halves the path for the next search.
    value = leaders_[value];
  }
  return value;
}

void Webs::unite(ir::ValueId value, ir::ValueId input) {
  if (input.is_local()) leaders_[find(value)] = find(input);
}

bool Webs::connect(ir::ValueId a, ir::ValueId b) const {
  return a.is_local() && b.is_local() && leaders_[a] == leaders_[b];
}

bool Webs::is_opaque(ir::ValueId value) const {
  return value.is_local() && module_.types[function_[value].type].is_reference() &&
         !is_transparent_[leaders_[value]];
}

bool Webs::are_surely_distinct(ir::ValueId a, ir::ValueId b) const {
  return is_opaque(a) && is_opaque(b) && !connect(a, b);
}

}  // namespace rootwalk::verify
