#include "emit/globals.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emit/initializer.h"
#include "ir/limits.h"
#include "ir/printer.h"

namespace rootwalk::emit {
namespace {

// Above this size, even a constant that is all zeros is kept out of the file.
constexpr std::uint64_t largest_stored_zeros = 4096;
constexpr std::uint64_t default_priority = 65535;  // Of a constructor or a destructor.

// `.bss` and `.bss.mine` are of the family `.bss`, and `.bssx` is not.
bool is_in_family(std::string_view name, std::string_view family) {
  return name.starts_with(family) && (name.size() == family.size() || name[family.size()] == '.');
}

// Linkers give some names a meaning. These are the ones that LLVM heeds too.
std::optional<SectionKind> kind_by_name(std::string_view name) {
  using enum SectionKind;
  constexpr std::pair<std::string_view, SectionKind> families[] = {
      {".text", Code},
      {".bss", Zero},
      {".sbss", Zero},
      {".gnu.linkonce.b", Zero},
      {".gnu.linkonce.sb", Zero},
      {".preinit_array", EarlyConstructors},
      {".init_array", Constructors},
      {".fini_array", Destructors}};
  for (const auto& [family, kind] : families) {
    if (is_in_family(name, family)) return kind;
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
    std::ranges::stable_sort(variables, {},
                             [&](ir::GlobalId id) { return module_.globals[id].position; });
    if (!kinds_needed_.empty()) is_used_by_code_ = find_used_symbols(image_.image());
    for (const ir::GlobalId id : variables) place_variable(id);
    for (const ir::GlobalId id : aliases) define_alias(id);
    for (const ir::GlobalId id : initialized_) write_initializer(module_, id, image_);
    for (const ir::GlobalId id : lists) add_list(id);
  }

 private:
  [[noreturn]] void fail(ir::GlobalId culprit, std::string_view problem) const {
    throw Error(module_.globals[culprit].position,
                fmt::format("{} {}", ir::global_name(module_, culprit), problem));
  }

  std::span<const ir::ValueId> elements(ir::ValueId id) const {
    const ir::Constant& constant = module_.constants[id];
    if (constant.kind != ir::ConstantKind::Aggregate) return {};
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
    SectionKind need = SectionKind::Writable;
    if (global.is_constant) {
      const bool has_addresses = contents_of(module_, global.initializer) == Contents::Addresses;
      need = has_addresses ? SectionKind::Relocated : SectionKind::ReadOnly;
    }
    SectionKind& kind = kinds_needed_.try_emplace(global.section, need).first->second;
    kind = std::max(kind, need);
  }

  SectionId choose_section(ir::GlobalId id, Contents contents) {
    const ir::Global& global = module_.globals[id];
    const std::string& name = global.section;
    if (name.empty()) return usual_section(global, contents);
    if (is_in_family(name, ".tdata") || is_in_family(name, ".tbss")) {
      fail(id, "is in a section for thread-local storage, which is unsupported");
    }
    const SectionKind kind = kind_by_name(name).value_or(kinds_needed_.at(name));
    if (kind == SectionKind::Zero && contents != Contents::Zeros) {
      fail(id, fmt::format("is not all zeros, so it can't be in the section \"{}\"", name));
    }
    if (kind < SectionKind::Relocated && !global.is_constant) {
      fail(id, fmt::format("is not constant, so it can't be in the section \"{}\"", name));
    }
    // Elsewhere, a second object's copy of a weak variable does no harm. Here it would be one entry
    // too many. Our code is in no comdat, so a local variable that it uses must stay with it.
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
    const std::uint64_t size =
        std::max<std::uint64_t>(type.size, section <= sections::zero ? 1 : 0);
    total_bytes_ = align_up(total_bytes_, alignment) + std::min(size, limits::data_bytes + 1);
    if (total_bytes_ > limits::data_bytes) {
      fail(id,
           fmt::format("takes the module's data past the limit of {} bytes", limits::data_bytes));
    }
    const std::uint32_t offset = image_.align(section, alignment);
    if (image_[section].kind == SectionKind::Zero) {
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
      image_[alias].kind = target.kind;
    }
  }

  const ir::Constant& aliasee_of(ir::GlobalId alias) const {
    return module_.constants[module_.globals[alias].initializer];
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
