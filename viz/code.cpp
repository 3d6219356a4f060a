#include "viz/code.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ir/prose.h"
#include "target/x64/printer.h"
#include "viz/words.h"

namespace rootwalk::viz {

std::vector<LineInBlock> lines_of(const std::vector<CodeBlock>& blocks) {
  std::vector<LineInBlock> lines;
  for (const CodeBlock& block : blocks) {
    for (const CodeLine& line : block.lines) lines.push_back({&block, &line});
  }
  return lines;
}

std::vector<ir::ValueId> values_of(const CodeLine& line) {
  std::vector<ir::ValueId> values = {line.value};
  values.insert(values.end(), line.operands.begin(), line.operands.end());
  return values;
}

// ---- IR ----

namespace {

// The passes add types and constants, so every later snapshot needs the module that they left.
const ir::Module& module_of(const ShownFunction& shown, const ir::Function& function) {
  return &function == &shown.parsed ? shown.compilation.parsed : shown.module;
}

constexpr std::string_view unwind_label = "unwinds";

std::string_view exit_label(const ir::Function& function, ir::BlockId block, std::size_t exit) {
  const ir::Opcode opcode = function[function.terminator(block)].opcode;
  if (opcode == ir::Opcode::Branch) return exit == 0 ? "true" : "false";
  if (opcode == ir::Opcode::Invoke) return exit == 0 ? "returns" : unwind_label;
  return "";
}

}  // namespace

IrCode::IrCode(const ShownFunction& shown, const ir::Function& function)
    : shown_(shown),
      function_(function),
      printer_(module_of(shown, function), function),
      pairs_(function) {}

CodeLine IrCode::line(ir::ValueId value) const {
  CodeLine line{.value = value, .remark = shown_.variable(value)};
  if (function_.is_parameter(value)) {
    line.text = {{printer_.name(value), shown_.look(value)}, {" (parameter)"}};
    return line;
  }
  const std::span<const ir::ValueId> operands = function_.operands(value);
  line.operands.assign(operands.begin(), operands.end());
  if (function_[value].opcode == ir::Opcode::GcRelocate) {
    const auto [statepoint, base, derived] = pairs_.of(value);
    line.operands = {base, derived};
  }
  LooksByName looks;
  for (const ir::ValueId named : values_of(line)) {
    const Look look = shown_.look(named);
    if (look != Look::Plain) looks.emplace(printer_.name(named), look);
  }
  line.text = highlight(printer_.instruction(value, ir::Style::Brief), looks);
  if (function_[value].is_call() && shown_.safepoint_number(value)) line.look = Look::Safepoint;
  return line;
}

CodeLine IrCode::header() const {
  CodeLine line;
  LooksByName looks;
  for (const ir::ValueId parameter : function_.parameters()) {
    looks.emplace(printer_.name(parameter), shown_.look(parameter));
    line.operands.push_back(parameter);
    if (!shown_.variable(parameter).empty()) append(line.remark, shown_.label(parameter));
  }
  line.text = highlight(printer_.header(ir::Style::Brief), looks);
  return line;
}

std::vector<CodeBlock> IrCode::blocks() const {
  std::vector<CodeBlock> blocks;
  for (const ir::BlockId id : function_.layout) {
    if (!shown_.in_focus(id)) continue;
    CodeBlock block{.number = id.index, .heading = {{printer_.name(id).substr(1), Look::Heading}}};
    for (const ir::ValueId value : function_.blocks[id].instructions) {
      block.lines.push_back(line(value));
    }
    for (const ir::BlockId target : function_.successors(id)) {
      block.exits.push_back({target.index, exit_label(function_, id, block.exits.size())});
    }
    blocks.push_back(std::move(block));
  }
  return blocks;
}

// ---- Machine code ----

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

// The look of each register that the instruction names. In `mov rax, [rax+8]`, rax may hold a
// reference before and a number after. A register with two looks is left plain.
LooksByName register_looks(const ShownFunction& shown, const machine::Function& function,
                           const machine::Instruction& instruction) {
  LooksByName looks;
  for (const machine::Operand& operand : function.operands(instruction)) {
    const bool is_in_memory = function.is_allocated && operand.reg == machine::no_register;
    if (!operand.value || is_in_memory) continue;
    const Look look = shown.look(function.virtuals[operand.value]);
    const std::string spelling =
        function.is_allocated ? std::string(machine::name(operand.reg)) : name(operand.value);
    const auto [entry, is_new] = looks.emplace(spelling, look);
    if (entry->second != look) entry->second = Look::Plain;
  }
  return looks;
}

// The virtual registers that must be in their slots during a call. Before allocation, a record is
// shown with the register's name in place of the slot's.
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
  if (operand.reg == machine::no_register) {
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
  add(call.has_plain_record() ? "values" : "deopt", call.deopt);
  for (std::uint32_t base = 0; base < call.pairs.count; base += 2) {
    add("pair", {call.pairs.first + base, 2});
  }
  add("cells", call.cells);
}

// Unlike a label, this tells a relocation from its original: `p (%p.relocated)`.
std::string remark_on(const ShownFunction& shown, ir::ValueId value) {
  return shown.name(value).empty() ? "" : ir::beside(shown.variable(value), shown.name(value));
}

CodeLine machine_line(const ShownFunction& shown, const machine::Function& function,
                      machine::BlockId block, const machine::Instruction& instruction) {
  CodeLine line{.value = instruction.origin, .operands = origins_of(function, instruction)};
  LooksByName looks = register_looks(shown, function, instruction);
  if (is_terminator(instruction)) {
    for (const machine::Edge& edge : function.successors(block)) {
      for (const machine::VirtualId argument : function.arguments(edge)) {
        if (argument) looks.emplace(name(argument), shown.look(function.virtuals[argument]));
      }
    }
  }
  line.text = highlight(machine::print(shown.module, function, block, instruction), looks);
  if (instruction.call && function.calls[instruction.call].has_record &&
      !function.calls[instruction.call].has_plain_record()) {
    line.look = Look::Safepoint;
  } else if (instruction.opcode == machine::Opcode::Entry) {
    for (const ir::ValueId parameter : line.operands)
      append(line.remark, remark_on(shown, parameter));
  } else if (instruction.origin.is_local() && !shown.function.is_statepoint(instruction.origin)) {
    line.remark = remark_on(shown, instruction.origin);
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
                                .remark = remark_on(shown, value.origin)});
  }
  machine::BlockId landing_pad;
  for (const machine::Instruction& instruction : function.instructions(id)) {
    block.lines.push_back(machine_line(shown, function, id, instruction));
    if (!instruction.call) continue;
    landing_pad = function.calls[instruction.call].landing_pad;
    add_record(shown, function, instruction, block.lines.back().text);
  }
  for (const machine::Edge& edge : function.successors(id)) {
    block.exits.push_back({edge.target.index, edge.target == landing_pad ? unwind_label : ""});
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

// ---- Listings, flow graphs and charts ----

namespace {

constexpr std::size_t most_lines = 64;      // On one page.
constexpr std::size_t most_parameters = 6;  // The block's heading names the rest.
constexpr std::size_t most_exits = 12;

// `tree.c:20`, or "".
std::string brief_source_line(const ShownFunction& shown, ir::ValueId value) {
  const SourceLine written = shown.source_line(value);
  return written ? shown.module.source->debug_info().brief(written) : "";
}

// `part` is as much of one block as is on this page.
Grid block_grid(const ShownFunction& shown, std::span<const LineInBlock> part,
                const CodeLine* header) {
  const LineInBlock& first = part.front();
  std::vector<const CodeLine*> lines;
  for (const CodeLine& parameter : first.block->parameters) {
    if (first.index() == 0 && lines.size() < most_parameters) lines.push_back(&parameter);
  }
  for (const LineInBlock& line : part) lines.push_back(line.code);
  const bool has_remarks =
      std::ranges::any_of(lines, [](const CodeLine* line) { return !line->remark.empty(); });
  const std::uint32_t columns = code_columns + (has_remarks ? 1 : 0);

  Grid grid;
  if (header) grid.rows.push_back({code(header->text).filled(Look::Muted).across(columns)});
  if (header && !header->remark.empty()) {
    grid.rows.push_back({code(header->remark, Look::Muted).filled(Look::Muted).across(columns)});
  }
  grid.rows.push_back({heading_of(first).across(columns)});
  for (const CodeLine* line : lines) {
    Row& row = grid.rows.emplace_back(row_of(shown, *line, 68, 3));
    if (!has_remarks) continue;
    const Look ink = line->look == Look::Fault ? Look::Fault : Look::Muted;
    row.push_back(
        code(" " + line->remark, ink).filled(line->look).about(line->value).within(34, 2));
  }
  if (!part.back().is_last()) {
    grid.rows.push_back({prose("continues on the next page", Look::Muted).across(columns)});
  }
  return grid;
}

// An edge gets no arrow if its target isn't on this page, or if a switch has too many. The
// terminator's text still names every target.
void draw_exits(const CodeBlock& block, const std::map<std::uint32_t, NodeId>& nodes,
                Drawing& drawing) {
  const NodeId from = nodes.at(block.number);
  std::vector<NodeId> reached;
  for (const CodeBlock::Exit& exit : block.exits) {
    const auto target = nodes.find(exit.target);
    if (target == nodes.end() || std::ranges::count(reached, target->second) > 0) continue;
    if (reached.size() == most_exits) break;
    reached.push_back(target->second);
    drawing.add(Arrow{.from = {from},
                      .to = {target->second},
                      .stroke = exit.label == unwind_label ? Stroke::Dashed : Stroke::Solid,
                      .label = std::string(exit.label)});
  }
}

}  // namespace

void draw_flow_graph(const ShownFunction& shown, const std::vector<CodeBlock>& blocks,
                     Drawing& drawing, const CodeLine* header) {
  if (blocks.empty()) return drawing.say(no_such_block);
  const std::vector<LineInBlock> all = lines_of(blocks);
  std::span<const LineInBlock> lines = drawing.page_of(all, most_lines, "instructions");

  std::map<std::uint32_t, NodeId> nodes;
  std::vector<const CodeBlock*> finished;
  while (!lines.empty()) {
    const LineInBlock first = lines.front();
    const auto part =
        lines.first(std::min(lines.size(), first.block->lines.size() - first.index()));
    const bool is_entry = first.block->number == 0 && first.index() == 0;
    nodes[first.block->number] = drawing.add(block_grid(shown, part, is_entry ? header : nullptr));
    if (part.back().is_last()) finished.push_back(first.block);
    lines = lines.subspan(part.size());
  }
  for (const CodeBlock* block : finished) draw_exits(*block, nodes, drawing);
  add_line_key(shown, drawing);
}

std::string with_source_line(const ShownFunction& shown, std::string_view text, ir::ValueId value,
                             std::string remark) {
  append(remark, brief_source_line(shown, value));
  return commented(text, remark);
}

void list_code(const ShownFunction& shown, const std::vector<CodeBlock>& blocks, Listing& listing) {
  const auto add = [&](const CodeLine& line) {
    listing.add(with_source_line(shown, "  " + plain(line.text), line.value, line.remark),
                values_of(line));
    for (const std::string& reason : line.reasons) listing.add("      ; " + reason, {line.value});
  };
  for (const CodeBlock& block : blocks) {
    listing.add(plain(block.heading) + ":");
    std::ranges::for_each(block.parameters, add);
    std::ranges::for_each(block.lines, add);
  }
}

Row row_of(const ShownFunction& shown, const CodeLine& line, std::uint32_t line_length,
           std::uint32_t line_count) {
  const std::uint32_t number = shown.line(line.value);
  // An instruction that defines a reference has that reference's mark.
  Look mark = line.look;
  if (mark == Look::Plain && !line.text.empty()) mark = line.text.front().look;
  const bool is_in_source = number != 0 && line.look != Look::Added;
  std::string numbers;
  if (is_in_source) {
    numbers = brief_source_line(shown, line.value);
    append(numbers, std::to_string(number), " · ");
  }
  Row row = {
      code(numbers, Look::Muted).right(),
      code(shown.mark(mark, line.value), mark),
      code(line.text).within(line_length, line_count),
  };
  for (Cell& cell : row) cell = std::move(cell).filled(line.look).about(line.value);
  return row;
}

void add_line_key(const ShownFunction& shown, Drawing& drawing) {
  if (shown.module.source->debug_info().empty()) {
    return drawing.add_key(code("12", Look::Muted), "source line");
  }
  drawing.add_key(code("file:3 · 12", Look::Muted), "source line · IR line");
}

Cell heading_of(const LineInBlock& first) {
  Text text = first.block->heading;
  if (first.index() > 0) text.push_back({" (continued)", Look::Muted});
  return code(std::move(text)).filled(Look::Heading).across(code_columns).within(64);
}

}  // namespace rootwalk::viz
