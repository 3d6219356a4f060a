// The function being checked, and the questions that all the checker's parts ask about it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ir/machine/function.h"
#include "ir/module.h"
#include "verify/failure.h"
#include "verify/place.h"
#include "verify/webs.h"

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
  const ir::Function& ir_function;
  const Webs webs;

  // The reachable blocks, in reverse postorder. Only their edges count.
  const std::vector<machine::BlockId>& order() const { return order_; }
  std::span<const IncomingEdge> edges_into(machine::BlockId block) const {
    return edges_[block.index];
  }

  std::vector<Point> points_of(machine::BlockId block) const;
  const machine::Instruction& at(Point point) const { return instruction_at(function, point); }
  // The calls that need a record, in the order of their addresses.
  std::vector<Point> calls_with_records() const;

  // The part of the frame that an instruction's memory operand names, if that is known.
  std::optional<Place> frame_operand(const machine::Instruction& instruction) const;
  // Whether its memory operand is a slot for the values that statepoints record.
  bool has_root_slot_operand(const machine::Instruction& instruction) const;
  // Whether it makes a reference from registers, and so passes on their objects and staleness.
  bool derives_reference(const machine::Instruction& instruction) const;

  [[noreturn]] void fail(Failure failure) const;
  void require(bool holds, Point culprit, const char* rule) const;

 private:
  std::vector<machine::BlockId> order_;
  Groups<IncomingEdge> edges_;
};

constexpr bool is_address(const machine::Operand& operand) {
  return operand.role == machine::Role::Base || operand.role == machine::Role::Index;
}

// Whether it is no input of its call, but a value for the call's record.
constexpr bool is_recorded(const machine::Operand& operand) {
  return operand.role >= machine::Role::InSlot;
}

}  // namespace rootwalk::verify
