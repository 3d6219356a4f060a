#include "ir/print/constants.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/print/quoting.h"
#include "ir/print/types.h"
#include "ir/prose.h"

namespace rootwalk::ir {
namespace {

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
  if (number.low == 0) return "null";
  if (style == Style::Brief) return fmt::format("{:#x}", number.low);
  return fmt::format("inttoptr (i64 {} to {})", spell_integer(number, 64),
                     print_type(module, number.type));
}

std::string pointer_to(const Module& module, GlobalId global) {
  return "ptr" + spell_address_space(module.globals[global].address_space);
}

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
