// What a front end promises about memory accesses in `!tbaa`, `!alias.scope` and `!noalias`.
//
// Nobody has checked this metadata, so whatever is malformed, cyclic or too deep promises nothing.
#pragma once

#include <cstdint>
#include <optional>

#include "ir/module.h"

namespace rootwalk::passes {

class AliasMetadata {
 public:
  explicit AliasMetadata(const ir::Module& module);

  // Whether the two accesses are of types that never share memory.
  bool types_differ(ir::AnnotationsId a, ir::AnnotationsId b) const;
  // Whether, in some domain, one access is `noalias` with every scope that the other is in.
  bool scopes_differ(ir::AnnotationsId a, ir::AnnotationsId b) const;
  // Whether the accessed memory never changes.
  bool is_immutable(ir::AnnotationsId access) const;

 private:
  using Node = ir::MetadataId;

  // An access to a member of type `access`, at `offset` in an object of type `outer`.
  struct Tag {
    Node outer;
    Node access;
    std::uint64_t offset = 0;
    bool is_immutable = false;
  };
  struct Field {
    Node type;
    std::uint64_t offset = 0;
  };

  std::size_t size(Node node) const;
  Node child(Node node, std::size_t index) const;
  std::optional<std::uint64_t> number(Node node, std::size_t index) const;

  std::optional<Tag> tag(ir::AnnotationsId access) const;
  bool has_sized_form(Node type) const { return size(type) >= 3 && child(type, 0); }
  Node parent(Node type) const { return child(type, has_sized_form(type) ? 0 : 1); }
  Field field(Node type, std::size_t index) const;
  Node common_ancestor(Node a, Node b) const;
  bool has_member(Node type, Node wanted) const;
  std::optional<bool> overlaps_from_outside(const Tag& outer, const Tag& inner, Node common) const;
  bool excludes(Node noalias, Node scopes) const;

  const ir::Module& module_;
  Table<Node, Node> canonical_;  // Nodes that are written alike are one node, unless `distinct`.
};

}  // namespace rootwalk::passes
