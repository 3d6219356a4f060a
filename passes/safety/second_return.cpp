#include "passes/safety/second_return.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "passes/basics/feasible_flow.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// The C library has each under several names: `_setjmp`, `__sigsetjmp`, `__longjmp_chk`, ...
bool calls_library(const Module& module, const Function& function, ValueId call,
                   std::string_view stem) {
  const GlobalId callee = direct_callee(module, function, call);
  return callee && !module.globals[callee].is_defined() &&
         module.globals[callee].name.find(stem) != std::string::npos;
}

bool is_zero(const Module& module, ValueId value) {
  return is_number(module, value) && signed_value(module, value) == 0;
}

// `setjmp` gives 0 only the first time. If its block ends by testing for that, this is the
// successor that the second return can't take.
BlockId first_return_successor(const Module& module, const Function& function, ValueId call) {
  if (!calls_library(module, function, call, "setjmp")) return {};
  const ValueId terminator = function.terminator(function[call].block);
  const std::span<const ValueId> operands = function.operands(terminator);
  const std::span<const BlockId> targets = function.targets(terminator);
  BlockId if_zero;
  if (function[terminator].opcode == Opcode::Switch && operands[0] == call) {
    for (std::size_t i = 1; i < operands.size(); ++i) {
      if (is_zero(module, operands[i])) if_zero = targets[i];
    }
  } else if (function[terminator].opcode == Opcode::Branch && operands[0].is_local()) {
    const Value& test = function[operands[0]];
    const std::span<const ValueId> compared = function.operands(operands[0]);
    if (test.opcode != Opcode::ICmp || compared[0] != call || !is_zero(module, compared[1])) {
      return {};
    }
    if (test.predicate == Predicate::Eq) if_zero = targets[0];
    if (test.predicate == Predicate::Ne) if_zero = targets[1];
  }
  return std::ranges::count(targets, if_zero) == 1 ? if_zero : BlockId{};
}

// Walks each reference's live range backward from its uses, looking for a second return.
class Search {
 public:
  Search(Inspection& inspection, FunctionId id)
      : inspection_(inspection),
        id_(id),
        module_(inspection.module()),
        function_(inspection.function(id)),
        graph_(feasible_graph(module_, function_)),
        facts_(function_.values.size()),
        first_collection_(function_.blocks.size()),
        visitor_(function_.blocks.size()) {
    find_first_collections();
    for (const BlockId block : function_.layout) describe_calls(block);
  }

  void run() {
    for (const ValueId value : function_.values.ids()) {
      if (!module_.types[function_[value].type].holds_references) continue;
      for (const Use use : inspection_.uses({id_, value})) {
        if (!inspection_.crossings(id_).at(use) || is_null_test(use)) continue;
        const ValueId call = find_call_before(value, use);
        if (!call) continue;
        report(value, call, use.user);
        break;
      }
    }
  }

 private:
  struct Facts {
    ValueId previous;  // The last call before it in its block that returns twice.
    // The others are for such a call.
    BlockId first_return;  // See `first_return_successor`.
    ValueId collection;    // A call that may collect after it, if there is one.
  };

  // The jumps themselves are unknown code to the call graph, but they move nothing.
  bool collects(ValueId instruction) {
    return inspection_.may_collect({id_, instruction}) &&
           !calls_library(module_, function_, instruction, "setjmp") &&
           !calls_library(module_, function_, instruction, "longjmp");
  }

  void find_first_collections() {
    std::vector<BlockId> found;
    for (const BlockId block : function_.layout) {
      const std::vector<ValueId>& instructions = function_.blocks[block].instructions;
      const auto first = std::ranges::find_if(instructions, [&](ValueId i) { return collects(i); });
      if (first == instructions.end()) continue;
      first_collection_[block] = *first;
      found.push_back(block);
    }
    for (std::size_t done = 0; done < found.size(); ++done) {
      for (const Node node : graph_.predecessors(found[done].index)) {
        if (first_collection_[BlockId{node}]) continue;
        first_collection_[BlockId{node}] = first_collection_[found[done]];
        found.push_back(BlockId{node});
      }
    }
  }

  void describe_calls(BlockId block) {
    ValueId previous;
    std::vector<ValueId> waiting;  // The calls that no collection has followed yet.
    for (const ValueId instruction : function_.blocks[block].instructions) {
      facts_[instruction].previous = previous;
      if (collects(instruction)) {
        for (const ValueId call : waiting) facts_[call].collection = instruction;
        waiting.clear();
      }
      if (!returns_twice(module_, function_, instruction)) continue;
      facts_[instruction].first_return = first_return_successor(module_, function_, instruction);
      waiting.push_back(instruction);
      previous = instruction;
    }
    // A collection after the first return is the likeliest to blame.
    for (const ValueId call : waiting) {
      Facts& facts = facts_[call];
      for (const Node node : graph_.successors(block.index)) {
        const ValueId next = first_collection_[BlockId{node}];
        if (next && (!facts.collection || BlockId{node} == facts.first_return)) {
          facts.collection = next;
        }
      }
    }
  }

  // A stale reference is null only if the current one is.
  bool is_null_test(Use use) const {
    return function_[use.user].opcode == Opcode::ICmp &&
           function_.operands(use.user)[1 - use.operand].is_constant();
  }

  // The last call in an instruction's block that returns twice, up to and including itself.
  ValueId last_call_at(ValueId instruction) const {
    return returns_twice(module_, function_, instruction) ? instruction
                                                          : facts_[instruction].previous;
  }

  // Looks at `call` and those before it in its block, as far back as the definition of `value`.
  // `next` is the successor in which the value is needed; absent if it is needed in this block.
  ValueId find_in_block(ValueId value, ValueId call, BlockId next) const {
    for (; call && call != last_call_at(value); call = facts_[call].previous) {
      const bool is_first_return = next && next == facts_[call].first_return;
      if (facts_[call].collection && !is_first_return) return call;
    }
    return {};
  }

  // A call whose second return leads to this use of `value`, if there is one.
  ValueId find_call_before(ValueId value, Use use) {
    struct Edge {
      BlockId from;
      BlockId to;
    };
    std::vector<Edge> pending;
    const auto leave_upward = [&](BlockId block) {
      if (block == function_[value].block || visitor_[block] == value) return;
      visitor_[block] = value;
      for (const Node from : graph_.predecessors(block.index)) {
        pending.push_back({BlockId{from}, block});
      }
    };

    const Value& user = function_[use.user];
    if (user.opcode == Opcode::Phi) {
      pending.push_back({function_.targets(use.user)[use.operand], user.block});
    } else {
      if (const ValueId call = find_in_block(value, facts_[use.user].previous, {})) return call;
      leave_upward(user.block);
    }
    while (!pending.empty()) {
      const Edge edge = pending.back();
      pending.pop_back();
      const ValueId terminator = function_.terminator(edge.from);
      if (!inspection_.crossings(id_).before(terminator)) continue;  // It can't be reached.
      if (const ValueId call = find_in_block(value, last_call_at(terminator), edge.to)) return call;
      leave_upward(edge.from);
    }
    return {};
  }

  // A phi may stand for a local variable, and have no line of its own. What uses it has.
  ValueId use_to_show(ValueId user) {
    if (function_[user].opcode != Opcode::Phi) return user;
    for (const Use use : inspection_.uses({id_, user})) {
      if (function_[use.user].opcode != Opcode::Phi) return use.user;
    }
    return user;
  }

  void report(ValueId value, ValueId call, ValueId user) {
    const std::string name = inspection_.name({id_, value});
    inspection_.warn(function_[call].position,
                     fmt::format("{} is live across the call to {}, and may be stale when that "
                                 "returns a second time",
                                 name, inspection_.callee_name({id_, call})));
    inspection_.note_collection({id_, facts_[call].collection});
    inspection_.note({id_, use_to_show(user)},
                     fmt::format("{} is used here; keep it in a volatile local variable", name));
  }

  Inspection& inspection_;
  const FunctionId id_;
  const Module& module_;
  const Function& function_;
  const Graph graph_;
  Table<ValueId, Facts> facts_;               // By instruction.
  Table<BlockId, ValueId> first_collection_;  // The nearest one from the block's start.
  Table<BlockId, ValueId> visitor_;           // The last reference found live on entry to it.
};

}  // namespace

bool returns_twice(const Module& module, const Function& function, ValueId instruction) {
  return function[instruction].is_call() &&
         call_has(module, function, instruction, Attribute::ReturnsTwice);
}

void warn_of_second_returns(Inspection& inspection, FunctionId function) {
  Search(inspection, function).run();
}

}  // namespace rootwalk::passes
