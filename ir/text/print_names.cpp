// Chooses the names that a function is printed with.
//
// What the input named keeps its name. What a pass made is named after the value that it stands
// for, with a suffix, and then a number if that is not enough: `%p.relocated`, `%p.relocated2`.

#include <unordered_map>

#include "ir/text/lexer.h"
#include "ir/text/spelling.h"
#include "ir/text/writing.h"

namespace rootwalk::ir {
namespace {

constexpr std::string_view suffix_names[] = {"",           "token", "base", "relocated", "merged",
                                             "recomputed", "field", "cell", "edge",      "poll"};
static_assert(std::size(suffix_names) == static_cast<std::size_t>(Suffix::Poll) + 1);

class Namer {
 public:
  explicit Namer(const Names& names) : names_(names) {}

  // The name as written, or nothing if it is taken. Numbers must be offered in printing order.
  std::string keep(NameId name, Suffix suffix) {
    if (!name || suffix != Suffix::None) return "";
    const std::string text(names_[name]);
    if (is_numeral(text)) {
      const std::uint64_t number = decimal(text).value_or(0);
      if (number < next_number_) return "";
      next_number_ = number + 1;
    } else if (!uses_.emplace(text, 1).second) {
      return "";
    }
    return "%" + spell_name(text);
  }

  // A name cannot start with a digit unless it is a number, so `kind` goes before those.
  std::string invent(NameId name, Suffix suffix, std::string_view kind) {
    std::string stem(name ? names_[name] : "");
    if (stem.empty() ? suffix == Suffix::None : is_numeral(stem)) stem.insert(0, kind);
    if (!stem.empty() && suffix != Suffix::None) stem += '.';
    stem += spell(suffix_names, suffix);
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

void FunctionPrinter::choose_names() {
  Namer namer(module_.names);
  const auto keep_value = [&](ValueId id) {
    const Value& value = function_[id];
    if (value.type != types::void_type) value_names_[id] = namer.keep(value.name, value.suffix);
  };
  for (std::uint32_t at = 0; at < function_.parameter_count; ++at) keep_value(ValueId{at});
  for (const BlockId id : function_.layout) {
    const Block& block = function_.blocks[id];
    block_names_[id] = namer.keep(block.name, block.suffix);
    for (const ValueId value : block.instructions) keep_value(value);
  }

  for (const BlockId id : function_.blocks.ids()) {
    const Block& block = function_.blocks[id];
    if (block_names_[id].empty())
      block_names_[id] = namer.invent(block.name, block.suffix, "block");
  }
  for (const ValueId id : function_.values.ids()) {
    const Value& value = function_[id];
    if (!value_names_[id].empty() || value.type == types::void_type) continue;
    const bool is_removed = !value.block && value.opcode != Opcode::Parameter;
    value_names_[id] = is_removed && value.name && value.suffix == Suffix::None
                           ? "%" + spell_name(module_.names[value.name])
                           : namer.invent(value.name, value.suffix, "v");
  }
}

std::string FunctionPrinter::name(ValueId value) const {
  return value.is_local() ? value_names_[value] : print_constant(module_, value);
}

std::string FunctionPrinter::name(BlockId block) const { return block_names_[block]; }

std::string source_name(const Module& module, const Function& function, ValueId value) {
  if (value.is_constant()) return print_constant(module, value);
  const ValueId origin = function[value].origin;
  if (origin.is_constant()) return print_constant(module, origin);
  const NameId name = function[origin].name ? function[origin].name : function[value].name;
  return name ? "%" + spell_name(module.names[name]) : "an unnamed value";
}

}  // namespace rootwalk::ir
