#include "passes/safety/stale_uses.h"

#include <algorithm>

#include "passes/safety/epochs.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// What a reference is made from; each includes those before it.
enum class Makeup : std::uint8_t { Null, Constants, Objects };

// What a reference may be, as a set. One that may be either is *mixed*.
using State = std::uint8_t;
constexpr State current = 1;
constexpr State stale = 2;
constexpr State mixed = current | stale;

struct Fact {
  State state = 0;
  ValueId left_behind;  // Why it may be stale.
  ValueId safepoint;
};

bool passes_staleness_on(const Module& module, const Value& value) {
  const Opcode opcode = value.opcode;
  return (opcode == Opcode::Phi || opcode == Opcode::GetElementPtr || opcode == Opcode::BitCast) &&
         module.types[value.type].holds_references;
}

class StaleUseFinder {
 public:
  StaleUseFinder(const Module& module, const Function& function,
                 std::span<const ValueId> safepoints)
      : module_(module),
        function_(function),
        epochs_(module, function, safepoints),
        makeups_(function.values.size(), Makeup::Null),
        facts_(function.values.size()) {
    find_makeups();
    find_states();
  }

  std::vector<StaleUse> run() const {
    std::vector<StaleUse> found;
    for (const BlockId block : function_.layout) {
      for (const ValueId user : function_.blocks[block].instructions) {
        if (!epochs_.before(user) || passes_staleness_on(module_, function_[user])) continue;
        const std::span<const ValueId> operands = function_.operands(user);
        for (std::uint32_t i = 0; i < operands.size(); ++i) {
          if (!can_go_stale(operands[i])) continue;
          const Fact fact = fact_at({user, i});
          if ((fact.state & stale) == 0 || is_harmless_comparison({user, i})) continue;
          found.push_back({user, operands[i], fact.left_behind, fact.safepoint});
        }
      }
    }
    return found;
  }

 private:
  bool is_reference(ValueId value) const {
    return module_.types[function_[value].type].holds_references;
  }
  bool can_go_stale(ValueId value) const {
    return value.is_local() && is_reference(value) && makeups_[value] == Makeup::Objects;
  }

  Makeup makeup_of(ValueId value) const {
    if (value.is_local()) return is_reference(value) ? makeups_[value] : Makeup::Objects;
    const Constant& constant = module_.constants[value];
    const bool is_null = constant.kind == ConstantKind::Zero ||
                         (constant.kind == ConstantKind::Number && constant.low == 0);
    return is_null ? Makeup::Null : Makeup::Constants;
  }

  // The values whose address `value` carries on; none if it brings a new one.
  std::span<const ValueId> ingredients(ValueId value, const Table<ValueId, ValueId>& tokens) const {
    const std::span<const ValueId> operands = function_.operands(value);
    switch (function_[value].opcode) {
      case Opcode::Phi: return operands;
      case Opcode::Select: return operands.subspan(1);
      case Opcode::GetElementPtr:
      case Opcode::BitCast:
      case Opcode::AddrSpaceCast:
      case Opcode::IntToPtr:
      case Opcode::Freeze: return operands.first(1);
      case Opcode::GcRelocate:
        if (!operands[0].is_local() || !tokens[operands[0]]) return operands;
        return function_.call_operands(tokens[operands[0]])
            .live.subspan(function_[value].derived_index, 1);
      default: return {};
    }
  }

  void find_makeups() {
    const Table<ValueId, ValueId> tokens = statepoints_of_tokens(function_);
    std::vector<Groups<ValueId>::Entry> entries;
    std::vector<ValueId> changed;
    for (const ValueId value : function_.values.ids()) {
      const bool exists = function_[value].block || value.index < function_.parameter_count;
      if (!exists || !is_reference(value)) continue;
      const std::span<const ValueId> inputs = ingredients(value, tokens);
      if (inputs.empty()) makeups_[value] = Makeup::Objects;
      for (std::uint32_t i = 0; i < inputs.size(); ++i) {
        const ValueId input = inputs[i];
        if (!epochs_.at({value, i})) continue;
        makeups_[value] = std::max(makeups_[value], makeup_of(input));
        if (input.is_local()) entries.emplace_back(input.index, value);
      }
      changed.push_back(value);
    }
    const Groups<ValueId> products(function_.values.size(), entries);
    while (!changed.empty()) {
      const ValueId value = changed.back();
      changed.pop_back();
      for (const ValueId product : products[value.index]) {
        if (makeups_[product] >= makeups_[value]) continue;
        makeups_[product] = makeups_[value];
        changed.push_back(product);
      }
    }
  }

  // A value's state only grows, and at most twice.
  void find_states() {
    const Groups<Use> uses = find_uses(function_, [&](ValueId v) { return can_go_stale(v); });
    std::vector<ValueId> changed;
    for (const ValueId value : function_.values.ids()) {
      if (!is_reference(value)) continue;
      if (passes_staleness_on(module_, function_[value]) && can_go_stale(value)) continue;
      facts_[value].state = current;
      changed.push_back(value);
    }
    while (!changed.empty()) {
      const ValueId value = changed.back();
      changed.pop_back();
      for (const Use use : uses[value.index]) {
        if (!epochs_.at(use) || !passes_staleness_on(module_, function_[use.user])) continue;
        const Fact incoming = fact_at(use);
        Fact& fact = facts_[use.user];
        const State joined = fact.state | incoming.state;
        if (joined == fact.state) continue;
        if (!fact.safepoint) fact = incoming;
        fact.state = joined;
        changed.push_back(use.user);
      }
    }
  }

  Fact fact_at(Use use) const {
    const ValueId operand = function_.operands(use.user)[use.operand];
    if (!operand.is_local()) return {};
    const ValueId safepoint = facts_[operand].state == current ? epochs_.crossed(use) : ValueId{};
    return safepoint ? Fact{stale, operand, safepoint} : facts_[operand];
  }

  bool is_harmless_comparison(Use use) const {
    if (function_[use.user].opcode != Opcode::ICmp) return false;
    const Use other{use.user, 1 - use.operand};
    const State other_state = fact_at(other).state;
    if (other_state == current) return false;
    switch (makeup_of(function_.operands(use.user)[other.operand])) {
      case Makeup::Null: return true;
      case Makeup::Constants: return false;  // An object may have moved to or from that address.
      case Makeup::Objects: return fact_at(use).state != mixed && other_state != mixed;
    }
    return false;
  }

  const Module& module_;
  const Function& function_;
  const Epochs epochs_;
  Table<ValueId, Makeup> makeups_;
  Table<ValueId, Fact> facts_;  // Where each value is defined.
};

}  // namespace

std::vector<StaleUse> find_stale_uses(const Module& module, const Function& function,
                                      std::span<const ValueId> safepoints) {
  if (safepoints.empty()) return {};
  return StaleUseFinder(module, function, safepoints).run();
}

std::vector<StaleUse> find_unrelocated_uses(const Module& module, const Function& function) {
  const auto is_statepoint = [&](ValueId value) { return function.is_statepoint(value); };
  return find_stale_uses(module, function, find_instructions(function, is_statepoint));
}

}  // namespace rootwalk::passes
