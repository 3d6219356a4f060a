// Instructions and functions as text. There is one case for each form (ir/opcode.h).
//
// The brief style is mostly LLVM's, less the operands' types, the flags and the metadata. The two
// differ most for statepoints. In the IR a statepoint, gc.result and gc.relocate are instructions,
// and the brief style shows them so:
//
//     %token = statepoint @f(%x) live(%p)
//     %p.relocated = relocate %token (%p, %p)
//
// LLVM's text has them as calls of intrinsics, with rules of their own about landing pads and
// variadic callees.

#include <algorithm>

#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

// The intrinsic that a statepoint, gc.result or gc.relocate is written as a call of.
std::string gc_intrinsic_name(const Module& module, const Function& function, ValueId id) {
  const Value& value = function[id];
  const std::string_view stem = value.is_call()                    ? statepoint_intrinsic
                                : value.opcode == Opcode::GcResult ? result_intrinsic
                                                                   : relocate_intrinsic;
  const TypeId type =
      value.is_call() ? module.type_of(function, function.operands(id)[0]) : value.type;
  return "@" + spell_name(fmt::format("{}.{}", stem, mangle(module, type)));
}

bool is_landing_pad(const Function& function, ValueId value) {
  return value.is_local() && function[value].opcode == Opcode::LandingPad;
}

// LLVM wants a relocate's landing pad to be a token, and a function's pads to have one type. So if
// any pad has a relocate, all are written as tokens.
bool has_token_pads(const Function& function) {
  for (const ValueId id : function.values.ids()) {
    const Value& value = function[id];
    if (!value.block) continue;
    if (value.opcode == Opcode::LandingPad && value.type == types::token) return true;
    if (value.opcode == Opcode::GcRelocate && is_landing_pad(function, function.operands(id)[0])) {
      return true;
    }
  }
  return false;
}

bool uses_exception(const Function& function, ValueId id) {
  if (function[id].opcode == Opcode::GcRelocate) return false;
  return function[id].opcode == Opcode::Resume ||
         std::ranges::any_of(function.operands(id),
                             [&](ValueId operand) { return is_landing_pad(function, operand); });
}

bool is_variadic_with_result(const Type& signature) {
  return signature.variadic && signature.element != types::void_type;
}

}  // namespace

class FunctionPrinter::InstructionWriter {
 public:
  InstructionWriter(const FunctionPrinter& printer, ValueId id, Style style)
      : printer_(printer),
        module_(printer.module_),
        function_(printer.function_),
        id_(id),
        value_(function_[id]),
        operands_(function_.operands(id)),
        targets_(function_.targets(id)),
        style_(style) {}

  std::string text() const {
    const std::string result = value_.type == types::void_type ? "" : bare(id_) + " = ";
    return result + operation() + exact(trailer());
  }

 private:
  bool is_brief() const { return style_ == Style::Brief; }
  // Text that the brief style leaves out.
  std::string exact(const std::string& text) const { return is_brief() ? "" : text; }
  std::string type(TypeId id) const { return spell_type(module_, id, style_); }
  TypeId type_of(ValueId id) const { return module_.type_of(function_, id); }
  std::string bare(ValueId id) const {
    return id.is_local() ? printer_.names_.values[id] : spell_constant(module_, id, style_);
  }
  std::string typed(ValueId id) const { return exact(type(type_of(id)) + " ") + bare(id); }
  std::string typed(std::span<const ValueId> ids) const {
    return comma_separated(ids, [&](ValueId id) { return typed(id); });
  }
  const std::string& target(std::size_t at) const { return printer_.names_.blocks[targets_[at]]; }
  std::string label(std::size_t at) const { return exact("label ") + target(at); }

  std::string operation() const {
    switch (value_.form()) {
      case Form::Parameter: return plain(type(value_.type));
      case Form::Unary:
      case Form::Select:
      case Form::Freeze:
      case Form::Store:
      case Form::CmpXchg:
      case Form::ExtractElement:
      case Form::InsertElement:
      case Form::ShuffleVector:
      case Form::Resume:
      case Form::Unreachable: return plain(typed(operands_));
      case Form::Binary: return plain(operand_pair());
      case Form::Cast: return plain(typed(operands_[0]) + " to " + type(value_.type));
      case Form::Compare:
        return plain(fmt::format("{} {}", info(value_.predicate).name, operand_pair()));
      case Form::Phi: return plain(exact(type(value_.type) + " ") + phi_inputs());
      case Form::Alloca: return plain(type(value_.element_type) + count_unless_one());
      case Form::Load: return plain(type(value_.type) + ", " + typed(operands_));
      case Form::Fence: return plain(info(value_.ordering).name);
      case Form::AtomicRmw:
        return plain(fmt::format("{} {}", info(value_.update).name, typed(operands_)));
      case Form::GetElementPtr: return plain(type(value_.element_type) + ", " + typed(operands_));
      case Form::ExtractValue: return plain(with_indices_from(1));
      case Form::InsertValue: return plain(with_indices_from(2));
      case Form::Call: return (is_brief() ? brief_call() : call()) + invoke_targets();
      case Form::GcResult: return gc_result();
      case Form::GcRelocate: return gc_relocate();
      case Form::LandingPad: return plain(clauses());
      case Form::Jump: return plain(label(0));
      case Form::Branch:
        return plain(fmt::format("{}, {}, {}", typed(operands_), label(0), label(1)));
      case Form::Switch:
        return plain(fmt::format("{}, {} [{} ]", typed(operands_[0]), label(0), cases()));
      case Form::Return: return plain(operands_.empty() ? exact("void") : typed(operands_));
    }
    return {};
  }

  // The opcode, its flags, and then the rest.
  std::string plain(std::string_view rest) const {
    return fmt::format("{}{}{}{}", info(value_.opcode).name, exact(flags()),
                       rest.empty() ? "" : " ", rest);
  }

  std::string flags() const {
    const OpcodeInfo& row = info(value_.opcode);
    std::string text;
    const bool is_access = row.form == Form::Load || row.form == Form::Store;
    if (is_atomic(value_.ordering) && is_access) text += " atomic";
    if (value_.is_volatile) text += " volatile";
    if (value_.in_bounds && row.has(OpcodeInfo::inbounds)) text += " inbounds";
    if (value_.no_unsigned_wrap && row.has(OpcodeInfo::nuw)) text += " nuw";
    if (value_.no_signed_wrap && row.has(OpcodeInfo::nsw)) text += " nsw";
    if (value_.exact && row.has(OpcodeInfo::exact)) text += " exact";
    if (value_.disjoint && row.has(OpcodeInfo::disjoint)) text += " disjoint";
    return text;
  }

  std::string operand_pair() const { return typed(operands_[0]) + ", " + bare(operands_[1]); }

  std::string count_unless_one() const {
    const bool is_one =
        is_number(module_, operands_[0]) && module_.constants[operands_[0]].low == 1;
    return is_one ? "" : ", " + typed(operands_);
  }

  std::string with_indices_from(std::size_t first) const {
    return typed(operands_.first(first)) + ", " +
           comma_separated(operands_.subspan(first), [&](ValueId id) { return bare(id); });
  }

  std::string phi_inputs() const {
    std::size_t at = 0;
    const std::string space = exact(" ");
    return comma_separated(operands_, [&](ValueId input) {
      return fmt::format("[{0}{1}, {2}{0}]", space, bare(input), target(at++));
    });
  }

  std::string clauses() const {
    std::string text = type(printer_.has_token_pads_ && !is_brief() ? types::token : value_.type);
    if (value_.is_cleanup) text += " cleanup";
    for (const ValueId clause : operands_) {
      text += module_.types[type_of(clause)].is_aggregate() ? " filter " : " catch ";
      text += typed(clause);
    }
    return text;
  }

  std::string cases() const {
    std::string text;
    for (std::size_t at = 1; at < operands_.size(); ++at) {
      text += fmt::format(" {}{} {}", typed(operands_[at]), is_brief() ? ":" : ",", label(at));
    }
    return text;
  }

  // `, align 8, !tbaa !5`
  std::string trailer() const {
    std::string text;
    if (info(value_.opcode).has(OpcodeInfo::align)) {
      for (const Ordering ordering : {value_.ordering, value_.failure_ordering}) {
        if (is_atomic(ordering)) text += fmt::format(" {}", info(ordering).name);
      }
      text += fmt::format(", align {}", value_.alignment());
    }
    const Annotations annotations = printed_annotations(module_, function_, id_);
    for (const AnnotationKind& kind : annotation_kinds) {
      const MetadataId node = annotations.*kind.field;
      if (node) text += fmt::format(", !{} !{}", kind.name, node.index);
    }
    return text;
  }

  std::string arguments() const {
    const Call& call = function_.call(id_);
    std::size_t at = 0;
    // Deopt values with no bundle are written as arguments: see Call.
    const std::uint32_t count = call.argument_count + (call.has_deopt ? 0 : call.deopt_count);
    return comma_separated(operands_.subspan(1, count), [&](ValueId argument) {
      Attributes attributes = module_.attribute_lists[call.attributes].parameter(at++);
      if (call.is_statepoint) attributes.remove(Attribute::Returned);  // It returns a token.
      return exact(type(type_of(argument)) + spell_value_attributes(module_, attributes) + " ") +
             bare(argument);
    });
  }

  std::string bundles() const {
    const Call& call = function_.call(id_);
    const CallOperands parts = function_.call_operands(id_);
    std::string text;
    const auto add = [&](std::string_view tag, std::string_view brief_tag,
                         std::span<const ValueId> values) {
      if (is_brief()) {
        text += fmt::format(" {}({})", brief_tag, typed(values));
      } else {
        append(text, fmt::format("\"{}\"({})", tag, typed(values)));
      }
    };
    if (call.has_deopt) add("deopt", "deopt", parts.deopt);
    if (call.has_transition) add("gc-transition", "transition", parts.transition);
    if (!parts.live.empty() || (is_brief() && call.is_statepoint)) {
      add("gc-live", "live", parts.live);
    }
    return is_brief() || text.empty() ? text : " [ " + text + " ]";
  }

  std::string brief_call() const {
    const bool is_statepoint = function_.is_statepoint(id_);
    return fmt::format("{} {}({}){}", is_statepoint ? "statepoint" : info(value_.opcode).name,
                       bare(operands_[0]), arguments(), bundles());
  }

  std::string call() const {
    const Call& call = function_.call(id_);
    const ValueId callee = operands_[0];
    AttributeList attributes = module_.attribute_lists[call.attributes];
    std::string text(info(value_.opcode).name);
    if (call.tail != TailMarker::None && value_.opcode == Opcode::Call) {
      const TailMarker written = call.tail == TailMarker::Guaranteed ? TailMarker::Tail : call.tail;
      text = fmt::format("{} call", tail_marker_names[written]);
    }
    text += spell_convention(call.convention);
    if (call.is_statepoint) {
      attributes.function.memory = {};  // A collection reads and writes everything.
      const std::string pointer = type(type_of(callee));
      text += fmt::format(
          " token (i64, i32, {0}, i32, i32, ...) {1}(i64 {2}, i32 {3}, {0} elementtype({4}) {5}, "
          "i32 {6}, i32 {7}, {8}{9}i32 0, i32 0)",
          pointer, gc_intrinsic_name(module_, function_, id_), static_cast<std::int64_t>(call.id),
          call.patch_bytes, type(call.signature), bare(callee), call.argument_count, call.flags,
          arguments(), call.argument_count == 0 ? "" : ", ");
    } else {
      text += spell_value_attributes(module_, attributes.result);
      text += spell_address_space(module_.types[type_of(callee)].address_space);
      text += fmt::format(
          " {} {}({})", type(module_.types[call.signature].variadic ? call.signature : value_.type),
          bare(callee), arguments());
    }
    return text + spell_function_attributes(module_, attributes) + bundles();
  }

  std::string invoke_targets() const {
    return targets_.empty() ? "" : fmt::format(" to {} unwind {}", label(0), label(1));
  }

  // `(%base, %derived)`, or the indices if the statepoint is not there.
  std::string relocated_pair() const {
    const ValueId token = operands_[0];
    const ValueId statepoint = token.is_local() ? printer_.statepoints_[token] : ValueId{};
    const auto live =
        statepoint ? function_.call_operands(statepoint).live : std::span<const ValueId>{};
    const auto name = [&](std::uint32_t at) {
      return at < live.size() ? bare(live[at]) : std::to_string(at);
    };
    return fmt::format("({}, {})", name(value_.base_index), name(value_.derived_index));
  }

  std::string gc_relocate() const {
    const std::string token = bare(operands_[0]);
    if (is_brief()) return fmt::format("relocate {} {}", token, relocated_pair());
    return fmt::format("call coldcc {} {}(token {}, i32 {}, i32 {}) ; {}", type(value_.type),
                       gc_intrinsic_name(module_, function_, id_), token, value_.base_index,
                       value_.derived_index, relocated_pair());
  }

  // The attributes of the wrapped call's result are written here.
  std::string gc_result() const {
    const ValueId token = operands_[0];
    if (is_brief()) return "result " + bare(token);
    const bool has_call = token.is_local() && function_[token].is_call();
    const AttributeListId attributes = has_call ? function_.call(token).attributes : no_attributes;
    return fmt::format("call{} {} {}(token {})",
                       spell_value_attributes(module_, module_.attribute_lists[attributes].result),
                       type(value_.type), gc_intrinsic_name(module_, function_, id_), bare(token));
  }

  const FunctionPrinter& printer_;
  const Module& module_;
  const Function& function_;
  ValueId id_;
  const Value& value_;
  std::span<const ValueId> operands_;
  std::span<const BlockId> targets_;
  Style style_;
};

FunctionPrinter::FunctionPrinter(const Module& module, const Function& function)
    : module_(module),
      function_(function),
      names_(choose_names(module, function)),
      statepoints_(statepoints_of_tokens(function)),
      has_token_pads_(has_token_pads(function)) {}

std::string FunctionPrinter::name(ValueId value) const {
  return value.is_local() ? names_.values[value] : print_constant(module_, value);
}

std::string FunctionPrinter::name(BlockId block) const { return names_.blocks[block]; }

std::string FunctionPrinter::header(Style style) const {
  const std::span<const std::string> names(names_.values.begin(), function_.parameter_count);
  std::string text = "define" + spell_prototype(module_, function_.global, names, style);
  if (style == Style::Brief) return text;
  if (!function_.gc.empty()) text += " gc " + in_quotes(function_.gc);
  if (function_.personality) {
    text += " personality " + spell_typed_constant(module_, function_.personality, style);
  }
  return text;
}

std::string FunctionPrinter::instruction(ValueId value, Style style) const {
  return InstructionWriter(*this, value, style).text();
}

std::string FunctionPrinter::text(Style style) const {
  std::string text = header(style) + " {\n";
  for (const BlockId block : function_.layout) {
    if (block != function_.layout.front()) text += '\n';
    text += name(block).substr(1) + ":\n";
    for (const ValueId id : function_.blocks[block].instructions) {
      text += "  " + instruction(id, style) + "\n";
    }
  }
  return text + "}\n";
}

Annotations printed_annotations(const Module& module, const Function& function, ValueId id) {
  const Value& value = function[id];
  if (!value.annotations) return {};
  Annotations annotations = module.annotations[value.annotations];
  const Opcode opcode = value.opcode;
  if (opcode == Opcode::Branch || opcode == Opcode::Switch || opcode == Opcode::Select) {
    return {.branch_weights = annotations.branch_weights};
  }
  annotations.branch_weights = {};
  const bool is_plain_call = opcode == Opcode::Call && !function.is_statepoint(id);
  return opcode == Opcode::Load || opcode == Opcode::Store || is_plain_call ? annotations
                                                                            : Annotations{};
}

std::string gc_intrinsic_declaration(const Module& module, const Function& function, ValueId id) {
  std::string parameters;
  if (function.is_statepoint(id)) {
    const TypeId callee = module.type_of(function, function.operands(id)[0]);
    parameters = fmt::format("i64, i32, {}, i32, i32, ...", print_type(module, callee));
  } else if (function[id].opcode == Opcode::GcResult) {
    parameters = "token";
  } else if (function[id].opcode == Opcode::GcRelocate) {
    parameters = "token, i32, i32";
  } else {
    return "";
  }
  return fmt::format("declare {} {}({})", print_type(module, function[id].type),
                     gc_intrinsic_name(module, function, id), parameters);
}

void require_llvm_spelling(const Module& module, const Function& function) {
  const auto refuse = [&](ValueId id, std::string_view what) {
    fail_at(function[id].position,
            "unsupported in LLVM's text: {}; 'run' and 'build' can still compile it", what);
  };
  const bool token_pads = has_token_pads(function);
  for (const BlockId block : function.layout) {
    for (const ValueId id : function.blocks[block].instructions) {
      if (function.is_statepoint(id) &&
          is_variadic_with_result(module.types[function.call(id).signature])) {
        refuse(id, "a statepoint for a variadic call with a result");
      }
      if (token_pads && uses_exception(function, id)) {
        refuse(id,
               "this uses an exception, but landing pads must be tokens where references are "
               "relocated on an unwind edge");
      }
    }
  }
}

}  // namespace rootwalk::ir
