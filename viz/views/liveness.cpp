// The `liveness` stage: a bar for each reference, running down beside the code.

#include <fmt/core.h>

#include <algorithm>

#include "viz/code.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using LiveSet = std::vector<passes::LiveReference>;

bool has(const LiveSet& set, ir::ValueId reference) {
  return std::ranges::find(set, reference, &passes::LiveReference::reference) != set.end();
}

class Chart {
 public:
  explicit Chart(const Subject& subject)
      : subject_(subject),
        function_(subject.rewrite.prepared),
        across_(function_.values.size(), nullptr) {
    for (const passes::SafepointAccount& safepoint : subject.rewrite.safepoints) {
      across_[safepoint.call] = &safepoint.live;
    }
    std::vector<Groups<ir::ValueId>::Entry> inputs;
    for (const ir::ValueId phi : function_.values.ids()) {
      const bool is_phi = function_[phi].opcode == ir::Opcode::Phi && function_[phi].block;
      for (std::size_t edge = 0; is_phi && edge < function_.operands(phi).size(); ++edge) {
        const ir::ValueId input = function_.operands(phi)[edge];
        if (is_reference(subject.look(input)))
          inputs.emplace_back(function_.targets(phi)[edge].index, input);
      }
    }
    phi_inputs_.assign(function_.blocks.size(), inputs);
  }

  // Those that are live somewhere in the places, roots first.
  std::vector<ir::ValueId> references(std::span<const Place> places) const;
  Cell at_start(const Place& first, ir::ValueId reference) const;
  Cell at(const Place& place, ir::ValueId reference) const;

  const passes::BlockLiveness& liveness(const CodeBlock& block) const {
    return subject_.rewrite.blocks[ir::BlockId{block.number}];
  }
  std::span<const ir::ValueId> phi_inputs(const CodeBlock& block) const {
    return phi_inputs_[block.number];
  }
  const LiveSet* across(const CodeLine& line) const { return across_[line.value]; }

 private:
  bool uses(const CodeLine& line, ir::ValueId reference) const {
    // A phi's input is used at the end of the block that it comes from.
    return function_[line.value].opcode != ir::Opcode::Phi &&
           std::ranges::count(line.operands, reference) > 0;
  }
  bool is_live_at_start(const CodeBlock& block, ir::ValueId reference) const;
  bool is_live_after(const Place& place, ir::ValueId reference) const;
  bool feeds_phi(const CodeBlock& block, ir::ValueId reference) const {
    return std::ranges::count(phi_inputs(block), reference) > 0;
  }
  Cell bar(ir::ValueId reference, std::string text, Look ink) const {
    return code(std::move(text), ink).filled(subject_.look(reference)).centered().about(reference);
  }

  const Subject& subject_;
  const ir::Function& function_;
  Table<ir::ValueId, const LiveSet*> across_;
  Groups<ir::ValueId> phi_inputs_;  // By the block that they come from.
};

std::vector<ir::ValueId> Chart::references(std::span<const Place> places) const {
  std::vector<ir::ValueId> found;
  Table<ir::ValueId, bool> is_found(function_.values.size());
  const auto add = [&](ir::ValueId value) {
    if (!is_reference(subject_.look(value)) || is_found[value]) return;
    is_found[value] = true;
    found.push_back(value);
  };
  for (const Place& place : places) {
    if (!across(*place.line)) continue;
    for (const passes::LiveReference& live : *across(*place.line)) add(live.reference);
  }
  for (const Place& place : places) {
    for (const ir::ValueId value : values_of(*place.line)) {
      if (value == place.line->value || uses(*place.line, value)) add(value);
    }
    if (place.index() > 0 && &place != &places.front()) continue;
    for (const passes::LiveReference& live : liveness(*place.block).live_in) add(live.reference);
  }
  return found;
}

bool Chart::is_live_at_start(const CodeBlock& block, ir::ValueId reference) const {
  const bool is_parameter = block.number == 0 && reference.index < function_.parameter_count;
  return is_parameter || has(liveness(block).live_in, reference);
}

// The account has the facts at the block's ends and its safepoints. A bar joins them up.
bool Chart::is_live_after(const Place& place, ir::ValueId reference) const {
  const std::span<const CodeLine> lines = place.block->lines;
  const auto is_definition = [&](const CodeLine& line) { return line.value == reference; };
  const auto is_use = [&](const CodeLine& line) { return uses(line, reference); };
  const bool has_begun = is_live_at_start(*place.block, reference) ||
                         std::ranges::any_of(lines.first(place.index() + 1), is_definition);
  return has_begun &&
         (has(liveness(*place.block).live_out, reference) || feeds_phi(*place.block, reference) ||
          std::ranges::any_of(lines.subspan(place.index() + 1), is_use));
}

Cell Chart::at_start(const Place& first, ir::ValueId reference) const {
  const bool is_live = first.index() == 0 ? is_live_at_start(*first.block, reference)
                                          : is_live_after({first.block, first.line - 1}, reference);
  return is_live ? bar(reference, "live in", Look::Muted) : gap(0).filled(Look::Heading);
}

Cell Chart::at(const Place& place, ir::ValueId reference) const {
  const CodeLine& line = *place.line;
  const Look look = subject_.look(reference);
  if (across(line) && has(*across(line), reference)) return bar(reference, "root", look).boxed();
  if (line.value == reference) return bar(reference, "defined", Look::Plain);
  if (uses(line, reference)) return bar(reference, "used", Look::Plain);
  if (place.is_last() && feeds_phi(*place.block, reference)) {
    return bar(reference, "to phi", Look::Plain);
  }
  if (!is_live_after(place, reference)) return gap(0).filled(line.look);
  return bar(reference, place.is_last() ? "live out" : "│", Look::Muted);
}

void list_set(const Subject& subject, std::string_view title, const LiveSet& set,
              Listing& listing) {
  std::string names;
  std::vector<ir::ValueId> values;
  for (const passes::LiveReference& live : set) {
    append(names, subject.name(live.reference));
    values.push_back(live.reference);
  }
  listing.add(fmt::format("  ; {}: {}", title, names.empty() ? "nothing" : names), values);
}

}  // namespace

void draw_liveness(const Subject& subject, Drawing& drawing) {
  if (!subject.was_rewritten()) return drawing.say(why_not_rewritten(subject));
  const std::vector<CodeBlock> blocks = IrPrinter(subject, subject.rewrite.prepared).blocks();
  if (blocks.empty()) return drawing.say(std::string(no_such_block));
  const std::vector<Place> all = places_of(blocks);
  const std::span<const Place> places = drawing.page_of(all, 32, "instructions");

  const Chart chart(subject);
  std::vector<ir::ValueId> references = chart.references(places);
  if (references.empty()) drawing.note("No reference is live here, so there are no roots.");
  drawing.keep_first(references, 10, "references");
  std::ranges::sort(references);

  Grid grid;
  add_chart_row(grid, {gap(0).across(code_columns)}, references, [&](ir::ValueId reference) {
    const Run name = marked(subject.name(reference), subject.look(reference));
    return code(Text{name}).centered().about(reference).within(14).sized(54);
  });
  for (const Place& place : places) {
    if (place.index() == 0 || &place == &places.front()) {
      add_chart_row(grid, {heading_of(place)}, references,
                    [&](ir::ValueId reference) { return chart.at_start(place, reference); });
    }
    add_chart_row(grid, row_of(subject, *place.line, 60, 1), references,
                  [&](ir::ValueId reference) { return chart.at(place, reference); });
  }
  drawing.add(grid);
  if (references.empty()) return;
  drawing.explain(code("root", Look::Base).filled(Look::Base).boxed(),
                  "the collector must find and update it");
}

void list_liveness(const Subject& subject, Listing& listing) {
  if (!subject.was_rewritten()) return listing.say(why_not_rewritten(subject));
  const Chart chart(subject);
  for (const CodeBlock& block : IrPrinter(subject, subject.rewrite.prepared).blocks()) {
    listing.add(plain(block.heading) + ":");
    list_set(subject, "live in", chart.liveness(block).live_in, listing);
    for (const CodeLine& line : block.lines) {
      listing.add("  " + plain(line.text), values_of(line));
      const LiveSet* roots = chart.across(line);
      if (!roots) continue;
      const std::string mark = subject.safepoint_mark(line.value);
      if (roots->empty()) listing.add("      ; nothing is live across " + mark, {line.value});
      for (const passes::LiveReference& live : *roots) {
        listing.add(fmt::format("      ; {} is live across {}, because {}",
                                subject.name(live.reference), mark, explain(subject, live)),
                    {live.reference, line.value});
      }
    }
    for (const ir::ValueId input : chart.phi_inputs(block)) {
      listing.add(
          fmt::format("      ; {} is used here, as the input of a phi", subject.name(input)),
          {input});
    }
    list_set(subject, "live out", chart.liveness(block).live_out, listing);
  }
}

}  // namespace rootwalk::viz
