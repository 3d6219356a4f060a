// A whole module: its globals in the order of the input, then what its functions turned out to
// need, which is the declarations of the gc intrinsics and the metadata that is still attached.

#include <algorithm>
#include <set>
#include <utility>

#include "ir/fail.h"
#include "ir/text/print_function.h"
#include "ir/text/spelling.h"
#include "ir/text/writing.h"

namespace rootwalk::ir {
namespace {

class ModuleWriter {
 public:
  explicit ModuleWriter(const Module& module)
      : module_(module), is_needed_(module.metadata.size()) {}

  std::string text();

 private:
  // Entries of one kind that fit on a line stand together; anything else gets a blank line.
  enum class Paragraph : std::uint8_t { Target, Type, Variable, Declaration, Definition, Metadata };

  void add(Paragraph paragraph, const std::string& text);
  void add_variable_or_alias(GlobalId id);
  void add_definition(const Function& function);
  void require_spelling(const Function& function, ValueId id, bool token_pads) const;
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
  if (!text_.empty() && (paragraph != paragraph_ || paragraph == Paragraph::Definition))
    text_ += '\n';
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
    if (global.address_space != 0) text += fmt::format(" addrspace({})", global.address_space);
    text += (global.is_constant ? " constant " : " global ") + type;
    if (global.initializer) text += " " + print_constant(module_, global.initializer);
    if (!global.section.empty()) text += ", section " + in_quotes(global.section);
    if (global.alignment != 0) text += fmt::format(", align {}", global.alignment);
  }
  add(Paragraph::Variable, text);
}

void ModuleWriter::require_spelling(const Function& function, ValueId id, bool token_pads) const {
  const Value& value = function[id];
  constexpr std::string_view advice = "; 'run' and 'build' can still compile it";
  if (function.is_statepoint(id)) {
    const Type& signature = module_.types[function.call(id).signature];
    if (signature.variadic && signature.element != types::void_type) {
      fail_at(value.position,
              "unsupported in LLVM's text: a statepoint for a variadic call with a result{}",
              advice);
    }
  }
  if (!token_pads || value.opcode == Opcode::GcRelocate) return;
  bool uses_exception = value.opcode == Opcode::Resume;
  for (const ValueId operand : function.operands(id)) {
    uses_exception |= operand.is_local() && function[operand].opcode == Opcode::LandingPad;
  }
  if (uses_exception) {
    fail_at(value.position,
            "unsupported in LLVM's text: this uses an exception, but landing pads must be tokens "
            "where references are relocated on an unwind edge{}",
            advice);
  }
}

void ModuleWriter::note_needs(const Function& function, ValueId id) {
  const Value& value = function[id];
  const auto declare = [&](std::string_view parameters) {
    gc_declarations_.insert(fmt::format("declare {} {}({})", print_type(module_, value.type),
                                        gc_intrinsic_name(module_, function, id), parameters));
  };
  if (function.is_statepoint(id)) {
    const TypeId callee = module_.type_of(function, function.operands(id)[0]);
    declare(fmt::format("i64, i32, {}, i32, i32, ...", print_type(module_, callee)));
  }
  if (value.opcode == Opcode::GcResult) declare("token");
  if (value.opcode == Opcode::GcRelocate) declare("token, i32, i32");
  const Annotations annotations = printed_annotations(module_, function, id);
  for (const AnnotationKind& kind : annotation_kinds) need(annotations.*kind.field);
}

void ModuleWriter::add_definition(const Function& function) {
  const bool token_pads = has_token_pads(function);
  for (const BlockId block : function.layout) {
    for (const ValueId id : function.blocks[block].instructions) {
      require_spelling(function, id, token_pads);
      note_needs(function, id);
    }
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
  if (!module_.triple.empty())
    add(Paragraph::Target, "target triple = " + in_quotes(module_.triple));
  for (const TypeId id : module_.types.ids()) {
    if (module_.types[id].name.empty()) continue;
    add(Paragraph::Type, print_type(module_, id) + " = type " +
                             spell_struct_body(module_, module_.types[id], Style::Llvm));
  }

  std::vector<std::pair<Position, GlobalId>> order;
  for (const GlobalId id : module_.globals.ids())
    order.emplace_back(module_.globals[id].position, id);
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
