#include "passes/prepare/false_promises.h"

#include <utility>
#include <vector>

#include "ir/edit.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// Whether a type-based alias tag says that the memory never changes. The flag is the last operand,
// after either (name, parent) or (base type, access type, offset).
bool is_immutable_tag(const Module& module, MetadataId tag) {
  const std::vector<MetadataOperand>& operands = module.metadata[tag].operands;
  const std::size_t flag = !operands.empty() && operands[0].node ? 3 : 2;
  return flag < operands.size() && is_number(module, operands[flag].constant) &&
         module.constants[operands[flag].constant].low != 0;
}

void drop_promises(Attributes& attributes) {
  for (const Attribute promise :
       {Attribute::NoAlias, Attribute::NoFree, Attribute::NoSync, Attribute::Returned}) {
    attributes.remove(promise);
  }
  attributes.memory = {};
  attributes.dereferenceable = 0;
}

}  // namespace

void drop_false_attributes(Module& module) {
  for (AttributeList& list : module.attribute_lists) {
    drop_promises(list.function);
    drop_promises(list.result);
    for (Attributes& parameter : list.parameters) drop_promises(parameter);
  }
}

void drop_false_annotations(Module& module, Function& function) {
  std::vector<ValueId> markers;
  for (const ValueId value : function.values.ids()) {
    if (!function[value].block) continue;
    if (function[value].opcode == Opcode::Call &&
        intrinsic_of(module, function, value) == Intrinsic::InvariantStart) {
      markers.push_back(value);
    }
    if (!function[value].annotations) continue;
    Annotations kept = module.annotations[function[value].annotations];
    const bool is_immutable = kept.tbaa && is_immutable_tag(module, kept.tbaa);
    if (!is_immutable && !kept.noalias && !kept.invariant_load) continue;
    if (is_immutable) kept.tbaa = {};
    kept.noalias = kept.invariant_load = {};
    function[value].annotations = module.annotations.add(kept);
  }

  if (markers.empty()) return;
  Table<ValueId, ValueId> replacements(function.values.size());
  for (const ValueId marker : markers) replacements[marker] = module.poison(function[marker].type);
  remove_instructions(function, markers);
  replace_uses(function, std::move(replacements));
}

}  // namespace rootwalk::passes
