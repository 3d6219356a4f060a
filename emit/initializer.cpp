#include "emit/initializer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

#include "ir/printer.h"

namespace rootwalk::emit {
namespace {

using ir::ConstantKind;

class InitializerWriter {
 public:
  InitializerWriter(const ir::Module& module, ir::GlobalId variable, ImageBuilder& image)
      : module_(module),
        variable_(variable),
        image_(image),
        section_id_(image[symbol_of(variable)].section),
        section_(image[section_id_]) {}

  // `offset` is in the variable's section.
  void write(std::uint32_t offset, ir::ValueId id) {
    const ir::Constant& constant = module_.constants[id];
    std::uint8_t* const bytes = section_.bytes.data() + offset;
    switch (constant.kind) {
      case ConstantKind::Undef:
      case ConstantKind::Poison:
      case ConstantKind::Zero: return;
      case ConstantKind::Number: {
        const std::uint64_t words[] = {constant.low, constant.high};
        std::memcpy(bytes, words, (module_.types[constant.type].bits + 7) / 8);
        return;
      }
      case ConstantKind::Bytes: std::ranges::copy(module_.constants.bytes(constant), bytes); return;
      case ConstantKind::Address: return write_address(offset, constant);
      case ConstantKind::Aggregate: return write_aggregate(offset, constant);
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view contents) const {
    throw Error(module_.globals[variable_].position,
                fmt::format("{} holds {}: unsupported", global_name(module_, variable_), contents));
  }

  void write_aggregate(std::uint32_t offset, const ir::Constant& aggregate) {
    const ir::Type& type = module_.types[aggregate.type];
    const std::span<const ir::ValueId> members = module_.constants.elements(aggregate);
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (type.kind == ir::TypeKind::Vector) {
        write_lane(offset, i, module_.types[type.element].bits, members[i]);
      } else {
        write(offset + module_.types.member_offset(aggregate.type, i), members[i]);
      }
    }
  }

  // A vector's lanes lie end to end, even if that is within a byte.
  void write_lane(std::uint32_t offset, std::size_t index, std::uint32_t bits, ir::ValueId id) {
    if (bits % 8 == 0) return write(offset + index * (bits / 8), id);
    const ir::Constant& lane = module_.constants[id];
    if (lane.kind == ConstantKind::Address) refuse("a part of an address");
    for (std::uint32_t i = 0; i < bits; ++i) {
      const std::uint64_t word = i < 64 ? lane.low : lane.high;
      const std::uint64_t bit = (word >> (i % 64)) & 1;
      const std::size_t position = index * bits + i;
      section_.bytes[offset + position / 8] |= bit << (position % 8);
    }
  }

  void write_address(std::uint32_t offset, const ir::Constant& address) {
    const std::uint32_t bits = module_.types[address.type].bits;
    if (bits != 32 && bits != 64) refuse(fmt::format("an address in {} bits", bits));
    const bool is_wide = bits == 64;
    const std::int64_t addend =
        is_wide ? static_cast<std::int64_t>(address.low) : static_cast<std::int32_t>(address.low);
    const SymbolId symbol = symbol_of(address.global);
    if (!address.relative_to) {
      const FixupKind kind = is_wide ? FixupKind::Absolute64 : FixupKind::Absolute32;
      return section_.fixups.push_back({offset, kind, symbol, addend});
    }

    // The constant is a distance, from `origin` to `target`.
    const Symbol& target = image_[symbol];
    const Symbol& origin = image_[symbol_of(address.relative_to)];
    if (origin.section == section_id_) {
      // A fix-up can subtract only its own address, which is a known way from the origin.
      FixupKind kind = is_wide ? FixupKind::Relative64 : FixupKind::Relative32;
      if (!is_wide && target.kind == SymbolKind::Function) kind = FixupKind::Call;
      section_.fixups.push_back({offset, kind, symbol, addend + offset - origin.offset});
    } else if (origin.section && origin.section == target.section) {
      const std::int64_t distance = addend + target.offset - origin.offset;
      std::memcpy(&section_.bytes[offset], &distance, bits / 8);
    } else {
      refuse("the distance between two sections");
    }
  }

  const ir::Module& module_;
  ir::GlobalId variable_;
  ImageBuilder& image_;
  SectionId section_id_;
  Section& section_;
};

}  // namespace

Contents contents_of(const ir::Module& module, ir::ValueId id) {
  const ir::Constant& constant = module.constants[id];
  if (constant.kind == ConstantKind::Address) return Contents::Addresses;
  if (constant.kind == ConstantKind::Bytes) return Contents::Numbers;
  if (constant.kind != ConstantKind::Aggregate) {
    return constant.low == 0 && constant.high == 0 ? Contents::Zeros : Contents::Numbers;
  }
  Contents most = Contents::Zeros;
  for (const ir::ValueId element : module.constants.elements(constant)) {
    most = std::max(most, contents_of(module, element));
  }
  return most;
}

void write_initializer(const ir::Module& module, ir::GlobalId variable, ImageBuilder& image) {
  const std::uint32_t offset = image[symbol_of(variable)].offset;
  InitializerWriter(module, variable, image).write(offset, module.globals[variable].initializer);
}

}  // namespace rootwalk::emit
