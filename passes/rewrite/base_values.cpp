#include "passes/rewrite/base_values.h"

#include "ir/dominators.h"
#include "passes/basics/check_answer.h"
#include "passes/basics/stand_in.h"

namespace rootwalk::passes {

using namespace ir;
using steps::BaseLevel;
using steps::PointerKind;

void BaseValues::search(Function& function, RewriteAccount* account) {
  function_ = &function;
  shadows_.clear();
  graph_.build(function, account ? &account->lane_searches : nullptr);
  states_.assign(graph_.nodes().size(), {});
  std::vector<steps::BaseMove> trace;
  steps_.find_bases(graph_.nodes(), states_, account ? &trace : nullptr);
  check_states();
  find_owners();

  if (account == nullptr) return;
  for (const auto& [round, node, cause, state] : trace) {
    check_answer(std::max({node, cause, state.base}) < states_.size(), "base",
                 "traced a node that doesn't exist");
    const ValueId base = state.level == BaseLevel::OneBase ? graph_.value(state.base) : ValueId{};
    account->lattice.push_back({round, graph_.value(node), graph_.value(cause), state.level, base});
  }
}

void BaseValues::check_states() const {
  const auto type_of = [&](std::uint32_t node) {
    return module_.type_of(*function_, graph_.value(node));
  };
  for (std::uint32_t node = 0; node < states_.size(); ++node) {
    const auto [level, base] = states_[node];
    if (level == BaseLevel::Conflict) {
      check_answer(graph_.nodes()[node].kind != PointerKind::Source, "base",
                   "found a conflict in a reference that has no inputs");
    } else {
      check_answer(level == BaseLevel::OneBase, "base", "left a reference's base unknown");
      check_answer(base < states_.size() && type_of(base) == type_of(node), "base",
                   "named a base that doesn't exist, or has the wrong type");
    }
  }
}

// In the lattice a conflict spreads to everything downstream. But once the phi where it arose has a
// shadow, what derives from that phi alone has one base again: the shadow. So of all the conflicts,
// only the originals need shadows.
void BaseValues::find_owners() {
  const std::uint32_t count = states_.size();
  owners_.resize(count);
  bases_.assign(count, {});
  for (std::uint32_t node = 0; node < count; ++node) {
    const bool is_conflict = states_[node].level == BaseLevel::Conflict;
    owners_[node] = is_conflict ? node : states_[node].base;
    if (!is_conflict) bases_[owners_[node]] = graph_.value(owners_[node]);
  }

  edges_.clear();  // Node 0 is the root here, so the others are one up.
  for (std::uint32_t node = 0; node < count; ++node) {
    if (states_[node].level != BaseLevel::Conflict) continue;
    if (graph_.nodes()[node].kind == PointerKind::Rearrange) {
      edges_.emplace_back(0, node + 1);
      continue;
    }
    for (const std::uint32_t input : graph_.nodes()[node].inputs) {
      if (states_[input].level != BaseLevel::Conflict) edges_.emplace_back(0, owners_[input] + 1);
      edges_.emplace_back(owners_[input] + 1, node + 1);
    }
  }
  if (edges_.empty()) return;
  const std::vector<Node> originals = find_originals(Graph(count + 1, edges_));
  for (std::uint32_t node = 0; node < count; ++node) {
    if (states_[node].level == BaseLevel::Conflict) owners_[node] = originals[node + 1] - 1;
  }
}

ValueId BaseValues::demand(std::uint32_t reference) {
  const std::uint32_t owner = owners_[reference];
  if (!bases_[owner]) {
    bases_[owner] = create_shadow(owner);
    unconnected_.push_back(owner);
  }
  return bases_[owner];
}

// The shadow starts as a copy. Its operands are changed later, as a phi may be its own input.
ValueId BaseValues::create_shadow(std::uint32_t node) {
  Function& function = *function_;
  const ValueId model = graph_.value(node);
  check_answer(model.is_local() && (graph_.nodes()[node].kind == PointerKind::Rearrange ||
                                    graph_.nodes()[node].inputs.size() > 1),
               "base", "found a conflict in a reference that has one input");
  Value shadow =
      standing_for(function[model], function[model].opcode, function[model].type, Suffix::Base);
  shadow.base_index = shadow.derived_index = function[model].base_index;
  std::vector<ValueId> operands(function.operands(model).begin(), function.operands(model).end());
  const std::vector<BlockId> sources(function.targets(model).begin(),
                                     function.targets(model).end());

  // Offsets from one scalar have that scalar's base in every lane: put it in one, and repeat that.
  if (shadow.opcode == Opcode::GetElementPtr) {
    const ValueId nulls = module_.zero(shadow.type);
    const TypeId mask = module_.types.vector(module_.types[shadow.type].count, types::i32);
    shadow.opcode = Opcode::InsertElement;
    const ValueId first =
        function.create(shadow, std::array{nulls, operands[0], module_.zero(types::i32)});
    shadows_.push_back({first, model});
    shadow.opcode = Opcode::ShuffleVector;
    operands = {first, nulls, module_.zero(mask)};
  }
  shadows_.push_back({function.create(shadow, operands, sources), model});
  return shadows_.back().instruction;
}

void BaseValues::connect_shadow(std::uint32_t node) {
  Function& function = *function_;
  const Opcode opcode = function[graph_.value(node)].opcode;
  const bool is_repeated = opcode == Opcode::GetElementPtr;
  const ValueId shadow = is_repeated ? function.operands(bases_[node])[0] : bases_[node];
  std::size_t operand = opcode == Opcode::Select || is_repeated ? 1 : 0;
  for (const std::uint32_t input : graph_.nodes()[node].inputs) {
    const ValueId base = demand(input);
    function.operands(shadow)[operand++] = base;
  }
  if (opcode == Opcode::ExtractElement) function.operands(shadow)[1] = graph_.lane_read_by(node);
}

void BaseValues::finish(RewriteAccount* account) {
  while (!unconnected_.empty()) {
    const std::uint32_t node = unconnected_.back();
    unconnected_.pop_back();
    connect_shadow(node);
  }
  insert_instructions(*function_, shadows_);
  if (account != nullptr) explain(*account);
}

void BaseValues::explain(RewriteAccount& account) const {
  account.with_bases = *function_;
  for (const Insertion& shadow : shadows_) account.added_bases.push_back(shadow.instruction);
  for (std::uint32_t node = 0; node < states_.size() && graph_.value(node).is_local(); ++node) {
    const ValueId reference = graph_.value(node);
    const ValueId base = known(node);
    BaseReason reason = BaseReason::Derived;
    if (!base) {
      reason = BaseReason::ConflictUnused;
    } else if (base == reference) {
      const bool is_source = graph_.nodes()[node].kind == PointerKind::Source;
      reason = is_source ? BaseReason::Source : BaseReason::MadeOfBases;
    } else if (owners_[node] == node) {
      reason = BaseReason::Added;
    }
    account.bases.push_back({reference, base, reason});
  }
}

}  // namespace rootwalk::passes
