// From a stale pointer back to the value that held it.
//
// The runtime knows the instruction that used the pointer, and the calls that were on the stack
// when its object moved. The allocator's account knows where each value was during those calls. Say
// a load of `%field` faults, and `%field` is `%obj` plus 8. If `%obj` was live in rbx across one of
// those calls, then `%obj` is the culprit.

#include <algorithm>
#include <optional>

#include "ir/pointer_flow.h"
#include "viz/run/recording.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

// The pointer through which the instruction faulted. Selection may have folded a load into the
// instruction that uses it, so an `add` can fault too, on the address of the load that it reads.
ir::ValueId address_used_by(const ShownFunction& shown, ir::ValueId instruction) {
  const ir::Function& function = shown.function;
  if (!instruction.is_local()) return {};
  const std::span<const ir::ValueId> operands = function.operands(instruction);
  if (function[instruction].opcode == ir::Opcode::Store) return operands[1];
  for (const ir::ValueId operand : operands) {
    if (is_reference(shown.look(operand))) return operand;
    if (operand.is_local() && function[operand].opcode == ir::Opcode::Load) {
      return function.operands(operand)[0];
    }
  }
  return {};
}

// From the first to the last of the machine instructions that were made of the call.
regalloc::LiveRange points_of(const CompiledFunction& compiled, ir::ValueId call) {
  regalloc::LiveRange range{no_index, 0};
  const InstructionPoints points(compiled);
  for (const machine::BlockId block : compiled.allocation.order) {
    const std::span<const machine::Instruction> instructions =
        compiled.selected.instructions(block);
    for (std::uint32_t index = 0; index < instructions.size(); ++index) {
      if (instructions[index].origin != call) continue;
      const regalloc::LiveRange own = points.of(block, index);
      range = {std::min(range.begin, own.begin), own.end};
    }
  }
  return range;
}

struct Holding {
  ir::ValueId value;
  std::string place;
  std::string location;  // What a record would list: for a lane, the whole vector's slot.
};

// The references that are live across the call, and where each waits.
std::vector<Holding> held_during(const ShownFunction& shown, const Site& call) {
  const regalloc::LiveRange points = points_of(shown.compiled, ir::ValueId{call.instruction});
  const auto covers = [&](const regalloc::LiveRange& range) {
    return points.end > 0 && range.begin <= points.begin && range.end >= points.end;
  };
  const machine::Function& function = shown.compiled.allocated;
  std::vector<Holding> holdings;
  for (const regalloc::Interval& interval : shown.compiled.allocation.intervals) {
    const machine::Virtual& held = function.virtuals[interval.value];
    if (!held.is_reference || std::ranges::none_of(interval.ranges, covers)) continue;
    // The call's first instructions may still be moving the value out of a register that the
    // callee destroys. Where it is at the last point is where it waited.
    const machine::Register reg = register_at(interval, points.end - 1);
    if (reg != machine::no_register) {
      const std::string place(machine::name(reg));
      holdings.push_back({held.origin, place, place});
    } else if (held.slot) {
      holdings.push_back({held.origin, slot_place(function.frame, held),
                          slot_place(function.frame, held.slot, 0)});
    }
  }
  return holdings;
}

Culprit culprit_of(const ShownFunction& shown, const Holding& holding,
                   std::uint32_t site = no_index) {
  return {shown.focus.function, shown.source(holding.value),
          printable(shown.original_name(holding.value)), site, holding.place};
}

// The pointer, and then each value that it was made from by copying or by adding an offset.
std::vector<ir::ValueId> ancestry_of(const ShownFunction& shown, ir::ValueId pointer) {
  std::vector<ir::ValueId> ancestry;
  while (pointer.is_local()) {
    ancestry.push_back(pointer);
    const ir::PointerFlow flow = ir::pointer_flow(shown.module, shown.function, pointer);
    if (flow.how != ir::FlowKind::Same && flow.how != ir::FlowKind::Offset) break;
    pointer = flow.inputs.front();
  }
  return ancestry;
}

// Whether the value was live across one of the calls that were on the stack when its object moved.
std::optional<Culprit> find_held(const ShownFunction& shown, const Recording& recording,
                                 const Incident& stale, ir::ValueId value) {
  for (const std::uint32_t site : stale.stack_then) {
    if (recording.sites[site].function != shown.focus.function.index) continue;
    for (const Holding& holding : held_during(shown, recording.sites[site])) {
      if (shown.original_name(holding.value) != shown.original_name(value)) continue;
      return culprit_of(shown, holding, site);
    }
  }
  return std::nullopt;
}

ir::ValueId argument_of(const ir::Function& function, ir::ValueId call, std::uint32_t parameter) {
  if (!function[call].is_call()) return {};
  const std::span<const ir::ValueId> arguments = function.call_operands(call).arguments;
  return parameter < arguments.size() ? arguments[parameter] : ir::ValueId{};
}

// Follows the pointer back from the faulting instruction, until a value that was held across the
// collection. If there is none, gives the pointer as it was used, without a site.
Culprit trace_use(const Compilation& compilation, const Recording& recording,
                  const Incident& stale) {
  Culprit as_used;
  std::uint32_t parameter = no_index;
  for (const std::uint32_t index : stale.stack) {
    const Site& site = recording.sites[index];
    if (site.function == no_index || site.instruction == no_index) break;
    const ShownFunction shown(compilation, {ir::FunctionId{site.function}});
    const ir::ValueId instruction{site.instruction};
    const std::vector<ir::ValueId> ancestry = ancestry_of(
        shown, parameter == no_index ? address_used_by(shown, instruction)
                                     : argument_of(shown.function, instruction, parameter));
    for (const ir::ValueId value : ancestry) {
      if (as_used.name.empty()) as_used = culprit_of(shown, {value});
      if (const auto held = find_held(shown, recording, stale, value)) return *held;
    }
    // A parameter was stale already in the caller, so the search goes on there.
    if (ancestry.empty() || !shown.function.is_parameter(ancestry.back())) break;
    parameter = ancestry.back().index;
  }
  return as_used;
}

// The references that were live during the collection, in places that no record lists.
std::vector<Culprit> unlisted(const Compilation& compilation, const Recording& recording,
                              const Incident& stale) {
  std::vector<Culprit> suspects;
  for (const std::uint32_t index : stale.stack_then) {
    const Site& site = recording.sites[index];
    if (site.function == no_index) continue;
    const ShownFunction shown(compilation, {ir::FunctionId{site.function}});
    for (const Holding& holding : held_during(shown, site)) {
      if (std::ranges::count(site.locations, holding.location, &Site::Location::place) > 0) {
        continue;
      }
      suspects.push_back(culprit_of(shown, holding, index));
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

  // All that is known is the root in which the collector found it.
  const Site& site = recording.sites[stale.site];
  const Site::Location& root = site.locations[stale.location];
  return {ir::FunctionId{site.function}, ir::ValueId{root.value}, root.name};
}

}  // namespace rootwalk::viz
