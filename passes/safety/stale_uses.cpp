#include "passes/safety/stale_uses.h"

#include <algorithm>

#include "passes/basics/memory_location.h"
#include "passes/basics/relocated_pairs.h"
#include "passes/basics/scan.h"
#include "passes/safety/crossings.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// What a reference is made from; each includes those before it.
enum class Makeup : std::uint8_t { Null, Constants, Objects };

// What a reference may be when the program comes to some place.
struct Fact {
  bool may_be_current = false;
  bool may_be_stale = false;
  ValueId left_behind;  // Why it may be stale.
  ValueId safepoint;

  bool is_surely_current() const { return may_be_current && !may_be_stale; }
  bool is_mixed() const { return may_be_current && may_be_stale; }

  // Allows for one more way to get here, and returns whether that is news.
  bool join(const Fact& other) {
    const bool is_news =
        (other.may_be_current && !may_be_current) || (other.may_be_stale && !may_be_stale);
    may_be_current |= other.may_be_current;
    if (other.may_be_stale && !may_be_stale) {
      *this = {may_be_current, true, other.left_behind, other.safepoint};
    }
    return is_news;
  }
};

bool passes_staleness_on(const Module& module, const Value& value) {
  const Opcode opcode = value.opcode;
  return (opcode == Opcode::Phi || is_address_arithmetic(opcode)) &&
         module.types[value.type].holds_references;
}

class StaleUseFinder {
 public:
  StaleUseFinder(const Module& module, const Function& function,
                 std::span<const ValueId> safepoints)
      : module_(module),
        function_(function),
        crossings_(module, function, safepoints),
        makeups_(function.values.size(), Makeup::Null),
        facts_(function.values.size()) {
    find_makeups();
    find_facts();
  }

  std::vector<StaleUse> run() const {
    std::vector<StaleUse> found;
    for (const BlockId block : function_.layout) {
      for (const ValueId user : function_.blocks[block].instructions) {
        if (!crossings_.before(user) || passes_staleness_on(module_, function_[user])) continue;
        const std::span<const ValueId> operands = function_.operands(user);
        for (std::uint32_t i = 0; i < operands.size(); ++i) {
          if (!can_go_stale(operands[i])) continue;
          const Fact fact = fact_at({user, i});
          if (!fact.may_be_stale || is_harmless_comparison({user, i})) continue;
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
  std::vector<ValueId> ingredients(ValueId value, RelocatedPairs& pairs) const {
    const std::span<const ValueId> operands = function_.operands(value);
    switch (function_[value].opcode) {
      case Opcode::Phi: return {operands.begin(), operands.end()};
      case Opcode::Select: return {operands[1], operands[2]};
      case Opcode::GetElementPtr:
      case Opcode::BitCast:
      case Opcode::AddrSpaceCast:
      case Opcode::IntToPtr:
      case Opcode::Freeze: return {operands[0]};
      case Opcode::GcRelocate: {
        const ValueId derived = pairs.of(value).derived;
        return {derived ? derived : operands[0]};
      }
      default: return {};
    }
  }

  // Each reference starts from its ingredients as they are, and then hears of any that grow.
  void find_makeups() {
    RelocatedPairs pairs(function_);
    std::vector<Groups<ValueId>::Entry> entries;
    std::vector<ValueId> changed;
    for (const ValueId value : function_.values.ids()) {
      const bool exists = function_[value].block || function_.is_parameter(value);
      if (!exists || !is_reference(value)) continue;
      const std::vector<ValueId> inputs = ingredients(value, pairs);
      if (inputs.empty()) makeups_[value] = Makeup::Objects;
      for (std::uint32_t i = 0; i < inputs.size(); ++i) {
        if (!crossings_.at({value, i})) continue;  // It never arrives.
        makeups_[value] = std::max(makeups_[value], makeup_of(inputs[i]));
        if (inputs[i].is_local()) entries.emplace_back(inputs[i].index, value);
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

  // A reference is current where it is defined, unless it only passes others on. Then it may be
  // whatever they may, which can change at most twice.
  void find_facts() {
    const Groups<Use> uses =
        find_uses(function_, [&](ValueId value) { return can_go_stale(value); });
    std::vector<ValueId> changed;
    for (const ValueId value : function_.values.ids()) {
      if (!is_reference(value)) continue;
      if (passes_staleness_on(module_, function_[value]) && can_go_stale(value)) continue;
      facts_[value].may_be_current = true;
      changed.push_back(value);
    }
    while (!changed.empty()) {
      const ValueId value = changed.back();
      changed.pop_back();
      for (const Use use : uses[value.index]) {
        if (!crossings_.at(use) || !passes_staleness_on(module_, function_[use.user])) continue;
        if (facts_[use.user].join(fact_at(use))) changed.push_back(use.user);
      }
    }
  }

  // What an operand may be where it is used. A constant is neither current nor stale.
  Fact fact_at(Use use) const {
    const ValueId operand = function_.operands(use.user)[use.operand];
    if (!operand.is_local()) return {};
    if (!facts_[operand].is_surely_current()) return facts_[operand];
    const ValueId safepoint = crossings_.crossed(use);
    if (!safepoint) return facts_[operand];
    return {.may_be_stale = true, .left_behind = operand, .safepoint = safepoint};
  }

  // `use` is of an operand that may be stale.
  bool is_harmless_comparison(Use use) const {
    if (function_[use.user].opcode != Opcode::ICmp) return false;
    const Use other{use.user, 1 - use.operand};
    const Fact other_fact = fact_at(other);
    if (other_fact.is_surely_current()) return false;
    switch (makeup_of(function_.operands(use.user)[other.operand])) {
      case Makeup::Null: return true;
      case Makeup::Constants: return false;  // An object may have moved to or from that address.
      case Makeup::Objects: return !fact_at(use).is_mixed() && !other_fact.is_mixed();
    }
    return false;
  }

  const Module& module_;
  const Function& function_;
  const Crossings crossings_;
  Table<ValueId, Makeup> makeups_;
  Table<ValueId, Fact> facts_;  // Where each value is defined.
};

}  // namespace

std::vector<StaleUse> find_stale_uses(const Module& module, const Function& function,
                                      std::span<const ValueId> safepoints) {
  if (safepoints.empty()) return {};
  return StaleUseFinder(module, function, safepoints).run();
}

}  // namespace rootwalk::passes
