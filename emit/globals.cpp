// Adds the module's data to the image: its variables, aliases and lists of constructors.
//
// Each variable goes in the section that suits its contents, unless it asks for another:
//
//     @count = global i64 0           .bss, which takes no room in a file
//     @limit = global i64 7           .data
//     @name = constant [2 x i8] ...   .rodata
//     @table = constant ptr @name     .data.rel.ro, since the loader must fill in the address
//     @mine = thread_local global ... .tdata or .tbss, of which each thread gets a copy
//
// All are placed before any initializer is written, as one may hold the distance between two.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emit/image.h"
#include "ir/bits.h"
#include "ir/input.h"
#include "ir/printer.h"

namespace rootwalk::emit {
namespace {

using ir::ConstantKind;

// Initializers.

// A constant is all zeros, or holds an address somewhere, or is other numbers.
enum class Contents : std::uint8_t { Zeros, Numbers, Addresses };

Contents contents_of(const ir::Module& module, ir::ValueId id) {
  const ir::Constant& constant = module.constants[id];
  if (constant.kind == ConstantKind::Address) return Contents::Addresses;
  if (constant.kind == ConstantKind::Bytes) return Contents::Numbers;
  if (constant.kind != ConstantKind::Aggregate) {
    return constant.low == 0 && constant.high == 0 ? Contents::Zeros : Contents::Numbers;
  }
  Contents found = Contents::Zeros;
  for (const ir::ValueId element : module.constants.elements(constant)) {
    const Contents inner = contents_of(module, element);
    if (inner == Contents::Addresses) return inner;
    if (inner == Contents::Numbers) found = inner;
  }
  return found;
}

// Writes over the zeros that a variable has been given in its section.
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
      // A fix-up can subtract only its own address, but we know how far that is from the origin.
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

// Sections and symbols.

// Above this size, even a constant that is all zeros is kept out of the file.
constexpr std::uint64_t largest_stored_zeros = 4096;
constexpr std::uint64_t default_priority = 65535;  // Of a constructor or a destructor.

// `.bss` and `.bss.mine` have the stem `.bss`, and `.bssx` does not.
bool has_stem(std::string_view name, std::string_view stem) {
  return name.starts_with(stem) && (name.size() == stem.size() || name[stem.size()] == '.');
}

// Linkers give some names a meaning. These are the ones that LLVM heeds too.
std::optional<SectionKind> kind_by_name(std::string_view name) {
  using enum SectionKind;
  constexpr std::pair<std::string_view, SectionKind> stems[] = {
      {".text", Code},
      {".bss", Zero},
      {".sbss", Zero},
      {".gnu.linkonce.b", Zero},
      {".gnu.linkonce.sb", Zero},
      {".preinit_array", EarlyConstructors},
      {".init_array", Constructors},
      {".fini_array", Destructors}};
  for (const auto& [stem, kind] : stems) {
    if (has_stem(name, stem)) return kind;
  }
  return name.starts_with(".note") ? std::optional(Note) : std::nullopt;
}

class GlobalWriter {
 public:
  GlobalWriter(const ir::Module& module, ImageBuilder& image) : module_(module), image_(image) {}

  void add_all() {
    std::vector<ir::GlobalId> aliases;
    std::vector<ir::GlobalId> lists;
    std::vector<ir::GlobalId> variables;
    for (const ir::GlobalId id : module_.globals.ids()) {
      const ir::Global& global = module_.globals[id];
      if (global.kind == ir::GlobalKind::Function || !global.is_defined()) continue;
      if (global.kind == ir::GlobalKind::Alias) {
        aliases.push_back(id);
      } else if (global.name.starts_with("llvm.")) {
        lists.push_back(id);
      } else if (global.section != "llvm.metadata") {
        variables.push_back(id);
        note_need(global);
      }
    }
    // A program may walk through a section, and expect its variables in the order of the file.
    std::ranges::sort(variables, {},
                      [&](ir::GlobalId id) { return std::pair(module_.globals[id].position, id); });
    if (!kinds_needed_.empty()) is_used_by_code_ = find_used_symbols(image_.image());
    for (const ir::GlobalId id : variables) place_variable(id);
    for (const ir::GlobalId id : aliases) define_alias(id);
    for (const ir::GlobalId id : initialized_) {
      InitializerWriter(module_, id, image_)
          .write(image_[symbol_of(id)].offset, module_.globals[id].initializer);
    }
    for (const ir::GlobalId id : lists) add_list(id);
    if (std::ranges::any_of(module_.globals, &ir::Global::is_thread_local)) check_thread_locals();
  }

 private:
  [[noreturn]] void fail(ir::GlobalId culprit, std::string_view problem) const {
    throw Error(module_.globals[culprit].position,
                fmt::format("{} {}", ir::global_name(module_, culprit), problem));
  }

  std::span<const ir::ValueId> elements(ir::ValueId id) const {
    const ir::Constant& constant = module_.constants[id];
    if (constant.kind != ConstantKind::Aggregate) return {};
    return module_.constants.elements(constant);
  }

  SectionId usual_section(const ir::Global& global, Contents contents) const {
    const bool is_large = module_.types[global.type].size > largest_stored_zeros;
    if (contents == Contents::Zeros && (!global.is_constant || is_large)) return sections::zero;
    if (!global.is_constant) return sections::writable;
    return contents == Contents::Addresses ? sections::relocated : sections::read_only;
  }

  // A named section is only as writable as its most demanding variable needs.
  void note_need(const ir::Global& global) {
    if (global.section.empty()) return;
    SectionKind& kind =
        kinds_needed_.try_emplace(global.section, SectionKind::ReadOnly).first->second;
    if (!global.is_constant) {
      kind = SectionKind::Writable;
    } else if (kind == SectionKind::ReadOnly &&
               contents_of(module_, global.initializer) == Contents::Addresses) {
      kind = SectionKind::Relocated;
    }
  }

  SectionId choose_section(ir::GlobalId id, Contents contents) {
    const ir::Global& global = module_.globals[id];
    const std::string& name = global.section;
    if (!name.empty() &&
        (has_stem(name, ".tdata") || has_stem(name, ".tbss")) != global.is_thread_local) {
      fail(id, fmt::format("is {}thread-local, so the section \"{}\" is unsupported for it",
                           global.is_thread_local ? "" : "not ", name));
    }
    if (global.is_thread_local) {
      return contents == Contents::Zeros
                 ? image_.find_or_add_section(".tbss", SectionKind::ThreadZero)
                 : image_.find_or_add_section(".tdata", SectionKind::ThreadData);
    }
    if (name.empty()) return usual_section(global, contents);
    const SectionKind kind = kind_by_name(name).value_or(kinds_needed_.at(name));
    if (kind == SectionKind::Zero && contents != Contents::Zeros) {
      fail(id, fmt::format("is not all zeros, so it can't be in the section \"{}\"", name));
    }
    if (!is_writable_in_file(kind) && !global.is_constant) {
      fail(id, fmt::format("is not constant, so it can't be in the section \"{}\"", name));
    }
    // A program may walk through a named section, where a second object's copy of a weak variable
    // would be one entry too many. So the variable keeps its comdat, for the linker to drop copies.
    // But our code and tables are in no comdat, so a local variable that they name must stay.
    const SymbolId symbol = symbol_of(id);
    const bool may_be_dropped =
        image_[symbol].binding != Binding::Local ||
        !(is_used_by_code_[symbol] || module_.types[global.type].holds_references);
    return image_.section_for(global, usual_section(global, contents), kind,
                              may_be_dropped ? global.comdat : "");
  }

  void place_variable(ir::GlobalId id) {
    const ir::Global& global = module_.globals[id];
    const ir::Type& type = module_.types[global.type];
    const std::uint32_t alignment = global.alignment != 0 ? global.alignment : type.alignment;
    const Contents contents = contents_of(module_, global.initializer);
    const SectionId section = choose_section(id, contents);
    // Two variables never share an address, however empty, unless they ask for their section.
    const std::uint64_t size = std::max<std::uint64_t>(
        type.size, sections::is_plain(section) || global.is_thread_local ? 1 : 0);
    total_bytes_ = align_up(total_bytes_, alignment) + std::min(size, limits::data_bytes + 1);
    if (total_bytes_ > limits::data_bytes) {
      fail(id,
           fmt::format("takes the module's data past the limit of {} bytes", limits::data_bytes));
    }
    const std::uint32_t offset = image_.align(section, alignment);
    if (image_[section].kind == SectionKind::Zero ||
        image_[section].kind == SectionKind::ThreadZero) {
      image_[section].zero_bytes += size;
    } else {
      image_[section].bytes.resize(offset + size);
    }
    image_.define(symbol_of(id), section, offset, type.size);
    if (contents != Contents::Zeros) initialized_.push_back(id);
  }

  // Follows a chain of aliases to a defined symbol, and defines every alias on the way.
  void define_alias(ir::GlobalId first) {
    std::vector<ir::GlobalId> chain;
    for (ir::GlobalId id = first; !image_[symbol_of(id)].section; id = aliasee_of(id).global) {
      const bool is_cycle = chain.size() > module_.globals.size();
      if (module_.globals[id].kind != ir::GlobalKind::Alias || is_cycle || !aliasee_of(id).global) {
        fail(first, "is an alias of nothing that this module defines");
      }
      chain.push_back(id);
    }
    for (; !chain.empty(); chain.pop_back()) {
      const SymbolId alias = symbol_of(chain.back());
      const ir::Constant& aliasee = aliasee_of(chain.back());
      const Symbol& target = image_[symbol_of(aliasee.global)];
      const std::uint64_t offset = aliasee.low;
      image_.define(alias, target.section, target.offset + offset, offset == 0 ? target.size : 0);
      if ((target.kind == SymbolKind::ThreadLocal) !=
          module_.globals[chain.back()].is_thread_local) {
        fail(chain.back(), "must be thread-local if what it names is, and only then");
      }
      image_[alias].kind = target.kind;
    }
  }

  const ir::Constant& aliasee_of(ir::GlobalId alias) const {
    return module_.constants[module_.globals[alias].initializer];
  }

  // A thread-local variable has no one address that a linker could fill in, or make null.
  void check_thread_locals() {
    for (const Section& section : image_.image().sections) {
      for (const Fixup& fixup : section.fixups) {
        if (image_[fixup.symbol].kind != SymbolKind::ThreadLocal) continue;
        const ir::GlobalId id{fixup.symbol.index};
        const ir::Linkage linkage = module_.globals[id].linkage;
        if (fixup.kind != FixupKind::ThreadOffset) {
          fail(id, "is thread-local, so its address is unsupported where a constant is needed");
        }
        if (linkage == ir::Linkage::ExternWeak)
          fail(id, "is thread-local and 'extern_weak', which is unsupported");
      }
    }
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

  // Each entry is a priority, a function and perhaps a *key*: the global that the function sets up.
  // Of the entries that several objects have for one key, only one may run. Linkers sort these
  // sections by the ends of their names.
  void add_procedures(std::span<const ir::ValueId> entries, const std::string& prefix,
                      SectionKind kind) {
    for (const ir::ValueId entry : entries) {
      const std::span<const ir::ValueId> fields = elements(entry);
      if (fields.size() < 2) continue;
      const std::uint64_t priority = module_.constants[fields[0]].low;
      const ir::GlobalId function = module_.constants[fields[1]].global;
      const ir::GlobalId key =
          fields.size() > 2 ? module_.constants[fields[2]].global : ir::GlobalId{};
      if (!function || (key && !module_.globals[key].is_defined())) continue;
      const bool is_shared = key && image_[symbol_of(key)].binding != Binding::Local;
      const SectionId section = image_.find_or_add_section(
          priority >= default_priority ? prefix : fmt::format("{}.{:05}", prefix, priority), kind,
          is_shared ? std::string(image_[symbol_of(key)].name) : "");
      image_.align(section, 8);
      image_.append_hole(section, FixupKind::Absolute64, {symbol_of(function)});
    }
  }

  const ir::Module& module_;
  ImageBuilder& image_;
  std::vector<ir::GlobalId> initialized_;            // The variables that are not all zeros.
  std::map<std::string, SectionKind> kinds_needed_;  // By the name of the section.
  Table<SymbolId, bool> is_used_by_code_;
  std::uint64_t total_bytes_ = 0;
};

}  // namespace

void add_globals(const ir::Module& module, ImageBuilder& image) {
  GlobalWriter(module, image).add_all();
}

}  // namespace rootwalk::emit
