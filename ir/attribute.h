// The attributes and metadata that matter to this compiler. The parser skips the rest.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/constant.h"
#include "ir/id.h"
#include "ir/type.h"

namespace rootwalk::ir {

enum class Attribute : std::uint8_t {
  // How a parameter or result is passed.
  SignExt,
  ZeroExt,
  InReg,
  StructReturn,
  ByVal,
  Nest,
  Returned,
  // What is promised about a pointer.
  NoAlias,
  NoCapture,  // `nocapture` or `captures(none)`.
  NonNull,
  NoUndef,
  // Of functions and calls.
  GcLeaf,            // "gc-leaf-function"
  DeoptLiveIn,       // "deopt-lowering"="live-in"
  DeoptLiveThrough,  // "deopt-lowering"="live-through"
  NoBuiltin,
  NoReturn,
  NoUnwind,
  NoFree,
  NoSync,
  ReturnsTwice,
  Cold,
};

enum class Access : std::uint8_t { None = 0, Read = 1, Write = 2, ReadWrite = 3 };

// `memory(...)`, or the older `readnone`, `readonly`, `writeonly` and `argmemonly`. On a
// parameter, `arguments` is what may be done through that pointer.
struct MemoryEffects {
  Access arguments = Access::ReadWrite;
  Access inaccessible = Access::ReadWrite;
  Access other = Access::ReadWrite;

  bool operator==(const MemoryEffects&) const = default;
};

// The attributes of one function, call, parameter or result.
struct Attributes {
  std::uint32_t flags = 0;
  MemoryEffects memory;
  TypeId pointee;               // Of `byval` and `sret`.
  std::uint32_t alignment = 0;  // 0 if not given.
  std::uint64_t dereferenceable = 0;

  bool has(Attribute which) const { return (flags >> static_cast<unsigned>(which) & 1) != 0; }
  void add(Attribute which) { flags |= 1U << static_cast<unsigned>(which); }
  void remove(Attribute which) { flags &= ~(1U << static_cast<unsigned>(which)); }
  bool operator==(const Attributes&) const = default;
};

// Everything written on one function or call. Lists may be shared: to change one, add a copy.
struct AttributeList {
  Attributes function;
  Attributes result;
  std::vector<Attributes> parameters;  // May stop short of the last parameter.
  std::optional<std::uint64_t> statepoint_id;
  std::optional<std::uint32_t> patch_bytes;

  Attributes parameter(std::size_t index) const {
    return index < parameters.size() ? parameters[index] : Attributes{};
  }
  bool operator==(const AttributeList&) const = default;
};

using AttributeListId = Id<struct AttributeListTag>;
inline constexpr AttributeListId no_attributes{0};

using MetadataId = Id<struct MetadataTag>;

// One of a node, a constant or a string; or none of them, for `null`.
struct MetadataOperand {
  MetadataId node;
  ValueId constant;
  std::optional<std::string> string;
};

// A tuple `!{...}`. Debug information is read as an empty tuple.
struct MetadataNode {
  bool distinct = false;
  std::vector<MetadataOperand> operands;
};

// The metadata on one instruction.
struct Annotations {
  MetadataId tbaa;
  MetadataId alias_scope;
  MetadataId noalias;
  MetadataId invariant_load;
  MetadataId branch_weights;  // `!prof`
};

using AnnotationsId = Id<struct AnnotationsTag>;

}  // namespace rootwalk::ir
