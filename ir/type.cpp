#include "ir/type.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "ir/bits.h"

namespace rootwalk::ir {
namespace {

std::uint64_t saturating_sum(std::uint64_t a, std::uint64_t b) {
  return std::min(a + b, saturated);
}

std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  return b != 0 && a > saturated / b ? saturated : a * b;
}

// A scalar or vector takes the next power of two bytes, and is aligned to its size.
void lay_out_bits(Type& type, std::uint64_t bits) {
  type.size = std::bit_ceil((bits + 7) / 8);
  type.alignment = type.size;
}

// Accounts for `count` members of one type, in everything but size and alignment.
void include_members(Type& type, const Type& member, std::uint64_t count) {
  type.scalar_count =
      saturating_sum(type.scalar_count, saturating_product(member.scalar_count, count));
  type.part_count = saturating_sum(type.part_count, saturating_product(member.part_count, count));
  type.holds_references |= member.holds_references && count != 0;
  type.holds_x87 |= member.holds_x87;
  type.is_sized &= member.is_sized;
  type.depth = std::max(type.depth, member.depth + 1);
}

void lay_out_fields(Type& type, const Types& types) {
  for (const TypeId id : type.members) {
    const Type& field = types[id];
    const std::uint32_t alignment = type.packed ? 1 : field.alignment;
    type.offsets.push_back(align_up(type.size, alignment));
    type.size = saturating_sum(type.offsets.back(), field.size);
    type.alignment = std::max(type.alignment, alignment);
    include_members(type, field, 1);
  }
  type.size = align_up(type.size, type.alignment);
}

Type laid_out(Type type, const Types& types) {
  type.is_sized = !type.opaque;
  switch (type.kind) {
    case TypeKind::Void:
    case TypeKind::Token:
    case TypeKind::Metadata:
    case TypeKind::Function: type.is_sized = false; break;
    case TypeKind::Integer:
    case TypeKind::Float:
    case TypeKind::Double:
    case TypeKind::X87:
    case TypeKind::Pointer:
      lay_out_bits(type, type.bits);
      type.scalar_count = 1;
      type.holds_x87 = type.kind == TypeKind::X87;
      break;
    case TypeKind::Vector:
      lay_out_bits(type, type.count * types[type.element].bits);
      include_members(type, types[type.element], type.count);
      break;
    case TypeKind::Array:
      type.size = saturating_product(types[type.element].size, type.count);
      type.alignment = types[type.element].alignment;
      include_members(type, types[type.element], type.count);
      break;
    case TypeKind::Struct: lay_out_fields(type, types); break;
  }
  return type;
}

// What tells one type from another, besides its members.
auto identity(const Type& type) {
  return std::tie(type.kind, type.bits, type.address_space, type.count, type.element, type.packed,
                  type.variadic);
}

std::uint64_t hash_of(const Type& type, std::span<const TypeId> members) {
  std::uint64_t hash = mix(mix(0, type.bits), type.address_space);
  hash = mix(mix(hash, type.count), type.element.index);
  for (const TypeId member : members) hash = mix(hash, member.index);
  return hash;
}

}  // namespace

// In the order of the ids in `types::`.
Types::Types(Target target) {
  for (const TypeKind kind : {TypeKind::Void, TypeKind::Token, TypeKind::Metadata}) {
    intern({.kind = kind});
  }
  for (const std::uint32_t bits : {1, 8, 16, 32, 64}) integer(bits);
  intern({.kind = TypeKind::Float, .bits = 32});
  intern({.kind = TypeKind::Double, .bits = 64});
  pointer(0);
  const TypeId reference = pointer(reference_address_space);
  types_[reference].holds_references = target == Target::X64;
}

TypeId Types::intern(Type type, std::span<const TypeId> members) {
  const auto is_same = [&](std::uint32_t at) {
    const Type& known = types_[TypeId{at}];
    return identity(known) == identity(type) && std::ranges::equal(known.members, members);
  };
  const TypeId id{index_.find_or_add(hash_of(type, members), types_.size(), is_same)};
  if (id.index < types_.size()) return id;
  type.members.assign(members.begin(), members.end());
  return types_.add(laid_out(std::move(type), *this));
}

TypeId Types::integer(std::uint32_t bits) {
  return intern({.kind = TypeKind::Integer, .bits = bits});
}

TypeId Types::x87() { return intern({.kind = TypeKind::X87, .bits = 80}); }

TypeId Types::pointer(std::uint32_t address_space) {
  return intern({.kind = TypeKind::Pointer, .bits = 64, .address_space = address_space});
}

TypeId Types::vector(std::uint64_t count, TypeId element) {
  return intern({.kind = TypeKind::Vector, .count = count, .element = element});
}

TypeId Types::array(std::uint64_t count, TypeId element) {
  return intern({.kind = TypeKind::Array, .count = count, .element = element});
}

TypeId Types::structure(std::span<const TypeId> fields, bool packed) {
  return intern({.kind = TypeKind::Struct, .packed = packed}, fields);
}

TypeId Types::named_structure(std::string name, std::span<const TypeId> fields, bool packed) {
  return types_.add(laid_out({.kind = TypeKind::Struct,
                              .members = {fields.begin(), fields.end()},
                              .packed = packed,
                              .name = std::move(name)},
                             *this));
}

TypeId Types::opaque_structure(std::string name) {
  return types_.add({.kind = TypeKind::Struct, .opaque = true, .name = std::move(name)});
}

TypeId Types::function(TypeId result, std::span<const TypeId> parameters, bool variadic) {
  return intern({.kind = TypeKind::Function, .element = result, .variadic = variadic}, parameters);
}

TypeId Types::member_type(TypeId id, std::uint64_t index) const {
  const Type& type = types_[id];
  return type.kind == TypeKind::Struct ? type.members[index] : type.element;
}

std::uint64_t Types::member_offset(TypeId id, std::uint64_t index) const {
  const Type& type = types_[id];
  return type.kind == TypeKind::Struct ? type.offsets[index] : index * types_[type.element].size;
}

}  // namespace rootwalk::ir
