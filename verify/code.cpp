#include "verify/code.h"

#include <cstdint>
#include <utility>

#include "ir/graph.h"

namespace rootwalk::verify {

using machine::BlockId;
using machine::Opcode;

Code::Code(const ir::Module& module, const machine::Function& function)
    : module(module),
      function(function),
      ir_function(module.functions[function.origin]),
      webs(module, ir_function) {
  std::vector<Groups<IncomingEdge>::Entry> incoming;
  for (const ir::Node node : reverse_postorder(control_flow_graph(function))) {
    const BlockId block{node};
    order_.push_back(block);
    const bool ends_invoke = function.instructions(block).back().opcode == Opcode::EndInvoke;
    const std::span<const machine::Edge> successors = function.successors(block);
    for (std::size_t i = 0; i < successors.size(); ++i) {
      const bool is_unwind = ends_invoke && i == 1;
      incoming.push_back({successors[i].target.index, {block, &successors[i], is_unwind}});
    }
  }
  edges_.assign(function.blocks.size(), incoming);
}

std::vector<Point> Code::points_of(BlockId block) const {
  std::vector<Point> points(function.instructions(block).size());
  for (std::uint32_t index = 0; index < points.size(); ++index) points[index] = {block, index};
  return points;
}

std::vector<Point> Code::calls_with_records() const {
  std::vector<Point> calls;
  for (const BlockId block : function.layout) {
    for (const Point point : points_of(block)) {
      const machine::Instruction& instruction = at(point);
      if (instruction.opcode == Opcode::Call && function.calls[instruction.call].has_record) {
        calls.push_back(point);
      }
    }
  }
  return calls;
}

std::optional<Place> Code::frame_operand(const machine::Instruction& instruction) const {
  const machine::Address& address = instruction.address;
  if (address.kind == machine::AddressKind::Outgoing) {
    return in_memory(machine::Register::Rsp, address.offset);
  }
  if (address.kind != machine::AddressKind::Slot) return std::nullopt;
  const std::span<const machine::Operand> operands = function.operands(instruction);
  if (!operands.empty() && operands.back().role == machine::Role::Index) return std::nullopt;
  return in_slot(function.frame, machine::SlotId{address.id}) + address.offset;
}

bool Code::has_root_slot_operand(const machine::Instruction& instruction) const {
  if (instruction.address.kind != machine::AddressKind::Slot) return false;
  const machine::Slot& slot = function.frame.slots[machine::SlotId{instruction.address.id}];
  return slot.kind == machine::SlotKind::Statepoint || slot.kind == machine::SlotKind::Home;
}

bool Code::derives_reference(const machine::Instruction& instruction) const {
  switch (instruction.opcode) {
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::And:
    case Opcode::Or:
    case Opcode::Lea:
    case Opcode::Copy:
    case Opcode::ConditionalMove: break;
    default: return false;
  }
  const std::span<const machine::Operand> operands = function.operands(instruction);
  return !operands.empty() && operands[0].role == machine::Role::Result &&
         function.virtuals[operands[0].value].is_reference;
}

void Code::fail(Failure failure) const { throw RootError(module, function, std::move(failure)); }

void Code::require(bool holds, Point culprit, const char* rule) const {
  if (!holds) fail({.fault = Fault::BrokenRule, .culprit = culprit, .rule = rule});
}

}  // namespace rootwalk::verify
