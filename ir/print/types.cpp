#include "ir/print/types.h"

#include <fmt/core.h>

#include <string_view>

#include "ir/print/quoting.h"
#include "ir/prose.h"

namespace rootwalk::ir {

std::string spell_address_space(std::uint32_t space) {
  return space == 0 ? "" : fmt::format(" addrspace({})", space);
}

std::string in_braces(const std::string& members, const Type& structure) {
  const std::string text = members.empty() ? "{}" : "{ " + members + " }";
  return structure.packed ? "<" + text + ">" : text;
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

}  // namespace rootwalk::ir
