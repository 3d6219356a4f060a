#include "passes/calls/fresh_objects.h"

#include <algorithm>
#include <span>

namespace rootwalk::passes {

using namespace ir;

FreshObjects::FreshObjects(const Module& module, const Summaries& summaries,
                           const Function& function, const Loops& loops)
    : module_(module),
      summaries_(summaries),
      function_(function),
      numbers_(function.values.size()),
      escapes_(function.values.size(), no_index) {
  std::uint32_t count = 0;
  Footprint footprint;
  for (const Node block : loops.order()) {
    for (const ValueId instruction : function.blocks[BlockId{block}].instructions) {
      numbers_[instruction] = ++count;
      find_escapes(instruction, loops, footprint);
    }
  }
}

// An address escapes when it is used for anything but reaching its object.
void FreshObjects::find_escapes(ValueId user, const Loops& loops, Footprint& footprint) {
  const Opcode opcode = function_[user].opcode;
  if (opcode == Opcode::ICmp || opcode == Opcode::Load) return;
  // The result's own uses will be traced to the object, unless the chain is too long for that.
  if (is_address_arithmetic(opcode) && locate(module_, function_, user).object) return;

  find_footprint(module_, summaries_, function_, user, footprint);
  std::ranges::sort(footprint.parts, {}, &Footprint::Part::operand);
  auto part = footprint.parts.begin();
  const std::span<const ValueId> operands = function_.operands(user);
  for (std::uint32_t i = 0; i < operands.size(); ++i) {
    bool is_kept = true;
    if (part != footprint.parts.end() && part->operand == i) {
      is_kept = part->keeps_pointer;
      ++part;
    }
    if (is_kept && operands[i].is_local()) escape(operands[i], user, loops);
  }
}

// Control goes back to a lower number only round a loop. So an escape in a loop counts from the
// very start, unless that loop makes the object too, and so makes a new one for each trip.
void FreshObjects::escape(ValueId pointer, ValueId user, const Loops& loops) {
  const Anchor object = locate(module_, function_, pointer).object;
  if (!is_fresh(object)) return;
  const LoopId loop = loops.innermost(function_[user].block.index);
  const BlockId made_in = function_[object.value].block;
  const bool may_come_back = loop && !(made_in && loops.contains(loop, made_in.index));
  escapes_[object.value] = std::min(escapes_[object.value], may_come_back ? 0 : numbers_[user]);
}

bool FreshObjects::is_fresh(Anchor object) const {
  if (!object.value.is_local()) return false;
  const Value& value = function_[object.value];
  if (value.opcode == Opcode::Parameter) {
    const AttributeList& list =
        module_.attribute_lists[module_.globals[function_.global].attributes];
    const Attributes parameter = list.parameter(object.value.index);
    return parameter.has(Attribute::NoAlias) || parameter.has(Attribute::ByVal);
  }
  if (!value.is_call()) return value.opcode == Opcode::Alloca;
  const auto returns_new = [&](AttributeListId list) {
    return module_.attribute_lists[list].result.has(Attribute::NoAlias);
  };
  const GlobalId callee = direct_callee(module_, function_, object.value);
  return summaries_.of_call(function_, object.value).allocates ||
         returns_new(function_.call(object.value).attributes) ||
         (callee && returns_new(module_.globals[callee].attributes));
}

bool FreshObjects::is_private(Anchor object, ValueId at) const {
  return is_fresh(object) && numbers_[at] < escapes_[object.value];
}

}  // namespace rootwalk::passes
