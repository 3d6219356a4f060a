// The `liveness` stage: a chart with a bar for each reference, wherever it is live.
// Where a bar crosses a safepoint, the reference is a root.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ir/graph.h"
#include "ir/prose.h"
#include "viz/code.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using LiveSet = std::vector<passes::LiveReference>;

constexpr std::size_t most_bars = 10;
constexpr std::size_t most_back_edges = 6;

bool has(const LiveSet& set, ir::ValueId reference) {
  return std::ranges::find(set, reference, &passes::LiveReference::reference) != set.end();
}

// The references that phis take, by the block that they come from.
Groups<ir::ValueId> find_phi_inputs(const ShownFunction& shown) {
  const ir::Function& function = shown.rewrite.prepared;
  std::vector<Groups<ir::ValueId>::Entry> inputs;
  for (const ir::ValueId phi : function.values.ids()) {
    if (function[phi].opcode != ir::Opcode::Phi || !function[phi].block) continue;
    for (std::size_t edge = 0; edge < function.operands(phi).size(); ++edge) {
      const ir::ValueId input = function.operands(phi)[edge];
      if (!is_reference(shown.look(input))) continue;
      inputs.emplace_back(function.targets(phi)[edge].index, input);
    }
  }
  return {function.blocks.size(), inputs};
}

// The account's facts, by the block or the line that they belong to.
class Liveness {
 public:
  explicit Liveness(const ShownFunction& shown)
      : rewrite_(shown.rewrite),
        across_(rewrite_.prepared.values.size(), nullptr),
        phi_inputs_(find_phi_inputs(shown)),
        ranks_(rewrite_.prepared.blocks.size()) {
    std::uint32_t rank = 0;
    for (const ir::Node block : ir::reverse_postorder(ir::control_flow_graph(rewrite_.prepared))) {
      ranks_[block] = rank++;
    }
    for (const passes::SafepointAccount& safepoint : rewrite_.safepoints) {
      across_[safepoint.call] = &safepoint.live;
    }
  }

  const passes::BlockLiveness& of(const CodeBlock& block) const {
    return rewrite_.blocks[ir::BlockId{block.number}];
  }
  // Null if the line is no safepoint.
  const LiveSet* across(const CodeLine& line) const { return across_[line.value]; }

  // A phi's input is used at the end of the block that it comes from, and not by the phi's line.
  std::span<const ir::ValueId> phi_inputs(const CodeBlock& block) const {
    return phi_inputs_[block.number];
  }
  bool feeds_phi(const CodeBlock& block, ir::ValueId reference) const {
    return std::ranges::count(phi_inputs(block), reference) > 0;
  }
  bool uses(const CodeLine& line, ir::ValueId reference) const {
    return rewrite_.prepared[line.value].opcode != ir::Opcode::Phi &&
           std::ranges::count(line.operands, reference) > 0;
  }

  bool is_back_edge(const CodeBlock& block, const CodeBlock::Exit& exit) const {
    return ranks_[exit.target] <= ranks_[block.number];
  }

  // A parameter is defined at the top of the entry block, so it is not live into that.
  bool is_defined_at_start(const CodeBlock& block, ir::ValueId reference) const {
    return block.number == ir::entry_block.index && rewrite_.prepared.is_parameter(reference);
  }
  bool is_live_in(const CodeBlock& block, ir::ValueId reference) const {
    return has(of(block).live_in, reference);
  }

  // The account says what is live only at the ends of blocks and at safepoints. Between those, a
  // reference is live once it is defined, for as long as a use or the block's end still needs it.
  bool is_live_after(const CodeBlock& block, std::uint32_t index, ir::ValueId reference) const {
    const std::span<const CodeLine> lines = block.lines;
    const auto is_definition = [&](const CodeLine& line) { return line.value == reference; };
    const auto is_use = [&](const CodeLine& line) { return uses(line, reference); };
    const bool has_begun = is_live_in(block, reference) || is_defined_at_start(block, reference) ||
                           std::ranges::any_of(lines.first(index + 1), is_definition);
    return has_begun && (has(of(block).live_out, reference) || feeds_phi(block, reference) ||
                         std::ranges::any_of(lines.subspan(index + 1), is_use));
  }

 private:
  const passes::RewriteAccount& rewrite_;
  Table<ir::ValueId, const LiveSet*> across_;
  Groups<ir::ValueId> phi_inputs_;
  std::vector<std::uint32_t> ranks_;  // Each block's place in reverse postorder.
};

// Those that are live somewhere in the lines. Roots come first, in case not all can be shown.
std::vector<ir::ValueId> references_in(const ShownFunction& shown, const Liveness& liveness,
                                       std::span<const LineInBlock> lines) {
  std::vector<ir::ValueId> found;
  Table<ir::ValueId, bool> is_found(shown.rewrite.prepared.values.size());
  const auto add = [&](ir::ValueId value) {
    if (!is_reference(shown.look(value)) || is_found[value]) return;
    is_found[value] = true;
    found.push_back(value);
  };
  const auto add_all = [&](const LiveSet& set) {
    for (const passes::LiveReference& live : set) add(live.reference);
  };
  for (const LineInBlock& line : lines) {
    if (const LiveSet* roots = liveness.across(*line.code)) add_all(*roots);
  }
  for (const LineInBlock& line : lines) {
    add(line.code->value);
    for (const ir::ValueId operand : line.code->operands) {
      if (liveness.uses(*line.code, operand)) add(operand);
    }
    if (line.is_last()) std::ranges::for_each(liveness.phi_inputs(*line.block), add);
    if (line.index() == 0 || &line == &lines.front()) add_all(liveness.of(*line.block).live_in);
  }
  return found;
}

// One reference's column of the chart.
struct Bar {
  const Liveness& liveness;
  ir::ValueId reference;
  Look look = Look::Reference;
  bool is_recomputed = false;

  Cell above(const LineInBlock& first) const {
    if (first.index() > 0) {
      const bool goes_on = liveness.is_live_after(*first.block, first.index() - 1, reference);
      return goes_on ? cell("│", Look::Muted) : gap(0).filled(Look::Heading);
    }
    if (liveness.is_defined_at_start(*first.block, reference)) return cell("defined", Look::Plain);
    return liveness.is_live_in(*first.block, reference) ? cell("live in", Look::Muted)
                                                        : gap(0).filled(Look::Heading);
  }

  Cell at(const LineInBlock& line) const {
    const LiveSet* roots = liveness.across(*line.code);
    if (roots && has(*roots, reference)) {
      return is_recomputed ? cell("across", Look::Plain) : cell("root", look).boxed();
    }
    if (line.code->value == reference) return cell("defined", Look::Plain);
    if (liveness.uses(*line.code, reference)) return cell("used", Look::Plain);
    if (line.is_last() && liveness.feeds_phi(*line.block, reference)) {
      return cell("to phi", Look::Plain);
    }
    if (liveness.is_live_after(*line.block, line.index(), reference)) {
      return cell(line.is_last() ? "live out" : "│", Look::Muted);
    }
    return gap(0).filled(line.code->look);
  }

  Cell cell(std::string text, Look ink) const {
    return code(std::move(text), ink).filled(look).centered().about(reference);
  }
};

// Back edges run up a margin on the left of the chart, each in a column of its own. Their ends are
// *places*: among all the lines, line n is at 2n + 1, and the heading above it at 2n.
struct BackEdge {
  std::ptrdiff_t from = 0;
  std::ptrdiff_t to = 0;  // -1 if that block is not in focus.

  std::string_view at(std::ptrdiff_t place) const {
    if (place == from) return to < from ? "└─" : "┌─";
    if (place == to) return to < from ? "┌→" : "└→";
    return std::min(from, to) < place && place < std::max(from, to) ? "│ " : "  ";
  }
};

std::vector<BackEdge> back_edges(const Liveness& liveness, std::span<const LineInBlock> all) {
  std::map<std::uint32_t, std::ptrdiff_t> headings;
  for (const LineInBlock& line : all)
    headings.emplace(line.block->number, 2 * (&line - all.data()));
  std::vector<BackEdge> edges;
  for (const LineInBlock& line : all) {
    if (!line.is_last()) continue;
    for (const CodeBlock::Exit& exit : line.block->exits) {
      if (!liveness.is_back_edge(*line.block, exit)) continue;
      edges.push_back({2 * (&line - all.data()) + 1,
                       headings.contains(exit.target) ? headings[exit.target] : -1});
    }
  }
  return edges;
}

// `lines` are those of `all` that the chart ends with.
void add_margin(Grid& chart, const Liveness& liveness, std::span<const LineInBlock> all,
                std::span<const LineInBlock> lines, Drawing& drawing) {
  std::vector<std::ptrdiff_t> places;
  for (const LineInBlock& line : lines) {
    const std::ptrdiff_t place = 2 * (&line - all.data());
    if (line.index() == 0 || &line == &lines.front()) places.push_back(place);
    places.push_back(place + 1);
  }
  std::vector<BackEdge> edges = back_edges(liveness, all);
  std::erase_if(edges, [&](BackEdge edge) {
    return std::max(edge.from, edge.to) < places.front() ||
           std::min(edge.from, edge.to) > places.back();
  });
  if (edges.empty()) return;
  drawing.keep_first(edges, most_back_edges, "back edges");
  drawing.add_key(code("┌→", Look::Heading), "back edge");

  const std::size_t headings = chart.rows.size() - places.size();
  for (std::size_t index = 0; index < chart.rows.size(); ++index) {
    Row& row = chart.rows[index];
    for (const BackEdge edge : edges) {
      const std::string part(index < headings ? "" : edge.at(places[index - headings]));
      row.insert(row.begin(), code(part, Look::Heading));
    }
  }
}

// Liveness is not the last word on what is a root.
void note_other_roots(const ShownFunction& shown, std::span<const LineInBlock> lines,
                      Drawing& drawing) {
  std::vector<ir::ValueId> bases;
  for (const passes::SafepointAccount& safepoint : shown.rewrite.safepoints) {
    const auto is_call = [&](const LineInBlock& line) {
      return line.code->value == safepoint.call;
    };
    if (std::ranges::none_of(lines, is_call)) continue;
    for (const passes::RelocationAccount& root : safepoint.relocated) {
      if (root.reason == passes::RootReason::BaseOfLive) bases.push_back(root.reference);
    }
  }
  if (bases.empty()) return;
  sort_unique(bases);
  drawing.note("The search for bases adds more roots: " +
               comma_separated(bases, [&](ir::ValueId base) { return shown.label(base); }) + ".");
}

void list_set(const ShownFunction& shown, std::string_view title, const LiveSet& set,
              const CodeLine& at, Listing& listing) {
  std::string names;
  std::vector<ir::ValueId> values;
  for (const passes::LiveReference& live : set) {
    append(names, shown.label(live.reference, at.value));
    values.push_back(live.reference);
  }
  listing.add(fmt::format("  ; {}: {}", title, names.empty() ? "nothing" : names), values);
}

}  // namespace

void draw_liveness(const ShownFunction& shown, Drawing& drawing) {
  if (!shown.was_rewritten()) return drawing.say(why_not_rewritten(shown));
  const std::vector<CodeBlock> blocks = IrCode(shown, shown.rewrite.prepared).blocks();
  if (blocks.empty()) return drawing.say(no_such_block);
  const std::vector<LineInBlock> all = lines_of(blocks);
  const std::span<const LineInBlock> lines = drawing.page_of(all, most_chart_lines, "instructions");

  const Liveness liveness(shown);
  std::vector<ir::ValueId> references = references_in(shown, liveness, lines);
  drawing.keep_first(references, most_bars, "references");
  std::ranges::sort(references);
  std::vector<Bar> bars;
  bars.reserve(references.size());
  for (const ir::ValueId reference : references) {
    bars.push_back({liveness, reference, shown.look(reference), shown.is_recomputed(reference)});
    if (!bars.back().is_recomputed) continue;
    drawing.add_key(code("across").filled(Look::Derived), "worked out again from its base");
  }

  Grid chart;
  const auto has_variable = [&](ir::ValueId value) { return !shown.variable(value).empty(); };
  if (std::ranges::any_of(references, has_variable)) {
    add_chart_heading(chart, bars, [&](const Bar& bar) {
      return code(shown.variable(bar.reference)).centered().about(bar.reference).within(14);
    });
  }
  add_chart_heading(chart, bars, [&](const Bar& bar) {
    const Piece name = marked(shown.name(bar.reference), bar.look);
    return code(name).centered().about(bar.reference).within(14).sized(54);
  });
  add_chart_lines(chart, shown, lines, /*line_length=*/60, bars);
  add_margin(chart, liveness, all, lines, drawing);
  drawing.add(chart);
  note_other_roots(shown, lines, drawing);
  if (!shown.module.source->debug_info().empty()) add_line_key(shown, drawing);
  if (bars.empty()) return drawing.note("No reference is live here.");
  drawing.add_key(code("root", Look::Base).filled(Look::Base).boxed(),
                  "the collector must find and update it");
}

void list_liveness(const ShownFunction& shown, Listing& listing) {
  if (!shown.was_rewritten()) return listing.say(why_not_rewritten(shown));
  const Liveness liveness(shown);
  for (const CodeBlock& block : IrCode(shown, shown.rewrite.prepared).blocks()) {
    listing.add(plain(block.heading) + ":");
    list_set(shown, "live in", liveness.of(block).live_in, block.lines.front(), listing);
    for (const CodeLine& line : block.lines) {
      listing.add(with_source_line(shown, "  " + plain(line.text), line.value, line.remark),
                  values_of(line));
      const LiveSet* roots = liveness.across(line);
      if (!roots) continue;
      const std::string mark = shown.safepoint_mark(line.value);
      if (roots->empty()) listing.add("      ; nothing is live across " + mark, {line.value});
      for (const passes::LiveReference& live : *roots) {
        listing.add(
            fmt::format("      ; {} is live across {}, because {}",
                        shown.label(live.reference, line.value), mark, explain(shown, live)),
            {live.reference, line.value});
      }
    }
    for (const ir::ValueId input : liveness.phi_inputs(block)) {
      listing.add(fmt::format("      ; {} is used here, as the input of a phi",
                              shown.label(input, block.lines.back().value)),
                  {input});
    }
    list_set(shown, "live out", liveness.of(block).live_out, block.lines.back(), listing);
  }
}

}  // namespace rootwalk::viz
