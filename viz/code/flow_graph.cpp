#include "viz/code/flow_graph.h"

#include <algorithm>
#include <map>
#include <span>

#include "viz/accounts/empty_stages.h"
#include "viz/code/code_rows.h"

namespace rootwalk::viz {
namespace {

constexpr std::size_t most_lines = 64;      // On one page.
constexpr std::size_t most_parameters = 6;  // The block's heading names the rest.
constexpr std::size_t most_exits = 12;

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

// Edges to blocks that aren't shown, and those past the first few of a switch, are left to the
// terminator's text.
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
                      .stroke = exit.unwinds ? Stroke::Dashed : Stroke::Solid,
                      .label = exit.label});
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
  drawing.add_key(code("12", Look::Muted), "source line");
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

}  // namespace rootwalk::viz
