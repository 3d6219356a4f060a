// A whole module: its globals in the order of the input, then what its functions turned out to
// need, which is the declarations of the gc intrinsics and the metadata that is still attached.

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ir/print/constants.h"
#include "ir/print/instructions.h"
#include "ir/print/prototypes.h"
#include "ir/print/quoting.h"
#include "ir/print/statepoints.h"
#include "ir/print/types.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

class ModuleWriter {
 public:
  explicit ModuleWriter(const Module& module)
      : module_(module), is_needed_(module.metadata.size()) {}

  std::string text();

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

  void add(Paragraph paragraph, const std::string& text);
  void add_variable_or_alias(GlobalId id);
  void add_definition(const Function& function);
  void note_needs(const Function& function, ValueId id);
  void need(MetadataId node);
  void add_metadata();

  const Module& module_;
  std::string text_;
  Paragraph paragraph_ = Paragraph::Target;
  std::set<std::string> gc_declarations_;
  Table<MetadataId, std::uint8_t> is_needed_;
  std::vector<MetadataId> needed_;
};

void ModuleWriter::add(Paragraph paragraph, const std::string& text) {
  const bool stands_apart = paragraph != paragraph_ || paragraph == Paragraph::Definition;
  if (stands_apart && !text_.empty()) text_ += '\n';
  paragraph_ = paragraph;
  text_ += text;
  if (!text.ends_with('\n')) text_ += '\n';
}

void ModuleWriter::add_variable_or_alias(GlobalId id) {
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

void ModuleWriter::note_needs(const Function& function, ValueId id) {
  std::string declaration = gc_intrinsic_declaration(module_, function, id);
  if (!declaration.empty()) gc_declarations_.insert(std::move(declaration));
  const Annotations annotations = printed_annotations(module_, function, id);
  for (const AnnotationKind& kind : annotation_kinds) need(annotations.*kind.field);
}

void ModuleWriter::add_definition(const Function& function) {
  require_llvm_spelling(module_, function);
  for (const BlockId block : function.layout) {
    for (const ValueId id : function.blocks[block].instructions) note_needs(function, id);
  }
  add(Paragraph::Definition, FunctionPrinter(module_, function).text(Style::Llvm));
}

void ModuleWriter::need(MetadataId node) {
  if (node && !std::exchange(is_needed_[node], true)) needed_.push_back(node);
}

void ModuleWriter::add_metadata() {
  // Printing a node may need more.
  for (std::size_t next = 0; next < needed_.size();) {
    const MetadataId id = needed_[next++];
    const MetadataNode& node = module_.metadata[id];
    const std::string operands =
        comma_separated(node.operands, [&](const MetadataOperand& operand) {
          need(operand.node);
          if (operand.node) return fmt::format("!{}", operand.node.index);
          if (operand.constant) return spell_typed_constant(module_, operand.constant, Style::Llvm);
          return operand.string ? "!" + in_quotes(*operand.string) : "null";
        });
    add(Paragraph::Metadata,
        fmt::format("!{} = {}!{{{}}}", id.index, node.distinct ? "distinct " : "", operands));
  }
}

std::string ModuleWriter::text() {
  if (!module_.data_layout.empty()) {
    add(Paragraph::Target, "target datalayout = " + in_quotes(module_.data_layout));
  }
  if (!module_.triple.empty()) {
    add(Paragraph::Target, "target triple = " + in_quotes(module_.triple));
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
  for (const std::string& declaration : gc_declarations_) add(Paragraph::Declaration, declaration);
  add_metadata();
  return std::move(text_);
}

}  // namespace

std::string print(const Module& module) { return ModuleWriter(module).text(); }

}  // namespace rootwalk::ir
