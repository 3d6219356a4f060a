#include "passes/rewrite/statepoint_call.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace rootwalk::passes {

using namespace ir;

namespace {

void inherit_passing(Attributes& attributes, const Attributes& declared) {
  for (const Attribute passing : {Attribute::SignExt, Attribute::ZeroExt, Attribute::InReg,
                                  Attribute::StructReturn, Attribute::ByVal, Attribute::Nest}) {
    if (declared.has(passing)) attributes.add(passing);
  }
  if (attributes.pointee || !declared.pointee) return;
  attributes.pointee = declared.pointee;
  attributes.alignment = declared.alignment;
}

// To a statepoint the callee is just an operand, so what only its declaration says about passing
// the arguments must be repeated here, or it is lost.
AttributeListId statepoint_attributes(Module& module, const Call& call,
                                      AttributeListId declared_id) {
  if (call.attributes == no_attributes && declared_id == no_attributes) return no_attributes;

  AttributeList list = module.attribute_lists[call.attributes];
  const AttributeList& declared = module.attribute_lists[declared_id];
  inherit_passing(list.result, declared.result);
  for (std::size_t i = 0; i < declared.parameters.size(); ++i) {
    Attributes parameter = list.parameter(i);
    inherit_passing(parameter, declared.parameters[i]);
    if (parameter == list.parameter(i)) continue;
    list.parameters.resize(std::max(list.parameters.size(), i + 1));
    list.parameters[i] = parameter;
  }
  // These become operands.
  list.statepoint_id.reset();
  list.patch_bytes.reset();
  list.function.remove(Attribute::DeoptLiveIn);
  list.function.remove(Attribute::DeoptLiveThrough);
  if (list == module.attribute_lists[call.attributes]) return call.attributes;
  return module.attribute_lists.add(std::move(list));
}

}  // namespace

Call as_statepoint(Module& module, const Function& function, ValueId call) {
  Call info = function.call(call);
  const AttributeList& written = module.attribute_lists[info.attributes];
  const bool is_live_in = call_has(module, function, call, Attribute::DeoptLiveIn) &&
                          !written.function.has(Attribute::DeoptLiveThrough);
  info.is_statepoint = true;
  info.tail = TailMarker::None;
  info.id = written.statepoint_id.value_or(default_statepoint_id);
  info.patch_bytes = written.patch_bytes.value_or(0);
  info.flags =
      (info.has_transition ? gc_transition_flag : 0) | (is_live_in ? deopt_live_in_flag : 0);
  info.attributes =
      statepoint_attributes(module, info, declared_attributes(module, function, call));
  return info;
}

}  // namespace rootwalk::passes
