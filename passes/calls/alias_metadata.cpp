// Types come in two forms. In the plain one, a type is its name and then pairs of a member's type
// and offset; a scalar's one "member" is its parent, a more general type. In the sized one, a type
// is its parent, size and name, and then a type, an offset and a size for each member.
#include "passes/calls/alias_metadata.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "ir/graph.h"
#include "ir/limits.h"

namespace rootwalk::passes {

using namespace ir;

AliasMetadata::AliasMetadata(const Module& module)
    : module_(module), canonical_(module.metadata.size()) {
  // Graph node 0 leads to all that the annotations name, and node i + 1 is metadata node i.
  std::vector<Graph::Edge> edges;
  for (const Annotations& annotations : module.annotations) {
    for (const Node node : {annotations.tbaa, annotations.alias_scope, annotations.noalias}) {
      if (node) edges.emplace_back(0, node.index + 1);
    }
  }
  if (edges.empty()) return;
  for (const Node node : module.metadata.ids()) {
    canonical_[node] = node;
    for (const MetadataOperand& operand : module.metadata[node].operands) {
      if (operand.node) edges.emplace_back(node.index + 1, operand.node.index + 1);
    }
  }

  using Spelling = std::vector<std::tuple<Node, ValueId, std::optional<std::string_view>>>;
  std::map<Spelling, Node> first_spelled;
  const std::vector<ir::Node> order = reverse_postorder(Graph(module.metadata.size() + 1, edges));
  for (std::size_t i = order.size() - 1; i > 0; --i) {
    const Node node{order[i] - 1};
    if (module.metadata[node].distinct) continue;
    Spelling spelling;
    for (const MetadataOperand& operand : module.metadata[node].operands) {
      spelling.emplace_back(operand.node ? canonical_[operand.node] : Node{}, operand.constant,
                            operand.string);
    }
    // A scalar type is its name and its parent, with or without a 0 or a flag after them.
    if (spelling.size() == 3 && std::get<2>(spelling[0]) && number(node, 2).value_or(2) <= 1)
      spelling.pop_back();
    canonical_[node] = first_spelled.try_emplace(std::move(spelling), node).first->second;
  }
}

std::size_t AliasMetadata::size(Node node) const {
  return node ? module_.metadata[node].operands.size() : 0;
}

AliasMetadata::Node AliasMetadata::child(Node node, std::size_t index) const {
  const Node written = index < size(node) ? module_.metadata[node].operands[index].node : Node{};
  return written ? canonical_[written] : Node{};
}

std::optional<std::uint64_t> AliasMetadata::number(Node node, std::size_t index) const {
  if (index >= size(node)) return std::nullopt;
  const ValueId constant = module_.metadata[node].operands[index].constant;
  if (!is_number(module_, constant)) return std::nullopt;
  return module_.constants[constant].low;
}

std::optional<AliasMetadata::Tag> AliasMetadata::tag(AnnotationsId access) const {
  const Node node = access ? module_.annotations[access].tbaa : Node{};
  if (!node) return std::nullopt;
  if (!child(node, 0)) {  // The oldest tags are a scalar type itself, with the flag for an offset.
    return Tag{canonical_[node], canonical_[node], 0, number(node, 2).value_or(0) != 0};
  }
  if (!child(node, 1) || !number(node, 2)) return std::nullopt;
  const std::size_t flag = has_sized_form(child(node, 1)) ? 4 : 3;
  return Tag{child(node, 0), child(node, 1), *number(node, 2), number(node, flag).value_or(0) != 0};
}

// The type is absent past the last member.
AliasMetadata::Field AliasMetadata::field(Node type, std::size_t index) const {
  const std::size_t at = has_sized_form(type) ? 3 + 3 * index : 1 + 2 * index;
  return {child(type, at), number(type, at + 1).value_or(0)};
}

// Absent if the two belong to different hierarchies, which know nothing of each other.
AliasMetadata::Node AliasMetadata::common_ancestor(Node a, Node b) const {
  std::vector<Node> above_a;
  for (; a && above_a.size() < limits::nesting; a = parent(a)) above_a.push_back(a);
  for (std::uint32_t depth = 0; !a && b && depth < limits::nesting; ++depth, b = parent(b)) {
    if (std::ranges::find(above_a, b) != above_a.end()) return b;
  }
  return {};
}

bool AliasMetadata::has_member(Node type, Node wanted) const {
  std::vector<Node> seen{type};
  for (std::size_t done = 0; done < seen.size(); ++done) {
    for (std::size_t i = 0; const Node member = field(seen[done], i).type; ++i) {
      if (member == wanted || seen.size() > limits::nesting) return true;
      if (std::ranges::find(seen, member) == seen.end()) seen.push_back(member);
    }
  }
  return false;
}

// Walks from the outer access's object in to the member that it touches. If the other access's
// object is met on the way, the offsets decide. Gives nothing if it is not.
std::optional<bool> AliasMetadata::overlaps_from_outside(const Tag& outer, const Tag& inner,
                                                         Node common) const {
  if (outer.outer == outer.access && outer.access == common) return true;
  Field at{outer.outer, outer.offset};
  for (std::uint32_t depth = 0; at.type; ++depth) {
    if (depth == limits::nesting) return true;
    if (at.type == inner.outer) {
      return at.offset == inner.offset || at.type == outer.access || inner.outer == inner.access;
    }
    if (at.type == outer.access && has_sized_form(at.type)) {
      return has_member(at.type, inner.outer) ? std::optional(true) : std::nullopt;
    }
    Field holder = field(at.type, 0);
    for (std::size_t i = 1; field(at.type, i).type && field(at.type, i).offset <= at.offset; ++i) {
      holder = field(at.type, i);
    }
    at = {holder.type, at.offset - std::min(holder.offset, at.offset)};
  }
  return std::nullopt;
}

bool AliasMetadata::types_differ(AnnotationsId a, AnnotationsId b) const {
  const std::optional<Tag> first = tag(a);
  const std::optional<Tag> second = tag(b);
  if (!first || !second) return false;
  const Node common = common_ancestor(first->access, second->access);
  if (!common) return false;
  std::optional<bool> overlaps = overlaps_from_outside(*first, *second, common);
  if (!overlaps) overlaps = overlaps_from_outside(*second, *first, common);
  return !overlaps.value_or(false);
}

bool AliasMetadata::is_immutable(AnnotationsId access) const {
  return access &&
         (module_.annotations[access].invariant_load || tag(access).value_or(Tag{}).is_immutable);
}

bool AliasMetadata::excludes(Node noalias, Node scopes) const {
  if (size(noalias) > limits::nesting || size(scopes) > limits::nesting) return false;
  std::vector<Node> covered_domains;
  std::vector<Node> open_domains;
  for (std::size_t i = 0; i < size(scopes); ++i) {
    const Node scope = child(scopes, i);
    bool is_listed = false;
    for (std::size_t j = 0; j < size(noalias); ++j) is_listed |= child(noalias, j) == scope;
    (is_listed ? covered_domains : open_domains).push_back(child(scope, 1));
  }
  return std::ranges::any_of(covered_domains, [&](Node domain) {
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
