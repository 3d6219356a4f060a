#include "viz/shown_function.h"

#include <fmt/core.h>

#include "ir/pointer_flow.h"
#include "passes/basics/queries.h"

namespace rootwalk::viz {
namespace {

template <class Account>
const Account& entry_of(const Table<ir::FunctionId, Account>& accounts, ir::FunctionId function) {
  static const Account empty{};
  return function.index < accounts.size() ? accounts[function] : empty;
}

// As much as can be told from the one instruction that defines the reference.
Look look_by_definition(const ir::Module& module, const ir::Function& function,
                        const passes::RelocatedPairs& pairs, ir::ValueId value) {
  using enum ir::FlowKind;
  switch (ir::pointer_flow(module, function, value).how) {
    case Source:
    case CallResult:
    case Base: return Look::Base;
    case Offset: return Look::Derived;
    case Relocation: {
      const auto [statepoint, base, derived] = pairs.of(value);
      return base == derived ? Look::Base : Look::Derived;
    }
    case None:
    case Same:
    case Choice:
    case Lanes:
    case Members:
    case Converted:
    case Masked:
    case Arithmetic:
    case Scrambled: break;
  }
  return Look::Reference;
}

// The rewrite's account says which references are bases. It says nothing of a function that was not
// rewritten, or of a gc.relocate that the input had already. There the defining instruction settles
// the plain cases, and the rest are shown as references of unknown kind.
Table<ir::ValueId, Look> looks_of(const ir::Module& module, const ir::Function& function,
                                  const passes::RewriteAccount& rewrite,
                                  const Table<ir::ValueId, ir::ValueId>& originals) {
  Table<ir::ValueId, Look> looks(function.values.size(), Look::Plain);
  for (const ir::ValueId value : function.values.ids()) {
    if (module.types[function[value].type].holds_references) looks[value] = Look::Reference;
  }
  for (const passes::BaseAccount& account : rewrite.bases) {
    looks[account.reference] = account.base == account.reference ? Look::Base : Look::Derived;
  }
  for (const ir::ValueId value : rewrite.added_bases) looks[value] = Look::Base;

  const passes::RelocatedPairs pairs(function);
  for (const ir::ValueId value : function.values.ids()) {
    const bool is_removed = !function.is_parameter(value) && !function[value].block;
    const bool is_unsettled =
        looks[value] == Look::Reference || function[value].opcode == ir::Opcode::GcRelocate;
    if (is_unsettled && !is_removed)
      looks[value] = look_by_definition(module, function, pairs, value);
  }
  // What a statepoint of the input says of its operands is what the collector will be told.
  for (const ir::ValueId value : function.values.ids()) {
    const bool is_written = originals[value] == value && function[value].block;
    if (!is_written || function[value].opcode != ir::Opcode::GcRelocate) continue;
    const auto [statepoint, base, derived] = pairs.of(value);
    if (base.is_local() && looks[originals[base]] == Look::Reference) {
      looks[originals[base]] = Look::Base;
    }
    if (derived.is_local() && derived != base) looks[originals[derived]] = Look::Derived;
  }
  for (const ir::ValueId value : function.values.ids()) looks[value] = looks[originals[value]];
  return looks;
}

}  // namespace

std::vector<NamedBlock> named_blocks(const Compilation& compilation, ir::FunctionId id) {
  const ir::Function& function = compilation.module.functions[id];
  const ir::FunctionPrinter printer(compilation.module, function);
  std::vector<NamedBlock> blocks;
  blocks.reserve(function.layout.size());
  for (const ir::BlockId block : function.layout) {
    blocks.push_back({printer.name(block).substr(1), block});
  }
  return blocks;
}

ShownFunction::ShownFunction(const Compilation& compilation, const Focus& focus)
    : compilation(compilation),
      focus(focus),
      module(compilation.module),
      parsed(compilation.parsed.functions[focus.function]),
      function(module.functions[focus.function]),
      rewrite(entry_of(compilation.rewrites, focus.function)),
      compiled(entry_of(compilation.functions, focus.function)),
      printer_(module, function),
      variables_(module, function),
      originals_(ir::find_originals(function, ir::Copies::Added)),
      looks_(looks_of(module, function, rewrite, originals_)),
      statepoints_(ir::statepoints_of_tokens(function)),
      is_recomputed_(function.values.size()),
      safepoint_numbers_(function.values.size(), 0),
      records_(function.values.size(), nullptr) {
  for (const emit::RecordAccount& record : compiled.emission.records) {
    if (record.origin.is_local()) records_[record.origin] = &record;
  }
  for (const passes::Recomputation& pointer : rewrite.recomputations) {
    is_recomputed_[pointer.reference] = true;
  }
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
  return value.is_local() ? originals_[value] : value;
}

ir::ValueId ShownFunction::source(ir::ValueId value) const {
  if (!value.is_local()) return {};
  const ir::ValueId origin = function[value].origin;
  return origin.index < parsed.values.size() ? origin : ir::ValueId{};
}

std::uint32_t ShownFunction::line(ir::ValueId value) const {
  if (!value.is_local() || !function[value].position) return 0;
  return module.source->locate(function[value].position).line;
}

SourceLine ShownFunction::source_line(ir::ValueId value) const {
  return value.is_local() ? ir::source_line(module, function, value) : SourceLine{};
}

std::string ShownFunction::where(ir::ValueId value) const {
  if (line(value) == 0) return "";
  const SourceLine written = source_line(value);
  if (module.source->debug_info().empty()) return fmt::format("line {}", line(value));
  if (!written) return fmt::format("IR line {}", line(value));
  return fmt::format("{} (IR line {})", module.source->debug_info().brief(written), line(value));
}

std::string ShownFunction::variable(ir::ValueId value, ir::ValueId at) const {
  if (!value.is_local()) return "";
  if (function[value].type == ir::types::token) return "";
  // By the time of a relocation, the variable that its original was made for may hold another.
  if (!at && original(value) != value) at = value;
  return at ? variables_.holding(value, at) : ir::variable_of(module, function, value);
}

std::string ShownFunction::label(ir::ValueId value, ir::ValueId at) const {
  return ir::beside(variable(value, at), original_name(value));
}

Look ShownFunction::look(ir::ValueId value) const {
  return value.is_local() ? looks_[value] : Look::Plain;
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

bool ShownFunction::is_poll(ir::ValueId value) const {
  return value.is_local() && function[value].origin.is_local() &&
         function[function[value].origin].suffix == ir::Suffix::Poll;
}

std::string ShownFunction::callee_and_line(ir::ValueId call) const {
  if (line(call) == 0) return callee(call);
  return fmt::format("{}, {}{}", callee(call), is_poll(call) ? "the poll before " : "",
                     where(call));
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

std::vector<const emit::RecordAccount*> ShownFunction::records() const {
  std::vector<const emit::RecordAccount*> found;
  for (const emit::RecordAccount& record : compiled.emission.records) {
    if (in_focus(record.origin)) found.push_back(&record);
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
