#include "verify/code.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "ir/graph.h"
#include "ir/pointer_flow.h"

namespace rootwalk::verify {

Aliases::Aliases(const ir::Module& module, const ir::Function& function)
    : module_(module), function_(function), is_transparent_(function.values.size()) {
  for (const ir::ValueId id : function.values.ids()) leaders_.add(id);

  std::vector<ir::ValueId> transparent;
  const Table<ir::ValueId, ir::ValueId> statepoints = statepoints_of_tokens(function);
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId id : function.blocks[block].instructions) {
      const ir::PointerFlow flow = pointer_flow(module, function, id);
      const bool is_copy = flow.how == ir::FlowKind::Same && !function[id].is_call();
      if (flow.how == ir::FlowKind::Relocation) {
        const ir::ValueId token = function.operands(id)[0];
        if (!token.is_local() || !statepoints[token]) continue;
        unite(id, function.call_operands(statepoints[token]).live[function[id].derived_index]);
      } else if (is_copy || flow.how == ir::FlowKind::CallResult ||
                 function[id].opcode == ir::Opcode::Phi) {
        for (const ir::ValueId input : function.operands(id)) unite(id, input);
      } else if (!function[id].is_call() ||
                 intrinsic_of(module, function, id) != ir::Intrinsic::None) {
        transparent.push_back(id);
      }
    }
  }

  for (const ir::ValueId id : function.values.ids()) leaders_[id] = find(id);
  for (const ir::ValueId id : transparent) is_transparent_[leaders_[id]] = true;
}

ir::ValueId Aliases::find(ir::ValueId value) {
  while (leaders_[value] != value) {
    leaders_[value] = leaders_[leaders_[value]];  // Halves the path for the next search.
    value = leaders_[value];
  }
  return value;
}

void Aliases::unite(ir::ValueId value, ir::ValueId input) {
  if (input.is_local()) leaders_[find(value)] = find(input);
}

bool Aliases::connect(ir::ValueId a, ir::ValueId b) const {
  return a.is_local() && b.is_local() && leaders_[a] == leaders_[b];
}

// A reference has one if selection can't know how it or any of its aliases was computed.
ir::ValueId Aliases::identity(ir::ValueId value) const {
  const bool is_opaque = value.is_local() && module_.types[function_[value].type].is_reference() &&
                         !is_transparent_[leaders_[value]];
  return is_opaque ? leaders_[value] : ir::ValueId{};
}

bool Aliases::are_surely_distinct(ir::ValueId a, ir::ValueId b) const {
  return identity(a) && identity(b) && identity(a) != identity(b);
}

using machine::BlockId;
using machine::Opcode;

Code::Code(const ir::Module& module, const machine::Function& function)
    : module(module),
      function(function),
      ir_function(module.functions[function.origin]),
      aliases(module, ir_function) {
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

std::optional<Storage> Code::frame_operand(const machine::Instruction& instruction) const {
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

bool Code::only_carries(const machine::Instruction& instruction) const {
  const Opcode opcode = instruction.opcode;
  return opcode == Opcode::Move || opcode == Opcode::Materialize ||
         ((opcode == Opcode::Spill || opcode == Opcode::Reload) && frame_operand(instruction));
}

bool Code::derives_reference(const machine::Instruction& instruction) const {
  // Any other arithmetic on an address is done on an integer, which a Copy makes a reference again.
  constexpr std::array address_arithmetic = {Opcode::Add,
                                             Opcode::Sub,
                                             Opcode::And,
                                             Opcode::Or,
                                             Opcode::Lea,
                                             Opcode::Copy,
                                             Opcode::ConditionalMove};
  if (std::ranges::count(address_arithmetic, instruction.opcode) == 0) return false;
  const std::span<const machine::Operand> operands = function.operands(instruction);
  return !operands.empty() && operands[0].role == machine::Role::Result &&
         function.virtuals[operands[0].value].is_reference;
}

void Code::fail(Failure failure) const { throw RootError(module, function, std::move(failure)); }

void Code::require(bool holds, Point culprit, const char* rule) const {
  if (!holds) fail({.fault = Fault::BrokenRule, .culprit = culprit, .rule = rule});
}

}  // namespace rootwalk::verify
