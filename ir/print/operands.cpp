// What an operand is made of, as text: a name, a type, or a constant.
//
// In the exact style each reads back as itself: `ptr addrspace(1) %p.relocated`, `float 1.5`. The
// brief style writes `ref` for a reference, and `@table+8` where LLVM needs a getelementptr.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/spelling.h"
#include "ir/variables.h"

namespace rootwalk::ir {
namespace {

constexpr Spelling suffix_row(Suffix value) {
  switch (value) {
    case Suffix::None: return "";
    case Suffix::Token: return "token";
    case Suffix::Base: return "base";
    case Suffix::Relocated: return "relocated";
    case Suffix::Merged: return "merged";
    case Suffix::Recomputed: return "recomputed";
    case Suffix::Field: return "field";
    case Suffix::Cell: return "cell";
    case Suffix::Edge: return "edge";
    case Suffix::Poll: return "poll";
    case Suffix::Probe: return "probe";
  }
  return std::nullopt;
}
constexpr EnumTable<suffix_row> suffix_names;

// A name cannot start with a digit unless it is a number, so `kind` goes before those: `v5.base`.
std::string stem_of(std::string_view written, Suffix suffix, std::string_view kind) {
  std::string stem(written);
  if (stem.empty() ? suffix == Suffix::None : is_numeral(stem)) stem.insert(0, kind);
  append(stem, suffix_names[suffix], ".");
  return stem;
}

// The relocation of `%p.base` is `%p.base.relocated`, so that it is not taken for that of `%p`.
std::string stem_of(const Names& names, const Value& value) {
  const std::string_view written = value.name ? names[value.name] : "";
  if (!value.is_added_base || value.suffix == Suffix::Base) {
    return stem_of(written, value.suffix, "v");
  }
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

// `{ members }` or `<{ members }>`, for a struct's type and its constants alike.
std::string in_braces(const std::string& members, const Type& structure) {
  const std::string text = members.empty() ? "{}" : "{ " + members + " }";
  return structure.packed ? "<" + text + ">" : text;
}

std::string spell_integer(const Constant& number, std::uint32_t bits) {
  if (bits == 1) return number.low != 0 ? "true" : "false";
  const __uint128_t value = __uint128_t{number.high} << 64 | number.low;
  return fmt::to_string(static_cast<__int128_t>(value << (128 - bits)) >> (128 - bits));
}

// LLVM writes a float as the double of the same value, and wants a point in every decimal.
std::string spell_floating(const Constant& number, Style style) {
  const auto narrow = std::bit_cast<float>(static_cast<std::uint32_t>(number.low));
  const bool is_float = number.type == types::f32;
  const double value = is_float ? narrow : std::bit_cast<double>(number.low);
  if (std::isfinite(value)) {
    std::string text =
        is_float && style == Style::Brief ? fmt::to_string(narrow) : fmt::to_string(value);
    if (text.find('.') == std::string::npos) {
      text.insert(std::min(text.find('e'), text.size()), ".0");
    }
    return text;
  }
  if (style == Style::Brief) return fmt::to_string(value);
  if (!is_float) return fmt::format("0x{:016X}", number.low);
  // Converting a signalling NaN would make it quiet, so its fields are moved one by one.
  const std::uint64_t sign = number.low >> 31 << 63;
  const std::uint64_t fraction = (number.low & 0x7FFFFF) << 29;
  constexpr std::uint64_t highest_exponent = std::uint64_t{0x7FF} << 52;
  return fmt::format("0x{:016X}", sign | highest_exponent | fraction);
}

std::string spell_number(const Module& module, const Constant& number, Style style) {
  const Type& type = module.types[number.type];
  if (type.kind == TypeKind::Integer) return spell_integer(number, type.bits);
  if (type.is_floating()) return spell_floating(number, style);
  if (type.holds_x87) return fmt::format("0xK{:04X}{:016X}", number.high, number.low);
  if (number.low == 0) return "null";
  if (style == Style::Brief) return fmt::format("{:#x}", number.low);
  return fmt::format("inttoptr (i64 {} to {})", spell_integer(number, 64),
                     print_type(module, number.type));
}

std::string pointer_to(const Module& module, GlobalId global) {
  return "ptr" + spell_address_space(module.globals[global].address_space);
}

// The parser folded an expression to a symbol and an offset. This makes an expression of it again.
std::string spell_address(const Module& module, const Constant& address, Style style) {
  const auto offset = static_cast<std::int64_t>(address.low);
  std::string text = global_name(module, address.global);
  if (style == Style::Brief) {
    if (offset != 0) text += fmt::format("{:+}", offset);
    return address.relative_to ? text + "-" + global_name(module, address.relative_to) : text;
  }
  const std::string own_type = pointer_to(module, address.global);
  const std::string type = print_type(module, address.type);
  const bool is_pointer = module.types[address.type].kind == TypeKind::Pointer;
  if (offset != 0) text = fmt::format("getelementptr (i8, {} {}, i64 {})", own_type, text, offset);
  if (is_pointer && !address.relative_to) {
    return type == own_type ? text
                            : fmt::format("addrspacecast ({} {} to {})", own_type, text, type);
  }
  text = fmt::format("ptrtoint ({} {} to i64)", own_type, text);
  if (address.relative_to) {
    text = fmt::format("sub (i64 {}, i64 ptrtoint ({} {} to i64))", text,
                       pointer_to(module, address.relative_to),
                       global_name(module, address.relative_to));
  }
  return address.type == types::i64 ? text : fmt::format("trunc (i64 {} to {})", text, type);
}

std::string spell_aggregate(const Module& module, const Constant& aggregate, Style style) {
  const std::string members =
      comma_separated(module.constants.elements(aggregate), [&](ValueId id) {
        return style == Style::Brief ? spell_constant(module, id, style)
                                     : spell_typed_constant(module, id, style);
      });
  const Type& type = module.types[aggregate.type];
  if (type.kind == TypeKind::Struct) return in_braces(members, type);
  return type.kind == TypeKind::Vector ? "<" + members + ">" : "[" + members + "]";
}

}  // namespace

std::string in_quotes(std::string_view bytes) {
  std::string text = "\"";
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      text += byte;
    } else {
      text += fmt::format("\\{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return text + '"';
}

std::string spell_name(std::string_view name) {
  const bool is_bare =
      !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_name_letter);
  const bool is_quoted_numeral =
      name.starts_with('"') && name.ends_with('"') && is_numeral(name.substr(1, name.size() - 2));
  return is_bare || is_numeral(name) || is_quoted_numeral ? std::string(name) : in_quotes(name);
}

// What the input named keeps its name. What a pass made is named after the value that it stands
// for, with a suffix, and then a number if that is not enough: `%p.relocated`, `%p.relocated2`.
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

std::string input_name(const Module& module, const Function& function, ValueId value) {
  if (value.is_constant()) return print_constant(module, value);
  const ValueId origin = function[value].origin;
  if (origin.is_constant()) return print_constant(module, origin);
  const NameId name = function[origin].name ? function[origin].name : function[value].name;
  if (!name) return "an unnamed value";
  const std::string_view written = module.names[name];
  if (!function[value].is_added_base) return "%" + spell_name(written);
  return "%" + spell_name(stem_of(written, Suffix::Base, "v"));
}

std::string source_name(const Module& module, const Function& function, ValueId value) {
  return beside(variable_of(module, function, value), input_name(module, function, value));
}

std::string spell_address_space(std::uint32_t space) {
  return space == 0 ? "" : fmt::format(" addrspace({})", space);
}

std::string spell_struct_body(const Module& module, const Type& type, Style style) {
  if (type.opaque) return "opaque";
  return in_braces(
      comma_separated(type.members, [&](TypeId id) { return spell_type(module, id, style); }),
      type);
}

std::string spell_type(const Module& module, TypeId id, Style style) {
  const Type& type = module.types[id];
  const auto inner = [&](TypeId member) { return spell_type(module, member, style); };
  switch (type.kind) {
    case TypeKind::Void: return "void";
    case TypeKind::Token: return "token";
    case TypeKind::Metadata: return "metadata";
    case TypeKind::Integer: return "i" + std::to_string(type.bits);
    case TypeKind::Float: return "float";
    case TypeKind::Double: return "double";
    case TypeKind::X87: return "x86_fp80";
    case TypeKind::Pointer:
      return style == Style::Brief && type.is_reference()
                 ? "ref"
                 : "ptr" + spell_address_space(type.address_space);
    case TypeKind::Vector: return fmt::format("<{} x {}>", type.count, inner(type.element));
    case TypeKind::Array: return fmt::format("[{} x {}]", type.count, inner(type.element));
    case TypeKind::Struct:
      return type.name.empty() ? spell_struct_body(module, type, style)
                               : "%" + spell_name(type.name);
    case TypeKind::Function: break;
  }
  std::string parameters = comma_separated(type.members, inner);
  if (type.variadic) append(parameters, "...");
  return fmt::format("{} ({})", inner(type.element), parameters);
}

std::string print_type(const Module& module, TypeId type) {
  return spell_type(module, type, Style::Llvm);
}

std::string mangle(const Module& module, TypeId id) {
  const Type& type = module.types[id];
  if (type.is_floating()) return fmt::format("f{}", type.bits);
  if (type.kind == TypeKind::Pointer) return fmt::format("p{}", type.address_space);
  if (type.kind == TypeKind::Vector || type.kind == TypeKind::Array) {
    return fmt::format("{}{}{}", type.is_aggregate() ? 'a' : 'v', type.count,
                       mangle(module, type.element));
  }
  if (type.kind != TypeKind::Struct) return print_type(module, id);
  if (!type.name.empty()) return "s_" + type.name + "s";
  std::string text = "sl_";
  for (const TypeId field : type.members) text += mangle(module, field);
  return text + "s";
}

std::string spell_constant(const Module& module, ValueId id, Style style) {
  const Constant& constant = module.constants[id];
  switch (constant.kind) {
    case ConstantKind::Number: return spell_number(module, constant, style);
    case ConstantKind::Address: return spell_address(module, constant, style);
    case ConstantKind::Undef: return "undef";
    case ConstantKind::Poison: return "poison";
    case ConstantKind::Zero: return constant.type == types::token ? "none" : "zeroinitializer";
    case ConstantKind::Aggregate: return spell_aggregate(module, constant, style);
    case ConstantKind::Bytes: break;
  }
  return "c" + in_quotes(module.constants.bytes(constant));
}

std::string spell_typed_constant(const Module& module, ValueId constant, Style style) {
  return spell_type(module, module.constants[constant].type, style) + " " +
         spell_constant(module, constant, style);
}

std::string print_constant(const Module& module, ValueId constant) {
  return spell_constant(module, constant, Style::Llvm);
}

}  // namespace rootwalk::ir
