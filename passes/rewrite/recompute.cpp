#include "passes/rewrite/recompute.h"

#include <utility>

#include "passes/basics/stand_in.h"

namespace rootwalk::passes {

using namespace ir;

void Recomputer::run(Function& function, RewriteAccount* account) {
  function_ = &function;
  const steps::Flow flow = flow_.view();
  const std::uint32_t count = flow.references.size();
  pointers_.assign(count, {});
  copies_.clear();
  unused_.clear();

  for (const steps::LiveFact& fact : flow_.liveness().across) {
    pointers_[fact.reference].crosses_safepoint = true;
  }
  for (std::uint32_t use = 0; use < flow.uses.size(); ++use) {
    if (flow_.site(use).role != UseRole::Deopt) continue;
    pointers_[flow.uses[use].reference].is_deopt_value = true;
  }
  for (std::uint32_t reference = 0; reference < count; ++reference) {
    pointers_[reference].offset = find_offset(reference);
  }
  // From the end of each chain to its start, so that no link is recomputed for a user that is gone.
  for (std::uint32_t reference = count; reference-- > 0;) {
    if (pointers_[reference].offset) serve_uses(reference);
  }

  if (account != nullptr) explain(*account);
  insert_instructions(function, copies_);
  remove_instructions(function, unused_);
}

// A chain of any length adds up to one offset, which must fit an instruction's displacement.
std::optional<std::int32_t> Recomputer::find_offset(std::uint32_t reference) const {
  const Function& function = *function_;
  const ValueId value = flow_.reference(reference);
  const ValueId base = bases_.known(reference);
  const Opcode opcode = function[value].opcode;
  if (opcode != Opcode::GetElementPtr && opcode != Opcode::BitCast) return {};
  if (function[value].type != types::reference || base == value) return {};

  std::optional<std::int64_t> offset =
      opcode == Opcode::BitCast ? 0 : constant_offset(module_, function, value);
  if (!offset || !std::in_range<std::int32_t>(*offset)) return {};
  if (const ValueId address = function.operands(value)[0]; address != base) {
    if (!address.is_local()) return {};
    const std::uint32_t link = flow_.number_of(address);
    if (!pointers_[link].offset || bases_.known(link) != base) return {};
    *offset += *pointers_[link].offset;
  }
  return std::in_range<std::int32_t>(*offset) ? std::optional<std::int32_t>(*offset) : std::nullopt;
}

// Uses between the same two safepoints of a block share a copy, or the original.
void Recomputer::serve_uses(std::uint32_t reference) {
  Function& function = *function_;
  const steps::Flow flow = flow_.view();
  const ValueId original = flow_.reference(reference);
  ValueId current = original;
  steps::FlowPoint current_point = flow.references[reference].definition;
  bool is_original_used = flow.references[reference].uses.empty();  // Then it isn't ours to remove.

  for (const std::uint32_t use : flow.references[reference].uses) {
    const UseSite& site = flow_.site(use);
    if (is_unused(site.user)) continue;
    const steps::FlowPoint point = flow.uses[use].point;
    if (is_recomputed(reference) && point != current_point) {
      current = create_offset(module_, function, original, Suffix::Recomputed,
                              bases_.known(reference), *pointers_[reference].offset);
      current_point = point;
      ++pointers_[reference].copies;
      const bool is_phi = function[site.user].opcode == Opcode::Phi;
      copies_.push_back(
          {current, is_phi ? function.terminator(flow_.block(point.block)) : site.user});
    }
    if (current == original) {
      is_original_used = true;
    } else {
      function.operands(site.user)[site.operand] = current;
    }
  }

  pointers_[reference].is_unused = !is_original_used;
  if (!is_original_used) unused_.push_back(original);
}

bool Recomputer::is_unused(ValueId user) const {
  const std::uint32_t reference = flow_.number_of(user);
  return reference != no_index && pointers_[reference].is_unused;
}

void Recomputer::explain(RewriteAccount& account) const {
  auto copy = copies_.rbegin();
  for (std::uint32_t reference = 0; reference < pointers_.size(); ++reference) {
    if (!is_recomputed(reference)) continue;
    account.recomputations.push_back(
        {flow_.reference(reference), bases_.known(reference), *pointers_[reference].offset});
    std::vector<ValueId>& copies = account.recomputations.back().copies;
    for (std::uint32_t i = 0; i < pointers_[reference].copies; ++i, ++copy) {
      copies.push_back(copy->instruction);
    }
    std::ranges::reverse(copies);
  }
}

}  // namespace rootwalk::passes
