#include "ir/print/instructions.h"

#include <fmt/core.h>

#include <span>
#include <string_view>

#include "ir/print/constants.h"
#include "ir/print/prototypes.h"
#include "ir/print/statepoints.h"
#include "ir/print/types.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

class InstructionWriter {
 public:
  InstructionWriter(const PrintContext& context, ValueId id, Style style)
      : context_(context),
        module_(context.module),
        function_(context.function),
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
    return id.is_local() ? context_.names.values[id] : spell_constant(module_, id, style_);
  }
  std::string typed(ValueId id) const { return exact(type(type_of(id)) + " ") + bare(id); }
  std::string typed(std::span<const ValueId> ids) const {
    return comma_separated(ids, [&](ValueId id) { return typed(id); });
  }
  const std::string& target(std::size_t at) const { return context_.names.blocks[targets_[at]]; }
  std::string label(std::size_t at) const { return exact("label ") + target(at); }

  std::string operation() const;
  std::string flags() const;
  std::string operands() const;
  std::string phi_inputs() const;
  std::string clauses() const;
  std::string cases() const;
  std::string trailer() const;
  std::string call() const;
  std::string brief_call() const;
  std::string arguments() const;
  std::string bundles() const;
  std::string projection() const;
  std::string relocated_pair() const;

  const PrintContext& context_;
  const Module& module_;
  const Function& function_;
  ValueId id_;
  const Value& value_;
  std::span<const ValueId> operands_;
  std::span<const BlockId> targets_;
  Style style_;
};

std::string InstructionWriter::operation() const {
  if (value_.opcode == Opcode::Parameter) return "parameter " + type(value_.type);
  if (value_.opcode == Opcode::GcResult || value_.opcode == Opcode::GcRelocate) return projection();
  if (value_.is_call()) {
    const std::string text = is_brief() ? brief_call() : call();
    return targets_.empty() ? text : fmt::format("{} to {} unwind {}", text, label(0), label(1));
  }
  const std::string rest = operands();
  return fmt::format("{}{}{}{}", spell(opcode_names, value_.opcode), exact(flags()),
                     rest.empty() ? "" : " ", rest);
}

std::string InstructionWriter::flags() const {
  const Opcode opcode = value_.opcode;
  const bool is_address = opcode == Opcode::GetElementPtr;
  const bool wraps = (opcode >= Opcode::Add && opcode <= Opcode::Mul) || opcode == Opcode::Shl ||
                     opcode == Opcode::Trunc;
  std::string text;
  if (value_.ordering != Ordering::NotAtomic && opcode != Opcode::Fence) text += " atomic";
  if (value_.is_volatile) text += " volatile";
  if (value_.in_bounds && is_address) text += " inbounds";
  if (value_.no_unsigned_wrap && (wraps || is_address)) text += " nuw";
  if (value_.no_signed_wrap && wraps) text += " nsw";
  if (value_.exact) text += " exact";
  if (value_.disjoint) text += " disjoint";
  return text;
}

std::string InstructionWriter::operands() const {
  if (is_binary(value_.opcode)) return typed(operands_[0]) + ", " + bare(operands_[1]);
  if (is_cast(value_.opcode)) return typed(operands_[0]) + " to " + type(value_.type);
  switch (value_.opcode) {
    case Opcode::ICmp:
    case Opcode::FCmp:
      return fmt::format("{} {}, {}", spell(predicate_names, value_.predicate), typed(operands_[0]),
                         bare(operands_[1]));
    case Opcode::Phi: return exact(type(value_.type) + " ") + phi_inputs();
    case Opcode::Alloca: {
      const bool is_one =
          is_number(module_, operands_[0]) && module_.constants[operands_[0]].low == 1;
      return type(value_.element_type) + (is_one ? "" : ", " + typed(operands_));
    }
    case Opcode::Load: return type(value_.type) + ", " + typed(operands_);
    case Opcode::Fence: return std::string(spell(ordering_names, value_.ordering));
    case Opcode::GetElementPtr: return type(value_.element_type) + ", " + typed(operands_);
    case Opcode::ExtractValue:
    case Opcode::InsertValue: {
      const std::size_t count = value_.opcode == Opcode::InsertValue ? 2 : 1;
      return typed(operands_.first(count)) + ", " +
             comma_separated(operands_.subspan(count), [&](ValueId id) { return bare(id); });
    }
    case Opcode::LandingPad: return clauses();
    case Opcode::Jump: return label(0);
    case Opcode::Branch: return fmt::format("{}, {}, {}", typed(operands_), label(0), label(1));
    case Opcode::Switch: return fmt::format("{}, {} [{} ]", typed(operands_[0]), label(0), cases());
    case Opcode::Return: return operands_.empty() ? exact("void") : typed(operands_);
    default: return typed(operands_);
  }
}

std::string InstructionWriter::phi_inputs() const {
  std::size_t at = 0;
  const std::string space = exact(" ");
  return comma_separated(operands_, [&](ValueId input) {
    return fmt::format("[{0}{1}, {2}{0}]", space, bare(input), target(at++));
  });
}

std::string InstructionWriter::clauses() const {
  std::string text = type(context_.has_token_pads && !is_brief() ? types::token : value_.type);
  if (value_.is_cleanup) text += " cleanup";
  for (const ValueId clause : operands_) {
    text += module_.types[type_of(clause)].is_aggregate() ? " filter " : " catch ";
    text += typed(clause);
  }
  return text;
}

std::string InstructionWriter::cases() const {
  std::string text;
  for (std::size_t at = 1; at < operands_.size(); ++at) {
    text += fmt::format(" {}{} {}", typed(operands_[at]), is_brief() ? ":" : ",", label(at));
  }
  return text;
}

std::string InstructionWriter::trailer() const {
  std::string text;
  if (value_.opcode >= Opcode::Alloca && value_.opcode <= Opcode::Store) {
    if (value_.ordering != Ordering::NotAtomic) {
      text += fmt::format(" {}", spell(ordering_names, value_.ordering));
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

std::string InstructionWriter::arguments() const {
  const Call& call = function_.call(id_);
  std::size_t at = 0;
  return comma_separated(function_.call_operands(id_).arguments, [&](ValueId argument) {
    Attributes attributes = module_.attribute_lists[call.attributes].parameter(at++);
    if (call.is_statepoint) attributes.remove(Attribute::Returned);  // It returns a token.
    return exact(type(type_of(argument)) + spell_value_attributes(module_, attributes) + " ") +
           bare(argument);
  });
}

std::string InstructionWriter::bundles() const {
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
  if (!parts.live.empty() || (is_brief() && call.is_statepoint)) add("gc-live", "live", parts.live);
  return is_brief() || text.empty() ? text : " [ " + text + " ]";
}

std::string InstructionWriter::brief_call() const {
  const bool is_statepoint = function_.is_statepoint(id_);
  return fmt::format("{} {}({}){}",
                     is_statepoint ? "statepoint" : spell(opcode_names, value_.opcode),
                     bare(operands_[0]), arguments(), bundles());
}

std::string InstructionWriter::call() const {
  const Call& call = function_.call(id_);
  const ValueId callee = operands_[0];
  AttributeList attributes = module_.attribute_lists[call.attributes];
  std::string text(spell(opcode_names, value_.opcode));
  if (call.tail != TailMarker::None && value_.opcode == Opcode::Call) {
    text = fmt::format("{} call", spell(tail_marker_names, call.tail));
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
    text += fmt::format(" {} {}({})",
                        type(module_.types[call.signature].variadic ? call.signature : value_.type),
                        bare(callee), arguments());
  }
  return text + spell_function_attributes(module_, attributes) + bundles();
}

// `(%base, %derived)`, or the indices if the statepoint is not there.
std::string InstructionWriter::relocated_pair() const {
  const ValueId token = operands_[0];
  const ValueId statepoint = token.is_local() ? context_.statepoints[token] : ValueId{};
  const auto live =
      statepoint ? function_.call_operands(statepoint).live : std::span<const ValueId>{};
  const auto name = [&](std::uint32_t at) {
    return at < live.size() ? bare(live[at]) : std::to_string(at);
  };
  return fmt::format("({}, {})", name(value_.base_index), name(value_.derived_index));
}

std::string InstructionWriter::projection() const {
  const ValueId token = operands_[0];
  const bool is_result = value_.opcode == Opcode::GcResult;
  if (is_brief()) {
    return is_result ? "result " + bare(token)
                     : fmt::format("relocate {} {}", bare(token), relocated_pair());
  }
  const std::string callee = type(value_.type) + " " + gc_intrinsic_name(module_, function_, id_);
  if (!is_result) {
    return fmt::format("call coldcc {}(token {}, i32 {}, i32 {}) ; {}", callee, bare(token),
                       value_.base_index, value_.derived_index, relocated_pair());
  }
  const bool has_call = token.is_local() && function_[token].is_call();
  const AttributeListId attributes = has_call ? function_.call(token).attributes : no_attributes;
  return fmt::format("call{} {}(token {})",
                     spell_value_attributes(module_, module_.attribute_lists[attributes].result),
                     callee, bare(token));
}

}  // namespace

std::string spell_instruction(const PrintContext& context, ValueId value, Style style) {
  return InstructionWriter(context, value, style).text();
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

}  // namespace rootwalk::ir
