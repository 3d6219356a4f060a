#include "passes/prepare/false_promises.h"

#include <utility>
#include <vector>

#include "ir/edit.h"
#include "passes/calls/alias_metadata.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

void drop_promises(Attributes& attributes) {
  for (const Attribute promise :
       {Attribute::NoAlias, Attribute::NoFree, Attribute::NoSync, Attribute::Returned}) {
    attributes.remove(promise);
  }
  attributes.memory = {};
  attributes.dereferenceable = 0;
}

AnnotationsId without_promises(Module& module, AnnotationsId id) {
  Annotations kept = module.annotations[id];
  const bool has_immutable_tag = is_immutable_tag(module, kept.tbaa);
  if (!has_immutable_tag && !kept.noalias && !kept.invariant_load) return id;
  if (has_immutable_tag) kept.tbaa = {};
  kept.noalias = {};
  kept.invariant_load = {};
  return module.annotations.add(kept);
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
  for (const ValueId id : function.values.ids()) {
    Value& value = function[id];
    if (!value.block) continue;
    if (value.annotations) value.annotations = without_promises(module, value.annotations);
    const bool is_marker = value.opcode == Opcode::Call &&
                           intrinsic_of(module, function, id) == Intrinsic::InvariantStart;
    if (is_marker) markers.push_back(id);
  }
  if (markers.empty()) return;

  // A marker's result serves only to end it.
  Table<ValueId, ValueId> replacements(function.values.size());
  for (const ValueId marker : markers) replacements[marker] = module.poison(function[marker].type);
  remove_instructions(function, markers);
  replace_uses(function, std::move(replacements));
}

}  // namespace rootwalk::passes
