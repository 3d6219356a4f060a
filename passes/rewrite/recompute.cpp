// Recomputing derived pointers instead of relocating them.
//
// A pointer that is always `base + constant` need not be a root. Its base is one anyway, and the
// addition can be done again right before each use, where it usually folds into the address of a
// load or store and costs nothing.
//
//     %field = getelementptr %obj, 8
//     call @f()                          =>     call @f()
//     load %field                               %field.recomputed = getelementptr %obj, 8
//                                               load %field.recomputed
#include <algorithm>
#include <optional>
#include <utility>

#include "ir/bits.h"
#include "ir/edit.h"
#include "passes/basics/queries.h"
#include "passes/rewrite/phases.h"
#include "passes/safety/untagged_bases.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// By reference: its distance from its base, if it is derived and the distance is a constant.
using Offsets = std::vector<std::optional<std::int32_t>>;

// A chain of getelementptrs of any length adds up to one offset, which must fit in an instruction.
// Each link comes before its users in the flow's numbering, so one pass is enough.
Offsets find_offsets(const Rewrite& rewrite, const ReferenceFlow& flow, const Bases& bases) {
  const Function& function = rewrite.function;
  Offsets offsets(flow.references.size());
  for (std::uint32_t reference = 0; reference < offsets.size(); ++reference) {
    const ValueId value = flow.values[reference];
    const ValueId base = bases.values[reference];
    const Opcode opcode = function[value].opcode;
    if (!is_address_arithmetic(opcode)) continue;
    if (function[value].type != types::reference || base == value) continue;

    std::optional<std::int64_t> offset =
        opcode == Opcode::BitCast ? 0 : constant_offset(rewrite.module, function, value);
    if (!offset || !fits_immediate(*offset)) continue;
    if (const ValueId address = function.operands(value)[0]; address != base) {
      if (!address.is_local()) continue;
      const std::uint32_t link = flow.reference_numbers[address];
      if (!offsets[link] || bases.values[link] != base) continue;
      *offset += *offsets[link];
    }
    if (fits_immediate(*offset)) offsets[reference] = *offset;
  }
  return offsets;
}

// By reference: whether it is a root with a constant offset. A deopt value never counts, because
// the runtime must find it up to date in the frame.
std::vector<bool> choose_recomputed(const ReferenceFlow& flow, const Bases& bases,
                                    const Offsets& offsets) {
  std::vector<bool> is_recomputed(offsets.size());
  for (const DerivedRoot& root : bases.derived_roots) {
    const std::uint32_t reference = flow.reference_numbers[root.pointer];
    is_recomputed[reference] = offsets[reference].has_value();
  }
  for (std::uint32_t use = 0; use < flow.uses.size(); ++use) {
    if (flow.sites[use].role == UseRole::Deopt) is_recomputed[flow.uses[use].reference] = false;
  }
  return is_recomputed;
}

// A copy goes right before its use, which for a phi is at the end of a predecessor.
ValueId instruction_at(const Function& function, const ReferenceFlow& flow, std::uint32_t use) {
  const ValueId user = flow.sites[use].user;
  if (function[user].opcode != Opcode::Phi) return user;
  return function.terminator(flow.block_ids[flow.uses[use].point.block]);
}

// Gives the uses of each recomputed pointer their copies, and removes the pointers that this leaves
// with no use. Those include the earlier links of a chain, which need not be recomputed themselves.
void make_copies(const Rewrite& rewrite, const ReferenceFlow& flow, const Bases& bases,
                 const Offsets& offsets, const std::vector<bool>& is_recomputed) {
  Function& function = rewrite.function;
  std::vector<Insertion> copies;
  std::vector<ValueId> unused;
  std::vector<bool> is_unused(offsets.size());

  // From the end of each chain to its start, so that no link is copied for a user that is gone.
  for (std::uint32_t reference = offsets.size(); reference-- > 0;) {
    // One with no uses was dead already, and removing dead code is not our business.
    if (!offsets[reference] || flow.references[reference].uses.empty()) continue;
    const ValueId pointer = flow.values[reference];
    const ValueId base = bases.values[reference];
    const std::size_t first_copy = copies.size();

    // Uses between the same two safepoints of a block share one copy, or the pointer itself.
    ValueId current = pointer;
    steps::FlowPoint made_at = flow.references[reference].definition;
    is_unused[reference] = true;
    for (const std::uint32_t use : flow.references[reference].uses) {
      const UseSite& site = flow.sites[use];
      const std::uint32_t user = flow.reference_numbers[site.user];
      if (user != no_index && is_unused[user]) continue;
      if (is_recomputed[reference] && flow.uses[use].point != made_at) {
        current = create_offset(rewrite.module, function, pointer, Suffix::Recomputed, base,
                                *offsets[reference]);
        copies.push_back({current, instruction_at(function, flow, use)});
        made_at = flow.uses[use].point;
      }
      if (current == pointer) {
        is_unused[reference] = false;
      } else {
        function.operands(site.user)[site.operand] = current;
      }
    }
    if (is_unused[reference]) unused.push_back(pointer);

    if (rewrite.account != nullptr && is_recomputed[reference]) {
      Recomputation entry{pointer, base, *offsets[reference]};
      for (const Insertion& copy : std::span(copies).subspan(first_copy)) {
        entry.copies.push_back(copy.instruction);
      }
      rewrite.account->recomputations.push_back(std::move(entry));
    }
  }
  if (rewrite.account != nullptr) std::ranges::reverse(rewrite.account->recomputations);

  insert_instructions(function, copies);
  remove_instructions(function, unused);
}

}  // namespace

std::vector<DerivedRoot> recompute_constant_offsets(const Rewrite& rewrite,
                                                    const ReferenceFlow& flow, const Bases& bases) {
  // A base may lack a tag though nothing shows that. The walk then moves it only if the record has
  // it beside the tagged pointer, so none may be left out.
  if (makes_numbers_of_addresses(rewrite.format)) return bases.derived_roots;
  const Offsets offsets = find_offsets(rewrite, flow, bases);
  const std::vector<bool> is_recomputed = choose_recomputed(flow, bases, offsets);
  make_copies(rewrite, flow, bases, offsets, is_recomputed);

  std::vector<DerivedRoot> remaining = bases.derived_roots;
  std::erase_if(remaining, [&](const DerivedRoot& root) {
    return is_recomputed[flow.reference_numbers[root.pointer]];
  });
  return remaining;
}

}  // namespace rootwalk::passes
