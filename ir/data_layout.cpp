// Checks what machine a module was made for, by its data layout and its target triple.
//
// rootwalk lays every type out as x86-64 does. A front end that assumed otherwise, say that an i64
// field is aligned to 4 bytes, has worked its own sizes and offsets into the code. So each of the
// module's types is laid out again by the stated rules, and the module is refused if a size or an
// offset differs. What the layout doesn't mention is taken to be as on x86-64.

#include <algorithm>
#include <bit>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ir/bits.h"
#include "ir/input.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

// A layout is fields such as `i64:64` and `p270:32:32`, joined by dashes. Its numbers count bits.
class StatedLayout {
 public:
  StatedLayout(std::string_view text, Position position) : position_(position) {
    for (const std::string_view field : split(text, "-")) read_field(field);
    // Before LLVM 18, x86-64's layout ended with i64, and wider integers were aligned as that is.
    if (alignments_.contains({'i', 64})) {
      alignments_.try_emplace({'i', 128}, alignments_[{'i', 64}]);
    }
  }

  void check_types(const Types& types) {
    // A type comes after its members.
    for (const TypeId id : types.ids()) layouts_.add(lay_out(types, types[id]));
  }

 private:
  struct Layout {
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;
  };

  [[noreturn]] void refuse(std::string_view reason) const {
    fail_at(position_, "unsupported data layout: {}", reason);
  }

  void read_field(std::string_view field) {
    if (field.empty()) return;
    const std::vector<std::string_view> parts = split(field, ":");
    const auto number = [&](std::size_t part, std::uint64_t otherwise) {
      if (part >= parts.size()) return otherwise;
      const std::string_view text = parts[part].substr(0, parts[part].find('('));
      const std::size_t digits = std::min(text.find_first_of("0123456789"), text.size());
      return numeral_value(text.substr(digits)).value_or(otherwise);
    };
    const auto alignment = [&](std::size_t part) {
      const std::uint64_t bits = std::max<std::uint64_t>(number(part, 0), 8);
      if (!std::has_single_bit(bits) || bits > UINT16_MAX) {
        refuse("an alignment is no power of two");
      }
      return bits / 8;
    };
    switch (field[0]) {
      case 'i':
      case 'f':
      case 'v': alignments_[{field[0], number(0, 0)}] = alignment(1); return;
      case 'a': aggregate_alignment_ = alignment(1); return;
      case 'p':
        alignments_[{'p', number(0, 0)}] = alignment(2);
        if (number(1, 64) != 64 || number(4, 64) != 64) odd_pointers_[number(0, 0)] = field;
        return;
      // The stack's alignment, and the address spaces of code and of allocas.
      case 'S':
        if (number(0, 0) <= 128) return;
        break;
      case 'P':
      case 'A':
        if (number(0, 0) == 0) return;
        break;
      // Little-endian; and what only an optimizer or another object format would want.
      case 'e':
      case 'm':
      case 'n':
      case 's':
      case 'F':
      case 'G': return;
      case 'E': refuse("it is big-endian");
      default: break;
    }
    refuse(fmt::format("x86-64 has no '{}'", field));
  }

  Layout scalar(const Type& type, char letter, std::uint64_t key) const {
    const auto stated = alignments_.find({letter, key});
    if (stated == alignments_.end()) return {type.size, type.alignment};
    return {align_up(type.size, stated->second), stated->second};
  }

  Layout lay_out(const Types& types, const Type& type) const {
    Layout layout{type.size, type.alignment};
    switch (type.kind) {
      case TypeKind::Void:
      case TypeKind::Token:
      case TypeKind::Metadata:
      case TypeKind::Function: break;
      case TypeKind::Integer: layout = scalar(type, 'i', 8 * type.size); break;
      case TypeKind::Float:
      case TypeKind::X87:
      case TypeKind::Double: layout = scalar(type, 'f', type.bits); break;
      case TypeKind::Vector:
        layout = scalar(type, 'v', type.count * types[type.element].bits);
        break;
      case TypeKind::Pointer:
        if (const auto odd = odd_pointers_.find(type.address_space); odd != odd_pointers_.end()) {
          refuse(fmt::format("'{}' makes pointers of address space {} other than 64 bits wide",
                             odd->second, type.address_space));
        }
        layout = scalar(type, 'p', type.address_space);
        break;
      case TypeKind::Array:
        layout = {type.count * layouts_[type.element].size, layouts_[type.element].alignment};
        break;
      case TypeKind::Struct: layout = lay_out_fields(type); break;
    }
    // The pair that `llvm.sadd.with.overflow.i128` gives is a struct too, but is never in an array.
    const bool is_literal_struct = type.kind == TypeKind::Struct && type.name.empty();
    if (layout.size != type.size && !is_literal_struct) {
      refuse(fmt::format("it makes {} take {} bytes, where x86-64 has {}", describe(type),
                         layout.size, type.size));
    }
    return layout;
  }

  Layout lay_out_fields(const Type& type) const {
    Layout whole{0, type.packed ? 1 : aggregate_alignment_};
    for (std::size_t at = 0; at < type.members.size(); ++at) {
      const Layout field = layouts_[type.members[at]];
      const std::uint64_t alignment = type.packed ? 1 : field.alignment;
      const std::uint64_t offset = align_up(whole.size, alignment);
      if (offset != type.offsets[at]) {
        refuse(
            fmt::format("it puts field {} of {} at offset {}, where x86-64 has {}{}", at,
                        describe(type), offset, type.offsets[at],
                        type.alignment == 16 ? " (clang 18 changed the alignment of i128)" : ""));
      }
      whole = {offset + field.size, std::max(whole.alignment, alignment)};
    }
    return {align_up(whole.size, whole.alignment), whole.alignment};
  }

  static std::string describe(const Type& type) {
    if (!type.name.empty()) return "%" + type.name;
    if (type.kind == TypeKind::Struct) return "a struct";
    return type.is_scalar() ? fmt::format("a value of {} bits", type.bits) : "an array or a vector";
  }

  Position position_;
  // In bytes, by the field's letter and the number after that.
  std::map<std::pair<char, std::uint64_t>, std::uint64_t> alignments_;
  std::map<std::uint64_t, std::string_view> odd_pointers_;  // The field, by address space.
  std::uint64_t aggregate_alignment_ = 1;
  Table<TypeId, Layout> layouts_;
};

bool has_part_starting(std::string_view triple, std::string_view start) {
  return std::ranges::any_of(split(triple, "-"),
                             [&](std::string_view part) { return part.starts_with(start); });
}

}  // namespace

void check_data_layout(const Module& module, Position position) {
  if (!module.data_layout.empty()) {
    StatedLayout(module.data_layout, position).check_types(module.types);
  }
}

bool is_for_x86_64(std::string_view triple) {
  return triple.empty() || triple.starts_with("x86_64") || triple.starts_with("amd64");
}

// A triple is a processor, a vendor, a system and perhaps an environment. It may stop short.
bool is_for_x86_64_linux(std::string_view triple) {
  const std::vector<std::string_view> parts = split(triple, "-");
  const bool names_system =
      parts.size() >= 3 && parts[2] != "unknown" && parts[2] != "none" && parts[2] != "elf";
  return is_for_x86_64(triple) && !is_for_windows(triple) &&
         (!names_system || has_part_starting(triple, "linux"));
}

bool is_for_windows(std::string_view triple) {
  return has_part_starting(triple, "win") || has_part_starting(triple, "mingw");
}

}  // namespace rootwalk::ir
