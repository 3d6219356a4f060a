#include "emit/globals.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "ir/limits.h"
#include "ir/printer.h"

namespace rootwalk::emit {
namespace {

using ir::ConstantKind;

// Above this size, even a constant that is all zeros is kept out of the file.
constexpr std::uint64_t largest_stored_zeros = 4096;
constexpr std::uint64_t default_priority = 65535;

// What a constant needs of its section, from least to most.
enum class Contents : std::uint8_t { Zeros, Numbers, Addresses };

class GlobalWriter {
 public:
  GlobalWriter(const ir::Module& module, ImageBuilder& image) : module_(module), image_(image) {}

  void add_all() {
    std::vector<ir::GlobalId> aliases;
    std::vector<ir::GlobalId> lists;
    for (const ir::GlobalId id : module_.globals.ids()) {
      const ir::Global& global = module_.globals[id];
      if (global.kind == ir::GlobalKind::Function || !global.is_defined()) continue;
      if (global.kind == ir::GlobalKind::Alias) {
        aliases.push_back(id);
      } else if (global.name.starts_with("llvm.")) {
        lists.push_back(id);
      } else if (global.section != "llvm.metadata") {
        place_variable(id);
      }
    }
    for (const ir::GlobalId id : aliases) define_alias(id);
    // An initializer may measure from any symbol of its section, so all are placed first.
    for (const ir::GlobalId id : variables_) {
      current_ = id;
      const Symbol& symbol = image_[symbol_of(id)];
      write(symbol.section, symbol.offset, module_.globals[id].initializer);
    }
    for (const ir::GlobalId id : lists) add_list(id);
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    throw Error(module_.globals[current_].position,
                fmt::format("{} {}", ir::global_name(module_, current_), problem));
  }

  std::span<const ir::ValueId> elements(ir::ValueId id) const {
    const ir::Constant& constant = module_.constants[id];
    if (constant.kind != ConstantKind::Aggregate) return {};
    return module_.constants.elements(constant);
  }

  Contents contents_of(ir::ValueId id) const {
    const ir::Constant& constant = module_.constants[id];
    if (constant.kind == ConstantKind::Address) return Contents::Addresses;
    if (constant.kind == ConstantKind::Bytes) return Contents::Numbers;
    Contents most = (constant.low | constant.high) == 0 ? Contents::Zeros : Contents::Numbers;
    for (const ir::ValueId element : elements(id)) most = std::max(most, contents_of(element));
    return most;
  }

  SectionId usual_section(const ir::Global& global, Contents contents) const {
    const bool is_large = module_.types[global.type].size > largest_stored_zeros;
    if (contents == Contents::Zeros && (!global.is_constant || is_large)) return sections::zero;
    if (!global.is_constant) return sections::writable;
    return contents == Contents::Addresses ? sections::relocated : sections::read_only;
  }

  void place_variable(ir::GlobalId id) {
    current_ = id;
    const ir::Global& global = module_.globals[id];
    const ir::Type& type = module_.types[global.type];
    const std::uint32_t alignment = global.alignment != 0 ? global.alignment : type.alignment;
    // Two variables never share an address, however empty.
    const std::uint64_t size = std::max<std::uint64_t>(type.size, 1);
    total_bytes_ = align_up(total_bytes_, alignment) + std::min(size, limits::data_bytes + 1);
    if (total_bytes_ > limits::data_bytes) {
      fail(fmt::format("takes the module's data past the limit of {} bytes", limits::data_bytes));
    }
    const Contents contents = contents_of(global.initializer);
    const SectionId section = image_.section_for(global, usual_section(global, contents));
    const std::uint32_t offset = image_.align(section, alignment);
    if (section == sections::zero) {
      image_[section].zero_bytes += size;
    } else {
      image_[section].bytes.resize(offset + size);
    }
    Symbol& symbol = image_[symbol_of(id)];
    symbol.section = section, symbol.offset = offset, symbol.size = type.size;
    if (contents != Contents::Zeros) variables_.push_back(id);
  }

  // Follows a chain of aliases to a defined symbol, and defines every alias on the way.
  void define_alias(ir::GlobalId id) {
    current_ = id;
    std::vector<ir::GlobalId> chain;
    while (!image_[symbol_of(id)].section) {
      const ir::Global& global = module_.globals[id];
      if (global.kind != ir::GlobalKind::Alias || chain.size() > module_.globals.size() ||
          !module_.constants[global.initializer].global) {
        fail("is an alias of nothing that this module defines");
      }
      chain.push_back(id);
      id = module_.constants[global.initializer].global;
    }
    for (auto link = chain.rbegin(); link != chain.rend(); id = *link++) {
      const Symbol& target = image_[symbol_of(id)];
      const std::uint64_t offset = module_.constants[module_.globals[*link].initializer].low;
      Symbol& alias = image_[symbol_of(*link)];
      alias.kind = target.kind, alias.section = target.section;
      alias.offset = target.offset + offset;
      alias.size = offset == 0 ? target.size : 0;
    }
  }

  // Initializers. The section's bytes are there already, as zeros.

  void write(SectionId section, std::uint32_t offset, ir::ValueId id) {
    const ir::Constant& constant = module_.constants[id];
    const ir::Type& type = module_.types[constant.type];
    std::uint8_t* const bytes = image_[section].bytes.data() + offset;
    switch (constant.kind) {
      case ConstantKind::Undef:
      case ConstantKind::Poison:
      case ConstantKind::Zero: return;
      case ConstantKind::Number: {
        const std::uint64_t words[] = {constant.low, constant.high};
        std::memcpy(bytes, words, (type.bits + 7) / 8);
        return;
      }
      case ConstantKind::Bytes: std::ranges::copy(module_.constants.bytes(constant), bytes); return;
      case ConstantKind::Address: return write_address(section, offset, constant);
      case ConstantKind::Aggregate: break;
    }
    const std::span<const ir::ValueId> members = elements(id);
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (type.kind != ir::TypeKind::Vector) {
        write(section, offset + module_.types.member_offset(constant.type, i), members[i]);
      } else if (const std::uint32_t bits = module_.types[type.element].bits; bits % 8 == 0) {
        write(section, offset + i * (bits / 8), members[i]);
      } else {
        write_bits(bytes, i * bits, bits, module_.constants[members[i]]);
      }
    }
  }

  // A vector's lanes lie end to end, even if that is within a byte.
  void write_bits(std::uint8_t* bytes, std::size_t first, unsigned count,
                  const ir::Constant& lane) const {
    if (lane.kind == ConstantKind::Address) fail("holds a part of an address: unsupported");
    for (unsigned i = 0; i < count; ++i) {
      const unsigned bit = (i < 64 ? lane.low : lane.high) >> (i % 64) & 1;
      bytes[(first + i) / 8] |= bit << ((first + i) % 8);
    }
  }

  void write_address(SectionId section, std::uint32_t offset, const ir::Constant& address) {
    const std::uint32_t bits = module_.types[address.type].bits;
    if (bits != 32 && bits != 64)
      fail(fmt::format("holds an address in {} bits: unsupported", bits));
    const auto addend = static_cast<std::int64_t>(address.low);
    Fixup fixup{offset, bits == 64 ? FixupKind::Absolute64 : FixupKind::Absolute32,
                symbol_of(address.global), bits == 64 ? addend : static_cast<std::int32_t>(addend)};
    if (address.relative_to) {
      const Symbol& target = image_[fixup.symbol];
      const Symbol& origin = image_[symbol_of(address.relative_to)];
      if (origin.section == section) {
        // A fix-up can subtract only its own address, which is a known way from the origin.
        const bool may_use_stub = bits == 32 && target.kind == SymbolKind::Function;
        fixup.kind = bits == 64 ? FixupKind::Relative64 : FixupKind::Relative32;
        if (may_use_stub) fixup.kind = FixupKind::Call;
        fixup.addend += std::int64_t{offset} - origin.offset;
      } else if (origin.section && origin.section == target.section) {
        const std::int64_t distance = fixup.addend + target.offset - origin.offset;
        std::memcpy(&image_[section].bytes[offset], &distance, bits / 8);
        return;
      } else {
        fail("holds the distance between two sections: unsupported");
      }
    }
    image_[section].fixups.push_back(fixup);
  }

  // The lists that LLVM gives a meaning to.

  void add_list(ir::GlobalId id) {
    const ir::Global& list = module_.globals[id];
    const std::span<const ir::ValueId> entries = elements(list.initializer);
    if (list.name == "llvm.global_ctors") {
      add_procedures(entries, ".init_array", SectionKind::Constructors);
    } else if (list.name == "llvm.global_dtors") {
      add_procedures(entries, ".fini_array", SectionKind::Destructors);
    } else if (list.name == "llvm.used") {
      for (const ir::ValueId entry : entries) {
        const ir::GlobalId used = module_.constants[entry].global;
        const SectionId section = used ? image_[symbol_of(used)].section : SectionId{};
        if (section) image_[section].is_retained = true;
      }
    }
  }

  // Each entry is a priority and a function. Linkers sort these sections by the ends of their
  // names.
  void add_procedures(std::span<const ir::ValueId> entries, const std::string& prefix,
                      SectionKind kind) {
    for (const ir::ValueId entry : entries) {
      const std::span<const ir::ValueId> fields = elements(entry);
      if (fields.size() < 2 || !module_.constants[fields[1]].global) continue;
      const std::uint64_t priority = module_.constants[fields[0]].low;
      const SectionId section = image_.find_or_add_section(
          priority >= default_priority ? prefix : fmt::format("{}.{:05}", prefix, priority), kind);
      image_.align(section, 8);
      image_.append_hole(section, FixupKind::Absolute64,
                         {symbol_of(module_.constants[fields[1]].global)});
    }
  }

  const ir::Module& module_;
  ImageBuilder& image_;
  ir::GlobalId current_;                 // The one that an error is about.
  std::vector<ir::GlobalId> variables_;  // Those with something to write.
  std::uint64_t total_bytes_ = 0;
};

}  // namespace

void add_globals(const ir::Module& module, ImageBuilder& image) {
  GlobalWriter(module, image).add_all();
}

}  // namespace rootwalk::emit
