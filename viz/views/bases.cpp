// The `bases` stage: the graph along which references flow, with the lattice's verdict on each.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "viz/code.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

constexpr std::size_t most_lanes = 8;
constexpr std::size_t most_inputs = 8;

std::string describe(const Subject& subject, const passes::LatticeStep& step) {
  std::string state(words(step.level).name);
  if (step.level == steps::BaseLevel::OneBase) append(state, subject.name(step.base), " ");
  return fmt::format("round {}: {}", step.round, state);
}

std::string describe(const Subject& subject, const passes::LaneStop& stop) {
  std::string text = subject.name(stop.value);
  if (stop.lane) text = fmt::format("lane {} of {}", subject.name(stop.lane), text);
  return stop.has_offset ? text + " plus an offset" : text;
}

Groups<const passes::LatticeStep*> steps_by_reference(const passes::RewriteAccount& rewrite) {
  std::vector<Groups<const passes::LatticeStep*>::Entry> entries;
  for (const passes::LatticeStep& step : rewrite.lattice) {
    if (step.reference.is_local()) entries.emplace_back(step.reference.index, &step);
  }
  return {rewrite.with_bases.values.size(), entries};
}

// The references that a reference is made from. An address that is loaded from is not one.
std::vector<ir::ValueId> inputs_of(const Subject& subject, const passes::BaseAccount& account) {
  std::vector<ir::ValueId> inputs;
  if (account.reason == passes::BaseReason::Source) return inputs;
  for (const ir::ValueId operand : subject.rewrite.with_bases.operands(account.reference)) {
    const bool is_input = is_reference(subject.look(operand));
    if (is_input && std::ranges::count(inputs, operand) == 0) inputs.push_back(operand);
    if (inputs.size() == most_inputs) break;
  }
  return inputs;
}

class FlowGraph {
 public:
  FlowGraph(const Subject& subject, Drawing& drawing)
      : subject_(subject),
        drawing_(drawing),
        function_(subject.rewrite.with_bases),
        printer_(subject, function_),
        steps_(steps_by_reference(subject.rewrite)),
        accounts_(function_.values.size(), nullptr) {
    for (const passes::BaseAccount& account : subject.rewrite.bases) {
      accounts_[account.reference] = &account;
    }
  }

  void add(const passes::BaseAccount& account, const passes::LaneSearch* search);
  bool has(ir::ValueId value) const { return nodes_.contains(value); }

 private:
  NodeId node(ir::ValueId value);
  End lane_end(const passes::LaneStop& stop, std::string_view side);
  std::vector<Row> lanes(ir::ValueId vector) const;
  std::string lane_content(ir::ValueId vector, std::uint64_t lane) const;
  std::optional<std::int64_t> number(ir::ValueId value) const {
    if (!ir::is_number(subject_.module, value)) return std::nullopt;
    return ir::signed_value(subject_.module, value);
  }
  std::uint64_t lane_count(ir::ValueId value) const {
    const ir::Type& type = subject_.module.types[subject_.module.type_of(function_, value)];
    return type.kind == ir::TypeKind::Vector ? type.count : 0;
  }

  const Subject& subject_;
  Drawing& drawing_;
  const ir::Function& function_;
  IrPrinter printer_;
  Groups<const passes::LatticeStep*> steps_;
  Table<ir::ValueId, const passes::BaseAccount*> accounts_;
  std::map<ir::ValueId, NodeId> nodes_;
};

// What the instruction says that it puts in the lane.
std::string FlowGraph::lane_content(ir::ValueId vector, std::uint64_t lane) const {
  const std::span<const ir::ValueId> operands = function_.operands(vector);
  if (function_[vector].opcode == ir::Opcode::InsertElement) {
    const std::optional<std::int64_t> index = number(operands[2]);
    if (!index) return "perhaps " + subject_.name(operands[1]);
    return *index == lane ? subject_.name(operands[1]) : "as in " + subject_.name(operands[0]);
  }
  if (function_[vector].opcode != ir::Opcode::ShuffleVector) return "";
  const ir::Constant& mask = subject_.module.constants[operands[2]];
  std::optional<std::int64_t> from;
  if (mask.kind == ir::ConstantKind::Zero) from = 0;
  if (mask.kind == ir::ConstantKind::Aggregate) {
    from = number(subject_.module.constants.elements(mask)[lane]);
  }
  if (!from) return "poison";
  const std::uint64_t width = lane_count(operands[0]);
  return fmt::format("lane {} of {}", *from % width, subject_.name(operands[*from >= width]));
}

std::vector<Row> FlowGraph::lanes(ir::ValueId vector) const {
  std::vector<Row> rows;
  const std::uint64_t count = lane_count(vector);
  for (std::uint64_t lane = 0; lane < std::min<std::uint64_t>(count, most_lanes); ++lane) {
    std::string text = fmt::format("lane {}", lane);
    append(text, lane_content(vector, lane), ": ");
    rows.push_back({code(text).boxed().at(fmt::format("lane{}", lane)).within(32)});
  }
  if (count > most_lanes) rows.push_back({prose(fmt::format("… of {} lanes", count), Look::Muted)});
  return rows;
}

NodeId FlowGraph::node(ir::ValueId value) {
  if (has(value)) return nodes_[value];
  if (value.is_constant()) {
    const Cell name = code(subject_.name(value)).within(32, 2);
    return nodes_[value] = drawing_.add(Grid{.rows = {{name}}, .border = Look::Muted});
  }
  const Look look = subject_.look(value);
  const passes::BaseAccount* account = accounts_[value];
  Text text = printer_.line(value).text;
  text.insert(text.begin(), marked("", account ? look : Look::Added));

  Grid grid{.border = account ? look : Look::Added, .padding = 3};
  grid.rows.push_back({code(text).filled(grid.border).within(36, 4).at("name")});
  if (account) {
    const std::vector<Row> lane_rows = lanes(value);
    grid.rows.insert(grid.rows.end(), lane_rows.begin(), lane_rows.end());
    // One step says no more than the verdict.
    const auto steps = steps_[value.index];
    for (const passes::LatticeStep* step : steps.size() > 1 ? steps : steps.first(0)) {
      grid.rows.push_back({prose(describe(subject_, *step), Look::Muted).within(44)});
    }
  }
  const std::string verdict = account ? explain(subject_, *account) : "added to hold a base";
  grid.rows.push_back({prose(verdict, Look::Heading).within(44, 2)});
  for (Row& row : grid.rows) row[0].value = value;
  return nodes_[value] = drawing_.add(grid);
}

End FlowGraph::lane_end(const passes::LaneStop& stop, std::string_view side) {
  const std::optional<std::int64_t> lane = number(stop.lane);
  const bool has_cell = stop.value.is_local() && accounts_[stop.value] && lane && *lane >= 0 &&
                        *lane < std::min<std::uint64_t>(lane_count(stop.value), most_lanes);
  return {node(stop.value), has_cell ? fmt::format("lane{}:{}", *lane, side) : std::string(side)};
}

void FlowGraph::add(const passes::BaseAccount& account, const passes::LaneSearch* search) {
  const NodeId user = node(account.reference);
  for (const ir::ValueId input : inputs_of(subject_, account)) {
    drawing_.add(Arrow{.from = {node(input)}, .to = {user}, .value = input});
    drawing_.explain(Stroke::Solid, Look::Plain, "flows into");
  }
  if (account.reason == passes::BaseReason::Added) {
    drawing_.add(Arrow{.from = {user},
                       .to = {node(account.base)},
                       .look = Look::Added,
                       .stroke = Stroke::Dashed,
                       .value = account.reference});
    drawing_.explain(Stroke::Dashed, Look::Added, "gets as its base");
  }
  if (!search) return;
  End reader{user, "w"};
  for (const passes::LaneStop& stop : search->stops) {
    if (&stop - search->stops.data() == most_lanes)
      return drawing_.left_out(1, "lane search's end");
    drawing_.add(Arrow{.from = lane_end(stop, "e"),
                       .to = reader,
                       .look = Look::Base,
                       .stroke = Stroke::Thick,
                       .value = account.reference,
                       .points_back = true});
    reader = lane_end(stop, "w");
  }
  drawing_.explain(Stroke::Thick, Look::Base, "the search for one lane");
}

}  // namespace

void draw_bases(const Subject& subject, Drawing& drawing) {
  if (!subject.was_rewritten()) return drawing.say(why_not_rewritten(subject));
  std::vector<const passes::BaseAccount*> sources;
  std::vector<const passes::BaseAccount*> others;
  for (const passes::BaseAccount& account : subject.rewrite.bases) {
    if (!subject.shows(account.reference)) continue;
    (account.reason == passes::BaseReason::Source ? sources : others).push_back(&account);
  }
  if (sources.empty() && others.empty()) return drawing.say("There are no references here.");

  drawing.lead_right(0.45);
  if (!others.empty()) {
    drawing.note(
        "Each reference moves down the lattice round by round: unknown → one base → conflict.");
  }
  FlowGraph graph(subject, drawing);
  const std::vector<passes::LaneSearch>& searches = subject.rewrite.lane_searches;
  for (const passes::BaseAccount* account : drawing.page_of(others, 14, "references")) {
    const auto search =
        std::ranges::find(searches, account->reference, &passes::LaneSearch::extract);
    graph.add(*account, search == searches.end() ? nullptr : &*search);
  }

  std::erase_if(sources, [&](const auto* account) { return graph.has(account->reference); });
  if (sources.empty() || subject.focus.page > 1) return;
  drawing.keep_first(sources, 10, "bases");
  Grid grid{.border = Look::Base, .padding = 3};
  grid.rows.push_back({prose(
      others.empty() ? "Nothing is derived; all are bases by contract" : "Other bases by contract",
      Look::Heading)});
  for (const passes::BaseAccount* account : sources) {
    const Run name = marked(subject.name(account->reference), Look::Base);
    grid.rows.push_back({code(Text{name}).filled(Look::Base).about(account->reference).within(40)});
  }
  drawing.add(grid);
}

void list_bases(const Subject& subject, Listing& listing) {
  if (!subject.was_rewritten()) return listing.say(why_not_rewritten(subject));
  const passes::RewriteAccount& rewrite = subject.rewrite;
  if (rewrite.bases.empty()) return listing.say("There are no references here.");
  const auto steps = steps_by_reference(rewrite);
  for (const passes::BaseAccount& account : rewrite.bases) {
    const ir::ValueId reference = account.reference;
    if (!subject.shows(reference)) continue;
    listing.add(fmt::format("{} is {}", subject.name(reference), explain(subject, account)),
                {reference, account.base});
    for (const passes::LatticeStep* step : steps[reference.index]) {
      if (account.reason == passes::BaseReason::Source) break;
      std::string text = "    " + describe(subject, *step);
      if (step->cause != reference) text += ", on hearing from " + subject.name(step->cause);
      listing.add(text, {reference, step->cause});
    }
  }
  for (const passes::LaneSearch& search : rewrite.lane_searches) {
    if (!subject.shows(search.extract)) continue;
    listing.add_heading(subject.name(search.extract) + " reads one lane:", {search.extract});
    for (const passes::LaneStop& stop : search.stops) {
      listing.add("    it is " + describe(subject, stop), {search.extract, stop.value});
    }
  }
  const IrPrinter printer(subject, rewrite.with_bases);
  if (!rewrite.added_bases.empty()) listing.add_heading("Added to hold bases:");
  for (const ir::ValueId added : rewrite.added_bases) {
    const CodeLine line = printer.line(added);
    if (subject.shows(added)) listing.add("    " + plain(line.text), values_of(line));
  }
}

}  // namespace rootwalk::viz
