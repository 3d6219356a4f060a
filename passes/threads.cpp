// First each function's entry is decided, since a loop needs no poll of its own if it calls a
// function that has one there. Then each function gets its transitions and its polls.
#include "passes/threads.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/edit.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "passes/basics/leaf_calls.h"
#include "passes/basics/queries.h"
#include "passes/calls/call_graph.h"
#include "passes/prepare/prepare.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

std::vector<ValueId> calls_in(const Function& function) {
  return find_instructions(function, [&](ValueId value) { return function[value].is_call(); });
}

FunctionId called_body(const Module& module, const Function& function, ValueId call) {
  const GlobalId callee = direct_callee(module, function, call);
  return callee && module.globals[callee].is_defined() ? module.globals[callee].body : FunctionId{};
}

// ---- Which functions poll, and how each begins ----

// The functions that run under a "gc-leaf-function" promise, be it their own, a caller's or a
// call's. A poll would break it. The mark on a guaranteed tail call promises nothing.
Table<FunctionId, bool> find_promised_leaves(const Module& module, const LeafCalls& leaves) {
  std::vector<FunctionId> pending;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    if (leaves.classify(function.global) == CallKind::MarkedLeaf) pending.push_back(id);
    for (const ValueId call : calls_in(function)) {
      if (leaves.is_safepoint(function, call) || function.call(call).is_always_jump()) continue;
      pending.push_back(called_body(module, function, call));
    }
  }
  Table<FunctionId, bool> is_promised(module.functions.size());
  while (!pending.empty()) {
    const FunctionId id = pending.back();
    pending.pop_back();
    if (!id || is_promised[id]) continue;
    is_promised[id] = true;
    const Function& function = module.functions[id];
    for (const ValueId call : calls_in(function)) {
      pending.push_back(called_body(module, function, call));
    }
  }
  return is_promised;
}

// The functions that a thread may enter from foreign code, or by a transition. `qsort` calls its
// comparison on a thread that is running already, and a collection there would move the array from
// under it. A signal's handler interrupts code that is at no safepoint. So those uses of an address
// are hidden from the search.
Table<GlobalId, bool> find_ways_in(Module& module) {
  std::vector<std::pair<ValueId*, ValueId>> hidden;
  std::vector<GlobalId> transition_targets;
  for (Function& function : module.functions) {
    for (const ValueId call : calls_in(function)) {
      const GlobalId callee = direct_callee(module, function, call);
      if (callee && asks_for_transition(function.call(call))) transition_targets.push_back(callee);
      if (!callee || module.globals[callee].is_defined()) continue;
      const std::string& name = module.globals[callee].name;
      if (name != "qsort" && name != "qsort_r" && name != "bsearch" && name != "signal") continue;
      for (ValueId& operand : function.operands(call)) {
        hidden.emplace_back(&operand, std::exchange(operand, {}));
      }
    }
  }
  Table<GlobalId, bool> is_exposed = find_exposed(module);
  for (const auto& [place, operand] : hidden) *place = operand;
  for (const GlobalId target : transition_targets) is_exposed[target] = true;
  return is_exposed;
}

// A function with no `gc` can be given one, unless it is a leaf in all but name and takes a
// reference. That may be an interior pointer, which a poll would take for a base.
bool can_have_polls(const Module& module, const LeafCalls& leaves, const Function& function) {
  const Global& global = module.globals[function.global];
  if (!global.is_defined() || global.name == poll_function_name || global.name == "rw_safepoint") {
    return false;
  }
  if (!function.gc.empty()) return function.uses_statepoints();
  const auto is_reference = [&](TypeId type) { return module.types[type].holds_references; };
  return std::ranges::none_of(module.types[global.type].members, is_reference) ||
         std::ranges::any_of(calls_in(function), [&](ValueId call) {
           return leaves.is_safepoint(function, call) || can_block(module, function, call);
         });
}

Table<FunctionId, PollReason> decide_entries(Module& module, const LeafCalls& leaves) {
  const Table<FunctionId, bool> is_promised = find_promised_leaves(module, leaves);
  const Table<GlobalId, bool> is_way_in = find_ways_in(module);
  Table<FunctionId, PollReason> entries;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    // Any other call can come back only by a way in, and that polls.
    const auto may_recurse = [&](ValueId call) {
      return static_cast<bool>(called_body(module, function, call));
    };
    using enum PollReason;
    entries.add(leaves.classify(function.global) == CallKind::MarkedLeaf ? LeafFunction
                : is_promised[id]                                        ? CalledAsLeaf
                : !can_have_polls(module, leaves, function)              ? NotRewritten
                : is_way_in[function.global]                             ? WayIn
                : std::ranges::any_of(calls_in(function), may_recurse)   ? FirstThing
                                                                         : NoRecursion);
  }
  return entries;
}

// ---- The changes to one function ----

// A "gc-leaf-function" mark on such a call is overruled: a thread that waited in a leaf for a lock
// would hold up the collection that the lock's owner is waiting for.
void add_transitions(const Module& module, Function& function) {
  for (const ValueId call : calls_in(function)) {
    if (!can_block(module, function, call)) continue;
    Call& info = function.calls[function[call].call];
    if (info.is_statepoint) {
      info.flags |= gc_transition_flag;
    } else {
      info.has_transition = true;
      info.tail = TailMarker::None;  // The frame has to stay, to be walked.
    }
  }
}

// The rewrite makes roots of the allocas whose types show references, and knows of no others.
void refuse_untyped_roots(const Module& module, const Function& function) {
  for (const ValueId call : calls_in(function)) {
    for (const ValueId live : function.call_operands(call).live) {
      const ValueId slot = locate(module, function, live).object.value;
      if (!slot.is_local() || function[slot].opcode != Opcode::Alloca) continue;
      if (module.types[function[slot].element_type].holds_references) continue;
      fail_at(function[call].position,
              "unsupported: {} is a root only where it is listed, and so not at the polls that "
              "threads need; give it a type that shows its references",
              source_name(module, function, slot));
    }
  }
}

// The runtime's poll, as a body to copy:
//
//     if (rw_poll_requested) rw_safepoint();
//
// The runtime learns of a thread, or of its return from foreign code, only by being called. So at a
// way in, the poll has no test.
Function make_poll(Module& module, bool has_test) {
  Function poll;
  const auto add_block = [&](std::string_view name) {
    return poll.layout.emplace_back(poll.blocks.add({.name = module.names.add(name)}));
  };
  const auto add = [&](BlockId block, const Value& value, const std::vector<ValueId>& operands,
                       const std::vector<BlockId>& targets = {}) {
    append(poll, block, poll.create(value, operands, targets));
    return poll.terminator(block);
  };
  const BlockId entry = add_block("entry");
  const BlockId stop = has_test ? add_block("stop") : entry;
  const BlockId go = has_test ? add_block("go") : entry;

  const TypeId signature = module.types.function(types::void_type, {});
  add(stop, {.opcode = Opcode::Call, .call = poll.calls.add({.signature = signature})},
      {module.address_of(module.declare_function("rw_safepoint", signature))});
  if (has_test) {
    GlobalId flag = module.find_global("rw_poll_requested");
    if (!flag) flag = module.globals.add({.name = "rw_poll_requested", .type = types::i8});
    const Value load{.opcode = Opcode::Load,
                     .is_volatile = true,
                     .name = module.names.add("flag"),
                     .type = types::i8};
    const Value test{.opcode = Opcode::ICmp,
                     .predicate = Predicate::Ne,
                     .name = module.names.add("asked"),
                     .type = types::i1};
    const ValueId loaded = add(entry, load, {module.address_of(flag)});
    const ValueId asked = add(entry, test, {loaded, module.zero(types::i8)});
    add(entry, {.opcode = Opcode::Branch}, {asked}, {stop, go});
    add(stop, {.opcode = Opcode::Jump}, {}, {go});
  }
  add(go, {.opcode = Opcode::Return}, {});
  return poll;
}

// Any later, and the entry's poll might come between the cast of a reference to a plain pointer and
// the call that takes it.
ValueId first_work(const Function& function) {
  return *std::ranges::find_if(function.blocks[entry_block].instructions, [&](ValueId value) {
    return function[value].opcode != Opcode::Alloca;
  });
}

}  // namespace

bool starts_threads(const Module& module) {
  return module.find_global("pthread_create") || module.find_global("thrd_create");
}

void prepare_for_threads(Module& module, PollAccount* account, steps::PlacePolls place_polls) {
  for (const Function& function : module.functions) {
    if (!function.uses_shadow_stack()) continue;
    fail_at(module.globals[function.global].position,
            "unsupported: a shadow stack in a program with threads, which would all share its one "
            "chain of frames; use gc \"statepoint-example\"");
  }
  // Another thread's writes may arrive during any call that waits, whatever the callee touches.
  drop_false_attributes(module);

  const Function poll = make_poll(module, /*has_test=*/true);
  const Function untested_poll = make_poll(module, /*has_test=*/false);
  const LeafCalls leaves(module);
  const Table<FunctionId, PollReason> entries = decide_entries(module, leaves);
  for (const FunctionId id : module.functions.ids()) {
    Function& function = module.functions[id];
    remove_unreachable_blocks(function);
    PollAccount decisions{
        {.reason = entries[id], .block = entry_block, .before = first_work(function)}};

    if (decisions[0].is_placed() || entries[id] == PollReason::NoRecursion) {
      if (function.gc.empty()) function.gc = "statepoint-example";
      refuse_untyped_roots(module, function);
      add_transitions(module, function);
      const auto is_sure_to_poll = [&](ValueId call) {
        const CallKind kind = leaves.classify(function, call);
        const FunctionId body = called_body(module, function, call);
        if (is_patchable(module, function.call(call))) return false;
        return kind == CallKind::Transition ||
               (kind == CallKind::Defined && PollDecision{.reason = entries[body]}.is_placed() &&
                !is_replaceable(module.globals[module.functions[body].global]));
      };
      decide_back_edges(module, function, {is_sure_to_poll, /*is_for_threads=*/true}, place_polls,
                        decisions);
      // The entry block is no latch, and keeps its id when a poll cuts it in two.
      const std::span<const PollDecision> all = decisions;
      copy_polls(function, poll, all.subspan(1));
      copy_polls(function, entries[id] == PollReason::WayIn ? untested_poll : poll, all.first(1));
    }
    for (PollDecision& decision : decisions) {
      decision.function = id;
      if (account != nullptr) account->push_back(decision);
    }
  }
}

}  // namespace rootwalk::passes
