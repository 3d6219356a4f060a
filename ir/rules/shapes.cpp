#include "ir/rules/shapes.h"

#include <algorithm>
#include <vector>

namespace rootwalk::ir {
namespace {

// Whether a type fits one letter of a shape.
bool fits_letter(const Types& types, char letter, TypeId id, TypeId the_type) {
  const Type& type = types[id];
  const Type& lane = types[types.lane_type(id)];
  const auto has_same_lanes = [&](TypeId other) {
    return types[other].count == types[the_type].count;
  };
  const auto is_mask = [&](TypeId other) {
    return types.lane_type(other) == types::i1 && has_same_lanes(other);
  };
  switch (letter) {
    case 'I': return id == the_type && lane.kind == TypeKind::Integer;
    case 'F': return id == the_type && lane.is_floating();
    case 'P': return id == the_type && lane.kind == TypeKind::Pointer;
    case 'V': return type.kind == TypeKind::Vector;
    case 'e': return id == types[the_type].element && type.kind == TypeKind::Integer;
    case 'f': return id == types[the_type].element && type.is_floating();
    case 'J': return lane.kind == TypeKind::Integer && has_same_lanes(id);
    case 'W': return fits_letter(types, 'J', id, the_type) && (lane.bits == 32 || lane.bits == 64);
    case 'M': return is_mask(id);
    case 'O':
      return type.kind == TypeKind::Struct && type.members.size() == 2 &&
             type.members[0] == the_type && is_mask(type.members[1]);
    case 'v': return id == types::void_type;
    case 'p': return type.kind == TypeKind::Pointer;
    case 'i':
    case 'k': return type.kind == TypeKind::Integer;
    case '1': return id == types::i1;
    case '8': return id == types::i8;
    default: return true;
  }
}

bool fits_shape(const Types& types, std::string_view shape, const Type& signature) {
  std::string_view letters = shape.substr(1);
  const std::vector<TypeId>& parameters = signature.members;
  const bool is_open = letters.ends_with('*');
  if (is_open) letters.remove_suffix(1);
  if (parameters.size() < letters.size()) return false;
  if (!is_open && (parameters.size() > letters.size() || signature.variadic)) return false;
  const std::size_t overloaded = letters.find_first_of("IFPV");
  const TypeId the_type = overloaded < letters.size() ? parameters[overloaded] : types::void_type;
  for (std::size_t at = 0; at < letters.size(); ++at) {
    if (!fits_letter(types, letters[at], parameters[at], the_type)) return false;
  }
  return fits_letter(types, shape[0], signature.element, the_type);
}

}  // namespace

std::string_view find_shape(const Module& module, GlobalId intrinsic, TypeId signature) {
  std::string_view shapes = intrinsic_shapes(module.globals[intrinsic].name);
  while (!shapes.empty()) {
    const std::string_view shape = shapes.substr(0, shapes.find('|'));
    if (fits_shape(module.types, shape, module.types[signature])) return shape;
    shapes.remove_prefix(std::min(shape.size() + 1, shapes.size()));
  }
  return {};
}

}  // namespace rootwalk::ir
