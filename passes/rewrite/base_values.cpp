#include "passes/rewrite/base_values.h"

#include <algorithm>
#include <array>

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
  states_.assign(graph_.nodes().size(), {});
  std::vector<steps::BaseMove> trace;
  find_bases_(graph_.nodes(), states_, account ? &trace : nullptr);
  check_states();
  find_owners();
  share_shadows();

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

void BaseValues::find_owners() {
  owners_.resize(states_.size());
  bases_.assign(states_.size(), {});
  for (std::uint32_t node = 0; node < states_.size(); ++node) {
    const std::uint32_t owner = is_conflict(node) ? node : states_[node].base;
    owners_[node] = owner;
    if (!is_conflict(node)) bases_[owner] = graph_.value(owner);
  }
}

// In the lattice a conflict spreads to everything downstream. But once the phi where it arose has a
// shadow, what derives from that phi alone has one base again: the shadow. So of all the conflicts,
// only the originals need shadows, in the sense of `find_originals`.
void BaseValues::share_shadows() {
  // That function's graph has a root, so each of our nodes is one further along in it.
  constexpr Node root = 0;
  constexpr Node first = 1;
  edges_.clear();
  for (std::uint32_t node = 0; node < states_.size(); ++node) {
    if (!is_conflict(node)) continue;
    if (graph_.nodes()[node].kind == PointerKind::Rearrange) {
      edges_.emplace_back(root, first + node);
      continue;
    }
    for (const std::uint32_t input : graph_.nodes()[node].inputs) {
      if (!is_conflict(input)) edges_.emplace_back(root, first + owners_[input]);
      edges_.emplace_back(first + owners_[input], first + node);
    }
  }
  if (edges_.empty()) return;

  const std::vector<Node> originals = find_originals(Graph(first + states_.size(), edges_));
  for (std::uint32_t node = 0; node < states_.size(); ++node) {
    if (is_conflict(node)) owners_[node] = originals[first + node] - first;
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
  if (function[model].opcode == Opcode::GetElementPtr) return create_splat(model);

  Value shadow =
      standing_for(function[model], function[model].opcode, function[model].type, Suffix::Base);
  // The shadow of a relocate is the relocate of its base.
  shadow.base_index = shadow.derived_index = function[model].base_index;
  const std::vector operands(function.operands(model).begin(), function.operands(model).end());
  const std::vector sources(function.targets(model).begin(), function.targets(model).end());
  shadows_.push_back({function.create(shadow, operands, sources), model});
  return shadows_.back().instruction;
}

// Offsets from one scalar have that scalar's base in every lane: put it in one, and repeat that.
ValueId BaseValues::create_splat(ValueId model) {
  Function& function = *function_;
  const TypeId type = function[model].type;
  const auto add = [&](Opcode opcode, const std::array<ValueId, 3>& operands) {
    const Value value = standing_for(function[model], opcode, type, Suffix::Base);
    shadows_.push_back({function.create(value, operands), model});
    return shadows_.back().instruction;
  };
  const ValueId nulls = module_.zero(type);
  const ValueId scalar = function.operands(model)[0];
  const TypeId mask = module_.types.vector(module_.types[type].count, types::i32);
  const ValueId in_lane_0 = add(Opcode::InsertElement, {nulls, scalar, module_.zero(types::i32)});
  return add(Opcode::ShuffleVector, {in_lane_0, nulls, module_.zero(mask)});
}

// Replaces each reference among a shadow's operands by its base.
void BaseValues::connect_shadow(std::uint32_t node) {
  Function& function = *function_;
  ValueId shadow = bases_[node];
  std::size_t operand = 0;  // The first that is a reference. The others follow it.
  switch (function[graph_.value(node)].opcode) {
    case Opcode::Select: operand = 1; break;
    case Opcode::GetElementPtr:  // The scalar is in the first half of the splat.
      shadow = function.operands(shadow)[0];
      operand = 1;
      break;
    case Opcode::ExtractElement: function.operands(shadow)[1] = graph_.lane_read_by(node); break;
    default: break;
  }
  for (const std::uint32_t input : graph_.nodes()[node].inputs) {
    const ValueId base = demand(input);  // This may move the operands.
    function.operands(shadow)[operand++] = base;
  }
}

// Connecting one shadow may demand more.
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
  for (std::uint32_t node = 0; node < states_.size(); ++node) {
    const ValueId reference = graph_.value(node);
    if (reference.is_constant()) continue;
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
