// Matches x86-64's addressing mode: base + index * scale + offset.
//
// An address is taken apart into the terms of a sum, and each term is fitted into whatever room the
// mode has left. A term that fits nowhere else is computed on its own, and takes a register.
#pragma once

#include <optional>

#include "isel/context.h"
#include "isel/dag/dag.h"

namespace rootwalk::isel {

// In place of a base register it may have a slot, a symbol or the outgoing arguments.
struct AddressMatch {
  machine::Address address{.kind = machine::AddressKind::Registers};
  NodeId base;
  NodeId index;
  unsigned operations = 0;  // The additions and shifts that it covers.

  bool has_base() const { return base || address.kind != machine::AddressKind::Registers; }
};

// The memory operand through which the instruction for `user` reaches `address`.
AddressMatch match_address(const Context& context, const Dag& dag, NodeId user, NodeId address);

// An addition as a `lea`, if that would do the work of several instructions.
std::optional<AddressMatch> match_lea(const Dag& dag, NodeId sum);

}  // namespace rootwalk::isel
