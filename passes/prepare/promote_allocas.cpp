// Turning allocas into SSA values. A front end that doesn't optimize makes one for every local:
//
//     %local = alloca ptr addrspace(1)
//     store %field, %local               =>     use %field
//     %p = load %local
//     use %p
//
// This is more than a speed-up. A local may hold a pointer into the middle of an object, and only
// as an SSA value can that be traced to its base.
//
// It is possible as long as the alloca's address is only loaded from, stored to and given to
// lifetime markers, because then the compiler sees all that happens to its contents. A local struct
// or array is first split into an alloca for each member.
#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/edit.h"
#include "ir/graph.h"
#include "ir/variables.h"
#include "passes/basics/queries.h"
#include "passes/prepare/prepare.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// Whether a value is an alloca that holds just one of its type.
bool is_single_alloca(const Module& module, const Function& function, ValueId value) {
  if (function[value].opcode != Opcode::Alloca || !function[value].block) return false;
  const ValueId count = function.operands(value)[0];
  return is_number(module, count) && signed_value(module, count) == 1;
}

// The type that an instruction loads or stores through one of its operands. Absent if it does
// anything else with that operand, or is volatile.
TypeId type_accessed_through(const Module& module, const Function& function, ValueId instruction,
                             std::size_t operand) {
  const Value& access = function[instruction];
  if (access.is_volatile) return {};
  if (access.opcode == Opcode::Load) return access.type;
  if (access.opcode != Opcode::Store || operand != 1) return {};
  return module.type_of(function, function.operands(instruction)[0]);
}

// An address that is a constant distance into an alloca.
struct Address {
  ValueId alloca;
  std::uint64_t offset = 0;

  auto operator<=>(const Address&) const = default;
};

// The last field of a struct that starts at or before an offset.
std::uint64_t field_at(const Type& type, std::uint64_t offset) {
  return std::ranges::upper_bound(type.offsets, offset) - type.offsets.begin() - 1;
}

// The scalar or vector that starts at an offset into a type, if one does.
TypeId member_at(const Types& types, TypeId id, std::uint64_t offset) {
  while (types[id].is_aggregate()) {
    const Type& type = types[id];
    if (offset >= type.size) return {};
    const std::uint64_t index =
        type.kind == TypeKind::Array ? offset / types[type.element].size : field_at(type, offset);
    offset -= types.member_offset(id, index);
    id = types.member_type(id, index);
  }
  return offset == 0 ? id : TypeId{};
}

// Gives each member of a local struct or array an alloca of its own, so that those can be promoted.
// That is possible if every address made from the alloca is a constant distance into it, and is
// used only to load or store one member. It is worth doing only for a type that holds references.
class AllocaSplitter {
 public:
  AllocaSplitter(Module& module, Function& function)
      : module_(module),
        function_(function),
        addresses_(function.values.size()),
        must_stay_whole_(function.values.size()) {}

  void run() {
    // All the addresses come first, because a phi may use one that is defined after it.
    for (const Node block : reverse_postorder(control_flow_graph(function_))) {
      for (const ValueId value : function_.blocks[BlockId{block}].instructions) find_address(value);
    }
    for (const ValueId user : addresses_.ids()) {
      if (function_[user].block) inspect_operands(user);
    }
    for (const Use access : accesses_) redirect(access);
    for (const ValueId value : addresses_.ids()) {
      if (is_split(value)) removed_.push_back(value);
    }
    insert_instructions(function_, added_);
    remove_instructions(function_, removed_);
  }

 private:
  Address address_of(ValueId value) const {
    return value.is_local() ? addresses_[value] : Address{};
  }
  bool is_split(ValueId value) const {
    return addresses_[value].alloca && !must_stay_whole_[addresses_[value].alloca];
  }
  TypeId member_type(Address address) const {
    return member_at(module_.types, function_[address.alloca].element_type, address.offset);
  }

  void find_address(ValueId value) {
    if (is_single_alloca(module_, function_, value)) {
      const Type& type = module_.types[function_[value].element_type];
      if (type.is_aggregate() && type.holds_references) addresses_[value] = {value};
    } else if (function_[value].opcode == Opcode::GetElementPtr) {
      const Address start = address_of(function_.operands(value)[0]);
      if (!start.alloca) return;
      if (const std::optional<std::int64_t> offset = constant_offset(module_, function_, value)) {
        addresses_[value] = {start.alloca, start.offset + *offset};
      }
    }
  }

  void inspect_operands(ValueId user) {
    // One that only makes another address is harmless, if that address's users are.
    if (addresses_[user].alloca) return;
    const std::span<const ValueId> operands = function_.operands(user);
    for (std::uint32_t i = 0; i < operands.size(); ++i) {
      const Address address = address_of(operands[i]);
      if (!address.alloca) continue;
      const TypeId accessed = type_accessed_through(module_, function_, user, i);
      if (is_lifetime_marker(module_, function_, user) ||
          (accessed && accessed == member_type(address))) {
        accesses_.push_back({user, i});
      } else {
        must_stay_whole_[address.alloca] = true;
      }
    }
  }

  // Points a load or store at its member's own alloca, and drops a lifetime marker.
  void redirect(Use access) {
    const auto [user, operand] = access;
    const ValueId pointer = function_.operands(user)[operand];
    if (!is_split(pointer)) return;
    if (function_[user].is_call()) return removed_.push_back(user);

    const Address address = addresses_[pointer];
    ValueId& member = members_[address];
    if (!member) {
      Value alloca = function_[address.alloca];
      alloca.suffix = Suffix::Field;
      alloca.element_type = member_type(address);
      member = function_.create(alloca, std::array{function_.operands(address.alloca)[0]});
      added_.push_back({member, address.alloca});
      set_variable(function_, member, part_at(function_, address.alloca, address.offset));
    }
    function_.operands(user)[operand] = member;
  }

  Module& module_;
  Function& function_;
  Table<ValueId, Address> addresses_;
  Table<ValueId, bool> must_stay_whole_;
  std::vector<Use> accesses_;
  std::map<Address, ValueId> members_;
  std::vector<Insertion> added_;
  std::vector<ValueId> removed_;
};

// What is known of an alloca. One that can be promoted is called a *variable*.
struct Candidate {
  bool is_promotable = false;
  TypeId type;  // Of every load and store.
};

// Each load is a copy of the last store before it. If its block has none, it is a copy of what the
// variable held on entry to the block, which in turn merges what it held at the end of each
// predecessor. Those copies and merges form a CopyGraph. A merge that is its own original there
// sees more than one value, and must become a phi.
//
// The graph has a node for each of the function's values, and then one for each merge and each
// stored constant as it is met.
class Promoter {
 public:
  Promoter(Module& module, Function& function)
      : module_(module),
        function_(function),
        blocks_(control_flow_graph(function)),
        candidates_(function.values.size()),
        last_store_(function.blocks.size()),
        on_entry_(function.blocks.size()) {
    values_.reserve(function.values.size());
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

    const std::vector<Node> originals = copies_.find_originals(values_.size());
    add_phis(originals);
    replace_loads(originals);
    return promoted;
  }

 private:
  // What a variable holds at some point in a block. The variables are traced one by one, so an
  // entry that names another variable is left over from that one, and means nothing.
  struct Contents {
    ValueId variable;
    Node node = 0;
  };
  // What a variable holds on entry to a block.
  struct Merge {
    ValueId variable;
    BlockId block;
    Node node;
    Range inputs;  // In `merge_inputs_`: one for each predecessor.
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
      const Position position = function_[access].position;
      if (opcode == Opcode::Alloca) {
        last_store_[block] = {variable, stored(module_.zero(candidates_[variable].type))};
      } else if (opcode == Opcode::Store) {
        last_store_[block] = {variable, stored(function_.operands(access)[0])};
        note(variable, {.value = function_.operands(access)[0], .position = position});
      } else if (opcode == Opcode::Load) {
        copies_.add_copy(contents(variable, block), access.index);
        note(variable, {.position = position, .is_read = true});
      }
    }
    // Every store has now been seen, so `contents` speaks of the ends of the blocks.
    for (; next < merges_.size(); ++next) {
      const Merge merge = merges_[next];
      const std::uint32_t first_input = merge_inputs_.size();
      for (const Node predecessor : blocks_.predecessors(merge.block.index)) {
        const Node input = contents(variable, BlockId{predecessor});
        copies_.add_copy(input, merge.node);
        merge_inputs_.push(input);
      }
      merges_[next].inputs = merge_inputs_.since(first_input);
    }
  }

  // The loads and stores will go, but roots are still to be named after the user's variables.
  void note(ValueId alloca, Assignment assignment) {
    assignment.variable = own_variable(function_, alloca);
    if (assignment.variable) function_.assignments.push_back(assignment);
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

  // A stored value is a source, unless it is itself loaded from a variable.
  Node stored(ValueId value) {
    if (value.is_local() && is_promoted_load(value)) return value.index;
    const Node node = value.is_local() ? value.index : constant_node(value);
    copies_.add_source(node);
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

  Node add_node(ValueId value) {
    values_.push_back(value);
    return values_.size() - 1;
  }

  // All the phis are made before any is given its inputs, as those may be other phis.
  void add_phis(std::span<const Node> originals) {
    std::erase_if(merges_, [&](const Merge& merge) { return originals[merge.node] != merge.node; });

    std::vector<Insertion> phis;
    for (const Merge& merge : merges_) {
      values_[merge.node] =
          function_.create(standing_for(function_[merge.variable], Opcode::Phi,
                                        candidates_[merge.variable].type, Suffix::Merged));
      phis.push_back({values_[merge.node], function_.blocks[merge.block].instructions.front()});
      set_variable(function_, values_[merge.node], own_variable(function_, merge.variable));
      note(merge.variable, {.value = values_[merge.node]});
    }
    for (const Merge& merge : merges_) {
      const std::uint32_t first_input = function_.operand_pool.size();
      const std::uint32_t first_source = function_.target_pool.size();
      for (const Node input : merge_inputs_[merge.inputs]) {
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
    for (const ValueId value : removed_) replacements[value] = values_[originals[value.index]];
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
  Pool<Node> merge_inputs_;
  std::vector<ValueId> removed_;

  std::vector<ValueId> values_;  // What each node of the graph stands for.
  CopyGraph copies_;
  std::unordered_map<std::uint32_t, Node> constant_nodes_;
};

}  // namespace

std::vector<ValueId> promote_allocas(Module& module, Function& function) {
  if (!has_instruction(function, Opcode::Alloca)) return {};
  AllocaSplitter(module, function).run();
  return Promoter(module, function).run();
}

Function with_locals_promoted(Module& module, const Function& function) {
  Function copy = function;
  remove_unreachable_blocks(copy);
  // After a second return from `setjmp`, a local may hold what no path from there has stored.
  const auto returns_twice = [&](ValueId id) {
    return copy[id].is_call() && call_has(module, copy, id, Attribute::ReturnsTwice);
  };
  if (find_instructions(copy, returns_twice).empty()) promote_allocas(module, copy);
  return copy;
}

}  // namespace rootwalk::passes
