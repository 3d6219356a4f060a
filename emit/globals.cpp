#include "emit/globals.h"

#include <fmt/core.h>

#include <algorithm>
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

  void place_variable(ir::GlobalId id) {
    const ir::Global& global = module_.globals[id];
    const ir::Type& type = module_.types[global.type];
    const std::uint32_t alignment = global.alignment != 0 ? global.alignment : type.alignment;
    // Two variables never share an address, however empty.
    const std::uint64_t size = std::max<std::uint64_t>(type.size, 1);
    total_bytes_ = align_up(total_bytes_, alignment) + std::min(size, limits::data_bytes + 1);
    if (total_bytes_ > limits::data_bytes) {
      fail(id,
           fmt::format("takes the module's data past the limit of {} bytes", limits::data_bytes));
    }
    const Contents contents = contents_of(module_, global.initializer);
    const SectionId section = image_.section_for(global, usual_section(global, contents));
    const std::uint32_t offset = image_.align(section, alignment);
    if (section == sections::zero) {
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

  // Each entry is a priority and a function. Linkers sort these sections by the ends of their
  // names.
  void add_procedures(std::span<const ir::ValueId> entries, const std::string& prefix,
                      SectionKind kind) {
    for (const ir::ValueId entry : entries) {
      const std::span<const ir::ValueId> fields = elements(entry);
      if (fields.size() < 2) continue;
      const std::uint64_t priority = module_.constants[fields[0]].low;
      const ir::GlobalId function = module_.constants[fields[1]].global;
      if (!function) continue;
      const SectionId section = image_.find_or_add_section(
          priority >= default_priority ? prefix : fmt::format("{}.{:05}", prefix, priority), kind);
      image_.align(section, 8);
      image_.append_hole(section, FixupKind::Absolute64, {symbol_of(function)});
    }
  }

  const ir::Module& module_;
  ImageBuilder& image_;
  std::vector<ir::GlobalId> initialized_;  // The variables that are not all zeros.
  std::uint64_t total_bytes_ = 0;
};

}  // namespace

void add_globals(const ir::Module& module, ImageBuilder& image) {
  GlobalWriter(module, image).add_all();
}

}  // namespace rootwalk::emit
