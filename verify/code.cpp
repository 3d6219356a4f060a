#include "verify/code.h"

#include "ir/graph.h"

namespace rootwalk::verify {

using machine::BlockId;
using machine::Opcode;

Code::Code(const ir::Module& module, const machine::Function& function)
    : module(module), function(function), source(module.functions[function.origin]) {
  find_order();
  find_families();
}

void Code::find_order() {
  std::vector<Groups<IncomingEdge>::Entry> incoming;
  for (const ir::Node node : reverse_postorder(control_flow_graph(function))) {
    const BlockId block{node};
    order_.push_back(block);
    const bool ends_in_jump = function.instructions(block).back().opcode == Opcode::Jump;
    const std::span<const machine::Edge> successors = function.successors(block);
    for (std::size_t i = 0; i < successors.size(); ++i) {
      incoming.push_back(
          {successors[i].target.index, {block, &successors[i], ends_in_jump && i == 1}});
    }
  }
  edges_.assign(function.blocks.size(), incoming);
}

// By union and find.
void Code::find_families() {
  for (const ir::ValueId id : source.values.ids()) families_.add(id);
  const auto find = [&](ir::ValueId id) {
    while (families_[id] != id) id = families_[id] = families_[families_[id]];
    return id;
  };
  std::vector<ir::ValueId> transparent;
  const auto unite = [&](ir::ValueId id, ir::ValueId input) {
    if (input.is_local()) families_[find(id)] = find(input);
  };
  const Table<ir::ValueId, ir::ValueId> statepoints = statepoints_of_tokens(source);
  for (const ir::BlockId block : source.layout) {
    for (const ir::ValueId id : source.blocks[block].instructions) {
      const std::span<const ir::ValueId> operands = source.operands(id);
      switch (source[id].opcode) {
        case ir::Opcode::GcRelocate:
          if (operands[0].is_local() && statepoints[operands[0]]) {
            unite(id,
                  source.call_operands(statepoints[operands[0]]).live[source[id].derived_index]);
          }
          break;
        case ir::Opcode::GcResult:
        case ir::Opcode::Phi:
        case ir::Opcode::BitCast:
        case ir::Opcode::Freeze:
          for (const ir::ValueId input : operands) unite(id, input);
          break;
        case ir::Opcode::Call:
        case ir::Opcode::Invoke:
          if (intrinsic_of(module, source, id) == ir::Intrinsic::None) break;
          [[fallthrough]];
        default: transparent.push_back(id);
      }
    }
  }
  for (const ir::ValueId id : source.values.ids()) families_[id] = find(id);
  is_transparent_.assign(source.values.size());
  for (const ir::ValueId id : transparent) is_transparent_[families_[id]] = true;
}

bool Code::are_one_family(ir::ValueId a, ir::ValueId b) const {
  return a.is_local() && b.is_local() && families_[a] == families_[b];
}

bool Code::is_opaque(ir::ValueId value) const {
  return value.is_local() && module.types[source[value].type].is_reference() &&
         !is_transparent_[families_[value]];
}

std::optional<Place> Code::frame_operand(const machine::Instruction& instruction) const {
  const machine::Address& address = instruction.address;
  if (address.kind == machine::AddressKind::Outgoing) {
    return Place{true, machine::Register::Rsp, address.offset};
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
