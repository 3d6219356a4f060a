// Matches x86-64's addressing mode: base + index * scale + offset.
//
// An address is taken apart into the terms of a sum, and each term is fitted into whatever room the
// mode has left. So `(array + (i << 3)) + 16` is `[array + i*8 + 16]`, and needs no instruction. A
// term that fits nowhere else is computed on its own, and takes a register.

#include <cstdint>
#include <cstdlib>

#include "target/x64/select_parts.h"

namespace rootwalk::x64 {
namespace {

using namespace isel;
using machine::AddressKind;

constexpr unsigned deepest_term = 4;
constexpr unsigned largest_shift = 3;  // The scale is 1, 2, 4 or 8.
// An offset has 32 bits, and room must be left for a slot's own, which is not known yet.
constexpr std::int64_t largest_offset = 1 << 29;

// Each `add_` function returns false, and leaves the match as it was, if there is no room.
bool add_offset(AddressMatch& match, std::int64_t offset) {
  if (offset < -largest_offset || offset > largest_offset) return false;
  if (std::abs(match.address.offset + offset) > largest_offset) return false;
  match.address.offset += static_cast<std::int32_t>(offset);
  return true;
}

bool add_register(AddressMatch& match, NodeId node) {
  if (match.has_base() && match.index) return false;
  (match.has_base() ? match.index : match.base) = node;
  return true;
}

struct TermMatcher {
  const Dag& dag;
  NodeId user;
  // A memory operand does its arithmetic for nothing, so it may repeat what other nodes need too
  // (`can_fold`). A `lea` may not (`can_absorb`).
  decltype(&can_fold) can_cover;

  bool add_term(AddressMatch& match, NodeId term, unsigned depth) const {
    const Node& node = dag[term];
    if (node.op == Op::Constant && node.kind != Kind::Reference && add_offset(match, node.value)) {
      return true;
    }
    const bool is_in_frame =
        node.op == Op::FrameAddress || (node.op == Op::OutgoingAddress && depth <= 1);
    if (is_in_frame && !match.has_base() && add_offset(match, node.value)) {
      match.address.kind = node.op == Op::FrameAddress ? AddressKind::Slot : AddressKind::Outgoing;
      match.address.id = node.id;
      return true;
    }
    if (depth < deepest_term) {
      if (can_cover(dag, user, term, Op::Add) && add_sum(match, term, depth)) return true;
      if (can_cover(dag, user, term, Op::Shl) && add_scaled_index(match, term)) return true;
    }
    return add_register(match, term);
  }

  bool add_sum(AddressMatch& match, NodeId sum, unsigned depth) const {
    const NodeId left = dag.input(sum, 0);
    const NodeId right = dag.input(sum, 1);
    AddressMatch tried = match;
    if (!add_term(tried, left, depth + 1) || !add_term(tried, right, depth + 1)) {
      // The left term may have taken both registers. Give it just one.
      tried = match;
      if (!add_register(tried, left) || !add_term(tried, right, depth + 1)) return false;
    }
    match = tried;
    ++match.operations;
    return true;
  }

  bool add_scaled_index(AddressMatch& match, NodeId shift) const {
    const NodeId amount = dag.input(shift, 1);
    if (match.index || !dag.is_constant(amount) || dag.unsigned_value(amount) > largest_shift) {
      return false;
    }
    match.index = dag.input(shift, 0);
    match.address.scale = 1U << dag.unsigned_value(amount);
    ++match.operations;
    // `(i + 2) << 3` is `i*8 + 16`.
    const NodeId sum = match.index;
    if (can_cover(dag, user, sum, Op::Add) && dag.is_constant(dag.input(sum, 1))) {
      const std::int64_t added = dag[dag.input(sum, 1)].value;
      if (fits_immediate(added) && add_offset(match, added * match.address.scale)) {
        match.index = dag.input(sum, 0);
      }
    }
    return true;
  }
};

// What another module defines may be further away than an instruction can reach, and so may a
// thread's copy of a thread-local variable.
bool is_defined_here(const Context& context, machine::SymbolId symbol) {
  const ir::GlobalId global = context.out().symbols[symbol].global;
  return global && context.module.globals[global].is_defined() &&
         !context.module.globals[global].is_thread_local;
}

}  // namespace

AddressMatch match_address(const Context& context, const Dag& dag, NodeId user, NodeId address) {
  const Node& node = dag[address];
  if (node.op == Op::Symbol && is_defined_here(context, {node.id}) && is_small_offset(node.value)) {
    return {.address = {.kind = AddressKind::Symbol,
                        .offset = static_cast<std::int32_t>(node.value),
                        .id = node.id}};
  }
  AddressMatch match;
  TermMatcher{dag, user, can_fold}.add_term(match, address, 0);
  // An offset alone is no address, so a plain number goes in a register.
  return match.has_base() || match.index ? match : AddressMatch{.base = address};
}

std::optional<AddressMatch> match_lea(const Dag& dag, NodeId sum) {
  AddressMatch match;
  const bool fits = TermMatcher{dag, sum, can_absorb}.add_sum(match, sum, 0);
  return fits && match.operations > 1 ? std::optional(match) : std::nullopt;
}

}  // namespace rootwalk::x64
