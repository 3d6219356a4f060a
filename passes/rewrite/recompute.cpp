#include "passes/rewrite/recompute.h"

#include <utility>

#include "ir/bits.h"
#include "passes/basics/memory_location.h"
#include "passes/basics/stand_in.h"

namespace rootwalk::passes {

using namespace ir;

void Recomputer::run(Function& function, std::span<const steps::LiveFact> roots,
                     RewriteAccount* account) {
  function_ = &function;
  const steps::Flow flow = flow_.view();
  const std::uint32_t count = flow.references.size();
  pointers_.assign(count, {});
  copies_.clear();
  unused_.clear();

  for (const steps::LiveFact& root : roots) pointers_[root.reference].crosses_safepoint = true;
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
  if (!is_address_arithmetic(opcode)) return {};
  if (function[value].type != types::reference || base == value) return {};

  std::optional<std::int64_t> offset =
      opcode == Opcode::BitCast ? 0 : constant_offset(module_, function, value);
  if (!offset || !fits_immediate(*offset)) return {};
  if (const ValueId address = function.operands(value)[0]; address != base) {
    if (!address.is_local()) return {};
    const std::uint32_t link = flow_.reference_number(address);
    if (!pointers_[link].offset || bases_.known(link) != base) return {};
    *offset += *pointers_[link].offset;
  }
  if (!fits_immediate(*offset)) return {};
  return *offset;
}

// Uses between the same two safepoints of a block share a copy, or the original. A pointer that is
// not recomputed comes here too, as it may be a link in the chain of one that is, and end unused.
void Recomputer::serve_uses(std::uint32_t reference) {
  const steps::Flow flow = flow_.view();
  const std::span<const std::uint32_t> uses = flow.references[reference].uses;
  if (uses.empty()) return;  // It was dead already, and removing dead code is not our business.

  Pointer& pointer = pointers_[reference];
  pointer.copies.first = copies_.size();
  pointer.is_unused = true;
  ValueId copy;  // Absent while the original will do.
  steps::FlowPoint served = flow.references[reference].definition;
  for (const std::uint32_t use : uses) {
    const UseSite& site = flow_.site(use);
    if (is_unused(site.user)) continue;
    if (is_recomputed(reference) && flow.uses[use].point != served) {
      copy = create_copy(reference, use);
      served = flow.uses[use].point;
      ++pointer.copies.count;
    }
    if (copy) {
      function_->operands(site.user)[site.operand] = copy;
    } else {
      pointer.is_unused = false;
    }
  }
  if (pointer.is_unused) unused_.push_back(flow_.reference(reference));
}

// The copy goes right before its use, which for a phi is at the end of a predecessor.
ValueId Recomputer::create_copy(std::uint32_t reference, std::uint32_t use) {
  Function& function = *function_;
  const ValueId copy =
      create_offset(module_, function, flow_.reference(reference), Suffix::Recomputed,
                    bases_.known(reference), *pointers_[reference].offset);
  ValueId before = flow_.site(use).user;
  if (function[before].opcode == Opcode::Phi) {
    before = function.terminator(flow_.block(flow_.view().uses[use].point.block));
  }
  copies_.push_back({copy, before});
  return copy;
}

bool Recomputer::is_unused(ValueId user) const {
  const std::uint32_t reference = flow_.reference_number(user);
  return reference != no_index && pointers_[reference].is_unused;
}

void Recomputer::explain(RewriteAccount& account) const {
  for (std::uint32_t reference = 0; reference < pointers_.size(); ++reference) {
    if (!is_recomputed(reference)) continue;
    const Pointer& pointer = pointers_[reference];
    Recomputation entry{flow_.reference(reference), bases_.known(reference), *pointer.offset};
    for (std::uint32_t i = 0; i < pointer.copies.count; ++i) {
      entry.copies.push_back(copies_[pointer.copies.first + i].instruction);
    }
    account.recomputations.push_back(std::move(entry));
  }
}

}  // namespace rootwalk::passes
