// A *pattern* is the machine instruction that the matcher is putting together for a node. It starts
// as the plain instruction for the node's operation, and takes in what it can of the nodes beneath.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ir/machine/instruction.h"
#include "isel/dag/address.h"
#include "isel/dag/dag.h"

namespace rootwalk::isel {

machine::Opcode opcode_of(Op op);
machine::Opcode packed_opcode_of(Op op);

struct Pattern {
  machine::Instruction instruction;
  std::array<Input, 4> operands;  // The nodes that are left outside it.
  std::size_t count = 0;

  void add(NodeId node, machine::Role role = machine::Role::Source,
           machine::Register reg = machine::Register::None) {
    operands[count++] = {node, role, reg};
  }
  void add(const AddressMatch& match) {
    instruction.address = match.address;
    if (match.base) add(match.base, machine::Role::Base);
    if (match.index) add(match.index, machine::Role::Index);
  }
  void set_immediate(std::int64_t value) {
    instruction.has_immediate = true;
    instruction.immediate = static_cast<std::int32_t>(value);
  }
};

}  // namespace rootwalk::isel
