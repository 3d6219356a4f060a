// A whole module as text: its globals in the order of the input, each with its linkage and
// attributes. Last comes what the functions turned out to need, which is the declarations of the gc
// intrinsics and the metadata that is still attached to something.

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

std::string spell_comdat(std::string_view name) { return "$" + in_quotes(name); }

std::string spell_linkage(const Global& global) {
  std::string text;
  const bool is_bare_variable = global.kind == GlobalKind::Variable && !global.initializer;
  if (global.linkage != Linkage::External || is_bare_variable) {
    text += fmt::format(" {}", linkage_names[global.linkage]);
  }
  if (global.visibility != Visibility::Default) {
    text += fmt::format(" {}", visibility_names[global.visibility]);
  }
  if (global.is_thread_local) text += " thread_local";
  return text;
}

std::string spell_flags(const Module& module, const Attributes& attributes) {
  std::string text;
  for (const Attribute attribute : attribute_names.keys()) {
    if (!attributes.has(attribute) || attribute_names[attribute].empty()) continue;
    text += ' ';
    text += attribute == Attribute::NoCapture ? "captures(none)" : attribute_names[attribute];
    if (attribute == Attribute::ByVal || attribute == Attribute::StructReturn) {
      text += "(" + print_type(module, attributes.pointee) + ")";
    }
  }
  return text;
}

std::string spell_memory(const MemoryEffects& memory) {
  if (memory == MemoryEffects{}) return "";
  std::string text = fmt::format(" memory({}", access_names[memory.other]);
  if (memory.arguments != memory.other) {
    text += fmt::format(", argmem: {}", access_names[memory.arguments]);
  }
  if (memory.inaccessible != memory.other) {
    text += fmt::format(", inaccessiblemem: {}", access_names[memory.inaccessible]);
  }
  return text + ")";
}

class ModuleWriter {
 public:
  explicit ModuleWriter(const Module& module)
      : module_(module), is_needed_(module.metadata.size()) {}

  std::string text() {
    if (!module_.data_layout.empty()) {
      add(Paragraph::Target, "target datalayout = " + in_quotes(module_.data_layout));
    }
    if (!module_.triple.empty()) {
      add(Paragraph::Target, "target triple = " + in_quotes(module_.triple));
    }
    if (module_.stack_map_linkage != Linkage::Internal) {
      const bool is_weak = module_.stack_map_linkage == Linkage::Weak;
      add(Paragraph::Target,
          fmt::format("module asm \"{} {}\"", is_weak ? ".weak" : ".globl", stack_map_symbol));
    }
    for (const TypeId id : module_.types.ids()) {
      if (module_.types[id].name.empty()) continue;
      add(Paragraph::Type, print_type(module_, id) + " = type " +
                               spell_struct_body(module_, module_.types[id], Style::Llvm));
    }

    std::set<std::string_view> comdats;
    for (const Global& global : module_.globals) {
      if (global.comdat.empty() || !comdats.insert(global.comdat).second) continue;
      add(Paragraph::Comdat, spell_comdat(global.comdat) + " = comdat any");
    }

    std::vector<std::pair<Position, GlobalId>> order;
    for (const GlobalId id : module_.globals.ids()) {
      order.emplace_back(module_.globals[id].position, id);
    }
    std::sort(order.begin(), order.end());
    for (const auto& [position, id] : order) {
      const Global& global = module_.globals[id];
      if (global.kind != GlobalKind::Function) {
        add_variable_or_alias(id);
      } else if (global.body) {
        add_definition(module_.functions[global.body]);
      } else {
        add(Paragraph::Declaration, "declare" + spell_prototype(module_, id, {}, Style::Llvm));
      }
    }
    for (const std::string& declaration : gc_declarations_) {
      add(Paragraph::Declaration, declaration);
    }
    add_metadata();
    return std::move(text_);
  }

 private:
  // Entries of one kind that fit on a line stand together; anything else gets a blank line.
  enum class Paragraph : std::uint8_t {
    Target,
    Type,
    Comdat,
    Variable,
    Declaration,
    Definition,
    Metadata
  };

  void add(Paragraph paragraph, const std::string& text) {
    const bool stands_apart = paragraph != paragraph_ || paragraph == Paragraph::Definition;
    if (stands_apart && !text_.empty()) text_ += '\n';
    paragraph_ = paragraph;
    text_ += text;
    if (!text.ends_with('\n')) text_ += '\n';
  }

  void add_variable_or_alias(GlobalId id) {
    const Global& global = module_.globals[id];
    const std::string type = print_type(module_, global.type);
    std::string text = global_name(module_, id) + " =" + spell_linkage(global);
    if (global.kind == GlobalKind::Alias) {
      // LLVM wants an expression here without its type.
      const std::string target = print_constant(module_, global.initializer);
      text += fmt::format(" alias {}, {}", type,
                          target.starts_with('@')
                              ? spell_typed_constant(module_, global.initializer, Style::Llvm)
                              : target);
    } else {
      text += spell_address_space(global.address_space);
      text += (global.is_constant ? " constant " : " global ") + type;
      if (global.initializer) text += " " + print_constant(module_, global.initializer);
      if (!global.section.empty()) text += ", section " + in_quotes(global.section);
      if (!global.comdat.empty()) text += ", comdat(" + spell_comdat(global.comdat) + ")";
      if (global.alignment != 0) text += fmt::format(", align {}", global.alignment);
    }
    add(Paragraph::Variable, text);
  }

  void add_definition(const Function& function) {
    require_llvm_spelling(module_, function);
    for (const BlockId block : function.layout) {
      for (const ValueId id : function.blocks[block].instructions) note_needs(function, id);
    }
    add(Paragraph::Definition, FunctionPrinter(module_, function).text(Style::Llvm));
  }

  void note_needs(const Function& function, ValueId id) {
    std::string declaration = gc_intrinsic_declaration(module_, function, id);
    if (!declaration.empty()) gc_declarations_.insert(std::move(declaration));
    const Annotations annotations = printed_annotations(module_, function, id);
    for (const AnnotationKind& kind : annotation_kinds) need(annotations.*kind.field);
  }

  void need(MetadataId node) {
    if (node && !std::exchange(is_needed_[node], true)) needed_.push_back(node);
  }

  void add_metadata() {
    // Printing a node may need more.
    for (std::size_t next = 0; next < needed_.size();) {
      const MetadataId id = needed_[next++];
      const MetadataNode& node = module_.metadata[id];
      const std::string operands =
          comma_separated(node.operands, [&](const MetadataOperand& operand) {
            need(operand.node);
            if (operand.node) return fmt::format("!{}", operand.node.index);
            if (operand.constant) {
              return spell_typed_constant(module_, operand.constant, Style::Llvm);
            }
            return operand.string ? "!" + in_quotes(*operand.string) : "null";
          });
      add(Paragraph::Metadata,
          fmt::format("!{} = {}!{{{}}}", id.index, node.distinct ? "distinct " : "", operands));
    }
  }

  const Module& module_;
  std::string text_;
  Paragraph paragraph_ = Paragraph::Target;
  std::set<std::string> gc_declarations_;
  Table<MetadataId, std::uint8_t> is_needed_;
  std::vector<MetadataId> needed_;
};

}  // namespace

std::string spell_convention(CallingConvention convention) {
  switch (convention) {
    case CallingConvention::C: break;
    case CallingConvention::Fast: return " fastcc";
    case CallingConvention::Cold: return " coldcc";
    case CallingConvention::Tail: return " tailcc";
    case CallingConvention::Kernel: return " ptx_kernel";
  }
  return "";
}

std::string spell_value_attributes(const Module& module, const Attributes& attributes) {
  std::string text = spell_flags(module, attributes);
  if (attributes.memory.arguments != Access::ReadWrite) {
    text += fmt::format(" {}", access_attribute_names[attributes.memory.arguments]);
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

std::string print(const Module& module) { return ModuleWriter(module).text(); }

}  // namespace rootwalk::ir
