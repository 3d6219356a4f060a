#include "ir/text/writing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/text/spelling.h"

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
    if (text.find('.') == std::string::npos)
      text.insert(std::min(text.find('e'), text.size()), ".0");
    return text;
  }
  if (style == Style::Brief) return fmt::to_string(value);
  const std::uint64_t widened =
      (number.low >> 31) << 63 | std::uint64_t{0x7FF} << 52 | (number.low & 0x7FFFFF) << 29;
  return fmt::format("0x{:016X}", is_float ? widened : number.low);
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

std::string pointer_type(std::uint32_t space) {
  return space == 0 ? "ptr" : fmt::format("ptr addrspace({})", space);
}

// Spells out the expression that was folded to an Address.
std::string spell_address(const Module& module, const Constant& address, Style style) {
  const auto offset = static_cast<std::int64_t>(address.low);
  std::string text = global_name(module, address.global);
  if (style == Style::Brief) {
    if (offset != 0) text += fmt::format("{:+}", offset);
    return address.relative_to ? text + "-" + global_name(module, address.relative_to) : text;
  }
  const std::string own_type = pointer_type(module.globals[address.global].address_space);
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
                       pointer_type(module.globals[address.relative_to].address_space),
                       global_name(module, address.relative_to));
  }
  return address.type == types::i64 ? text : fmt::format("trunc (i64 {} to {})", text, type);
}

std::string in_braces(const std::string& members, bool packed) {
  const std::string text = members.empty() ? "{}" : "{ " + members + " }";
  return packed ? "<" + text + ">" : text;
}

std::string spell_aggregate(const Module& module, const Constant& aggregate, Style style) {
  const std::string members =
      comma_separated(module.constants.elements(aggregate), [&](ValueId id) {
        return style == Style::Brief ? spell_constant(module, id, style)
                                     : spell_typed_constant(module, id, style);
      });
  const Type& type = module.types[aggregate.type];
  if (type.kind == TypeKind::Struct) return in_braces(members, type.packed);
  return type.kind == TypeKind::Vector ? "<" + members + ">" : "[" + members + "]";
}

std::string spell_flags(const Module& module, const Attributes& attributes) {
  std::string text;
  for (std::size_t at = 0; at < std::size(attribute_names); ++at) {
    const auto attribute = static_cast<Attribute>(at);
    if (!attributes.has(attribute)) continue;
    text += ' ';
    text += attribute == Attribute::NoCapture ? "captures(none)" : attribute_names[at];
    if (attribute == Attribute::ByVal || attribute == Attribute::StructReturn) {
      text += "(" + print_type(module, attributes.pointee) + ")";
    }
  }
  return text;
}

std::string spell_memory(const MemoryEffects& memory) {
  if (memory == MemoryEffects{}) return "";
  std::string text = fmt::format(" memory({}", spell(access_names, memory.other));
  if (memory.arguments != memory.other) {
    text += fmt::format(", argmem: {}", spell(access_names, memory.arguments));
  }
  if (memory.inaccessible != memory.other) {
    text += fmt::format(", inaccessiblemem: {}", spell(access_names, memory.inaccessible));
  }
  return text + ")";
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
      !name.empty() && !is_digit(name[0]) && std::all_of(name.begin(), name.end(), is_name_letter);
  const bool is_quoted_numeral =
      name.starts_with('"') && name.ends_with('"') && is_numeral(name.substr(1, name.size() - 2));
  return is_bare || is_numeral(name) || is_quoted_numeral ? std::string(name) : in_quotes(name);
}

std::string spell_struct_body(const Module& module, const Type& type, Style style) {
  if (type.opaque) return "opaque";
  return in_braces(
      comma_separated(type.members, [&](TypeId id) { return spell_type(module, id, style); }),
      type.packed);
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
    case TypeKind::Pointer:
      return style == Style::Brief && type.is_reference() ? "ref"
                                                          : pointer_type(type.address_space);
    case TypeKind::Vector: return fmt::format("<{} x {}>", type.count, inner(type.element));
    case TypeKind::Array: return fmt::format("[{} x {}]", type.count, inner(type.element));
    case TypeKind::Struct:
      return type.name.empty() ? spell_struct_body(module, type, style)
                               : "%" + spell_name(type.name);
    case TypeKind::Function: break;
  }
  const std::string_view rest = !type.variadic ? "" : type.members.empty() ? "..." : ", ...";
  return fmt::format("{} ({}{})", inner(type.element), comma_separated(type.members, inner), rest);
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

std::string spell_convention(CallingConvention convention) {
  if (convention == CallingConvention::C) return "";
  return convention == CallingConvention::Fast ? " fastcc" : " coldcc";
}

std::string spell_linkage(const Global& global) {
  std::string text;
  const bool is_bare_variable = global.kind == GlobalKind::Variable && !global.initializer;
  if (global.linkage != Linkage::External || is_bare_variable) {
    text += fmt::format(" {}", spell(linkage_names, global.linkage));
  }
  if (global.visibility != Visibility::Default) {
    text += fmt::format(" {}", spell(visibility_names, global.visibility));
  }
  return text;
}

std::string spell_value_attributes(const Module& module, const Attributes& attributes) {
  std::string text = spell_flags(module, attributes);
  if (attributes.memory.arguments != Access::ReadWrite) {
    text += fmt::format(" {}", spell(access_attribute_names, attributes.memory.arguments));
  }
  if (attributes.alignment != 0) text += fmt::format(" align {}", attributes.alignment);
  if (attributes.dereferenceable != 0) {
    text += fmt::format(" dereferenceable({})", attributes.dereferenceable);
  }
  return text;
}

std::string spell_function_attributes(const Module& module, const AttributeList& list) {
  std::string text = spell_flags(module, list.function) + spell_memory(list.function.memory);
  if (list.statepoint_id) text += fmt::format(R"( "statepoint-id"="{}")", *list.statepoint_id);
  if (list.patch_bytes)
    text += fmt::format(R"( "statepoint-num-patch-bytes"="{}")", *list.patch_bytes);
  return text;
}

std::string spell_prototype(const Module& module, GlobalId function,
                            std::span<const std::string> parameter_names, Style style) {
  const Global& global = module.globals[function];
  const Type& signature = module.types[global.type];
  const bool is_brief = style == Style::Brief;
  const AttributeList& attributes =
      module.attribute_lists[is_brief ? no_attributes : global.attributes];
  std::vector<std::string> parameters;
  for (std::size_t at = 0; at < signature.members.size(); ++at) {
    parameters.push_back(spell_type(module, signature.members[at], style) +
                         spell_value_attributes(module, attributes.parameter(at)));
    if (!parameter_names.empty()) parameters.back() += " " + parameter_names[at];
  }
  if (signature.variadic) parameters.emplace_back("...");
  std::string text = is_brief ? "" : spell_linkage(global) + spell_convention(global.convention);
  text += fmt::format("{} {} {}({})", spell_value_attributes(module, attributes.result),
                      spell_type(module, signature.element, style), global_name(module, function),
                      fmt::join(parameters, ", "));
  if (is_brief) return text;
  if (global.address_space != 0) text += fmt::format(" addrspace({})", global.address_space);
  text += spell_function_attributes(module, attributes);
  // A collector must be able to walk every frame, and LLVM gives a `nounwind` one no table unasked.
  if (global.body && attributes.function.has(Attribute::NoUnwind)) text += " uwtable";
  if (!global.section.empty()) text += " section " + in_quotes(global.section);
  if (global.alignment != 0) text += fmt::format(" align {}", global.alignment);
  return text;
}

std::string print_type(const Module& module, TypeId type) {
  return spell_type(module, type, Style::Llvm);
}

std::string print_constant(const Module& module, ValueId constant) {
  return spell_constant(module, constant, Style::Llvm);
}

std::string global_name(const Module& module, GlobalId global) {
  return "@" + spell_name(module.globals[global].name);
}

}  // namespace rootwalk::ir
