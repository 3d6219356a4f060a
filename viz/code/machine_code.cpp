#include "viz/code/machine_code.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "ir/machine/printer.h"
#include "ir/prose.h"
#include "viz/accounts/machine_names.h"

namespace rootwalk::viz {
namespace {

std::vector<ir::ValueId> origins_of(const machine::Function& function,
                                    const machine::Instruction& instruction) {
  std::vector<ir::ValueId> origins;
  for (const machine::Operand& operand : function.operands(instruction)) {
    if (operand.value) origins.push_back(function.virtuals[operand.value].origin);
  }
  if (!instruction.call) return origins;
  const machine::Call& call = function.calls[instruction.call];
  for (const Range range : {call.deopt, call.pairs, call.cells}) {
    for (const machine::Recorded& entry : function.recorded[range]) origins.push_back(entry.origin);
  }
  return origins;
}

// A real register may hold a reference before an instruction and a number after it. Such a one is
// left plain.
LooksByName register_looks(const ShownFunction& shown, const machine::Function& function,
                           const machine::Instruction& instruction) {
  LooksByName looks;
  for (const machine::Operand& operand : function.operands(instruction)) {
    const bool is_in_memory = function.is_allocated && operand.reg == machine::Register::None;
    if (!operand.value || is_in_memory) continue;
    const Look look = shown.look(function.virtuals[operand.value]);
    const std::string spelling =
        function.is_allocated ? std::string(machine::name(operand.reg)) : name(operand.value);
    const auto [entry, is_new] = looks.emplace(spelling, look);
    if (entry->second != look) entry->second = Look::Plain;
  }
  return looks;
}

// The virtual registers that a call wants in their slots.
using Homes = std::map<machine::SlotId, machine::VirtualId>;

// `slot2+8`, or after allocation `[rsp+24]`.
std::string slot_text(const machine::Function& function, const machine::Recorded& entry) {
  if (function.is_allocated) return slot_place(function.frame, entry.slot, entry.value);
  return entry.value == 0 ? name(entry.slot) : fmt::format("{}{:+}", name(entry.slot), entry.value);
}

Piece piece_of(const ShownFunction& shown, const machine::Function& function,
               const machine::Instruction& call, const Homes& homes,
               const machine::Recorded& entry) {
  const Look look = shown.look(entry.origin);
  switch (entry.kind) {
    case machine::Recorded::Kind::Constant: return {std::to_string(entry.value)};
    case machine::Recorded::Kind::SlotAddress: return {"&" + slot_text(function, entry)};
    case machine::Recorded::Kind::InSlot:
      return {homes.contains(entry.slot) ? name(homes.at(entry.slot)) : slot_text(function, entry),
              look};
    case machine::Recorded::Kind::Operand: break;
  }
  const machine::Operand& operand = function.operands(call)[entry.value];
  if (!function.is_allocated) return {name(operand.value), look};
  if (operand.reg == machine::Register::None) {
    return {slot_place(function.frame, function.virtuals[operand.value]), look};
  }
  return {std::string(machine::name(operand.reg)), look};
}

// ` deopt(7) pair(v0, v1) cells(&slot2)`
void add_record(const ShownFunction& shown, const machine::Function& function,
                const machine::Instruction& instruction, Text& text) {
  Homes homes;
  for (const machine::Operand& operand : function.operands(instruction)) {
    if (function.is_allocated || operand.role != machine::Role::InSlot) continue;
    homes.emplace(function.virtuals[operand.value].slot, operand.value);
  }
  const auto add = [&](std::string_view title, Range range) {
    if (range.count == 0) return;
    std::string before = fmt::format(" {}(", title);
    for (const machine::Recorded& entry : function.recorded[range]) {
      const Piece piece = piece_of(shown, function, instruction, homes, entry);
      add_piece(text, std::exchange(before, ", "), Look::Plain);
      add_piece(text, piece.text, piece.look);
    }
    add_piece(text, ")", Look::Plain);
  };
  const machine::Call& call = function.calls[instruction.call];
  add("deopt", call.deopt);
  for (std::uint32_t base = 0; base < call.pairs.count; base += 2) {
    add("pair", {call.pairs.first + base, 2});
  }
  add("cells", call.cells);
}

CodeLine machine_line(const ShownFunction& shown, const machine::Function& function,
                      machine::BlockId block, const machine::Instruction& instruction) {
  CodeLine line{.value = instruction.origin, .operands = origins_of(function, instruction)};
  LooksByName looks = register_looks(shown, function, instruction);
  if (instruction.is_terminator()) {
    for (const machine::Edge& edge : function.successors(block)) {
      for (const machine::VirtualId argument : function.arguments(edge)) {
        if (argument) looks.emplace(name(argument), shown.look(function.virtuals[argument]));
      }
    }
  }
  line.text = highlight(machine::print(shown.module, function, block, instruction), looks);
  if (instruction.call && function.calls[instruction.call].has_record) {
    line.look = Look::Safepoint;
  } else if (instruction.opcode == machine::Opcode::Entry) {
    for (const ir::ValueId parameter : line.operands) append(line.remark, shown.name(parameter));
  } else if (instruction.origin.is_local() && !shown.function.is_statepoint(instruction.origin)) {
    line.remark = shown.name(instruction.origin);
  }
  return line;
}

}  // namespace

Text machine_heading(const ShownFunction& shown, const machine::Function& function,
                     machine::BlockId block) {
  Text heading = {{name(block), Look::Heading}};
  if (!function.is_allocated && !function.parameters(block).empty()) {
    for (const machine::VirtualId parameter : function.parameters(block)) {
      heading.push_back({heading.size() == 1 ? "(" : ", "});
      heading.push_back({name(parameter), shown.look(function.virtuals[parameter])});
    }
    heading.push_back({")"});
  }
  if (const ir::BlockId origin = function.blocks[block].origin) {
    heading.push_back({" from " + shown.name(origin), Look::Muted});
  }
  return heading;
}

CodeBlock machine_block(const ShownFunction& shown, const machine::Function& function,
                        machine::BlockId id) {
  CodeBlock block{.number = id.index, .heading = machine_heading(shown, function, id)};
  for (const machine::VirtualId parameter : function.parameters(id)) {
    if (function.is_allocated) break;
    const machine::Virtual& value = function.virtuals[parameter];
    block.parameters.push_back({.text = {{name(parameter), shown.look(value)}, {" = parameter"}},
                                .value = value.origin,
                                .remark = shown.name(value.origin)});
  }
  machine::BlockId landing_pad;
  for (const machine::Instruction& instruction : function.instructions(id)) {
    block.lines.push_back(machine_line(shown, function, id, instruction));
    if (!instruction.call) continue;
    landing_pad = function.calls[instruction.call].landing_pad;
    add_record(shown, function, instruction, block.lines.back().text);
  }
  for (const machine::Edge& edge : function.successors(id)) {
    const bool unwinds = edge.target == landing_pad;
    block.exits.push_back({edge.target.index, unwinds ? "unwinds" : "", unwinds});
  }
  return block;
}

std::vector<CodeBlock> machine_blocks(const ShownFunction& shown,
                                      const machine::Function& function) {
  std::vector<CodeBlock> blocks;
  // Blocks have no order until they are allocated.
  std::vector<machine::BlockId> order = function.layout;
  if (order.empty()) {
    for (const machine::BlockId id : function.blocks.ids()) order.push_back(id);
  }
  for (const machine::BlockId id : order) {
    if (shown.in_focus(function.blocks[id].origin)) {
      blocks.push_back(machine_block(shown, function, id));
    }
  }
  return blocks;
}

CodeLine assembly_line(const ShownFunction& shown, const emit::EncodedInstruction& encoded) {
  const machine::Function& function = shown.compiled.allocated;
  return machine_line(shown, function, encoded.block,
                      function.instructions(encoded.block)[encoded.place]);
}

}  // namespace rootwalk::viz
