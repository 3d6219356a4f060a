// What a front end promises about memory accesses in `!tbaa`, `!alias.scope` and `!noalias`.
//
//     store i32 1, ptr %p, !tbaa !3        !3 = !{!1, !1, i64 0}     !1 = !{!"int", !0}
//     store float 2.0, ptr %q, !tbaa !4    !4 = !{!2, !2, i64 0}     !2 = !{!"float", !0}
//
// Nothing in the code says that %p and %q differ, but the source language does: an int is never a
// float. This is *type-based alias analysis*. Each access has a *tag*, like !3, which says "I touch
// a member of this type, at this offset, in an object of that type". The types form a tree, with
// the more general ones above (!0 might be C's `char`), and two accesses can overlap only if the
// object of one may be a part of the object of the other.
//
// *Scopes* are simpler. With `!alias.scope` an access lists the groups of accesses that it belongs
// to, and with `!noalias` the groups that it never meets. Each scope is in a *domain*.
//
// Nobody has checked this metadata, so whatever is malformed, cyclic or too deep promises nothing.
//
// LLVM has three forms of tag and two of type, which are told apart by their shapes:
//
//     oldest tag   a scalar type itself: {name, parent, flag}
//     plain tag    {object type, access type, offset, flag}
//     sized tag    {object type, access type, offset, size, flag}
//     plain type   {name, then a type and an offset for each member}
//     sized type   {parent, size, name, then a type, an offset and a size for each member}
//
// The flag may be left out, and says that the memory never changes. A plain scalar type's one
// "member" is its parent, a more general type.
#include "passes/calls/mod_ref.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "ir/graph.h"
#include "ir/input.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// The next three accept an absent node, an index out of range and an operand of the wrong kind, and
// then return nothing. That is how malformed metadata comes to promise nothing.
std::size_t operand_count(const Module& module, MetadataId node) {
  return node ? module.metadata[node].operands.size() : 0;
}

MetadataId node_at(const Module& module, MetadataId node, std::size_t index) {
  if (index >= operand_count(module, node)) return {};
  return module.metadata[node].operands[index].node;
}

std::optional<std::uint64_t> number_at(const Module& module, MetadataId node, std::size_t index) {
  if (index >= operand_count(module, node)) return std::nullopt;
  const ValueId constant = module.metadata[node].operands[index].constant;
  if (!is_number(module, constant)) return std::nullopt;
  return module.constants[constant].low;
}

bool has_sized_form(const Module& module, MetadataId type) {
  return operand_count(module, type) >= 3 && node_at(module, type, 0);
}

// The nodes that the annotations lead to, each after its children unless there is a cycle.
std::vector<MetadataId> children_first(const Module& module) {
  // Node 0 of the graph leads to all that the annotations name, and node i + 1 is metadata node i.
  std::vector<Graph::Edge> edges;
  for (const Annotations& annotations : module.annotations) {
    for (const MetadataId node : {annotations.tbaa, annotations.alias_scope, annotations.noalias}) {
      if (node) edges.emplace_back(0, node.index + 1);
    }
  }
  if (edges.empty()) return {};
  for (const MetadataId node : module.metadata.ids()) {
    for (const MetadataOperand& operand : module.metadata[node].operands) {
      if (operand.node) edges.emplace_back(node.index + 1, operand.node.index + 1);
    }
  }
  const std::vector<Node> order = reverse_postorder(Graph(module.metadata.size() + 1, edges));
  std::vector<MetadataId> nodes;
  for (std::size_t i = order.size() - 1; i > 0; --i) nodes.push_back(MetadataId{order[i] - 1});
  return nodes;
}

// `!{!"int", !0}` and `!{!"int", !0, i64 0}` are the same scalar type: only its name and its parent
// count, and not an offset of 0 or a flag after them.
bool has_idle_third_operand(const Module& module, MetadataId node) {
  const std::vector<MetadataOperand>& operands = module.metadata[node].operands;
  const std::optional<std::uint64_t> third = number_at(module, node, 2);
  return operands.size() == 3 && operands[0].string && third && *third <= 1;
}

}  // namespace

bool is_immutable_tag(const Module& module, MetadataId tag) {
  const auto has_flag_at = [&](std::size_t i) {
    return number_at(module, tag, i).value_or(0) != 0;
  };
  if (!node_at(module, tag, 0)) return has_flag_at(2);
  const MetadataId access = node_at(module, tag, 1);
  if (!access || !number_at(module, tag, 2)) return false;
  return has_flag_at(has_sized_form(module, access) ? 4 : 3);
}

AliasMetadata::AliasMetadata(const Module& module) : module_(module) {
  for (const MetadataId node : module.metadata.ids()) canonical_.add(node);

  using Spelling = std::vector<std::tuple<MetadataId, ValueId, std::optional<std::string_view>>>;
  std::map<Spelling, MetadataId> first_spelled;
  for (const MetadataId node : children_first(module)) {
    if (module.metadata[node].distinct) continue;
    Spelling spelling;
    for (const MetadataOperand& operand : module.metadata[node].operands) {
      spelling.emplace_back(operand.node ? canonical_[operand.node] : MetadataId{},
                            operand.constant, operand.string);
    }
    if (has_idle_third_operand(module, node)) spelling.pop_back();
    canonical_[node] = first_spelled.try_emplace(std::move(spelling), node).first->second;
  }
}

MetadataId AliasMetadata::child(MetadataId node, std::size_t index) const {
  const MetadataId written = node_at(module_, node, index);
  return written ? canonical_[written] : MetadataId{};
}

std::optional<AliasMetadata::Tag> AliasMetadata::tag(AnnotationsId access) const {
  const MetadataId node = access ? module_.annotations[access].tbaa : MetadataId{};
  if (!node) return std::nullopt;
  if (!child(node, 0)) return Tag{canonical_[node], canonical_[node]};
  const std::optional<std::uint64_t> offset = number_at(module_, node, 2);
  if (!child(node, 1) || !offset) return std::nullopt;
  return Tag{child(node, 0), child(node, 1), *offset};
}

MetadataId AliasMetadata::parent(MetadataId type) const {
  return child(type, has_sized_form(module_, type) ? 0 : 1);
}

// Member `index` of a type. Past the last member, the result's type is absent.
AliasMetadata::Field AliasMetadata::field(MetadataId type, std::size_t index) const {
  const std::size_t at = has_sized_form(module_, type) ? 3 + 3 * index : 1 + 2 * index;
  return {child(type, at), number_at(module_, type, at + 1).value_or(0)};
}

// The last member that starts at or before an offset.
AliasMetadata::Field AliasMetadata::field_at(MetadataId type, std::uint64_t offset) const {
  Field found = field(type, 0);
  for (std::size_t i = 1;; ++i) {
    const Field next = field(type, i);
    if (!next.type || next.offset > offset) return found;
    found = next;
  }
}

// The most specific type that is above both. Absent if they are in different trees, as types from
// two languages may be; then nothing is promised.
MetadataId AliasMetadata::common_ancestor(MetadataId a, MetadataId b) const {
  std::vector<MetadataId> above_a;
  for (; a; a = parent(a)) {
    if (above_a.size() == limits::nesting) return {};
    above_a.push_back(a);
  }
  for (std::uint32_t depth = 0; b && depth < limits::nesting; ++depth, b = parent(b)) {
    if (std::ranges::find(above_a, b) != above_a.end()) return b;
  }
  return {};
}

// Whether `wanted` is the type of a member of `type`, or of a member's member, and so on.
bool AliasMetadata::has_member(MetadataId type, MetadataId wanted) const {
  std::vector<MetadataId> seen{type};
  for (std::size_t done = 0; done < seen.size(); ++done) {
    for (std::size_t i = 0; const MetadataId member = field(seen[done], i).type; ++i) {
      if (member == wanted || seen.size() > limits::nesting) return true;
      if (std::ranges::find(seen, member) == seen.end()) seen.push_back(member);
    }
  }
  return false;
}

// Asks whether the object of `inner` may lie inside the object of `outer`. For `line->end.x` and
// `point->y`, the walk goes from Line to its member Point, which is the other access's object, and
// then the offsets of x and y decide. If it never meets that object, the answer is Unrelated.
AliasMetadata::Overlap AliasMetadata::overlap_from_outside(const Tag& outer, const Tag& inner,
                                                           MetadataId common) const {
  // A plain access of the more general type, such as `char`, may touch anything below that.
  if (outer.object == outer.access && outer.access == common) return Overlap::Possible;

  MetadataId type = outer.object;
  std::uint64_t offset = outer.offset;
  for (std::uint32_t depth = 0; type; ++depth) {
    if (depth == limits::nesting) return Overlap::Possible;
    if (type == inner.object) {
      const bool is_whole = type == outer.access || type == inner.access;
      return is_whole || offset == inner.offset ? Overlap::Possible : Overlap::Impossible;
    }
    // Only the sized form can access a whole struct at once.
    if (type == outer.access && has_sized_form(module_, type)) {
      return has_member(type, inner.object) ? Overlap::Possible : Overlap::Unrelated;
    }
    const Field member = field_at(type, offset);
    type = member.type;
    offset -= std::min(member.offset, offset);
  }
  return Overlap::Unrelated;
}

bool AliasMetadata::types_differ(AnnotationsId a, AnnotationsId b) const {
  const std::optional<Tag> first = tag(a);
  const std::optional<Tag> second = tag(b);
  if (!first || !second) return false;
  const MetadataId common = common_ancestor(first->access, second->access);
  if (!common) return false;
  Overlap overlap = overlap_from_outside(*first, *second, common);
  if (overlap == Overlap::Unrelated) overlap = overlap_from_outside(*second, *first, common);
  return overlap != Overlap::Possible;
}

bool AliasMetadata::is_immutable(AnnotationsId access) const {
  if (!access) return false;
  const Annotations& annotations = module_.annotations[access];
  return annotations.invariant_load || is_immutable_tag(module_, annotations.tbaa);
}

// Whether some domain has at least one of `scopes`, and all of those in it are listed in `noalias`.
bool AliasMetadata::excludes(MetadataId noalias, MetadataId scopes) const {
  const std::size_t noalias_count = operand_count(module_, noalias);
  const std::size_t scope_count = operand_count(module_, scopes);
  if (noalias_count > limits::nesting || scope_count > limits::nesting) return false;

  std::vector<MetadataId> covered_domains;
  std::vector<MetadataId> open_domains;
  for (std::size_t i = 0; i < scope_count; ++i) {
    const MetadataId scope = child(scopes, i);
    const MetadataId domain = child(scope, 1);
    bool is_listed = false;
    for (std::size_t j = 0; j < noalias_count; ++j) is_listed |= child(noalias, j) == scope;
    (is_listed ? covered_domains : open_domains).push_back(domain);
  }
  return std::ranges::any_of(covered_domains, [&](MetadataId domain) {
    return domain && std::ranges::find(open_domains, domain) == open_domains.end();
  });
}

bool AliasMetadata::scopes_differ(AnnotationsId a, AnnotationsId b) const {
  if (!a || !b) return false;
  const Annotations& first = module_.annotations[a];
  const Annotations& second = module_.annotations[b];
  return excludes(first.noalias, second.alias_scope) || excludes(second.noalias, first.alias_scope);
}

}  // namespace rootwalk::passes
