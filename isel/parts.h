// How an IR value is cut into *parts*, each of which fits one register.
//
// This is the back end's one answer to structs, arrays, vectors and wide integers: a value is the
// list of its scalars, and an integer of more than 64 bits is two of them, low then high. So
// `{i8, <2 x double>, i100}` has five parts, of kinds I32, F64, F64, I64 and I64.
//
// A vector of numbers has a second form, for a target with vector registers. It is *packed*: its
// lanes lie side by side, in as many *chunks* of 16 bytes as they need. `<6 x i32>` has two chunks,
// and the upper half of the second may hold anything.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/bits.h"
#include "ir/containers.h"
#include "ir/machine.h"
#include "ir/type.h"

namespace rootwalk::isel {

// What a register holds. An integer of any other width is kept zero-extended to the next of these.
enum class Kind : std::uint8_t { None, I32, I64, Reference, F32, F64, Bytes16 };

struct KindInfo {
  std::string_view name;
  machine::Bank bank;
  std::uint8_t size;  // In bytes.
};

constexpr std::optional<KindInfo> kind_row(Kind kind) {
  using enum machine::Bank;
  switch (kind) {
    case Kind::None: return KindInfo{"", General, 8};
    case Kind::I32: return KindInfo{"i32", General, 4};
    case Kind::I64: return KindInfo{"i64", General, 8};
    case Kind::Reference: return KindInfo{"ref", General, 8};
    case Kind::F32: return KindInfo{"f32", Float, 4};
    case Kind::F64: return KindInfo{"f64", Float, 8};
    case Kind::Bytes16: return KindInfo{"v128", Float, 16};
  }
  return std::nullopt;
}

inline constexpr EnumTable<kind_row> kinds;
constexpr const KindInfo& info(Kind kind) { return kinds[kind]; }

constexpr Kind integer_kind(unsigned bits) { return bits <= 32 ? Kind::I32 : Kind::I64; }
constexpr machine::Bank bank_of(Kind kind) { return info(kind).bank; }
// Whether it goes in a floating-point register, as a vector does too.
constexpr bool is_floating(Kind kind) { return bank_of(kind) == machine::Bank::Float; }
constexpr std::uint8_t size_of(Kind kind) { return info(kind).size; }
constexpr unsigned bits_of(Kind kind) { return 8U * size_of(kind); }

// The kind of a type that fills exactly one register, and otherwise None.
constexpr Kind whole_kind(ir::TypeId type) {
  if (type == ir::types::reference) return Kind::Reference;
  if (type == ir::types::i64 || type == ir::types::pointer) return Kind::I64;
  if (type == ir::types::i32) return Kind::I32;
  if (type == ir::types::f64) return Kind::F64;
  return type == ir::types::f32 ? Kind::F32 : Kind::None;
}

struct Part {
  Kind kind = Kind::None;
  std::uint8_t bits = 0;
  std::uint32_t bit_offset = 0;   // In the value as it lies in memory.
  std::uint32_t slot_offset = 0;  // In bytes, in a slot that holds the whole value.

  std::uint32_t byte_offset() const { return bit_offset / 8; }
  unsigned store_size() const { return (bits + 7U) / 8; }
  // In a slot it is rounded up, so that one instruction can store it.
  std::uint8_t slot_size() const { return static_cast<std::uint8_t>(std::bit_ceil(store_size())); }
};

inline constexpr unsigned chunk_bytes = size_of(Kind::Bytes16);
inline constexpr unsigned most_chunks = 8;  // A larger vector is never packed.

constexpr std::uint32_t chunks_for(std::uint32_t lanes, unsigned lane_size) {
  return (lanes * lane_size + chunk_bytes - 1) / chunk_bytes;
}

// All the parts of a type.
struct Shape {
  std::vector<Part> parts;
  std::uint32_t store_size = 0;  // The bytes that a store writes.
  std::uint32_t slot_size = 0;
  bool is_bit_packed = false;  // Some part shares a byte with another, as in <8 x i1>.
  // The bytes of a packed lane, or 0 if the type can't be packed. A packed i1 is all ones or all
  // zeros, and as wide as one chunk allows: those of a <4 x i1> have 4 bytes.
  std::uint8_t lane_size = 0;

  std::uint32_t chunk_count() const { return chunks_for(parts.size(), lane_size); }
};

// Each type's shape, worked out when first asked for.
class Shapes {
 public:
  explicit Shapes(const ir::Types& types) : types_(types), shapes_(types.ids().count) {}

  const Shape& operator[](ir::TypeId type) {
    if (shapes_[type].parts.empty()) work_out(type);
    return shapes_[type];
  }
  std::uint32_t part_count(ir::TypeId type) {
    return static_cast<std::uint32_t>((*this)[type].parts.size());
  }

 private:
  [[gnu::cold]] void work_out(ir::TypeId type);  // Keeps the lookup above small.
  void add_parts(Shape& shape, ir::TypeId id, std::uint32_t bit_offset) const;
  unsigned packed_lane_size(const ir::Type& type) const;

  const ir::Types& types_;
  Table<ir::TypeId, Shape> shapes_;
};

inline void Shapes::work_out(ir::TypeId type) {
  Shape& shape = shapes_[type];
  add_parts(shape, type, 0);
  for (Part& part : shape.parts) {
    part.slot_offset = align_up(shape.slot_size, part.slot_size());
    shape.slot_size = part.slot_offset + part.slot_size();
    shape.store_size = (part.bit_offset + part.bits + 7) / 8;
    shape.is_bit_packed |= part.bit_offset % 8 != 0;
  }
  shape.lane_size = packed_lane_size(types_[type]);
}

// A collector must find each reference in a place of its own, so those are not packed.
inline unsigned Shapes::packed_lane_size(const ir::Type& type) const {
  if (type.kind != ir::TypeKind::Vector || type.count < 2 || type.holds_references) return 0;
  const unsigned bits = types_[type.element].bits;
  const auto count = static_cast<std::uint32_t>(type.count);
  if (bits != 1 && (bits < 8 || bits > 64 || !std::has_single_bit(bits))) return 0;
  const unsigned size = bits == 1 ? std::max(1U, chunk_bytes / std::bit_ceil(count)) : bits / 8;
  return chunks_for(count, size) <= most_chunks ? size : 0;
}

inline void Shapes::add_parts(Shape& shape, ir::TypeId id, std::uint32_t bit_offset) const {
  const ir::Type& type = types_[id];
  const auto add = [&](Kind kind, unsigned bits, unsigned skip = 0) {
    shape.parts.push_back({kind, static_cast<std::uint8_t>(bits), bit_offset + skip});
  };
  if (type.scalar_count == 0) return;
  switch (type.kind) {
    case ir::TypeKind::X87:  // It is only ever moved.
    case ir::TypeKind::Integer:
      add(integer_kind(type.bits), std::min(type.bits, 64U));
      if (type.bits > 64) add(integer_kind(type.bits - 64), type.bits - 64, 64);
      break;
    case ir::TypeKind::Float: add(Kind::F32, 32); break;
    case ir::TypeKind::Double: add(Kind::F64, 64); break;
    case ir::TypeKind::Pointer: add(type.is_reference() ? Kind::Reference : Kind::I64, 64); break;
    case ir::TypeKind::Vector:
      for (std::uint32_t lane = 0; lane < type.count; ++lane) {
        add_parts(shape, type.element, bit_offset + lane * types_[type.element].bits);
      }
      break;
    case ir::TypeKind::Array:
    case ir::TypeKind::Struct:
      for (std::uint64_t index = 0; index < types_.member_count(id); ++index) {
        const auto offset = static_cast<std::uint32_t>(types_.member_offset(id, index));
        add_parts(shape, types_.member_type(id, index), bit_offset + 8 * offset);
      }
      break;
    case ir::TypeKind::Void:
    case ir::TypeKind::Token:
    case ir::TypeKind::Metadata:
    case ir::TypeKind::Function: break;
  }
}

}  // namespace rootwalk::isel
