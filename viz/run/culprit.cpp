#include "viz/run/culprit.h"

#include <algorithm>

#include "viz/escape.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

// A load may have been folded into the instruction that uses it.
ir::ValueId address_used_by(const Subject& subject, ir::ValueId instruction) {
  const ir::Function& function = subject.function;
  if (!instruction || !instruction.is_local()) return {};
  const std::span<const ir::ValueId> operands = function.operands(instruction);
  if (function[instruction].opcode == ir::Opcode::Store) return operands[1];
  for (const ir::ValueId operand : operands) {
    if (is_reference(subject.look(operand))) return operand;
    if (operand.is_local() && function[operand].opcode == ir::Opcode::Load) {
      return function.operands(operand)[0];
    }
  }
  return {};
}

// From the first to the last of the machine instructions that were made of the call.
regalloc::LiveRange points_of(const CompiledFunction& compiled, ir::ValueId call) {
  regalloc::LiveRange range{no_index, 0};
  regalloc::Point point = 0;
  for (const machine::BlockId block : compiled.allocation.order) {
    for (const machine::Instruction& instruction : compiled.selected.instructions(block)) {
      if (instruction.origin == call) range = {std::min(range.begin, point), point + 2};
      point += 2;
    }
  }
  return range;
}

struct Holding {
  ir::ValueId value;
  std::string place;
};

// The references that are live across the call, and where each waits.
std::vector<Holding> held_during(const Subject& subject, const Site& call) {
  const regalloc::LiveRange points = points_of(subject.compiled, ir::ValueId{call.instruction});
  const auto covers = [&](const regalloc::LiveRange& range) {
    return points.end > 0 && range.begin <= points.begin && range.end >= points.end;
  };
  const machine::Function& function = subject.compiled.allocated;
  std::vector<Holding> holdings;
  for (const regalloc::Interval& interval : subject.compiled.allocation.intervals) {
    const machine::Virtual& held = function.virtuals[interval.value];
    if (!held.is_reference || std::ranges::none_of(interval.ranges, covers)) continue;
    // A value that must leave its register for the call is in its new one from the call's end.
    const auto stay = std::ranges::find_if(interval.stays, [&](const regalloc::Stay& stay) {
      return stay.range.begin < points.end && stay.range.end >= points.end;
    });
    if (stay != interval.stays.end()) {
      holdings.push_back({held.origin, std::string(machine::name(stay->reg))});
    } else if (held.slot) {
      holdings.push_back({held.origin, "[" + name(function.frame.address_of(held.slot)) + "]"});
    }
  }
  return holdings;
}

Culprit culprit_of(const Subject& subject, const Holding& holding, std::uint32_t site = no_index) {
  return {subject.focus.function, subject.source(holding.value),
          printable(subject.source_name(holding.value)), site, holding.place};
}

// Follows the pointer back through address arithmetic, until a value that was live across one of
// the calls. Leaves `value` at the last one that it tried.
bool find_holder(const Subject& subject, const Recording& recording, const Incident& stale,
                 ir::ValueId& value, Culprit& culprit) {
  for (; value && value.is_local(); value = subject.function.operands(value)[0]) {
    if (culprit.name.empty()) culprit = culprit_of(subject, {value});
    for (const std::uint32_t site : stale.stack_then) {
      if (recording.sites[site].function != subject.focus.function.index) continue;
      for (const Holding& holding : held_during(subject, recording.sites[site])) {
        if (subject.source_name(holding.value) != subject.source_name(value)) continue;
        culprit = culprit_of(subject, holding, site);
        return true;
      }
    }
    const ir::Opcode opcode = subject.function[value].opcode;
    if (opcode != ir::Opcode::GetElementPtr && opcode != ir::Opcode::BitCast) break;
  }
  return false;
}

Culprit trace_use(const Compilation& compilation, const Recording& recording,
                  const Incident& stale) {
  // A parameter was stale already in the caller, so the search goes on there.
  Culprit culprit;
  std::uint32_t parameter = no_index;
  for (const std::uint32_t index : stale.stack) {
    const Site& site = recording.sites[index];
    if (site.function == no_index || site.instruction == no_index) break;
    const Subject subject(compilation, {ir::FunctionId{site.function}});
    const ir::ValueId instruction{site.instruction};
    ir::ValueId value = address_used_by(subject, instruction);
    if (parameter != no_index) {
      if (!subject.function[instruction].is_call()) break;
      const auto arguments = subject.function.call_operands(instruction).arguments;
      value = parameter < arguments.size() ? arguments[parameter] : ir::ValueId{};
    }
    if (find_holder(subject, recording, stale, value, culprit)) break;
    if (value.index >= subject.function.parameter_count) break;
    parameter = value.index;
  }
  return culprit;
}

// The references that were live during the collection, in places that no record lists.
std::vector<Culprit> unlisted(const Compilation& compilation, const Recording& recording,
                              const Incident& stale) {
  std::vector<Culprit> suspects;
  for (const std::uint32_t index : stale.stack_then) {
    const Site& site = recording.sites[index];
    if (site.function == no_index) continue;
    const Subject subject(compilation, {ir::FunctionId{site.function}});
    for (const Holding& holding : held_during(subject, site)) {
      if (std::ranges::count(site.locations, holding.place, &Site::Location::place) > 0) continue;
      suspects.push_back(culprit_of(subject, holding, index));
      suspects.back().is_inferred = true;
    }
  }
  return suspects;
}

}  // namespace

Culprit find_culprit(const Compilation& compilation, const Recording& recording,
                     const Incident& stale) {
  Culprit traced = stale.is_use ? trace_use(compilation, recording, stale) : Culprit{};
  if (traced.site != no_index) return traced;
  const std::vector<Culprit> suspects = unlisted(compilation, recording, stale);
  if (suspects.size() == 1) return suspects.front();
  if (stale.location == no_index) return traced;
  const Site& site = recording.sites[stale.site];
  const Site::Location& root = site.locations[stale.location];
  return {ir::FunctionId{site.function}, ir::ValueId{root.value}, root.name};
}

}  // namespace rootwalk::viz
