#include "passes/calls/mod_ref.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

Access total_access(const Footprint& footprint) {
  Access total = footprint.elsewhere;
  for (const Footprint::Part& part : footprint.parts) total = total | part.access;
  return total;
}

// Offsets wrap round like addresses, so each must start at least the other's size further on.
bool are_disjoint(const MemoryLocation& a, const MemoryLocation& b) {
  return a.anchor == b.anchor && a.size && b.size && b.offset - a.offset >= *a.size &&
         a.offset - b.offset >= *b.size;
}

}  // namespace

ModRef::ModRef(const Module& module, const Summaries& summaries, const AliasMetadata& metadata,
               const Function& function, const Loops& loops)
    : module_(module),
      summaries_(summaries),
      metadata_(metadata),
      function_(function),
      fresh_(module, summaries, function, loops) {}

// Two different objects of this kind never overlap.
bool ModRef::is_identified(Anchor object) const {
  return object.global ? module_.globals[object.global].kind != GlobalKind::Alias
                       : fresh_.is_fresh(object);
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
  if (are_disjoint(a, b)) {
    return function_[at].is_call() ? Provider::ArgumentExtents : Provider::DisjointOffsets;
  }
  if (!a.object || !b.object || a.object == b.object) return Provider::Nobody;
  // A parameter was there before any fresh object, and so can't point to one.
  const auto is_parameter = [&](Anchor object) { return function_.is_parameter(object.value); };
  if ((is_identified(a.object) && is_identified(b.object)) ||
      (fresh_.is_fresh(a.object) && is_parameter(b.object)) ||
      (fresh_.is_fresh(b.object) && is_parameter(a.object))) {
    return Provider::DistinctObjects;
  }
  return fresh_.is_private(a.object, at) || fresh_.is_private(b.object, at) ? Provider::FreshObject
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
  consider(footprint_.elsewhere, fresh_.is_private(location.object, instruction)
                                     ? Provider::FreshObject
                                     : Provider::Nobody);
  if (answer.access != Access::None) answer.provider = Provider::Nobody;
  return answer;
}

// The chain of providers, from the cheapest to the dearest.
ModRefAnswer ModRef::query(ValueId instruction, const MemoryLocation& location, Access asked) {
  const auto settled_by = [](Provider provider) { return ModRefAnswer{Access::None, provider}; };
  const Value& value = function_[instruction];
  // An access's own metadata doesn't speak for the other threads that it synchronizes with.
  const AnnotationsId own =
      value.ordering > Ordering::Unordered ? AnnotationsId{} : value.annotations;

  if (is_invisible(instruction, location)) return settled_by(Provider::KnownCall);
  find_footprint(module_, summaries_, function_, instruction, footprint_);
  asked = asked & total_access(footprint_);
  if (asked == Access::None) return settled_by(Provider::Attributes);
  if (is_immutable(location)) asked = asked & Access::Read;
  if (asked == Access::None) return settled_by(Provider::Immutable);
  if (metadata_.types_differ(own, location.annotations)) return settled_by(Provider::Types);
  if (metadata_.scopes_differ(own, location.annotations)) return settled_by(Provider::Scopes);
  return query_addresses(instruction, location, asked);
}

// Asks about each part of the other's footprint in turn.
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
    if (fresh_.precedes(instruction, other) && !is_identified(part.location.object)) {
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
