#include "passes/calls/mod_ref.h"

#include <algorithm>

namespace rootwalk::passes {

using namespace ir;

namespace {

Access total_access(const Footprint& footprint) {
  Access total = footprint.elsewhere;
  for (const Footprint::Part& part : footprint.parts) total = total | part.access;
  return total;
}

}  // namespace

ModRef::ModRef(const Module& module, const Summaries& summaries, const AliasMetadata& metadata,
               const Function& function, const Loops& loops)
    : module_(module),
      summaries_(summaries),
      metadata_(metadata),
      function_(function),
      numbers_(function.values.size()),
      escapes_(function.values.size(), no_index) {
  std::uint32_t count = 0;
  for (const Node block : loops.order()) {
    for (const ValueId value : function.blocks[BlockId{block}].instructions) {
      numbers_[value] = ++count;
    }
  }
  find_escapes(loops);
}

// An address escapes when it is used for anything but reaching its object. Control only goes back
// to a lower number round a loop, and if that loop makes the object too, it then makes a new one.
void ModRef::find_escapes(const Loops& loops) {
  const auto escape = [&](ValueId pointer, ValueId user) {
    const Anchor object = locate(module_, function_, pointer).object;
    if (!is_fresh(object)) return;
    const LoopId loop = loops.innermost(function_[user].block.index);
    const BlockId home = function_[object.value].block;
    const bool may_come_back = loop && !(home && loops.contains(loop, home.index));
    escapes_[object.value] = std::min(escapes_[object.value], may_come_back ? 0 : numbers_[user]);
  };
  for (const Node block : loops.order()) {
    for (const ValueId user : function_.blocks[BlockId{block}].instructions) {
      const Opcode opcode = function_[user].opcode;
      if (opcode == Opcode::ICmp || opcode == Opcode::Load) continue;
      const bool is_arithmetic = opcode == Opcode::GetElementPtr || opcode == Opcode::BitCast;
      if (is_arithmetic && locate(module_, function_, user).object) continue;

      find_footprint(module_, summaries_, function_, user, footprint_);
      std::ranges::sort(footprint_.parts, {}, &Footprint::Part::operand);
      auto part = footprint_.parts.begin();
      const std::span<const ValueId> operands = function_.operands(user);
      for (std::uint32_t i = 0; i < operands.size(); ++i) {
        const bool is_accessed = part != footprint_.parts.end() && part->operand == i;
        if (is_accessed && !(part++)->keeps_pointer) continue;
        if (operands[i].is_local()) escape(operands[i], user);
      }
    }
  }
}

// Whether, when it comes into being, no other pointer leads to the object.
bool ModRef::is_fresh(Anchor object) const {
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

bool ModRef::is_private(Anchor object, ValueId at) const {
  return is_fresh(object) && numbers_[at] < escapes_[object.value];
}

bool ModRef::is_identified(Anchor object) const {
  return object.global ? module_.globals[object.global].kind != GlobalKind::Alias
                       : is_fresh(object);
}

// The collector does write the runtime's own globals, such as the flag that polls read.
bool ModRef::is_invisible(ValueId instruction, const MemoryLocation& location) const {
  if (!function_[instruction].is_call()) return false;
  const Summary summary = summaries_.of_call(function_, instruction);
  const GlobalId global = location.object.global;
  const bool may_be_its_own = summary.collects && global && !module_.globals[global].is_defined();
  return summary.is_invisible && !may_be_its_own;
}

bool ModRef::is_immutable(const MemoryLocation& location) const {
  const GlobalId global = location.object.global;
  return (global && module_.globals[global].is_constant) ||
         metadata_.is_immutable(location.annotations);
}

// Who can tell that the two have no byte in common, when `at` runs.
Provider ModRef::separate(const MemoryLocation& a, const MemoryLocation& b, ValueId at) const {
  if (a.anchor == b.anchor && a.size && b.size && b.offset - a.offset >= *a.size &&
      a.offset - b.offset >= *b.size) {
    return function_[at].is_call() ? Provider::ArgumentExtents : Provider::DisjointOffsets;
  }
  if (!a.object || !b.object || a.object == b.object) return Provider::Nobody;
  const auto is_parameter = [&](Anchor object) {
    return object.value.index < function_.parameter_count;
  };
  if ((is_identified(a.object) && is_identified(b.object)) ||
      (is_fresh(a.object) && is_parameter(b.object)) ||
      (is_fresh(b.object) && is_parameter(a.object))) {
    return Provider::DistinctObjects;
  }
  return is_private(a.object, at) || is_private(b.object, at) ? Provider::FreshObject
                                                              : Provider::Nobody;
}

// Takes the instruction's footprint part by part. Of several providers, the last gets the credit.
ModRefAnswer ModRef::query_addresses(ValueId instruction, const MemoryLocation& location,
                                     Access asked) const {
  ModRefAnswer answer;
  const auto consider = [&](Access access, Provider provider) {
    if ((access & asked) == Access::None) return;
    if (provider == Provider::Nobody) answer.access = answer.access | (access & asked);
    answer.provider = provider;
  };
  for (const Footprint::Part& part : footprint_.parts) {
    consider(part.access, separate(part.location, location, instruction));
  }
  consider(footprint_.elsewhere,
           is_private(location.object, instruction) ? Provider::FreshObject : Provider::Nobody);
  if (answer.access != Access::None) answer.provider = Provider::Nobody;
  return answer;
}

ModRefAnswer ModRef::query(ValueId instruction, const MemoryLocation& location, Access asked) {
  const auto settles = [&](Access allowed) { return (asked = asked & allowed) == Access::None; };
  const auto settled_by = [](Provider provider) { return ModRefAnswer{Access::None, provider}; };
  const Value& value = function_[instruction];
  // An access's own metadata doesn't speak for the other threads that it synchronizes with.
  const AnnotationsId own =
      value.ordering > Ordering::Unordered ? AnnotationsId{} : value.annotations;

  if (is_invisible(instruction, location)) return settled_by(Provider::KnownCall);
  find_footprint(module_, summaries_, function_, instruction, footprint_);
  if (settles(total_access(footprint_))) return settled_by(Provider::Attributes);
  if (is_immutable(location) && settles(Access::Read)) return settled_by(Provider::Immutable);
  if (metadata_.types_differ(own, location.annotations)) return settled_by(Provider::Types);
  if (metadata_.scopes_differ(own, location.annotations)) return settled_by(Provider::Scopes);
  return query_addresses(instruction, location, asked);
}

ModRefAnswer ModRef::query(ValueId instruction, ValueId other) {
  if (is_invisible(other, {})) return {Access::None, Provider::KnownCall};
  Footprint touched;
  find_footprint(module_, summaries_, function_, other, touched);
  touched.parts.push_back({.access = touched.elsewhere});

  ModRefAnswer answer{Access::None, Provider::Attributes};
  for (Footprint::Part& part : touched.parts) {
    if (part.access == Access::None) continue;
    part.location.annotations = function_[other].annotations;
    // An address that `other` computes later may have been found through an escaped one.
    if (numbers_[other] > numbers_[instruction] && !is_identified(part.location.object)) {
      part.location.object = {};
    }
    const ModRefAnswer one = query(instruction, part.location,
                                   part.access == Access::Read ? Access::Write : Access::ReadWrite);
    answer = {answer.access | one.access, one.provider};
  }
  if (answer.access != Access::None) answer.provider = Provider::Nobody;
  return answer;
}

}  // namespace rootwalk::passes
