// Each load is a copy of the last store before it. If its block has none, it is a copy of what the
// variable held on entry to the block, which in turn merges what it held at the end of each
// predecessor. Those copies and merges form a graph, and `find_originals` tells which of the merges
// see more than one value and must become phis.
#include "passes/prepare/promote_allocas.h"

#include <unordered_map>

#include "ir/dominators.h"
#include "ir/edit.h"
#include "passes/basics/scan.h"
#include "passes/basics/stand_in.h"
#include "passes/prepare/alloca_uses.h"
#include "passes/prepare/split_allocas.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

struct Variable {
  bool is_promotable = false;
  TypeId type;  // Of every load and store.
};

class Promoter {
 public:
  Promoter(Module& module, Function& function)
      : module_(module),
        function_(function),
        blocks_(control_flow_graph(function)),
        variables_(function.values.size()),
        last_store_(function.blocks.size()),
        on_entry_(function.blocks.size()) {
    values_.emplace_back();  // The graph's root.
    for (const ValueId value : function.values.ids()) values_.push_back(value);
  }

  std::vector<ValueId> run() {
    const Groups<ValueId> accesses = find_accesses();
    std::vector<ValueId> promoted;
    for (const ValueId alloca : variables_.ids()) {
      if (!variables_[alloca].is_promotable) continue;
      promoted.push_back(alloca);
      trace_variable(alloca, accesses[alloca.index]);
      removed_.insert(removed_.end(), accesses[alloca.index].begin(), accesses[alloca.index].end());
    }
    if (!promoted.empty()) replace_loads();
    return promoted;
  }

 private:
  // What a variable holds at some place in a block. Valid only for the variable that it names.
  struct Contents {
    ValueId variable;
    Node node = 0;
  };
  struct Merge {
    ValueId variable;
    BlockId block;
    Node node;
  };

  // Each alloca's users in program order, with the alloca itself among them.
  Groups<ValueId> find_accesses() {
    for (const ValueId value : variables_.ids()) {
      variables_[value].is_promotable = is_single_alloca(module_, function_, value);
    }
    std::vector<Groups<ValueId>::Entry> accesses;
    for (const BlockId block : function_.layout) {
      for (const ValueId user : function_.blocks[block].instructions) {
        if (function_[user].opcode == Opcode::Alloca) accesses.emplace_back(user.index, user);
        const std::span<const ValueId> operands = function_.operands(user);
        for (std::size_t i = 0; i < operands.size(); ++i) {
          if (!operands[i].is_local() || !variables_[operands[i]].is_promotable) continue;
          variables_[operands[i]].is_promotable = is_plain_access(operands[i], user, i);
          accesses.emplace_back(operands[i].index, user);
        }
      }
    }
    return {variables_.size(), accesses};
  }

  bool is_plain_access(ValueId alloca, ValueId user, std::size_t operand) {
    if (is_lifetime_marker(module_, function_, user)) return true;
    const TypeId type = type_accessed_through(module_, function_, user, operand);
    if (!variables_[alloca].type) variables_[alloca].type = type;
    return type && type == variables_[alloca].type;
  }

  void trace_variable(ValueId variable, std::span<const ValueId> accesses) {
    if (!variables_[variable].type) return;
    std::size_t next = merges_.size();
    for (const ValueId access : accesses) {
      const Opcode opcode = function_[access].opcode;
      const BlockId block = function_[access].block;
      if (opcode == Opcode::Alloca) {
        last_store_[block] = {variable, stored(module_.zero(variables_[variable].type))};
      } else if (opcode == Opcode::Store) {
        last_store_[block] = {variable, stored(function_.operands(access)[0])};
      } else if (opcode == Opcode::Load) {
        edges_.emplace_back(contents(variable, block), node_of(access));
      }
    }
    // Every store has now been seen, so `contents` speaks of the ends of the blocks.
    for (; next < merges_.size(); ++next) {
      const Merge merge = merges_[next];
      for (const Node predecessor : blocks_.predecessors(merge.block.index)) {
        edges_.emplace_back(contents(variable, BlockId{predecessor}), merge.node);
      }
    }
  }

  Node contents(ValueId variable, BlockId block) {
    if (last_store_[block].variable == variable) return last_store_[block].node;
    if (on_entry_[block].variable != variable) {
      on_entry_[block] = {variable, add_node({})};
      merges_.push_back({variable, block, on_entry_[block].node});
    }
    return on_entry_[block].node;
  }

  // A stored value is an original, unless it is itself loaded from a variable.
  Node stored(ValueId value) {
    if (value.is_local() && is_promoted_load(value)) return node_of(value);
    Node node = value.is_local() ? node_of(value) : constant_nodes_[value.index];
    if (node == 0) node = constant_nodes_[value.index] = add_node(value);
    edges_.emplace_back(0, node);
    return node;
  }

  bool is_promoted_load(ValueId value) const {
    if (function_[value].opcode != Opcode::Load) return false;
    const ValueId address = function_.operands(value)[0];
    return address.is_local() && variables_[address].is_promotable;
  }

  static Node node_of(ValueId local) { return local.index + 1; }
  Node add_node(ValueId value) {
    values_.push_back(value);
    return values_.size() - 1;
  }

  void replace_loads() {
    const Graph flow(values_.size(), edges_);
    const std::vector<Node> originals = find_originals(flow);
    std::erase_if(merges_, [&](const Merge& merge) { return originals[merge.node] != merge.node; });

    std::vector<Insertion> phis;
    for (const Merge& merge : merges_) {
      values_[merge.node] = function_.create(standing_for(
          function_[merge.variable], Opcode::Phi, variables_[merge.variable].type, Suffix::Merged));
      phis.push_back({values_[merge.node], function_.blocks[merge.block].instructions.front()});
    }
    for (const Merge& merge : merges_) {
      const std::uint32_t first_input = function_.operand_pool.size();
      const std::uint32_t first_source = function_.target_pool.size();
      for (const Node input : flow.predecessors(merge.node)) {
        function_.operand_pool.push(values_[originals[input]]);
      }
      for (const Node source : blocks_.predecessors(merge.block.index)) {
        function_.target_pool.push(BlockId{source});
      }
      function_[values_[merge.node]].operands = function_.operand_pool.since(first_input);
      function_[values_[merge.node]].targets = function_.target_pool.since(first_source);
    }

    Table<ValueId, ValueId> replacements(variables_.size());
    for (const ValueId value : removed_) replacements[value] = values_[originals[node_of(value)]];
    insert_instructions(function_, phis);
    remove_instructions(function_, removed_);
    replace_uses(function_, std::move(replacements));
  }

  Module& module_;
  Function& function_;
  const Graph blocks_;
  Table<ValueId, Variable> variables_;  // By alloca.
  Table<BlockId, Contents> last_store_;
  Table<BlockId, Contents> on_entry_;
  std::vector<Merge> merges_;
  std::vector<ValueId> removed_;

  std::vector<ValueId> values_;  // What each node of the graph stands for.
  std::vector<Graph::Edge> edges_;
  std::unordered_map<std::uint32_t, Node> constant_nodes_;
};

}  // namespace

std::vector<ValueId> promote_allocas(Module& module, Function& function) {
  if (!has_instruction(function, Opcode::Alloca)) return {};
  split_allocas(module, function);
  return Promoter(module, function).run();
}

}  // namespace rootwalk::passes
