// Places in memory, as far as a function's own address arithmetic shows them.
//
//     %row  = getelementptr [4 x i64], ptr %table, i64 %i
//     %item = getelementptr i64, ptr %row, i64 2
//
// `%item` is 16 bytes past its *anchor*, `%row`, and somewhere in its *object*, `%table`. Two
// places with the same anchor can be compared byte by byte, and any two by their objects.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "ir/module.h"

namespace rootwalk::passes {

// What an address is counted from: a global or a value.
struct Anchor {
  ir::GlobalId global;
  ir::ValueId value;

  explicit operator bool() const { return global || value; }
  auto operator<=>(const Anchor&) const = default;
};

struct MemoryLocation {
  Anchor anchor;  // The address is `anchor + offset`.
  std::uint64_t offset = 0;
  Anchor object;  // What is left without any arithmetic. Absent if there is too much to follow.
  std::optional<std::uint64_t> size;  // If absent, anywhere in the object, before the address too.
  ir::AnnotationsId annotations;      // Of the access.

  // Whether `offset` is counted from the object itself.
  bool has_constant_offset() const { return anchor == object; }
  bool is_object_itself() const { return has_constant_offset() && offset == 0; }
};

// Whether an instruction gives a pointer into the same object as its first operand.
constexpr bool is_address_arithmetic(ir::Opcode opcode) {
  return opcode == ir::Opcode::GetElementPtr || opcode == ir::Opcode::BitCast;
}

// Where a pointer points. The result has no size.
MemoryLocation locate(const ir::Module& module, const ir::Function& function, ir::ValueId pointer);

// The bytes that a load reads, or a store writes.
MemoryLocation location_of(const ir::Module& module, const ir::Function& function,
                           ir::ValueId load_or_store);

}  // namespace rootwalk::passes
