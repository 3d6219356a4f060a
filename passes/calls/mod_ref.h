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

#include <cstdint>
#include <span>
#include <string_view>

#include "ir/graph.h"
#include "ir/module.h"
#include "passes/basics/memory_location.h"
#include "passes/calls/alias_metadata.h"
#include "passes/calls/summaries.h"

namespace rootwalk::passes {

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
