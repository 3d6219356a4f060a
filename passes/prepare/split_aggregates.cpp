// Splitting struct and array values, so that each reference inside is a value of its own that can
// be traced to its base and relocated.
//
//     %pair = load { ref, i64 }, %p           %pair = load { ref, i64 }, %p
//                                             %pair.field = extractvalue %pair, 0
//     call @f()                         =>    call @f()
//     %obj = extractvalue %pair, 0
//     use %obj                                use %pair.field
//
// An aggregate is taken apart as soon as it arrives (from a load, a call or a parameter), and put
// together again right before an instruction that needs it whole. In between it is only a list of
// *members*: insertvalue and extractvalue edit the list, and a phi or select becomes one for each.
#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "ir/edit.h"
#include "ir/graph.h"
#include "ir/pointer_flow.h"
#include "passes/prepare/prepare.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

using Values = std::vector<ValueId>;

// One member of a type: a scalar or vector at any depth, and the indices that lead to it.
struct MemberType {
  TypeId type;
  Values path;
};

bool needs_splitting(const Type& type) { return type.holds_references && type.is_aggregate(); }

class Splitter {
 public:
  Splitter(Module& module, Function& function)
      : module_(module),
        function_(function),
        members_(function.values.size()),
        replacements_(function.values.size()),
        arriving_(function.blocks.size()) {}

  Values run() {
    for (const ValueId parameter : function_.parameters()) {
      if (is_split(parameter)) arriving_[entry_block].push_back(parameter);
    }
    // In this order a value is split before any of its users but a phi.
    for (const Node block : reverse_postorder(control_flow_graph(function_))) {
      split_block(BlockId{block});
    }
    for (const ValueId phi : phis_) connect_phi(phi);
    replace_uses(function_, std::move(replacements_));
    remove_unused_members();
    return split_;
  }

 private:
  // The result of a guaranteed tail call must reach the return untouched.
  bool is_split(ValueId value) const {
    if (!value.is_local() || !needs_splitting(module_.types[function_[value].type])) return false;
    return !function_[value].is_call() || !function_.call(value).is_always_jump();
  }

  void split_block(BlockId block) {
    block_ = block;
    const Values old = std::exchange(function_.blocks[block].instructions, {});
    for (const ValueId value : arriving_[block]) set_members(value, take_apart(value));
    for (const ValueId instruction : old) {
      function_[instruction].block = {};
      if (!dissolve(instruction)) keep(instruction);
    }
  }

  // Does an instruction's work on the members instead, and returns whether that was possible.
  bool dissolve(ValueId instruction) {
    const Opcode opcode = function_[instruction].opcode;
    if (opcode == Opcode::ExtractValue && is_split(function_.operands(instruction)[0])) {
      dissolve_extract(instruction);
      return true;
    }
    if (!is_split(instruction)) return false;
    const FlowKind how = pointer_flow(module_, function_, instruction).how;
    if (opcode == Opcode::InsertValue) {
      dissolve_insert(instruction);
    } else if (opcode == Opcode::Phi) {
      dissolve_phi(instruction);
    } else if (how == FlowKind::Choice || how == FlowKind::Same) {
      repeat_for_members(instruction);
    } else {
      return false;
    }
    return true;
  }

  void dissolve_extract(ValueId extract) {
    const Values operands = operands_of(extract);
    const Values all = members_of(operands[0]);
    const TypeId type = function_[extract].type;
    const auto first = all.begin() + first_member(operands[0], std::span(operands).subspan(1));
    const Values some(first, first + member_types(type).size());
    if (is_split(extract)) {
      set_members(extract, some);
    } else {
      replacements_[extract] = module_.types[type].is_aggregate() ? join(extract, some) : some[0];
    }
  }

  void dissolve_insert(ValueId insert) {
    const Values operands = operands_of(insert);
    Values all = members_of(operands[0]);
    std::ranges::copy(members_of(operands[1]),
                      all.begin() + first_member(insert, std::span(operands).subspan(2)));
    set_members(insert, all);
  }

  // The inputs may not have been split yet, so the new phis keep the old ones until `connect_phi`.
  void dissolve_phi(ValueId phi) {
    const Values inputs = operands_of(phi);
    const std::vector<BlockId> sources(function_.targets(phi).begin(),
                                       function_.targets(phi).end());
    Values members;
    for (const MemberType& part : member_types(function_[phi].type)) {
      members.push_back(add(phi, Opcode::Phi, part.type, inputs, sources));
    }
    set_members(phi, members);
    phis_.push_back(phi);
  }

  void connect_phi(ValueId phi) {
    const Values phis = members_of(phi);
    const Values inputs = operands_of(phi);
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const Values members = members_of(inputs[input]);
      for (std::size_t i = 0; i < phis.size(); ++i) function_.operands(phis[i])[input] = members[i];
    }
  }

  // A select or a freeze. The operands before its inputs, such as a condition, serve all members.
  void repeat_for_members(ValueId instruction) {
    const Values whole = operands_of(instruction);
    const std::size_t first = pointer_flow(module_, function_, instruction).first;
    std::vector<Values> inputs(whole.size());
    for (std::size_t i = first; i < whole.size(); ++i) inputs[i] = members_of(whole[i]);

    Values members;
    Values operands = whole;
    for (const MemberType& part : member_types(function_[instruction].type)) {
      for (std::size_t i = first; i < whole.size(); ++i) operands[i] = inputs[i][members.size()];
      members.push_back(add(instruction, function_[instruction].opcode, part.type, operands));
    }
    set_members(instruction, members);
  }

  // The instruction stays: it gets its operands whole, and its result is taken apart.
  void keep(ValueId instruction) {
    if (function_[instruction].is_call() && !function_.is_statepoint(instruction)) {
      spread_deopt_values(instruction);
    }
    for (std::size_t i = 0; i < function_.operands(instruction).size(); ++i) {
      const ValueId operand = function_.operands(instruction)[i];
      if (!is_split(operand)) continue;
      const ValueId whole = join(operand, members_of(operand));
      function_.operands(instruction)[i] = whole;
    }
    append(function_, block_, instruction);

    if (!is_split(instruction)) return;
    if (function_[instruction].opcode == Opcode::Invoke) {
      arriving_[function_.targets(instruction)[0]].push_back(instruction);
    } else {
      set_members(instruction, take_apart(instruction));
    }
  }

  // The stack map lists an aggregate member by member anyway. Saying so here lets the references
  // among them be paired with their bases.
  void spread_deopt_values(ValueId call) {
    Call& info = function_.calls[function_[call].call];
    if (info.deopt_count == 0) return;
    const Values old = operands_of(call);
    const auto deopt = old.begin() + 1 + info.argument_count;
    Values operands(old.begin(), deopt);
    for (const ValueId value : std::span(deopt, info.deopt_count)) {
      const Values members = is_split(value) ? members_of(value) : Values{value};
      operands.insert(operands.end(), members.begin(), members.end());
    }
    operands.insert(operands.end(), deopt + info.deopt_count, old.end());
    info.deopt_count += operands.size() - old.size();
    function_[call].operands = function_.operand_pool.add(operands);
  }

  // A constant, or a value that is not split itself, is taken apart on demand.
  Values members_of(ValueId value) {
    if (!is_split(value)) return take_apart(value);
    const std::span<const ValueId> members = member_pool_[members_[value]];
    return {members.begin(), members.end()};
  }

  void set_members(ValueId value, const Values& members) {
    members_[value] = member_pool_.add(members);
    split_.push_back(value);
  }

  // A scalar or vector is its own only member.
  Values take_apart(ValueId whole) {
    Values members;
    for (const MemberType& part : member_types(module_.type_of(function_, whole))) {
      ValueId member = whole;
      if (whole.is_constant()) {
        for (const ValueId index : part.path) {
          member = module_.member_of(member, signed_value(module_, index));
        }
      } else if (!part.path.empty()) {
        member = add(whole, Opcode::ExtractValue, part.type, followed_by({whole}, part.path));
      }
      members.push_back(member);
    }
    return members;
  }

  // Puts the members together again, as a value that stands for `model`.
  ValueId join(ValueId model, const Values& members) {
    const TypeId type = function_[model].type;
    ValueId whole = module_.zero(type);
    for (std::size_t i = 0; i < members.size(); ++i) {
      whole = add(model, Opcode::InsertValue, type,
                  followed_by({whole, members[i]}, member_types(type)[i].path));
    }
    return whole;
  }

  // A member that nothing reads would keep its object alive for nothing.
  void remove_unused_members() {
    const std::uint32_t first_new = members_.size();
    Table<ValueId, bool> is_used(function_.values.size());
    Values worklist;
    for (const ValueId value : members_.ids()) {
      if (function_[value].block) worklist.push_back(value);
    }
    while (!worklist.empty()) {
      const ValueId user = worklist.back();
      worklist.pop_back();
      for (const ValueId operand : function_.operands(user)) {
        if (!operand.is_local() || operand.index < first_new || is_used[operand]) continue;
        is_used[operand] = true;
        worklist.push_back(operand);
      }
    }
    Values unused;
    for (ValueId value{first_new}; value.index < is_used.size(); ++value.index) {
      if (!is_used[value]) unused.push_back(value);
    }
    remove_instructions(function_, unused);
  }

  const std::vector<MemberType>& member_types(TypeId type) {
    const auto [entry, is_new] = member_types_.try_emplace(type);
    if (is_new) flatten(type, {}, entry->second);
    return entry->second;
  }

  void flatten(TypeId id, const Values& path, std::vector<MemberType>& found) {
    const Type& type = module_.types[id];
    if (!type.is_aggregate()) return found.push_back({id, path});
    if (type.scalar_count == 0) return;
    for (std::uint64_t i = 0; i < module_.types.member_count(id); ++i) {
      flatten(module_.types.member_type(id, i), followed_by(path, {module_.number(types::i32, i)}),
              found);
    }
  }

  // Where the members under `path` start among all of an aggregate's.
  std::size_t first_member(ValueId whole, std::span<const ValueId> path) {
    const std::vector<MemberType>& all = member_types(function_[whole].type);
    const auto is_under = [&](const MemberType& part) {
      return std::ranges::mismatch(path, part.path).in1 == path.end();
    };
    return std::ranges::find_if(all, is_under) - all.begin();
  }

  // Adds an instruction to the block being rebuilt.
  ValueId add(ValueId model, Opcode opcode, TypeId type, std::span<const ValueId> operands,
              std::span<const BlockId> targets = {}) {
    const ValueId value = function_.create(
        standing_for(function_[model], opcode, type, Suffix::Field), operands, targets);
    append(function_, block_, value);
    return value;
  }

  Values operands_of(ValueId value) const {
    return {function_.operands(value).begin(), function_.operands(value).end()};
  }
  static Values followed_by(Values first, const Values& rest) {
    first.insert(first.end(), rest.begin(), rest.end());
    return first;
  }

  Module& module_;
  Function& function_;
  BlockId block_;                  // The one being rebuilt.
  Table<ValueId, Range> members_;  // Of each split value, in `member_pool_`.
  Pool<ValueId> member_pool_;
  Table<ValueId, ValueId> replacements_;
  Table<BlockId, Values> arriving_;  // Parameters and invoke results, to take apart at its top.
  std::map<TypeId, std::vector<MemberType>> member_types_;
  Values phis_;   // Those that have been dissolved, and have yet to be connected.
  Values split_;  // The answer.
};

}  // namespace

std::vector<ValueId> split_aggregates(Module& module, Function& function) {
  const bool has_any = std::ranges::any_of(function.values, [&](const Value& value) {
    return needs_splitting(module.types[value.type]);
  });
  return has_any ? Splitter(module, function).run() : Values{};
}

}  // namespace rootwalk::passes
