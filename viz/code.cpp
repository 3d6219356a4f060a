#include "viz/code.h"

#include <algorithm>
#include <map>

namespace rootwalk::viz {
namespace {

// Of the name, word or other character that the text starts with.
std::size_t token_length(std::string_view text) {
  if (text.starts_with("%\"") || text.starts_with("@\"")) {
    return std::min(text.find('"', 2), text.size() - 1) + 1;
  }
  return std::clamp<std::size_t>(text.find_first_of(" ,()[]<>{}*;:="), 1, text.size());
}

std::string exit_label(const ir::Function& function, ir::BlockId block, std::size_t exit) {
  const ir::Opcode opcode = function[function.terminator(block)].opcode;
  if (opcode == ir::Opcode::Branch) return exit == 0 ? "true" : "false";
  if (opcode == ir::Opcode::Invoke) return exit == 0 ? "returns" : "unwinds";
  return "";
}

Grid block_grid(const Subject& subject, std::span<const Place> places, const CodeLine* header) {
  constexpr std::size_t most_parameters = 6;  // The heading names the rest.
  std::vector<const CodeLine*> lines;
  for (const CodeLine& line : places.front().block->parameters) {
    if (places.front().index() == 0 && lines.size() < most_parameters) lines.push_back(&line);
  }
  for (const Place& place : places) lines.push_back(place.line);
  const bool has_remarks =
      std::ranges::any_of(lines, [](const CodeLine* line) { return !line->remark.empty(); });
  const std::uint32_t columns = code_columns + (has_remarks ? 1 : 0);
  Grid grid;
  if (header) grid.rows.push_back({code(header->text).filled(Look::Muted).across(columns)});
  grid.rows.push_back({heading_of(places.front()).across(columns)});
  for (const CodeLine* line : lines) {
    Row row = row_of(subject, *line, 68, 3);
    if (has_remarks) {
      row.push_back(code(" " + line->remark, line->look == Look::Fault ? Look::Fault : Look::Muted)
                        .filled(line->look)
                        .about(line->value)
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

IrPrinter::IrPrinter(const Subject& subject, const ir::Function& function)
    : subject_(subject),
      function_(function),
      printer_(&function == &subject.parsed ? subject.compilation.parsed : subject.module,
               function),
      statepoints_(ir::statepoints_of_tokens(function)) {}

CodeLine IrPrinter::line(ir::ValueId value) const {
  CodeLine line{.value = value};
  if (function_[value].opcode == ir::Opcode::Parameter) {
    line.text = {{printer_.name(value), subject_.look(value)}, {" (parameter)"}};
    return line;
  }
  const std::span<const ir::ValueId> operands = function_.operands(value);
  line.operands.assign(operands.begin(), operands.end());
  if (function_[value].opcode == ir::Opcode::GcRelocate) {
    const auto [base, derived] = relocated_by(function_, statepoints_, value);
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
  const auto add = [&](const CodeLine& line) {
    listing.add(commented("  " + plain(line.text), line.remark), values_of(line));
    for (const std::string& reason : line.reasons) listing.add("      ; " + reason, {line.value});
  };
  for (const CodeBlock& block : blocks) {
    listing.add(plain(block.heading) + ":");
    std::ranges::for_each(block.parameters, add);
    std::ranges::for_each(block.lines, add);
  }
}

std::vector<ir::ValueId> values_of(const CodeLine& line) {
  std::vector<ir::ValueId> values = {line.value};
  values.insert(values.end(), line.operands.begin(), line.operands.end());
  return values;
}

}  // namespace rootwalk::viz
