// The function being checked, and the questions that all the checker's parts ask about it: which
// edges lead into this block? Which bytes of the frame does this instruction touch?
//
// The code is allocated, but each operand still names the virtual register that it stands for. So
// an operand is both a fact and a claim: it *does* read rbx, and it *means* to read v7. The
// checker's work is to prove the claims from the facts.
//
// A *root slot* is a slot in which instruction selection keeps a value for a statepoint. Selection
// stores to it before the call and loads from it afterwards, and in between no virtual register
// stands for what it holds. There the checker has only the IR's name for the value to go by.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ir/containers.h"
#include "ir/module.h"
#include "target/x64/instructions.h"
#include "verify/root_checker.h"

namespace rootwalk::verify {

// Which IR values may be the same pointer under different names: those that relocates, phis and
// casts connect. After `%m = phi [%a, ...], [%b, ...]`, all three are taken for aliases.
//
// If a root slot is stored to as %p and loaded from as %p.relocated, that is right because the two
// are aliases. If it is loaded from as %q, the checker objects only if that is surely another
// pointer: selection may have found that two computations give the same one.
class Aliases {
 public:
  Aliases(const ir::Module& module, const ir::Function& function);

  bool connect(ir::ValueId a, ir::ValueId b) const;

  // Whether two values are scalar references that selection can't have found to be equal.
  bool are_surely_distinct(ir::ValueId a, ir::ValueId b) const;
  // Two values are surely distinct if they both have an identity, and not the same one.
  ir::ValueId identity(ir::ValueId value) const;

 private:
  ir::ValueId find(ir::ValueId value);
  void unite(ir::ValueId value, ir::ValueId input);

  const ir::Module& module_;
  const ir::Function& function_;
  Table<ir::ValueId, ir::ValueId> leaders_;  // By union and find: one member stands for each set.
  // By leader: whether some member is computed in a way that selection may see through.
  Table<ir::ValueId, bool> is_transparent_;
};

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
  const Aliases aliases;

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
  std::optional<Storage> frame_operand(const machine::Instruction& instruction) const;
  // Whether its memory operand is a root slot.
  bool has_root_slot_operand(const machine::Instruction& instruction) const;
  // Whether it is a move, spill, reload or constant of the allocator's.
  bool only_carries(const machine::Instruction& instruction) const;
  // Whether it makes a reference from registers, and so passes on their objects and staleness.
  bool derives_reference(const machine::Instruction& instruction) const;

  [[noreturn]] void fail(Failure failure) const;
  // `rule` follows the instruction in the message: "has an operand with no register".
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
  return operand.role == machine::Role::InSlot || operand.role == machine::Role::Preserved ||
         operand.role == machine::Role::Anywhere;
}

}  // namespace rootwalk::verify
