#include "passes/safety/unrecordable.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/pointer_flow.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "passes/basics/leaf_calls.h"
#include "passes/basics/queries.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// The first call that may collect while arguments of `...` are still to be read, if there is one.
ValueId find_early_collection(const Module& module, const Function& function,
                              const LeafCalls& leaves, std::span<const ValueId> starts) {
  // With one `va_list`, which is started once, its `va_end` is the end of the reading.
  const bool stops_at_end = starts.size() == 1 && function[starts[0]].block == entry_block;
  Table<BlockId, std::uint8_t> is_seen(function.blocks.size());
  std::vector<BlockId> pending{entry_block};
  while (!pending.empty()) {
    const BlockId block = pending.back();
    pending.pop_back();
    for (const ValueId id : function.blocks[block].instructions) {
      if (stops_at_end && intrinsic_of(module, function, id) == Intrinsic::VaEnd) break;
      if (function[id].is_call() && !is_leaf(leaves.classify(function, id))) return id;
      if (!function[id].is_terminator()) continue;
      for (const BlockId next : function.targets(id)) {
        if (!std::exchange(is_seen[next], true)) pending.push_back(next);
      }
    }
  }
  return {};
}

// A load of a reference through one of the function's own `va_list`s, if there is one.
ValueId find_reference_read(const Module& module, const Function& function,
                            std::span<const ValueId> starts) {
  Table<ValueId, std::uint8_t> is_reached(function.values.size());
  for (const ValueId start : starts) {
    const ValueId list = function.call_operands(start).arguments[0];
    const ValueId object = locate(module, function, list).object.value;
    if (object.is_local()) is_reached[object] = true;
  }
  const auto reached = [&](ValueId id) { return id.is_local() && is_reached[id]; };
  for (const Node node : reverse_postorder(control_flow_graph(function))) {
    for (const ValueId id : function.blocks[BlockId{node}].instructions) {
      const bool is_load = function[id].opcode == Opcode::Load;
      const auto inputs =
          is_load ? function.operands(id) : pointer_flow(module, function, id).inputs;
      if (std::ranges::none_of(inputs, reached)) continue;
      if (is_load && module.types[function[id].type].holds_references) return id;
      is_reached[id] = function[id].type == types::pointer;
    }
  }
  return {};
}

// For each function, a call that passes it a reference through `...`, or may do so indirectly.
Table<GlobalId, Position> find_references_passed(const Module& module) {
  Table<GlobalId, Position> passed(module.globals.size());
  Position indirect;
  const auto passes_more = [&](const Call& call) { return module.types[call.signature].variadic; };
  for (const Function& function : module.functions) {
    if (std::ranges::none_of(function.calls, passes_more)) continue;
    for (const ValueId id : function.values.ids()) {
      if (!function[id].is_call() || !function[id].block) continue;
      const GlobalId callee = direct_callee(module, function, id);
      const std::size_t named = module.types[function.call(id).signature].members.size();
      for (const ValueId argument : function.call_operands(id).arguments.subspan(named)) {
        if (!module.types[module.type_of(function, argument)].holds_references) continue;
        (callee ? passed[callee] : indirect) = function[id].position;
      }
    }
  }
  if (!indirect) return passed;
  const Table<GlobalId, bool> is_exposed = find_exposed(module);
  for (const GlobalId id : module.globals.ids()) {
    if (!passed[id] && is_exposed[id]) passed[id] = indirect;
  }
  return passed;
}

void check_variadic(const Module& module, const Function& function, const LeafCalls& leaves,
                    Position passed) {
  const std::vector<ValueId> starts = find_instructions(function, [&](ValueId id) {
    const Intrinsic intrinsic = intrinsic_of(module, function, id);
    return intrinsic == Intrinsic::VaStart || intrinsic == Intrinsic::VaCopy;
  });
  if (starts.empty()) return;
  const ValueId collection = find_early_collection(module, function, leaves, starts);
  const ValueId read = passed ? ValueId{} : find_reference_read(module, function, starts);
  if (!collection || (!passed && !read)) return;
  throw Error(
      {{Severity::Error, passed ? passed : function[read].position,
        fmt::format("unsupported: a reference among the `...` of {}, where no stack map can "
                    "describe it; name the parameter, or read it before any safepoint",
                    global_name(module, function.global))},
       {Severity::Note, function[collection].position,
        "this call may collect, and no `va_end` has come before it"}});
}

void check_patchpoints(const Module& module, const Function& function, const LeafCalls& leaves) {
  const auto is_reference = [&](const Value& value) {
    return module.types[value.type].holds_references;
  };
  if (!function.uses_statepoints() || std::ranges::none_of(function.values, is_reference)) return;
  for (const ValueId id : function.values.ids()) {
    if (!function[id].block || intrinsic_of(module, function, id) != Intrinsic::PatchPoint)
      continue;
    const ValueId target = function.call_operands(id).arguments[2];
    const GlobalId callee = target.is_constant() ? module.constants[target].global : GlobalId{};
    const bool is_null = is_number(module, target) && module.constants[target].low == 0;
    if (is_null || call_has(module, function, id, Attribute::GcLeaf) ||
        (callee && is_leaf(leaves.classify(callee)))) {
      continue;
    }
    fail_at(function[id].position,
            "unsupported: a patchpoint whose target may collect, in a function with references; "
            "use a statepoint with patch bytes, or mark the call \"gc-leaf-function\"");
  }
}

}  // namespace

void refuse_unrecordable_references(const Module& module) {
  const auto is_variadic = [&](const Function& function) {
    return module.types[module.globals[function.global].type].variadic;
  };
  const bool has_variadic = std::ranges::any_of(module.functions, is_variadic);
  const bool has_patchpoint =
      std::ranges::count(module.globals, Intrinsic::PatchPoint, &Global::intrinsic) != 0;
  if (!has_variadic && !has_patchpoint) return;
  const LeafCalls leaves(module);
  const Table<GlobalId, Position> passed = find_references_passed(module);
  for (const Function& function : module.functions) {
    if (is_variadic(function)) check_variadic(module, function, leaves, passed[function.global]);
    if (has_patchpoint) check_patchpoints(module, function, leaves);
  }
}

}  // namespace rootwalk::passes
