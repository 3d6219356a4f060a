// Chooses the names that a function is printed with.
//
// What the input named keeps its name. What a pass made is named after the value that it stands
// for, with a suffix, and then a number if that is not enough: `%p.relocated`, `%p.relocated2`.

#include <string>
#include <string_view>
#include <unordered_map>

#include "ir/print/quoting.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

constexpr std::string_view suffix_names[] = {"",           "token", "base", "relocated", "merged",
                                             "recomputed", "field", "cell", "edge",      "poll"};
static_assert(std::size(suffix_names) == static_cast<std::size_t>(Suffix::Poll) + 1);

// A name cannot start with a digit unless it is a number, so `kind` goes before those: `v5.base`.
std::string stem_of(std::string_view written, Suffix suffix, std::string_view kind) {
  std::string stem(written);
  if (stem.empty() ? suffix == Suffix::None : is_numeral(stem)) stem.insert(0, kind);
  append(stem, spell(suffix_names, suffix), ".");
  return stem;
}

// The versions of an added base keep its suffix, so that they are not taken for the derived
// pointer's: `p.base.relocated`.
std::string stem_of(const Names& names, const Value& value) {
  const std::string_view written = value.name ? names[value.name] : "";
  if (!value.is_added_base || value.suffix == Suffix::Base)
    return stem_of(written, value.suffix, "v");
  return stem_of(stem_of(written, Suffix::Base, "v"), value.suffix, "v");
}

class Namer {
 public:
  explicit Namer(const Names& names) : names_(names) {}

  // The name as written, or nothing if it is taken. Numbers must be offered in printing order.
  std::string keep(NameId name, Suffix suffix) {
    if (!name || suffix != Suffix::None) return "";
    const std::string text(names_[name]);
    if (is_numeral(text)) {
      const std::uint64_t number = numeral_value(text).value_or(0);
      if (number < next_number_) return "";
      next_number_ = number + 1;
    } else if (!uses_.emplace(text, 1).second) {
      return "";
    }
    return "%" + spell_name(text);
  }

  // A name that is not taken yet. `stem` is from `stem_of`.
  std::string invent(const std::string& stem) {
    std::string text = stem;
    while (!uses_.emplace(text, 1).second) {
      text = stem + (is_digit(stem.back()) ? "." : "") + std::to_string(++uses_[stem]);
    }
    return "%" + spell_name(text);
  }

 private:
  const Names& names_;
  std::unordered_map<std::string, std::uint32_t> uses_;
  std::uint64_t next_number_ = 0;
};

}  // namespace

LocalNames choose_names(const Module& module, const Function& function) {
  LocalNames chosen;
  chosen.values.resize(function.values.size());
  chosen.blocks.resize(function.blocks.size());

  // The input's names have first claim.
  Namer namer(module.names);
  const auto keep_value = [&](ValueId id) {
    const Value& value = function[id];
    if (value.type != types::void_type) chosen.values[id] = namer.keep(value.name, value.suffix);
  };
  for (const ValueId parameter : function.parameters()) keep_value(parameter);
  for (const BlockId id : function.layout) {
    const Block& block = function.blocks[id];
    chosen.blocks[id] = namer.keep(block.name, block.suffix);
    for (const ValueId value : block.instructions) keep_value(value);
  }

  for (const BlockId id : function.blocks.ids()) {
    if (!chosen.blocks[id].empty()) continue;
    const Block& block = function.blocks[id];
    const std::string_view written = block.name ? module.names[block.name] : "";
    chosen.blocks[id] = namer.invent(stem_of(written, block.suffix, "block"));
  }
  for (const ValueId id : function.values.ids()) {
    const Value& value = function[id];
    if (!chosen.values[id].empty() || value.type == types::void_type) continue;
    const bool is_removed = !value.block && !function.is_parameter(id);
    chosen.values[id] = is_removed && value.name && value.suffix == Suffix::None
                            ? "%" + spell_name(module.names[value.name])
                            : namer.invent(stem_of(module.names, value));
  }
  return chosen;
}

std::string global_name(const Module& module, GlobalId global) {
  return "@" + spell_name(module.globals[global].name);
}

std::string source_name(const Module& module, const Function& function, ValueId value) {
  if (value.is_constant()) return print_constant(module, value);
  const ValueId origin = function[value].origin;
  if (origin.is_constant()) return print_constant(module, origin);
  const NameId name = function[origin].name ? function[origin].name : function[value].name;
  if (!name) return "an unnamed value";
  const std::string_view written = module.names[name];
  if (!function[value].is_added_base) return "%" + spell_name(written);
  return "%" + spell_name(stem_of(written, Suffix::Base, "v"));
}

}  // namespace rootwalk::ir
