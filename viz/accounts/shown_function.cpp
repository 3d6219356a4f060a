#include "viz/accounts/shown_function.h"

#include <fmt/core.h>

namespace rootwalk::viz {
namespace {

template <class Account>
const Account& entry_of(const Table<ir::FunctionId, Account>& accounts, ir::FunctionId function) {
  static const Account empty{};
  return function.index < accounts.size() ? accounts[function] : empty;
}

}  // namespace

ShownFunction::ShownFunction(const pipeline::Compilation& compilation, const Focus& focus)
    : compilation(compilation),
      focus(focus),
      module(compilation.module),
      parsed(compilation.parsed.functions[focus.function]),
      function(module.functions[focus.function]),
      rewrite(entry_of(compilation.rewrites, focus.function)),
      compiled(entry_of(compilation.functions, focus.function)),
      printer_(module, function),
      references_(sort_references(module, function, rewrite)),
      statepoints_(ir::statepoints_of_tokens(function)),
      safepoint_numbers_(function.values.size(), 0),
      records_(function.values.size(), nullptr) {
  number_safepoints();
  for (const emit::RecordAccount& record : compiled.emission.records) {
    if (record.origin.is_local()) records_[record.origin] = &record;
  }
}

void ShownFunction::number_safepoints() {
  for (const passes::SafepointAccount& safepoint : rewrite.safepoints) {
    statepoints_[safepoint.call] = safepoint.statepoint;
  }
  std::uint32_t count = 0;
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId value : function.blocks[block].instructions) {
      if (!function[value].is_call()) continue;
      const ir::Call& call = function.call(value);
      if (call.is_statepoint || call.has_deopt) safepoint_numbers_[value] = ++count;
    }
  }
}

std::string ShownFunction::name() const { return ir::global_name(module, function.global); }

std::string ShownFunction::name(ir::ValueId value) const {
  if (!value || module.type_of(function, value) == ir::types::void_type) return "";
  return printer_.name(value);
}

ir::ValueId ShownFunction::original(ir::ValueId value) const {
  const ir::ValueId original = value.is_local() ? references_.originals[value] : ir::ValueId{};
  return original ? original : value;
}

ir::ValueId ShownFunction::source(ir::ValueId value) const {
  if (!value.is_local()) return {};
  const ir::ValueId origin = function[value].origin;
  return origin.index < parsed.values.size() ? origin : ir::ValueId{};
}

std::uint32_t ShownFunction::line(ir::ValueId value) const {
  const ir::ValueId written = source(value);
  if (!written || !parsed[written].position) return 0;
  return module.source->locate(parsed[written].position).line;
}

Look ShownFunction::look(ir::ValueId value) const {
  return value.is_local() ? references_.looks[value] : Look::Plain;
}

Look ShownFunction::look(const machine::Virtual& value) const {
  return value.is_reference ? reference_look(value.origin) : Look::Plain;
}

Look ShownFunction::reference_look(ir::ValueId origin) const {
  return is_reference(look(origin)) ? look(origin) : Look::Reference;
}

std::uint32_t ShownFunction::safepoint_number(ir::ValueId call) const {
  if (!call.is_local()) return 0;
  return safepoint_numbers_[statepoints_[call] ? statepoints_[call] : call];
}

std::string ShownFunction::safepoint_mark(ir::ValueId call) const {
  const std::uint32_t number = safepoint_number(call);
  return std::string(style_of(Look::Safepoint).mark) + (number ? std::to_string(number) : "");
}

std::string ShownFunction::mark(Look look, ir::ValueId value) const {
  return look == Look::Safepoint ? safepoint_mark(value) : std::string(style_of(look).mark);
}

std::string ShownFunction::callee(ir::ValueId call) const {
  if (!call.is_local()) return "";
  if (statepoints_[call]) call = statepoints_[call];
  return function[call].is_call() ? name(function.operands(call)[0]) : "";
}

std::string ShownFunction::callee_and_line(ir::ValueId call) const {
  return line(call) ? fmt::format("{}, line {}", callee(call), line(call)) : callee(call);
}

std::string ShownFunction::describe_call(ir::ValueId call) const {
  if (safepoint_number(call) == 0) return callee_and_line(call);
  return fmt::format("{} {}", safepoint_mark(call), callee_and_line(call));
}

std::vector<passes::PollDecision> ShownFunction::polls() const {
  std::vector<passes::PollDecision> found;
  for (const passes::PollDecision& poll : compilation.polls) {
    if (poll.function == focus.function && in_focus(poll.block)) found.push_back(poll);
  }
  return found;
}

bool ShownFunction::in_focus(ir::ValueId value) const {
  if (!focus.block) return true;
  if (!value.is_local()) return false;
  if (function.is_parameter(value)) return in_focus(ir::entry_block);
  if (function[value].block) return in_focus(function[value].block);
  // The rewrite has removed it, so it counts where it was.
  return value.index < rewrite.prepared.values.size() && in_focus(rewrite.prepared[value].block);
}

}  // namespace rootwalk::viz
