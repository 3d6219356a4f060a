// Where a pointer points, as far as its function's own address arithmetic shows.
//
//     %row  = getelementptr [4 x i64], ptr %table, i64 %i
//     %item = getelementptr i64, ptr %row, i64 2
//
// `%item` is 16 bytes past its *anchor*, `%row`, and somewhere in its *object*, `%table`. If two
// locations have the same anchor, their offsets and sizes tell whether they overlap. If not, all
// that can be asked is whether their objects may be the same.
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
  Anchor object;  // Where the arithmetic starts. Absent if the chain is too long to follow.
  // If absent, the location may be anywhere in the object, even before the address.
  std::optional<std::uint64_t> size;
  ir::AnnotationsId annotations;  // The metadata of the load or store.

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
