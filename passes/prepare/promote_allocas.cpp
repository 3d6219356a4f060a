// Each load is a copy of the last store before it. If its block has none, it is a copy of what the
// variable held on entry to the block, which in turn merges what it held at the end of each
// predecessor. Those copies and merges form a graph, and `find_originals` tells which of the merges
// see more than one value and must become phis.
#include "passes/prepare/promote_allocas.h"

#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/dominators.h"
#include "ir/edit.h"
#include "passes/basics/queries.h"
#include "passes/basics/stand_in.h"
#include "passes/prepare/alloca_uses.h"
#include "passes/prepare/split_allocas.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// What is known of an alloca. One that can be promoted is called a *variable*.
struct Candidate {
  bool is_promotable = false;
  TypeId type;  // Of every load and store.
};

// The graph's nodes are this root, one for each of the function's values, and then the merges and
// the stored constants as they are met.
constexpr Node root = 0;

class Promoter {
 public:
  Promoter(Module& module, Function& function)
      : module_(module),
        function_(function),
        blocks_(control_flow_graph(function)),
        candidates_(function.values.size()),
        last_store_(function.blocks.size()),
        on_entry_(function.blocks.size()) {
    add_node({});  // The root.
    for (const ValueId value : function.values.ids()) add_node(value);
  }

  std::vector<ValueId> run() {
    const Groups<ValueId> accesses = find_accesses();
    std::vector<ValueId> promoted;
    for (const ValueId alloca : candidates_.ids()) {
      if (!candidates_[alloca].is_promotable) continue;
      promoted.push_back(alloca);
      trace_variable(alloca, accesses[alloca.index]);
      removed_.insert(removed_.end(), accesses[alloca.index].begin(), accesses[alloca.index].end());
    }
    if (promoted.empty()) return {};

    const Graph flow(values_.size(), edges_);
    const std::vector<Node> originals = find_originals(flow);
    add_phis(flow, originals);
    replace_loads(originals);
    return promoted;
  }

 private:
  // What a variable holds at some place in a block. Valid only for the variable that it names.
  struct Contents {
    ValueId variable;
    Node node = 0;
  };
  // What a variable holds on entry to a block.
  struct Merge {
    ValueId variable;
    BlockId block;
    Node node;
  };

  // Each alloca's users in program order, with the alloca itself among them.
  Groups<ValueId> find_accesses() {
    for (const ValueId value : candidates_.ids()) {
      candidates_[value].is_promotable = is_single_alloca(module_, function_, value);
    }
    std::vector<Groups<ValueId>::Entry> accesses;
    for (const BlockId block : function_.layout) {
      for (const ValueId user : function_.blocks[block].instructions) {
        if (function_[user].opcode == Opcode::Alloca) accesses.emplace_back(user.index, user);
        const std::span<const ValueId> operands = function_.operands(user);
        for (std::size_t i = 0; i < operands.size(); ++i) {
          if (!operands[i].is_local() || !candidates_[operands[i]].is_promotable) continue;
          candidates_[operands[i]].is_promotable = is_plain_access(operands[i], user, i);
          accesses.emplace_back(operands[i].index, user);
        }
      }
    }
    return {candidates_.size(), accesses};
  }

  // The first load or store settles the type, and all the others must agree with it.
  bool is_plain_access(ValueId alloca, ValueId user, std::size_t operand) {
    if (is_lifetime_marker(module_, function_, user)) return true;
    const TypeId type = type_accessed_through(module_, function_, user, operand);
    if (!candidates_[alloca].type) candidates_[alloca].type = type;
    return type && type == candidates_[alloca].type;
  }

  // Adds one variable's copies and merges to the graph. It holds zero until it is first stored to.
  void trace_variable(ValueId variable, std::span<const ValueId> accesses) {
    if (!candidates_[variable].type) return;  // It is never loaded or stored.
    std::size_t next = merges_.size();
    for (const ValueId access : accesses) {
      const Opcode opcode = function_[access].opcode;
      const BlockId block = function_[access].block;
      if (opcode == Opcode::Alloca) {
        last_store_[block] = {variable, stored(module_.zero(candidates_[variable].type))};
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

  // What a variable holds after the last store seen in a block; without one, what it held on entry.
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
    const Node node = value.is_local() ? node_of(value) : constant_node(value);
    edges_.emplace_back(root, node);
    return node;
  }

  // Two stores of one constant must have one node, or a phi would merge the constant with itself.
  Node constant_node(ValueId constant) {
    const auto [entry, is_new] = constant_nodes_.try_emplace(constant.index);
    if (is_new) entry->second = add_node(constant);
    return entry->second;
  }

  bool is_promoted_load(ValueId value) const {
    if (function_[value].opcode != Opcode::Load) return false;
    const ValueId address = function_.operands(value)[0];
    return address.is_local() && candidates_[address].is_promotable;
  }

  static Node node_of(ValueId local) { return root + 1 + local.index; }
  Node add_node(ValueId value) {
    values_.push_back(value);
    return values_.size() - 1;
  }

  // All the phis are made before any is given its inputs, as those may be other phis.
  void add_phis(const Graph& flow, std::span<const Node> originals) {
    std::erase_if(merges_, [&](const Merge& merge) { return originals[merge.node] != merge.node; });

    std::vector<Insertion> phis;
    for (const Merge& merge : merges_) {
      values_[merge.node] =
          function_.create(standing_for(function_[merge.variable], Opcode::Phi,
                                        candidates_[merge.variable].type, Suffix::Merged));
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
    insert_instructions(function_, phis);
  }

  void replace_loads(std::span<const Node> originals) {
    Table<ValueId, ValueId> replacements(candidates_.size());
    for (const ValueId value : removed_) replacements[value] = values_[originals[node_of(value)]];
    remove_instructions(function_, removed_);
    replace_uses(function_, std::move(replacements));
  }

  Module& module_;
  Function& function_;
  const Graph blocks_;
  Table<ValueId, Candidate> candidates_;  // By alloca.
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
