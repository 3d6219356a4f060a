// The function being checked, and what the checker's parts all need to know about it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/machine/function.h"
#include "ir/module.h"
#include "verify/failure.h"
#include "verify/place.h"

namespace rootwalk::verify {

struct IncomingEdge {
  machine::BlockId from;
  const machine::Edge* edge = nullptr;
  bool is_unwind = false;  // It leaves from the block's call, and not from its end.
};

class Code {
 public:
  Code(const ir::Module& module, const machine::Function& function);

  const ir::Module& module;
  const machine::Function& function;
  const ir::Function& source;

  // The reachable blocks, in reverse postorder. Only their edges count.
  const std::vector<machine::BlockId>& order() const { return order_; }
  std::span<const IncomingEdge> edges_into(machine::BlockId block) const {
    return edges_[block.index];
  }

  // The part of the frame that an instruction's memory operand names, if that is known.
  std::optional<Place> frame_operand(const machine::Instruction& instruction) const;
  // Whether its memory operand is a slot for the values that statepoints record.
  bool has_root_slot_operand(const machine::Instruction& instruction) const;
  // Whether it makes a reference from registers, and so passes on their objects and staleness.
  bool derives_reference(const machine::Instruction& instruction) const;

  // A value's *family* is all the values that relocates, phis and casts connect it to.
  bool are_one_family(ir::ValueId a, ir::ValueId b) const;
  // Whether it is a scalar that selection can't have found to equal a value of another family.
  bool is_opaque(ir::ValueId value) const;

  [[noreturn]] void fail(Failure failure) const;
  void require(bool holds, Point culprit, const char* rule) const;

 private:
  void find_order();
  void find_families();

  std::vector<machine::BlockId> order_;
  Groups<IncomingEdge> edges_;
  Table<ir::ValueId, ir::ValueId> families_;  // One member stands for each.
  Table<ir::ValueId, bool> is_transparent_;   // By family.
};

// The instructions that allocation adds to carry a value from one place to another.
constexpr bool is_transfer(machine::Opcode opcode) {
  return opcode >= machine::Opcode::Move && opcode <= machine::Opcode::Materialize;
}

}  // namespace rootwalk::verify
