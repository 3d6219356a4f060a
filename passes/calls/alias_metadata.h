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
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "ir/module.h"

namespace rootwalk::passes {

// Whether a tag says that the memory never changes. The tag may be absent.
bool is_immutable_tag(const ir::Module& module, ir::MetadataId tag);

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
  // An access to a member of type `access`, at `offset` in an object of type `object`.
  struct Tag {
    ir::MetadataId object;
    ir::MetadataId access;
    std::uint64_t offset = 0;
  };
  struct Field {
    ir::MetadataId type;
    std::uint64_t offset = 0;
  };
  enum class Overlap : std::uint8_t { Possible, Impossible, Unrelated };

  ir::MetadataId child(ir::MetadataId node, std::size_t index) const;
  std::optional<Tag> tag(ir::AnnotationsId access) const;
  ir::MetadataId parent(ir::MetadataId type) const;
  Field field(ir::MetadataId type, std::size_t index) const;
  Field field_at(ir::MetadataId type, std::uint64_t offset) const;
  ir::MetadataId common_ancestor(ir::MetadataId a, ir::MetadataId b) const;
  bool has_member(ir::MetadataId type, ir::MetadataId wanted) const;
  Overlap overlap_from_outside(const Tag& outer, const Tag& inner, ir::MetadataId common) const;
  bool excludes(ir::MetadataId noalias, ir::MetadataId scopes) const;

  const ir::Module& module_;
  // Nodes that are written alike mean the same, unless they are `distinct`. This maps each node to
  // the one that stands for all its like, so that types can be compared by their ids.
  Table<ir::MetadataId, ir::MetadataId> canonical_;
};

}  // namespace rootwalk::passes
