#include "passes/safety/interior_pointers.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "ir/printer.h"
#include "passes/basics/memory_location.h"
#include "passes/basics/relocated_pairs.h"
#include "passes/basics/scan.h"
#include "passes/safety/interior_search.h"
#include "passes/safety/sinks.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

struct Leak {
  ValueId interior;
  ValueId sink;
  std::uint32_t argument = 0;  // If the sink is a call.
};

// Each interior pointer that reaches a sink, with the first that it does.
template <class MayCollect>
std::vector<Leak> find_leaks(const Module& module, const Function& function,
                             MayCollect may_collect) {
  InteriorSearch search(module, function, InteriorSearch::UnknownLane::FollowAll);
  std::vector<Leak> leaks;
  for (const BlockId block : function.layout) {
    for (const ValueId sink : function.blocks[block].instructions) {
      const std::span<const ValueId> values = handed_on(function, sink, may_collect);
      for (std::uint32_t i = 0; i < values.size(); ++i) {
        for (const ValueId interior : search.search(values[i])) {
          leaks.push_back({interior, sink, i});
        }
      }
    }
  }
  return leaks;
}

// Points at a place where a known callee uses an argument after a collection.
void note_later_use(Inspection& inspection, Site call, std::uint32_t argument) {
  constexpr std::size_t longest_search = 64;
  const Module& module = inspection.module();
  const GlobalId callee = direct_callee(module, module.functions[call.function], call.value);
  const FunctionId body = callee ? module.globals[callee].body : FunctionId{};
  if (!body || argument >= module.functions[body].parameter_count) return;
  const Site parameter{body, ValueId{argument}};
  const std::span<const Use> uses = inspection.uses(parameter);
  for (const Use use : uses.first(std::min(uses.size(), longest_search))) {
    const ValueId crossed = inspection.crossings(body).crossed(use);
    if (!crossed) continue;
    return inspection.note(
        {body, use.user},
        fmt::format("it arrives as {}, and is used here after the call to {}",
                    inspection.name(parameter), inspection.callee_name({body, crossed})));
  }
}

// Whether a reference is a base by contract, or by its own relocate's word.
bool is_plainly_base(const Module& module, const Function& function, ValueId value) {
  if (!value.is_local()) return false;
  switch (function[value].opcode) {
    case Opcode::Parameter:
    case Opcode::Load:
    case Opcode::GcResult: return true;
    case Opcode::Call:
    case Opcode::Invoke: return intrinsic_of(module, function, value) != Intrinsic::PtrMask;
    case Opcode::GcRelocate: return function[value].base_index == function[value].derived_index;
    default: return false;
  }
}

// A statepoint's author may know more than we do, and get from an interior pointer back to its base
// by arithmetic. So arithmetic is doubted only if it starts at a base, and isn't seen to go back.
bool cannot_be_base(const Module& module, const Function& function, ValueId interior,
                    const RelocatedPair& pair) {
  if (function[interior].opcode == Opcode::GcRelocate) return true;
  const MemoryLocation location = locate(module, function, interior);
  const ValueId start = location.object.value;
  if (!is_plainly_base(module, function, start)) return false;
  if (location.has_constant_offset()) return static_cast<std::int64_t>(location.offset) > 0;
  return start != pair.derived;  // If it is, the relocate itself says that the way leads back.
}

void report_interior_base(const Module& module, const Function& function, ValueId relocate,
                          const RelocatedPair& pair, ValueId interior, Diagnostics& warnings) {
  const auto name = [&](ValueId value) { return source_name(module, function, value); };
  const std::string through =
      pair.base == interior ? "" : fmt::format(" (through {})", name(pair.base));
  warnings.push_back(
      {Severity::Warning, function[relocate].position,
       fmt::format("the statepoint that calls {} records the interior pointer {}{} "
                   "as a base; the collector will take it for the start of an object",
                   name(function.operands(pair.statepoint)[0]), name(interior), through)});
  warnings.push_back({Severity::Note, function[interior].position,
                      fmt::format("{} is computed here; list its object in \"gc-live\" too, and "
                                  "give that as the base, the gc.relocate's first index",
                                  name(interior))});
}

}  // namespace

bool may_leak_interior_pointer(const Module& module, const LeafCalls& leaves,
                               const Function& function) {
  const auto is_safepoint = [&](ValueId call) { return leaves.is_safepoint(function, call); };
  return !find_leaks(module, function, is_safepoint).empty();
}

void warn_of_leaked_interior_pointers(Inspection& inspection, FunctionId id) {
  const auto may_collect = [&](ValueId call) { return inspection.may_collect({id, call}); };
  for (const Leak& leak : find_leaks(inspection.module(), inspection.function(id), may_collect)) {
    const Site sink{id, leak.sink};
    const std::string name = inspection.name({id, leak.interior});
    inspection.warn(inspection[sink].position,
                    fmt::format("the interior pointer {} is {}; from there on it is taken for the "
                                "start of an object",
                                name, describe_sink(inspection, sink)));
    if (inspection[sink].is_call()) note_later_use(inspection, sink, leak.argument);
    inspection.note({id, leak.interior},
                    fmt::format("{} is computed here; hand on the object and the offset instead, "
                                "and add them where the address is needed",
                                name));
  }
}

void warn_of_interior_bases(const Module& module, const Function& function, Diagnostics& warnings) {
  InteriorSearch search(module, function, InteriorSearch::UnknownLane::GiveUp);
  RelocatedPairs pairs(function);
  const auto is_relocate = [&](ValueId value) {
    return function[value].opcode == Opcode::GcRelocate;
  };
  for (const ValueId relocate : find_instructions(function, is_relocate)) {
    const RelocatedPair pair = pairs.of(relocate);
    for (const ValueId interior : search.search(pair.base)) {
      if (!cannot_be_base(module, function, interior, pair)) continue;
      report_interior_base(module, function, relocate, pair, interior, warnings);
    }
  }
}

}  // namespace rootwalk::passes
