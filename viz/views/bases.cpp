// The `bases` stage: the graph along which references flow, with the lattice's verdict on each.
//
// A *base by contract* is a reference that is taken to be a base without a search, such as a
// parameter or the result of a load or a call.
//
// A vector's node has a cell for each lane, side by side, with what it holds and its base. Thick
// arrows show the search that follows one lane back from an extractelement to the scalar that was
// put there. Such nodes are wide, so a graph that has them leads down, and any other leads right.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "ir/pointer_flow.h"
#include "ir/prose.h"
#include "viz/code.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

constexpr std::size_t most_references = 14;  // On one page, apart from the bases by contract.
constexpr std::size_t most_sources = 10;
constexpr std::size_t most_drawn_inputs = 8;
constexpr std::size_t most_stops = 8;

std::string describe(const ShownFunction& shown, const passes::LatticeStep& step) {
  std::string state(term(step.level).name);
  if (step.level == steps::BaseLevel::OneBase) append(state, shown.name(step.base), " ");
  return fmt::format("round {}: {}", step.round, state);
}

std::string describe(const ShownFunction& shown, const passes::LaneStop& stop) {
  std::string text = shown.name(stop.value);
  if (stop.lane) text = fmt::format("lane {} of {}", shown.name(stop.lane), text);
  return stop.has_offset ? text + " plus an offset" : text;
}

Groups<const passes::LatticeStep*> steps_by_reference(const passes::RewriteAccount& rewrite) {
  std::vector<Groups<const passes::LatticeStep*>::Entry> entries;
  for (const passes::LatticeStep& step : rewrite.lattice) {
    if (step.reference.is_local()) entries.emplace_back(step.reference.index, &step);
  }
  return {rewrite.with_bases.values.size(), entries};
}

// The references that a reference is made from.
std::vector<ir::ValueId> inputs_of(const ShownFunction& shown, const passes::BaseAccount& account) {
  std::vector<ir::ValueId> inputs;
  if (account.reason == passes::BaseReason::Source) return inputs;
  const ir::PointerFlow flow =
      ir::pointer_flow(shown.module, shown.rewrite.with_bases, account.reference);
  for (const ir::ValueId operand : flow.inputs) {
    const bool is_input = is_reference(shown.look(operand));
    if (is_input && std::ranges::count(inputs, operand) == 0) inputs.push_back(operand);
    if (inputs.size() == most_drawn_inputs) break;
  }
  return inputs;
}

std::optional<std::int64_t> number_in(const ShownFunction& shown, ir::ValueId value) {
  if (!ir::is_number(shown.module, value)) return std::nullopt;
  return ir::signed_value(shown.module, value);
}

// 0 for a scalar.
std::uint64_t lane_count(const ShownFunction& shown, ir::ValueId value) {
  const ir::Type& type = shown.module.types[shown.module.type_of(shown.rewrite.with_bases, value)];
  return type.kind == ir::TypeKind::Vector ? type.count : 0;
}

// For each vector, a line for each of its first lanes: `lane 1: %inside, base %b`.
std::map<ir::ValueId, std::vector<std::string>> describe_lanes(const ShownFunction& shown) {
  Table<ir::ValueId, ir::ValueId> bases(shown.function.values.size());
  for (const passes::BaseAccount& account : shown.rewrite.bases) {
    bases[account.reference] = account.base;
  }
  std::map<ir::ValueId, std::vector<std::string>> lanes;
  for (const passes::LaneContent& content : shown.rewrite.lanes) {
    const ir::ValueId base = content.from.is_local() ? bases[content.from] : ir::ValueId{};
    lanes[content.vector].push_back(
        fmt::format("lane {}: {}", content.lane, explain(shown, content, base)));
  }
  return lanes;
}

std::vector<Cell> lane_cells(std::span<const std::string> lanes, std::uint64_t count) {
  std::vector<Cell> cells;
  for (const std::string& lane : lanes) {
    const std::string port = fmt::format("lane{}", cells.size());
    cells.push_back(code(lane).filled(Look::Muted).boxed().at(port).within(26, 3));
  }
  if (count > lanes.size())
    cells.push_back(prose(fmt::format("… of {} lanes", count), Look::Muted));
  return cells;
}

bool leads_down(const ShownFunction& shown) {
  return !shown.rewrite.lanes.empty() || !shown.rewrite.lane_searches.empty();
}

// A node for each reference, made when it is first needed, and an arrow from each of its inputs.
class ReferenceGraph {
 public:
  ReferenceGraph(const ShownFunction& shown, Drawing& drawing)
      : shown_(shown),
        drawing_(drawing),
        code_(shown, shown.rewrite.with_bases),
        steps_(steps_by_reference(shown.rewrite)),
        lanes_(describe_lanes(shown)),
        line_length_(leads_down(shown) ? 64 : 32),
        accounts_(shown.rewrite.with_bases.values.size(), nullptr) {
    for (const passes::BaseAccount& account : shown.rewrite.bases) {
      accounts_[account.reference] = &account;
    }
  }

  // Add the searches first: where a search's arrow joins two nodes, no plain one is drawn.
  void add(const passes::LaneSearch& search);
  void add(const passes::BaseAccount& account);
  bool has(ir::ValueId value) const { return nodes_.contains(value); }

 private:
  NodeId node(ir::ValueId value);
  End lane_end(const passes::LaneStop& stop, std::string_view side);

  const ShownFunction& shown_;
  Drawing& drawing_;
  IrCode code_;
  Groups<const passes::LatticeStep*> steps_;
  std::map<ir::ValueId, std::vector<std::string>> lanes_;
  std::uint32_t line_length_;
  Table<ir::ValueId, const passes::BaseAccount*> accounts_;
  std::map<ir::ValueId, NodeId> nodes_;
  std::set<std::pair<NodeId, NodeId>> joined_;
};

NodeId ReferenceGraph::node(ir::ValueId value) {
  if (has(value)) return nodes_[value];
  if (value.is_constant()) {
    const Cell name = code(shown_.name(value)).within(32, 2);
    return nodes_[value] = drawing_.add(Grid{.rows = {{name}}, .border = Look::Muted});
  }
  const auto definition = [&](ir::ValueId defined, Look look) {
    Text text = code_.line(defined).text;
    text.insert(text.begin(), marked("", look));
    return code(text).filled(look).within(line_length_, 4).about(defined);
  };
  Grid grid{.rows = {{definition(value, shown_.look(value))}},
            .border = shown_.look(value),
            .padding = 3};
  if (shown_.source_line(value) || !shown_.variable(value).empty()) {
    std::string written = shown_.variable(value);
    append(written, shown_.where(value));
    grid.rows.push_back({prose(written, Look::Muted).within(38, 2).about(value)});
  }

  // The reference's moves down the lattice. A single move would only repeat the verdict below.
  const auto steps = steps_[value.index];
  for (const passes::LatticeStep* step : steps) {
    if (steps.size() == 1) break;
    grid.rows.push_back({prose(describe(shown_, *step), Look::Muted).within(38).about(value)});
  }
  if (const passes::BaseAccount* account = accounts_[value]) {
    grid.rows.push_back(
        {prose(explain(shown_, *account)).within(line_length_ + 4, 3).about(value)});
    if (account->reason == passes::BaseReason::Added) {
      grid.rows.push_back({definition(account->base, Look::Added)});
    }
  }
  for (Cell& lane : lane_cells(lanes_[value], lane_count(shown_, value))) {
    grid.rows[0].push_back(std::move(lane).about(value).down(grid.rows.size()));
  }
  return nodes_[value] = drawing_.add(grid);
}

End ReferenceGraph::lane_end(const passes::LaneStop& stop, std::string_view side) {
  const std::optional<std::int64_t> lane = number_in(shown_, stop.lane);
  const bool has_cell = lane && *lane >= 0 && *lane < std::ssize(lanes_[stop.value]);
  if (has_cell) return {node(stop.value), fmt::format("lane{}:{}", *lane, side)};
  // At a vector's left corner, the arrow can't be taken to mean one of the lanes.
  return {node(stop.value), lanes_[stop.value].empty() ? "" : fmt::format("{}w", side)};
}

void ReferenceGraph::add(const passes::LaneSearch& search) {
  End reader{node(search.extract)};
  const std::span<const passes::LaneStop> stops = search.stops;
  for (const passes::LaneStop& stop : stops.first(std::min(stops.size(), most_stops))) {
    joined_.emplace(node(stop.value), reader.node);
    drawing_.add(Arrow{.from = lane_end(stop, "s"),
                       .to = reader,
                       .look = Look::Base,
                       .stroke = Stroke::Thick,
                       .value = search.extract,
                       .points_back = true});
    reader = lane_end(stop, "n");
  }
  if (stops.size() > most_stops) {
    drawing_.left_out(stops.size() - most_stops,
                      "stops of the search from " + shown_.name(search.extract));
  }
  drawing_.add_key(Stroke::Thick, Look::Base, "the search for one lane");
}

void ReferenceGraph::add(const passes::BaseAccount& account) {
  const NodeId user = node(account.reference);
  for (const ir::ValueId input : inputs_of(shown_, account)) {
    if (!joined_.emplace(node(input), user).second) continue;
    drawing_.add(Arrow{.from = {node(input)}, .to = {user}, .value = input});
    drawing_.add_key(Stroke::Solid, Look::Plain, "flows into");
  }
}

// The bases that flow nowhere get no nodes of their own.
Grid sources_grid(const ShownFunction& shown, std::span<const passes::BaseAccount* const> sources,
                  std::string heading) {
  Grid grid{
      .rows = {{prose(std::move(heading), Look::Heading)}}, .border = Look::Base, .padding = 3};
  for (const passes::BaseAccount* account : sources) {
    const Piece name = marked(shown.label(account->reference), Look::Base);
    grid.rows.push_back({code(name).filled(Look::Base).about(account->reference).within(40)});
  }
  return grid;
}

Grid lattice_key() {
  const auto level = [](std::string name) {
    return prose(std::move(name)).filled(Look::Muted).boxed().centered();
  };
  const auto down = [] { return code("↓", Look::Muted).centered(); };
  return {.rows = {{prose("The lattice", Look::Heading).centered().across(3)},
                   {level("unknown").across(3)},
                   {down(), down(), down()},
                   {level("base %a"), level("base %b"), level("…")},
                   {down(), down(), down()},
                   {level("conflict").across(3)}},
          .has_border = false};
}

}  // namespace

void draw_bases(const ShownFunction& shown, Drawing& drawing) {
  if (!shown.was_rewritten()) return drawing.say(why_not_rewritten(shown));
  std::vector<const passes::BaseAccount*> sources;
  std::vector<const passes::BaseAccount*> others;
  for (const passes::BaseAccount& account : shown.rewrite.bases) {
    if (!shown.in_focus(account.reference)) continue;
    (account.reason == passes::BaseReason::Source ? sources : others).push_back(&account);
  }
  if (sources.empty() && others.empty()) return drawing.say(no_references);

  if (!leads_down(shown)) {
    drawing.lead_right(0.4);
  } else if (shown.rewrite.lane_searches.size() > 1) {
    drawing.lead_down(0.8);  // Their arrows need room to cross.
  }
  if (!others.empty()) drawing.add(lattice_key());
  ReferenceGraph graph(shown, drawing);
  const auto page = drawing.page_of(others, most_references, "references");
  for (const passes::LaneSearch& search : shown.rewrite.lane_searches) {
    const auto is_read = [&](const auto* account) { return account->reference == search.extract; };
    if (std::ranges::any_of(page, is_read)) graph.add(search);
  }
  for (const passes::BaseAccount* account : page) graph.add(*account);

  std::erase_if(sources, [&](const auto* account) { return graph.has(account->reference); });
  if (sources.empty() || shown.focus.page > 1) return;
  drawing.keep_first(sources, most_sources, "bases");
  drawing.add(sources_grid(shown, sources,
                           others.empty() ? "Nothing is derived; all are bases by contract"
                                          : "Other bases by contract"));
}

void list_bases(const ShownFunction& shown, Listing& listing) {
  if (!shown.was_rewritten()) return listing.say(why_not_rewritten(shown));
  const passes::RewriteAccount& rewrite = shown.rewrite;
  if (rewrite.bases.empty()) return listing.say(no_references);
  const auto steps = steps_by_reference(rewrite);
  auto lanes = describe_lanes(shown);
  for (const passes::BaseAccount& account : rewrite.bases) {
    const ir::ValueId reference = account.reference;
    if (!shown.in_focus(reference)) continue;
    const std::string verdict = shown.label(reference) + " is " + explain(shown, account);
    listing.add(with_source_line(shown, verdict, reference), {reference, account.base});
    for (const std::string& lane : lanes[reference]) listing.add("    " + lane, {reference});
    for (const passes::LatticeStep* step : steps[reference.index]) {
      if (account.reason == passes::BaseReason::Source) break;
      std::string text = "    " + describe(shown, *step);
      if (step->cause != reference) text += ", on hearing from " + shown.name(step->cause);
      listing.add(text, {reference, step->cause});
    }
  }
  for (const passes::LaneSearch& search : rewrite.lane_searches) {
    if (!shown.in_focus(search.extract)) continue;
    listing.add_heading(shown.name(search.extract) + " reads one lane:", {search.extract});
    for (const passes::LaneStop& stop : search.stops) {
      listing.add("    it is " + describe(shown, stop), {search.extract, stop.value});
    }
  }
  const IrCode ir_code(shown, rewrite.with_bases);
  if (!rewrite.added_bases.empty()) listing.add_heading("Added to hold bases:");
  for (const ir::ValueId added : rewrite.added_bases) {
    const CodeLine line = ir_code.line(added);
    if (shown.in_focus(added)) listing.add("    " + plain(line.text), values_of(line));
  }
}

}  // namespace rootwalk::viz
