#include "passes/safety/stale_uses.h"

#include "ir/graph.h"
#include "ir/pointer_flow.h"
#include "passes/basics/queries.h"

namespace rootwalk::passes {

using namespace ir;

// ---- Which safepoint a value has crossed ----

Crossings::Crossings(const Module& module, const Function& function,
                     std::span<const ValueId> safepoints)
    : Crossings(module, function, feasible_graph(module, function), safepoints) {}

Crossings::Crossings(const Module& module, const Function& function, const Graph& graph,
                     std::span<const ValueId> safepoints)
    : Epochs(function, graph, safepoints), module_(module), openers_(count()) {
  for (const ValueId safepoint : safepoints) openers_[after(safepoint)] = safepoint;
  find_openers_of_joins(graph);
}

Epoch Crossings::at(Use use) const {
  if (function_[use.user].opcode != Opcode::Phi) return before(use.user);
  const BlockId source = function_.targets(use.user)[use.operand];
  const std::span<const BlockId> next = feasible_successors(module_, function_, source);
  const bool is_taken = next.size() != 1 || next[0] == function_[use.user].block;
  return is_taken ? at_end(source) : Epoch{};
}

// Walks back from epoch to epoch until it comes to the definition's, so as to name the first
// safepoint that was crossed. Any of them will do for a message, so a long walk is cut short.
ValueId Crossings::crossed(Use use) const {
  constexpr int longest_search = 32;
  const Epoch defined = after(function_.operands(use.user)[use.operand]);
  Epoch epoch = at(use);
  ValueId safepoint;
  for (int step = 0; step < longest_search && epoch && epoch != defined; ++step) {
    safepoint = opener(epoch);
    epoch = before(safepoint);
  }
  return safepoint;
}

// Where a branch with a safepoint and a branch without one meet, a new epoch begins, and the one to
// blame is that safepoint. The epoch that was current at the fork (the end of the join's immediate
// dominator) comes in too, and is ignored: its opener ran before the paths parted.
void Crossings::find_openers_of_joins(const Graph& graph) {
  const Dominators dominators(graph);
  std::vector<Groups<Epoch>::Entry> entries;
  std::vector<Epoch> opened;
  for (const Node block : dominators.preorder().subspan(1)) {
    const Epoch inherited = at_end(BlockId{dominators.immediate(block)});
    for (const Node predecessor : graph.predecessors(block)) {
      const Epoch incoming = at_end(BlockId{predecessor});
      if (!incoming || incoming == inherited) continue;
      entries.emplace_back(incoming.index, at_start(BlockId{block}));
      if (openers_[incoming]) opened.push_back(incoming);
    }
  }

  // An epoch that comes in from another join has no opener until that one has.
  const Groups<Epoch> joins(openers_.size(), entries);
  Table<Epoch, bool> is_done(openers_.size());
  for (std::size_t i = 0; i < opened.size(); ++i) {
    const Epoch epoch = opened[i];
    if (is_done[epoch]) continue;
    is_done[epoch] = true;
    for (const Epoch join : joins[epoch.index]) {
      if (openers_[join]) continue;
      openers_[join] = openers_[epoch];
      opened.push_back(join);
    }
  }
}

// ---- Which uses are stale ----
//
// Two facts are spread from each reference to those that are made from it. The first is what it is
// made of, which tells whether it can go stale at all. The second is whether it may be stale
// already where it is defined, as a phi of a stale reference is.

namespace {

// What a reference may be made of. With neither, it is made of null alone.
struct Makeup {
  bool has_constant = false;  // Other than null.
  bool has_object = false;

  // Adds what another is made of, and returns whether that is news.
  bool join(Makeup other) {
    const Makeup before = *this;
    has_constant |= other.has_constant;
    has_object |= other.has_object;
    return *this != before;
  }
  bool operator==(const Makeup&) const = default;
};

constexpr Makeup of_objects{.has_object = true};

// What a reference may be at some point of the function. A phi of a stale reference and a relocated
// one is *mixed*: it may be either.
struct Fact {
  bool may_be_current = false;
  bool may_be_stale = false;
  ValueId left_behind;  // Why it may be stale.
  ValueId safepoint;

  bool is_surely_current() const { return may_be_current && !may_be_stale; }
  bool is_mixed() const { return may_be_current && may_be_stale; }

  // Adds what it may be on one more path, and returns whether that is news.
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

// Whether an instruction may be given a stale reference without that counting as a use. This is
// LLVM's list, and shorter than that of ir/pointer_flow.h: a `select` of a stale reference is an
// error.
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
        makeups_(function.values.size()),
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
    return value.is_local() && is_reference(value) && makeups_[value].has_object;
  }

  Makeup makeup_of(ValueId value) const {
    if (value.is_local()) return is_reference(value) ? makeups_[value] : of_objects;
    const Constant& constant = module_.constants[value];
    const bool is_null = constant.kind == ConstantKind::Zero ||
                         (constant.kind == ConstantKind::Number && constant.low == 0);
    return {.has_constant = !is_null};
  }

  // Each reference starts with the makeup that its inputs have so far, and is told if theirs grows.
  void find_makeups() {
    const RelocatedPairs pairs(function_);
    std::vector<Groups<ValueId>::Entry> entries;
    std::vector<ValueId> changed;
    for (const ValueId value : function_.values.ids()) {
      const bool exists = function_[value].block || function_.is_parameter(value);
      if (!exists || !is_reference(value)) continue;
      const PointerFlow flow = pointer_flow(module_, function_, value);
      const ValueId relocated =
          flow.how == FlowKind::Relocation ? pairs.of(value).derived : ValueId{};
      const std::span<const ValueId> inputs = relocated ? std::span(&relocated, 1) : flow.inputs;
      if (inputs.empty()) makeups_[value] = of_objects;
      for (std::uint32_t i = 0; i < inputs.size(); ++i) {
        if (!crossings_.at({value, i})) continue;  // The input is on a path that is never taken.
        makeups_[value].join(makeup_of(inputs[i]));
        if (inputs[i].is_local()) entries.emplace_back(inputs[i].index, value);
      }
      changed.push_back(value);
    }

    const Groups<ValueId> products(function_.values.size(), entries);
    while (!changed.empty()) {
      const ValueId value = changed.back();
      changed.pop_back();
      for (const ValueId product : products[value.index]) {
        if (makeups_[product].join(makeups_[value])) changed.push_back(product);
      }
    }
  }

  // A reference is current where it is defined, unless it passes staleness on. Then it may be
  // whatever its inputs may be. A fact can grow only twice, so this takes linear time.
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

  // Whether `use`, of an operand that may be stale, is a comparison that no collection can change.
  bool is_harmless_comparison(Use use) const {
    if (function_[use.user].opcode != Opcode::ICmp) return false;
    const Use other{use.user, 1 - use.operand};
    const Fact other_fact = fact_at(other);
    if (other_fact.is_surely_current()) return false;
    const Makeup makeup = makeup_of(function_.operands(use.user)[other.operand]);
    if (makeup.has_object) return !fact_at(use).is_mixed() && !other_fact.is_mixed();
    // No object moves to or from null, but one may move to or from any other constant address.
    return !makeup.has_constant;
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

std::vector<StaleUse> find_unrelocated_uses(const Module& module, const Function& function) {
  const auto is_statepoint = [&](ValueId value) { return function.is_statepoint(value); };
  return find_stale_uses(module, function, find_instructions(function, is_statepoint));
}

}  // namespace rootwalk::passes
