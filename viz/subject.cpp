#include "viz/subject.h"

#include <fmt/core.h>

#include "ir/graph.h"

namespace rootwalk::viz {
namespace {

template <class Account>
const Account& entry_of(const Table<ir::FunctionId, Account>& accounts, ir::FunctionId function) {
  static const Account empty{};
  return function.index < accounts.size() ? accounts[function] : empty;
}

// The parameters and the reachable instructions, each after those that dominate it.
std::vector<ir::ValueId> values_in_order(const ir::Function& function) {
  std::vector<ir::ValueId> order;
  for (const ir::ValueId value : IdRange<ir::ValueId>{function.parameter_count})
    order.push_back(value);
  for (const ir::Node block : ir::reverse_postorder(ir::control_flow_graph(function))) {
    const std::vector<ir::ValueId>& instructions = function.blocks[ir::BlockId{block}].instructions;
    order.insert(order.end(), instructions.begin(), instructions.end());
  }
  return order;
}

}  // namespace

std::pair<ir::ValueId, ir::ValueId> relocated_by(const ir::Function& function,
                                                 const Table<ir::ValueId, ir::ValueId>& statepoints,
                                                 ir::ValueId relocate) {
  const ir::ValueId token = function.operands(relocate)[0];
  if (!token.is_local() || !statepoints[token]) return {};
  const std::span<const ir::ValueId> live = function.call_operands(statepoints[token]).live;
  return {live[function[relocate].base_index], live[function[relocate].derived_index]};
}

Subject::Subject(const Compilation& compilation, const Focus& focus)
    : compilation(compilation),
      focus(focus),
      module(compilation.module),
      parsed(compilation.parsed.functions[focus.function]),
      function(module.functions[focus.function]),
      rewrite(entry_of(compilation.rewrites, focus.function)),
      compiled(entry_of(compilation.functions, focus.function)),
      printer_(module, function),
      statepoints_(ir::statepoints_of_tokens(function)) {
  number_safepoints();
  const std::vector<ir::ValueId> order = values_in_order(function);
  find_originals(order);
  find_looks(order);
  records_.assign(function.values.size(), nullptr);
  for (const emit::RecordAccount& record : compiled.emission.records) {
    if (record.origin.is_local()) records_[record.origin] = &record;
  }
}

void Subject::number_safepoints() {
  for (const passes::SafepointAccount& safepoint : rewrite.safepoints) {
    statepoints_[safepoint.call] = safepoint.statepoint;
  }
  safepoint_numbers_.assign(function.values.size(), 0);
  std::uint32_t count = 0;
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId value : function.blocks[block].instructions) {
      if (!function[value].is_call()) continue;
      const ir::Call& call = function.call(value);
      if (call.is_statepoint || call.has_deopt) safepoint_numbers_[value] = ++count;
    }
  }
}

void Subject::find_originals(std::span<const ir::ValueId> order) {
  originals_.resize(function.values.size());
  for (const passes::SafepointAccount& safepoint : rewrite.safepoints) {
    for (const passes::RelocationAccount& root : safepoint.relocated) {
      originals_[root.relocate] = root.reference;
    }
  }
  for (const passes::Recomputation& pointer : rewrite.recomputations) {
    for (const ir::ValueId copy : pointer.copies) originals_[copy] = pointer.reference;
  }
  for (const ir::ValueId value : order) {
    if (function[value].suffix == ir::Suffix::Merged) {
      for (const ir::ValueId version : function.operands(value)) {
        if (version.is_local() && originals_[version]) originals_[value] = originals_[version];
      }
    }
    if (!originals_[value]) originals_[value] = value;
  }
}

// The base search has the last word. What it never saw is judged by its definition.
void Subject::find_looks(std::span<const ir::ValueId> order) {
  looks_.assign(function.values.size(), Look::Plain);
  for (const ir::ValueId value : function.values.ids()) {
    if (module.types[function[value].type].holds_references) looks_[value] = Look::Reference;
  }
  for (const passes::BaseAccount& account : rewrite.bases) {
    looks_[account.reference] = account.base == account.reference ? Look::Base : Look::Derived;
  }
  for (const ir::ValueId value : rewrite.added_bases) looks_[value] = Look::Base;

  for (const ir::ValueId value : order) {
    const bool is_relocate = function[value].opcode == ir::Opcode::GcRelocate;
    if (original(value) != value) {
      looks_[value] = look(original(value));
    } else if (looks_[value] == Look::Reference || is_relocate) {
      looks_[value] = look_by_definition(value);
    }
  }
}

Look Subject::look_by_definition(ir::ValueId value) const {
  const ir::Value& definition = function[value];
  if (definition.is_call()) return Look::Base;
  switch (definition.opcode) {
    case ir::Opcode::Parameter:
    case ir::Opcode::Load:
    case ir::Opcode::GcResult: return Look::Base;
    case ir::Opcode::GetElementPtr: return Look::Derived;
    case ir::Opcode::GcRelocate: {
      const auto [base, derived] = relocated_by(function, statepoints_, value);
      return base == derived ? Look::Base : Look::Derived;
    }
    default: return Look::Reference;
  }
}

std::string Subject::name() const { return ir::global_name(module, function.global); }

std::string Subject::name(ir::ValueId value) const {
  if (!value || module.type_of(function, value) == ir::types::void_type) return "";
  return printer_.name(value);
}

ir::ValueId Subject::original(ir::ValueId value) const {
  return value.is_local() && originals_[value] ? originals_[value] : value;
}

ir::ValueId Subject::source(ir::ValueId value) const {
  if (!value.is_local()) return {};
  const ir::ValueId origin = function[value].origin;
  return origin.index < parsed.values.size() ? origin : ir::ValueId{};
}

std::uint32_t Subject::line(ir::ValueId value) const {
  const ir::ValueId original = source(value);
  if (!original || !parsed[original].position) return 0;
  return module.source->locate(parsed[original].position).line;
}

Look Subject::look(ir::ValueId value) const {
  return value.is_local() ? looks_[value] : Look::Plain;
}

Look Subject::look(const machine::Virtual& value) const {
  if (!value.is_reference) return Look::Plain;
  return is_reference(look(value.origin)) ? look(value.origin) : Look::Reference;
}

std::uint32_t Subject::safepoint_number(ir::ValueId call) const {
  if (!call.is_local()) return 0;
  return safepoint_numbers_[statepoints_[call] ? statepoints_[call] : call];
}

std::string Subject::safepoint_mark(ir::ValueId call) const {
  const std::uint32_t number = safepoint_number(call);
  return std::string(style_of(Look::Safepoint).mark) + (number ? std::to_string(number) : "");
}

std::string Subject::callee(ir::ValueId call) const {
  if (!call.is_local()) return "";
  if (statepoints_[call]) call = statepoints_[call];
  return function[call].is_call() ? name(function.operands(call)[0]) : "";
}

std::string Subject::describe_call(ir::ValueId call) const {
  std::string text = callee(call);
  if (safepoint_number(call)) text = fmt::format("{} {}", safepoint_mark(call), text);
  return line(call) ? fmt::format("{}, line {}", text, line(call)) : text;
}

std::vector<passes::PollDecision> Subject::polls() const {
  std::vector<passes::PollDecision> found;
  for (const passes::PollDecision& poll : compilation.polls) {
    if (poll.function == focus.function && shows(poll.block)) found.push_back(poll);
  }
  return found;
}

const emit::LocationAccount* Subject::location_of(const isel::RelocationAccount& relocation) const {
  const emit::RecordAccount* record = records_[relocation.statepoint];
  if (!record) return nullptr;
  for (const emit::LocationAccount& entry : record->locations) {
    if (entry.role == stack_map::Role::Derived && entry.origin == relocation.derived) return &entry;
  }
  return nullptr;
}

std::span<const std::uint8_t> Subject::bytes_of(const emit::EncodedInstruction& instruction) const {
  const emit::Account& emission = compiled.emission;
  return std::span(compilation.image.sections[emission.section].bytes)
      .subspan(emission.offset + instruction.offset, instruction.length);
}

bool Subject::shows(ir::ValueId value) const {
  if (!focus.block) return true;
  if (!value.is_local()) return false;
  if (value.index < function.parameter_count) return shows(ir::entry_block);
  if (function[value].block) return shows(function[value].block);
  return value.index < rewrite.prepared.values.size() && shows(rewrite.prepared[value].block);
}

}  // namespace rootwalk::viz
