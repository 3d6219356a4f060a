// The warnings about a call that moves objects, when nothing relocates a reference across it.
//
//     define ptr addrspace(1) @f(ptr addrspace(1) %obj) {     ; no `gc`, so it is never rewritten
//       call void @grow()
//       ret ptr addrspace(1) %obj
//     }
//
// There are four ways for that to happen, and one analysis (stale_uses.h) finds them all. Each
// warning only chooses the instructions that count as safepoints, and words the result:
//
//   a statepoint leaves a reference out    the statepoints
//   the function has no `gc` strategy      the calls that may collect
//   a "gc-leaf-function" mark is false     the calls that believe the mark
//   `setjmp` returns a second time         the places where that return arrives
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/edit.h"
#include "ir/printer.h"
#include "passes/basics/queries.h"
#include "passes/safety/warnings.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// One warning for each reference is enough.
std::vector<StaleUse> first_of_each_reference(std::span<const StaleUse> uses) {
  std::vector<StaleUse> first;
  std::set<ValueId> seen;
  for (const StaleUse& use : uses) {
    if (seen.insert(use.left_behind).second) first.push_back(use);
  }
  return first;
}

// No collection changes a number, or the address of a static object.
std::vector<StaleUse> without_fixed_values(const Function& function, const Natures& natures,
                                           std::vector<StaleUse> uses) {
  std::erase_if(uses, [&](const StaleUse& use) {
    return !may_move(natures.of(use.left_behind)) ||
           natures.is_number_in(use.left_behind, function[use.user].block);
  });
  return uses;
}

// ---- A statepoint that leaves a reference out ----
//
// In the input, that is a warning about a hand-written statepoint. To `verify-safepoints` it is an
// error.

void report_unrelocated_use(const Module& module, const Function& function, const StaleUse& use,
                            Severity severity, Diagnostics& diagnostics) {
  const auto name = [&](ValueId value) { return source_name(module, function, value); };
  const std::string through =
      use.operand == use.left_behind ? "" : fmt::format(" (through {})", name(use.operand));
  diagnostics.push_back(
      {severity, function[use.user].position,
       fmt::format("{} is used{} after the statepoint that calls {}, without being relocated",
                   name(use.left_behind), through, name(function.operands(use.safepoint)[0])),
       severity == Severity::Warning ? Warning::Unrelocated : Warning::None});
  diagnostics.push_back({Severity::Note, function[use.safepoint].position,
                         fmt::format("the object may move here: list {} in \"gc-live\", and from "
                                     "then on use its gc.relocate",
                                     name(use.left_behind))});
}

}  // namespace

void verify_safepoints(const Module& module) {
  Diagnostics errors;
  for (const Function& function : module.functions) {
    for (const StaleUse& use : find_unrelocated_uses(module, function)) {
      report_unrelocated_use(module, function, use, Severity::Error, errors);
    }
  }
  if (!errors.empty()) throw Error(std::move(errors));
}

void warn_of_unrelocated_uses(const Module& module, const Function& function,
                              const runtime::ValueFormat& format, Diagnostics& warnings) {
  std::vector<StaleUse> uses = find_unrelocated_uses(module, function);
  if (uses.empty()) return;
  uses = without_fixed_values(function, Natures(module, function, format), std::move(uses));
  for (const StaleUse& use : first_of_each_reference(uses)) {
    report_unrelocated_use(module, function, use, Severity::Warning, warnings);
  }
}

// ---- A function without a strategy ----
//
// Such a function may well handle references. It is at fault only if it uses one after a call that
// may really collect. With a shadow stack even that is right, if the collector moves nothing.

void warn_of_missing_strategy(Inspection& inspection, FunctionId id) {
  const Module& module = inspection.module();
  const Function& function = module.functions[id];
  if (function.uses_shadow_stack() && !inspection.uses_our_heap()) return;
  std::vector<ValueId> calls;  // Hand-written statepoints have a warning of their own.
  for (const ValueId call : inspection.collecting_calls(id)) {
    if (!function.is_statepoint(call)) calls.push_back(call);
  }
  std::vector<StaleUse> uses = find_stale_uses(module, function, calls);
  if (uses.empty()) return;
  uses = without_fixed_values(function, inspection.natures(id), std::move(uses));
  std::erase_if(uses, [&](const StaleUse& use) {
    return inspection.nature({id, use.left_behind}) == Nature::Static;
  });
  if (uses.empty()) return;

  const std::string reference = inspection.name_at({id, uses[0].left_behind}, uses[0].safepoint);
  const std::string name = global_name(module, function.global);
  const std::string lack = function.gc.empty() ? "has no `gc` attribute"
                                               : "has a `gc` strategy that uses no statepoints";
  inspection.warn(Warning::MissingGc, module.globals[function.global].position,
                  fmt::format("{} {}, so {} is not relocated across the call to {}", name, lack,
                              reference, inspection.callee_name({id, uses[0].safepoint})));
  inspection.note_collection({id, uses[0].safepoint});
  const std::string fix = function.uses_shadow_stack()
                              ? "keep it in a slot that llvm.gcroot names, and load it again"
                              : fmt::format("mark {} with gc \"statepoint-example\"", name);
  inspection.note({id, uses[0].user}, fmt::format("{} is used here; {}", reference, fix));
}

// ---- A false "gc-leaf-function" mark ----
//
//     call void @grow() "gc-leaf-function"      ; and @grow calls @rw_alloc
//
// The rewrite believes the mark, and makes no statepoint. The call graph knows better.

namespace {

// Whoever wrote a mark may know more than we do about unknown code, so it is doubted only if the
// chain of calls ends in the collector itself.
bool reaches_collector(const CallGraph& graph, GlobalId callee) {
  constexpr int longest_path = 64;
  for (int length = 0; length < longest_path && graph.verdicts[callee].next; ++length) {
    callee = graph.verdicts[callee].next;
  }
  return graph.verdicts[callee].reason == CollectReason::Collector;
}

// A target that belies the mark on a call, or on the declaration that it calls, if there is one.
GlobalId find_false_leaf(Inspection& inspection, const CallSite& call) {
  if (call.kind != CallKind::MarkedLeaf) return {};
  const Module& module = inspection.module();
  const CallGraph& graph = inspection.call_graph();
  const Call& details = inspection.function(call.site.function).call(call.site.value);
  // LLVM needs the mark on a guaranteed tail call, and there it is harmless: by the time that the
  // callee collects, the caller's frame is gone.
  if (details.is_always_jump()) return {};

  // Points-to sets don't tell the entries of a table apart. So a pointer from memory may be meant
  // for any one target of the right type, and the mark is false only if they all collect.
  const ValueId pointer = inspection.operand(call.site, 0).value;
  const Site origin{call.site.function, inspection.natures(call.site.function).origin(pointer)};
  const bool is_loaded = origin.value.is_local() && inspection[origin].opcode == Opcode::Load;
  GlobalId found;
  for (const GlobalId target : graph.targets[call.targets]) {
    const Global& global = module.globals[target];
    if (pointer.is_local() && global.type != details.signature) continue;
    // If the mark is on a definition, the warning goes there, and not to each call.
    const bool is_marked_itself =
        global.body && inspection.leaves().classify(target) == CallKind::MarkedLeaf;
    if (!is_marked_itself && reaches_collector(graph, target)) {
      if (!found) found = target;
    } else if (is_loaded) {
      return {};
    }
  }
  return found;
}

struct Victim {
  FunctionId function;
  StaleUse use;
};

// For each function that collects although it is called as a leaf, one reference that a caller
// loses by that.
std::map<GlobalId, Victim> find_victims(const Module& module, const CallGraph& graph) {
  std::map<GlobalId, Victim> victims;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    std::vector<ValueId> deceived;
    for (const CallSite& call : graph.calls_in(id)) {
      const GlobalId callee = direct_callee(module, function, call.site.value);
      if (is_leaf(call.kind) && callee && graph.verdicts[callee].reason != CollectReason::Never) {
        deceived.push_back(call.site.value);
      }
    }
    for (const StaleUse& use : find_stale_uses(module, function, deceived)) {
      victims.try_emplace(direct_callee(module, function, use.safepoint), Victim{id, use});
    }
  }
  return victims;
}

}  // namespace

void warn_of_false_leaves(Inspection& inspection) {
  const Module& module = inspection.module();
  const CallGraph& graph = inspection.call_graph();
  // For each false leaf, the call to point at: one in its body that collects, or a marked call of
  // it.
  std::map<GlobalId, Site> culprits;
  for (const CallSite& call : graph.sites) {
    const GlobalId caller = module.functions[call.site.function].global;
    if (call.may_collect && inspection.leaves().classify(caller) == CallKind::MarkedLeaf) {
      culprits.try_emplace(caller, call.site);
    } else if (const GlobalId target = find_false_leaf(inspection, call)) {
      culprits.try_emplace(target, call.site);
    }
  }
  if (culprits.empty()) return;

  const std::map<GlobalId, Victim> victims = find_victims(module, graph);
  for (const auto& [leaf, call] : culprits) {
    const std::string name = global_name(module, leaf);
    inspection.warn(Warning::FalseLeaf, inspection[call].position,
                    fmt::format("\"gc-leaf-function\" promises that {} does not collect, but {}",
                                name, describe_path(module, graph, leaf)));
    if (const auto victim = victims.find(leaf); victim != victims.end()) {
      const auto& [id, use] = victim->second;
      inspection.note({id, use.user},
                      fmt::format("{} is used here, and was not relocated across the call to {}",
                                  inspection.name_at({id, use.left_behind}, use.safepoint), name));
    }
    inspection.note(call, "remove the mark, or mark the callee too if it never collects");
  }
}

// ---- A call that returns twice ----
//
//       %status = call i32 @_setjmp(ptr %buffer)
//       %jumped = icmp ne i32 %status, 0
//       br i1 %jumped, label %handler, label %body
//     body:
//       call void @work(ptr %buffer)             ; collects, and then calls longjmp
//       ret void
//     handler:
//       store i8 0, ptr addrspace(1) %obj
//
// The `longjmp` makes `setjmp` return again, along an edge that the control-flow graph doesn't
// have. So liveness doesn't know that %obj is still needed during @work, and the collector leaves
// it behind. In effect the second return is a safepoint that relocates nothing. (A volatile local
// is safe, because it stays in the frame and is a root at every call.)

namespace {

// The C library has each under several names: `_setjmp`, `__sigsetjmp`, `__longjmp_chk`, ...
bool calls_library(const Module& module, const Function& function, ValueId call,
                   std::string_view stem) {
  const GlobalId callee = direct_callee(module, function, call);
  return callee && !module.globals[callee].is_defined() &&
         module.globals[callee].name.find(stem) != std::string::npos;
}

// `setjmp` gives 0 only the first time. If its block ends by testing for that, this is the
// successor that the second return can't take: %body, above.
BlockId first_return_successor(const Module& module, const Function& function, ValueId call) {
  if (!calls_library(module, function, call, "setjmp")) return {};
  const auto is_zero = [&](ValueId value) {
    return is_number(module, value) && signed_value(module, value) == 0;
  };
  const ValueId terminator = function.terminator(function[call].block);
  const std::span<const ValueId> operands = function.operands(terminator);
  const std::span<const BlockId> targets = function.targets(terminator);
  BlockId if_zero;
  if (function[terminator].opcode == Opcode::Switch && operands[0] == call) {
    for (std::size_t i = 1; i < operands.size(); ++i) {
      if (is_zero(operands[i])) if_zero = targets[i];
    }
  } else if (function[terminator].opcode == Opcode::Branch && operands[0].is_local()) {
    const Value& test = function[operands[0]];
    const std::span<const ValueId> compared = function.operands(operands[0]);
    if (test.opcode != Opcode::ICmp || compared[0] != call || !is_zero(compared[1])) return {};
    if (test.predicate == Predicate::Eq) if_zero = targets[0];
    if (test.predicate == Predicate::Ne) if_zero = targets[1];
  }
  return std::ranges::count(targets, if_zero) == 1 ? if_zero : BlockId{};
}

// For each block, the nearest of `collections` that can be reached from its start.
Table<BlockId, ValueId> find_nearest(const Function& function, const Graph& graph,
                                     std::span<const ValueId> collections) {
  Table<BlockId, ValueId> nearest(function.blocks.size());
  std::vector<BlockId> reached;  // The queue of a breadth-first search, against the edges.
  const auto reach = [&](BlockId block, ValueId collection) {
    if (nearest[block]) return;
    nearest[block] = collection;
    reached.push_back(block);
  };
  for (const ValueId collection : collections) reach(function[collection].block, collection);
  for (std::size_t done = 0; done < reached.size();) {
    const BlockId block = reached[done++];
    for (const Node from : graph.predecessors(block.index)) reach(BlockId{from}, nearest[block]);
  }
  return nearest;
}

// A call that returns twice, and a collection that may come between its two returns.
struct SecondReturn {
  ValueId call;
  ValueId collection;
  BlockId first_only;  // The successor that only the first return takes, if there is one.
};

std::vector<SecondReturn> find_second_returns(Inspection& inspection, FunctionId id) {
  const Module& module = inspection.module();
  const Function& function = module.functions[id];
  // To the call graph the jumps themselves are unknown code, but they move nothing.
  const auto collects = [&](ValueId value) {
    return inspection.may_collect({id, value}) &&
           !calls_library(module, function, value, "setjmp") &&
           !calls_library(module, function, value, "longjmp");
  };
  const auto is_reference = [&](ValueId value) {
    return value.is_local() && module.types[function[value].type].holds_references;
  };
  const Graph graph = feasible_graph(module, function);
  const Table<BlockId, ValueId> nearest =
      find_nearest(function, graph, find_instructions(function, collects));

  std::vector<SecondReturn> found;
  for (const BlockId block : function.layout) {
    ValueId beyond;  // A collection in a later block.
    for (const Node next : graph.successors(block.index)) {
      if (!beyond) beyond = nearest[BlockId{next}];
    }
    // We go up the block, and these say what lies below.
    ValueId below;
    bool has_reference_below = false;
    const std::vector<ValueId>& instructions = function.blocks[block].instructions;
    for (std::size_t i = instructions.size(); i-- > 0;) {
      const ValueId value = instructions[i];
      if ((below || beyond) && function[value].is_call() &&
          call_has(module, function, value, Attribute::ReturnsTwice)) {
        // Both returns run the rest of the block, so its test helps only if that has no references.
        const BlockId first_only =
            has_reference_below ? BlockId{} : first_return_successor(module, function, value);
        // A collection after the first return is the likeliest to blame.
        const ValueId later = first_only && nearest[first_only] ? nearest[first_only] : beyond;
        found.push_back({value, below ? below : later, first_only});
      }
      if (collects(value)) below = value;
      has_reference_below |=
          is_reference(value) || std::ranges::any_of(function.operands(value), is_reference);
    }
  }
  return found;
}

}  // namespace

// In general the second return arrives at the call itself. After a test it arrives only on some of
// the edges out of the block. So in a copy of the function, each of those edges gets a block of its
// own, and the jump in that block plays the safepoint.
void warn_of_second_returns(Inspection& inspection, FunctionId id) {
  Function copy = inspection.function(id);
  std::map<ValueId, SecondReturn> arrivals;  // By the instruction that plays the safepoint.
  std::map<BlockId, SecondReturn> tested;    // By the call's block.
  std::vector<BlockEdge> edges;
  for (const SecondReturn& second : find_second_returns(inspection, id)) {
    if (!second.first_only) {
      arrivals[second.call] = second;
      continue;
    }
    const BlockId block = copy[second.call].block;
    tested[block] = second;
    for (const BlockId next : copy.successors(block)) {
      if (next != second.first_only) edges.push_back({block, next});
    }
  }
  sort_unique(edges);
  const std::vector<BlockId> middles = split_edges(copy, edges);
  for (std::size_t i = 0; i < edges.size(); ++i) {
    arrivals[copy.terminator(middles[i])] = tested[edges[i].from];
  }

  std::vector<ValueId> safepoints;
  safepoints.reserve(arrivals.size());
  for (const auto& [safepoint, second] : arrivals) safepoints.push_back(safepoint);
  const std::vector<StaleUse> uses = find_stale_uses(inspection.module(), copy, safepoints);
  for (const StaleUse& use : first_of_each_reference(uses)) {
    const SecondReturn& second = arrivals[use.safepoint];
    const std::string name = inspection.name_at({id, use.left_behind}, second.call);
    inspection.warn(Warning::ReturnsTwice, copy[second.call].position,
                    fmt::format("{} is live across the call to {}, and may be stale when that "
                                "returns a second time",
                                name, inspection.callee_name({id, second.call})));
    inspection.note_collection({id, second.collection});
    inspection.note({id, use.user},
                    fmt::format("{} is used here; keep it in a volatile local variable", name));
  }
}

}  // namespace rootwalk::passes
