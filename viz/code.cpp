#include "viz/code.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ir/machine/printer.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using LooksByName = std::map<std::string, Look, std::less<>>;

// Of the name, word or other character that the text starts with.
std::size_t token_length(std::string_view text) {
  if (text.starts_with("%\"") || text.starts_with("@\"")) {
    return std::min(text.find('"', 2), text.size() - 1) + 1;
  }
  return std::clamp<std::size_t>(text.find_first_of(" ,()[]<>{}*;:="), 1, text.size());
}

Text highlight(std::string_view text, const LooksByName& looks) {
  Text runs;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, token_length(text));
    const auto found = looks.find(token);
    add_run(runs, token, found == looks.end() ? Look::Plain : found->second);
    text.remove_prefix(token.size());
  }
  return runs;
}

std::string exit_label(const ir::Function& function, ir::BlockId block, std::size_t exit) {
  const ir::Opcode opcode = function[function.terminator(block)].opcode;
  if (opcode == ir::Opcode::Branch) return exit == 0 ? "true" : "false";
  if (opcode == ir::Opcode::Invoke) return exit == 0 ? "returns" : "unwinds";
  return "";
}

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
LooksByName register_looks(const Subject& subject, const machine::Function& function,
                           const machine::Instruction& instruction) {
  LooksByName looks;
  for (const machine::Operand& operand : function.operands(instruction)) {
    if (!operand.value || (function.is_allocated && operand.reg == machine::Register::None))
      continue;
    const Look look = subject.look(function.virtuals[operand.value]);
    const std::string spelling =
        function.is_allocated ? std::string(machine::name(operand.reg)) : name(operand.value);
    const auto [entry, is_new] = looks.emplace(spelling, look);
    if (entry->second != look) entry->second = Look::Plain;
  }
  return looks;
}

// The virtual registers that a call wants in their slots.
using Homes = std::map<machine::SlotId, machine::VirtualId>;

Run run_of(const Subject& subject, const machine::Function& function,
           const machine::Instruction& call, const Homes& homes, const machine::Recorded& entry) {
  const auto slot = [&](machine::SlotId id) {
    return function.is_allocated ? fmt::format("[{}]", name(function.frame.address_of(id)))
                                 : name(id);
  };
  const Look look = subject.look(entry.origin);
  switch (entry.kind) {
    case machine::Recorded::Kind::Constant: return {std::to_string(entry.value)};
    case machine::Recorded::Kind::SlotAddress: return {"&" + slot(entry.slot)};
    case machine::Recorded::Kind::InSlot:
      return {homes.contains(entry.slot) ? name(homes.at(entry.slot)) : slot(entry.slot), look};
    case machine::Recorded::Kind::Operand: break;
  }
  const machine::Operand& operand = function.operands(call)[entry.value];
  if (!function.is_allocated) return {name(operand.value), look};
  if (operand.reg != machine::Register::None)
    return {std::string(machine::name(operand.reg)), look};
  return {slot(function.virtuals[operand.value].slot), look};
}

// ` deopt(7) pair(v0, v1) cells(&slot2)`
void add_record(const Subject& subject, const machine::Function& function,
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
      const Run run = run_of(subject, function, instruction, homes, entry);
      add_run(text, std::exchange(before, ", "), Look::Plain);
      add_run(text, run.text, run.look);
    }
    add_run(text, ")", Look::Plain);
  };
  const machine::Call& call = function.calls[instruction.call];
  add("deopt", call.deopt);
  for (std::uint32_t base = 0; base < call.pairs.count; base += 2) {
    add("pair", {call.pairs.first + base, 2});
  }
  add("cells", call.cells);
}

Grid block_grid(const Subject& subject, std::span<const Place> places, const CodeLine* header) {
  const bool has_remarks =
      std::ranges::any_of(places, [](const Place& place) { return !place.line->remark.empty(); });
  const std::uint32_t columns = code_columns + (has_remarks ? 1 : 0);
  Grid grid;
  if (header) grid.rows.push_back({code(header->text).filled(Look::Muted).across(columns)});
  grid.rows.push_back({heading_of(places.front()).across(columns)});
  for (const Place& place : places) {
    Row row = row_of(subject, *place.line, 68, 3);
    if (has_remarks) {
      row.push_back(code(" " + place.line->remark,
                         place.line->look == Look::Fault ? Look::Fault : Look::Muted)
                        .filled(place.line->look)
                        .about(place.line->value)
                        .within(34, 2));
    }
    grid.rows.push_back(std::move(row));
  }
  if (!places.back().is_last()) {
    grid.rows.push_back({prose("continues on the next page", Look::Muted).across(columns)});
  }
  return grid;
}

// Edges to blocks that aren't shown, and those past the first few of a switch, are left to the
// terminator's text.
void draw_exits(const CodeBlock& block, const std::map<std::uint32_t, NodeId>& nodes,
                Drawing& drawing) {
  constexpr std::size_t most_exits = 12;
  const NodeId from = nodes.at(block.number);
  std::vector<NodeId> reached;
  for (const CodeBlock::Exit& exit : block.exits) {
    const auto target = nodes.find(exit.target);
    if (target == nodes.end() || std::ranges::count(reached, target->second) > 0) continue;
    if (reached.size() == most_exits) break;
    reached.push_back(target->second);
    drawing.add(Arrow{.from = {from},
                      .to = {target->second},
                      .stroke = exit.unwinds ? Stroke::Dashed : Stroke::Solid,
                      .label = exit.label});
  }
}

}  // namespace

IrPrinter::IrPrinter(const Subject& subject, const ir::Function& function)
    : subject_(subject),
      function_(function),
      printer_(&function == &subject.parsed ? subject.compilation.parsed : subject.module,
               function) {}

CodeLine IrPrinter::line(ir::ValueId value) const {
  CodeLine line{.value = value};
  if (function_[value].opcode == ir::Opcode::Parameter) {
    line.text = {{printer_.name(value), subject_.look(value)}, {" (parameter)"}};
    return line;
  }
  const std::span<const ir::ValueId> operands = function_.operands(value);
  line.operands.assign(operands.begin(), operands.end());
  if (function_[value].opcode == ir::Opcode::GcRelocate) {
    const auto [base, derived] = subject_.relocated_by(value);
    line.operands = {base, derived};
  }
  LooksByName looks;
  for (const ir::ValueId named : values_of(line)) {
    const Look look = subject_.look(named);
    if (look != Look::Plain) looks.emplace(printer_.name(named), look);
  }
  line.text = highlight(printer_.instruction(value, ir::Style::Brief), looks);
  if (function_[value].is_call() && subject_.safepoint_number(value)) line.look = Look::Safepoint;
  return line;
}

CodeLine IrPrinter::header() const {
  CodeLine line;
  LooksByName looks;
  for (const ir::ValueId parameter : IdRange<ir::ValueId>{function_.parameter_count}) {
    looks.emplace(printer_.name(parameter), subject_.look(parameter));
    line.operands.push_back(parameter);
  }
  line.text = highlight(printer_.header(ir::Style::Brief), looks);
  return line;
}

std::vector<CodeBlock> IrPrinter::blocks() const {
  std::vector<CodeBlock> blocks;
  for (const ir::BlockId id : function_.layout) {
    if (!subject_.shows(id)) continue;
    CodeBlock block{.number = id.index, .heading = {{printer_.name(id).substr(1), Look::Heading}}};
    for (const ir::ValueId value : function_.blocks[id].instructions) {
      block.lines.push_back(line(value));
    }
    for (const ir::BlockId target : function_.successors(id)) {
      const std::string label = exit_label(function_, id, block.exits.size());
      block.exits.push_back({target.index, label, label == "unwinds"});
    }
    blocks.push_back(std::move(block));
  }
  return blocks;
}

CodeLine machine_line(const Subject& subject, const machine::Function& function,
                      machine::BlockId block, const machine::Instruction& instruction) {
  CodeLine line{.value = instruction.origin, .operands = origins_of(function, instruction)};
  LooksByName looks = register_looks(subject, function, instruction);
  if (instruction.is_terminator()) {
    for (const machine::Edge& edge : function.successors(block)) {
      for (const machine::VirtualId argument : function.arguments(edge)) {
        if (argument) looks.emplace(name(argument), subject.look(function.virtuals[argument]));
      }
    }
  }
  line.text = highlight(machine::print(subject.module, function, block, instruction), looks);
  if (instruction.call && function.calls[instruction.call].has_record) {
    line.look = Look::Safepoint;
  } else if (instruction.opcode == machine::Opcode::Entry) {
    for (const ir::ValueId parameter : line.operands) append(line.remark, subject.name(parameter));
  } else if (instruction.origin.is_local() && !subject.function.is_statepoint(instruction.origin)) {
    line.remark = subject.name(instruction.origin);
  }
  return line;
}

Text machine_heading(const Subject& subject, const machine::Function& function,
                     machine::BlockId block) {
  Text heading = {{name(block), Look::Heading}};
  if (!function.is_allocated && !function.parameters(block).empty()) {
    for (const machine::VirtualId parameter : function.parameters(block)) {
      heading.push_back({heading.size() == 1 ? "(" : ", "});
      heading.push_back({name(parameter), subject.look(function.virtuals[parameter])});
    }
    heading.push_back({")"});
  }
  if (const ir::BlockId origin = function.blocks[block].origin) {
    heading.push_back({" from " + subject.name(origin), Look::Muted});
  }
  return heading;
}

CodeBlock machine_block(const Subject& subject, const machine::Function& function,
                        machine::BlockId id) {
  CodeBlock block{.number = id.index, .heading = machine_heading(subject, function, id)};
  machine::BlockId landing_pad;
  for (const machine::Instruction& instruction : function.instructions(id)) {
    block.lines.push_back(machine_line(subject, function, id, instruction));
    if (!instruction.call) continue;
    landing_pad = function.calls[instruction.call].landing_pad;
    add_record(subject, function, instruction, block.lines.back().text);
  }
  for (const machine::Edge& edge : function.successors(id)) {
    const bool unwinds = edge.target == landing_pad;
    block.exits.push_back({edge.target.index, unwinds ? "unwinds" : "", unwinds});
  }
  return block;
}

std::vector<CodeBlock> machine_blocks(const Subject& subject, const machine::Function& function) {
  std::vector<CodeBlock> blocks;
  // Blocks have no order until they are allocated.
  std::vector<machine::BlockId> order = function.layout;
  if (order.empty()) {
    for (const machine::BlockId id : function.blocks.ids()) order.push_back(id);
  }
  for (const machine::BlockId id : order) {
    if (subject.shows(function.blocks[id].origin)) {
      blocks.push_back(machine_block(subject, function, id));
    }
  }
  return blocks;
}

std::vector<Place> places_of(const std::vector<CodeBlock>& blocks) {
  std::vector<Place> places;
  for (const CodeBlock& block : blocks) {
    for (const CodeLine& line : block.lines) places.push_back({&block, &line});
  }
  return places;
}

Row row_of(const Subject& subject, const CodeLine& line, std::uint32_t length,
           std::uint32_t count) {
  const std::uint32_t number = subject.line(line.value);
  // An instruction that defines a reference has that reference's mark.
  Look mark = line.look;
  if (mark == Look::Plain && !line.text.empty()) mark = line.text.front().look;
  Row row = {
      code(number && line.look != Look::Added ? std::to_string(number) : "", Look::Muted).right(),
      code(mark == Look::Safepoint ? subject.safepoint_mark(line.value)
                                   : std::string(style_of(mark).mark),
           mark),
      code(line.text).within(length, count),
  };
  for (Cell& cell : row) cell = std::move(cell).filled(line.look).about(line.value);
  return row;
}

Cell heading_of(const Place& first) {
  Text text = first.block->heading;
  if (first.index() > 0) text.push_back({" (continued)", Look::Muted});
  return code(std::move(text)).filled(Look::Heading).across(code_columns).within(64);
}

void draw_code(const Subject& subject, const std::vector<CodeBlock>& blocks, Drawing& drawing,
               const CodeLine* header) {
  if (blocks.empty()) return drawing.say(std::string(no_such_block));
  const std::vector<Place> all = places_of(blocks);
  std::span<const Place> places = drawing.page_of(all, 64, "instructions");

  std::map<std::uint32_t, NodeId> nodes;
  std::vector<const CodeBlock*> finished;
  while (!places.empty()) {
    const Place first = places.front();
    const auto part =
        places.first(std::min(places.size(), first.block->lines.size() - first.index()));
    const bool is_entry = first.block->number == 0 && first.index() == 0;
    nodes[first.block->number] =
        drawing.add(block_grid(subject, part, is_entry ? header : nullptr));
    if (part.back().is_last()) finished.push_back(first.block);
    places = places.subspan(part.size());
  }
  for (const CodeBlock* block : finished) draw_exits(*block, nodes, drawing);
  drawing.explain(code("12", Look::Muted), "source line");
}

void list_code(const std::vector<CodeBlock>& blocks, Listing& listing) {
  for (const CodeBlock& block : blocks) {
    listing.add(plain(block.heading) + ":");
    for (const CodeLine& line : block.lines) {
      const std::vector<ir::ValueId> values = values_of(line);
      listing.add(commented("  " + plain(line.text), line.remark), values);
      for (const std::string& reason : line.reasons) listing.add("      ; " + reason, {line.value});
    }
  }
}

std::vector<ir::ValueId> values_of(const CodeLine& line) {
  std::vector<ir::ValueId> values = {line.value};
  values.insert(values.end(), line.operands.begin(), line.operands.end());
  return values;
}

}  // namespace rootwalk::viz
