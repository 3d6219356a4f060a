// May this instruction modify, or refer to, that memory? The question is a *mod/ref query*.
//
//     %local = alloca i64
//     store i64 1, ptr %local
//     store i64 2, ptr @counter     ; distinct objects: a global is not an alloca
//     call void @reads_only()       ; attributes: it is declared memory(read)
//     call void @anything()         ; fresh object: nobody has been told the address of %local
//
// None of the last three instructions can write %local, and each for a different reason. No one
// rule covers them all, so a query goes down a chain of *providers*. Each knows one kind of fact,
// and may rule out reading, writing or both. The provider that rules out the last of what was asked
// about has *settled* the query.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "ir/graph.h"
#include "ir/module.h"
#include "passes/basics/queries.h"
#include "passes/calls/summaries.h"

namespace rootwalk::passes {

// ---- What a front end promises in `!tbaa`, `!alias.scope` and `!noalias` ----
//
// Three of the providers go by these promises. alias_metadata.cpp explains them.

// Whether a `!tbaa` node says that the memory never changes. The node may be absent.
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

// ---- The queries ----

enum class Provider : std::uint8_t {
  KnownCall,
  Attributes,
  Immutable,
  Types,
  Scopes,
  DistinctObjects,
  DisjointOffsets,
  ArgumentExtents,
  FreshObject,
  Nobody,  // The query was not settled.
};

std::span<const Provider> all_providers();
std::string_view name_of(Provider provider);   // "distinct objects"
std::string_view describe(Provider provider);  // "they are in different objects"

struct ModRefAnswer {
  ir::Access access = ir::Access::None;  // Of what was asked about, the part that remains possible.
  Provider provider = Provider::Nobody;
};

// Answers queries about the reachable instructions of one function.
class ModRef {
 public:
  ModRef(const ir::Module& module, const Summaries& summaries, const AliasMetadata& metadata,
         const ir::Function& function, const ir::Loops& loops);

  // What `instruction` may do to `location`, whose address must be computed before it.
  ModRefAnswer query(ir::ValueId instruction, const MemoryLocation& location,
                     ir::Access asked = ir::Access::ReadWrite) const;
  // What `instruction` may do that `other` could notice: write what `other` touches, or read what
  // `other` writes. Both are usually calls.
  ModRefAnswer query(ir::ValueId instruction, ir::ValueId other) const;

  // Whether `a` comes before `b`, with the blocks in the order of Loops::order().
  bool precedes(ir::ValueId a, ir::ValueId b) const { return numbers_[a] < numbers_[b]; }

 private:
  void find_escapes(ir::ValueId user, const ir::Loops& loops);
  void escape(ir::ValueId pointer, ir::ValueId user, const ir::Loops& loops);
  bool is_fresh(Anchor object) const;
  bool is_private(Anchor object, ir::ValueId at) const;
  bool is_identified(Anchor object) const;
  bool is_invisible(ir::ValueId instruction, const MemoryLocation& location) const;
  Provider separate(const MemoryLocation& a, const MemoryLocation& b, ir::ValueId at) const;

  const ir::Module& module_;
  const Summaries& summaries_;
  const AliasMetadata& metadata_;
  const ir::Function& function_;
  Table<ir::ValueId, std::uint32_t> numbers_;  // Of the instructions, in order, from 1.
  // For a fresh object: the number of the first instruction at which others may know its address.
  Table<ir::ValueId, std::uint32_t> escapes_;
};

}  // namespace rootwalk::passes
