#include "ir/print/prototypes.h"

#include <fmt/core.h>

#include "ir/print/quoting.h"
#include "ir/print/types.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

std::string spell_flags(const Module& module, const Attributes& attributes) {
  std::string text;
  for (std::size_t at = 0; at < std::size(attribute_names); ++at) {
    const auto attribute = static_cast<Attribute>(at);
    if (!attributes.has(attribute) || attribute_names[at].empty()) continue;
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

std::string spell_convention(CallingConvention convention) {
  switch (convention) {
    case CallingConvention::C: break;
    case CallingConvention::Fast: return " fastcc";
    case CallingConvention::Cold: return " coldcc";
    case CallingConvention::Tail: return " tailcc";
  }
  return "";
}

std::string spell_comdat(std::string_view name) { return "$" + in_quotes(name); }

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
  if (list.patch_bytes) {
    text += fmt::format(R"( "statepoint-num-patch-bytes"="{}")", *list.patch_bytes);
  }
  return text;
}

std::string spell_prototype(const Module& module, GlobalId function,
                            std::span<const std::string> parameter_names, Style style) {
  const Global& global = module.globals[function];
  const Type& signature = module.types[global.type];
  const bool is_brief = style == Style::Brief;
  const AttributeList& attributes =
      module.attribute_lists[is_brief ? no_attributes : global.attributes];
  std::string parameters;
  for (std::size_t at = 0; at < signature.members.size(); ++at) {
    append(parameters, spell_type(module, signature.members[at], style) +
                           spell_value_attributes(module, attributes.parameter(at)));
    if (!parameter_names.empty()) parameters += " " + parameter_names[at];
  }
  if (signature.variadic) append(parameters, "...");
  std::string text = is_brief ? "" : spell_linkage(global) + spell_convention(global.convention);
  text += fmt::format("{} {} {}({})", spell_value_attributes(module, attributes.result),
                      spell_type(module, signature.element, style), global_name(module, function),
                      parameters);
  if (is_brief) return text;
  text += spell_address_space(global.address_space);
  text += spell_function_attributes(module, attributes);
  // A collector must be able to walk every frame, and LLVM gives a `nounwind` one no table unasked.
  if (global.body && attributes.function.has(Attribute::NoUnwind)) text += " uwtable";
  if (!global.section.empty()) text += " section " + in_quotes(global.section);
  if (!global.comdat.empty()) text += " comdat(" + spell_comdat(global.comdat) + ")";
  if (global.alignment != 0) text += fmt::format(" align {}", global.alignment);
  return text;
}

}  // namespace rootwalk::ir
