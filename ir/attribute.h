// The attributes that matter to this compiler: how values are passed, what is promised about them,
// and whether a call may collect. Of the rest, the parser skips the harmless and refuses the
// others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "ir/containers.h"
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
  FramePointer,      // "frame-pointer", with any value but "none"
  NoTailCalls,       // "disable-tail-calls"="true"
  PreservesNothing,  // "no_callee_saved_registers"
  Avx,               // "target-cpu" or "target-features" may allow ymm registers. Not printed.
};

// A set of two bits, so `&` is what both allow and `|` what either does.
enum class Access : std::uint8_t { None = 0, Read = 1, Write = 2, ReadWrite = 3 };

constexpr Access operator&(Access a, Access b) {
  return static_cast<Access>(static_cast<unsigned>(a) & static_cast<unsigned>(b));
}
constexpr Access operator|(Access a, Access b) {
  return static_cast<Access>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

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

  static constexpr std::uint32_t flag(Attribute which) {
    return 1U << static_cast<unsigned>(which);
  }
  bool has(Attribute which) const { return (flags & flag(which)) != 0; }
  void add(Attribute which) { flags |= flag(which); }
  void remove(Attribute which) { flags &= ~flag(which); }
  bool operator==(const Attributes&) const = default;
};

// Everything written on one function or call. Equal lists share an id, so to change the attributes
// of one call, add a changed copy of its list.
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

}  // namespace rootwalk::ir
