#include "isel/parts.h"

#include <algorithm>

namespace rootwalk::isel {

void Shapes::work_out(ir::TypeId type) {
  Shape& shape = shapes_[type];
  add_parts(shape, type, 0);
  for (Part& part : shape.parts) {
    part.slot_offset = align_up(shape.slot_size, part.slot_size());
    shape.slot_size = part.slot_offset + part.slot_size();
    shape.store_size = (part.bit_offset + part.bits + 7) / 8;
    shape.is_bit_packed |= part.bit_offset % 8 != 0;
  }
}

void Shapes::add_parts(Shape& shape, ir::TypeId id, std::uint32_t bit_offset) const {
  const ir::Type& type = types_[id];
  const auto add = [&](Kind kind, unsigned bits, unsigned skip = 0) {
    shape.parts.push_back({kind, static_cast<std::uint8_t>(bits), bit_offset + skip});
  };
  if (type.scalar_count == 0) return;
  switch (type.kind) {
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
