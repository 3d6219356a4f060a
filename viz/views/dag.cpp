// The `dag` and `selected` stages: one block's DAG, before selection and after it. A page of the
// picture has one DAG, or a part of a large one.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "ir/prose.h"
#include "viz/code.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using Dag = isel::DagPicture;
using Snapshot = Dag isel::DagAccount::*;  // Which of an account's two DAGs to show.

constexpr std::uint32_t most_nodes = 40;
constexpr std::size_t most_inputs = 12;

Look look_of(const ShownFunction& shown, const Dag::Node& node) {
  if (node.is_statepoint) return Look::Safepoint;
  const bool is_constant = node.inputs.empty() && !node.origin.is_local();
  if (!node.is_reference || is_constant) return Look::Plain;
  return shown.reference_look(node.origin);
}

std::string name_of(const Dag::Input& input) {
  const bool is_later_result = input.kind == Dag::EdgeKind::Value && input.result > 0;
  return fmt::format("t{}{}", input.node, is_later_result ? fmt::format(":{}", input.result) : "");
}

std::string inputs_of(const Dag::Node& node, Dag::EdgeKind kind) {
  std::string names;
  for (const Dag::Input& input : node.inputs) {
    if (input.kind == kind) append(names, name_of(input));
  }
  return names;
}

// `t5 = add 8 (t3)`
Text text_of(const Dag& dag, std::uint32_t index, Look look) {
  const Dag::Node& node = dag.nodes[index];
  std::string rest = node.detail.empty() ? "" : " " + node.detail;
  const std::string values = inputs_of(node, Dag::EdgeKind::Value);
  if (!values.empty()) rest += fmt::format(" ({})", values);
  return {{fmt::format("t{} = ", index)},
          {node.operation, look == Look::Plain ? Look::Heading : look},
          {rest}};
}

// `ref %obj`. A node's own type is that of the register that it fills, so an `i1` value has the
// type `i32` there. The value's type comes first: `i1 %due, in 32 bits`.
std::string type_and_name(const ShownFunction& shown, const Dag::Node& node) {
  const std::string name = node.origin.is_local() ? shown.name(node.origin) : "";
  if (node.type.empty() || name.empty()) return node.type;
  const std::string label = ir::beside(shown.variable(node.origin), name);
  if (node.is_partial) return fmt::format("{}, for {}", node.type, label);
  const ir::Type& type = shown.module.types[shown.function[node.origin].type];
  const bool is_widened = type.kind == ir::TypeKind::Integer && type.bits < 64 && type.bits != 32 &&
                          node.type.starts_with('i');
  if (!is_widened) return fmt::format("{} {}", node.type, label);
  return fmt::format("i{} {}, in {} bits", type.bits, label, node.type.substr(1));
}

// `ref %obj; folds add`
std::string facts_of(const ShownFunction& shown, const Dag::Node& node) {
  std::string facts = type_and_name(shown, node);
  if (!node.folded.empty()) append(facts, "folds " + joined(node.folded), "; ");
  return facts;
}

Grid grid_of(const ShownFunction& shown, const Dag& dag, std::uint32_t index) {
  const Dag::Node& node = dag.nodes[index];
  const Look look = look_of(shown, node);
  Text text = text_of(dag, index, look);
  const std::string mark = shown.mark(look, node.origin);
  if (!mark.empty()) text.insert(text.begin(), {mark + " ", look});

  const std::string facts = facts_of(shown, node);
  Grid grid{.rows = {{code(text).within(40, 3).centered()}}, .border = look, .padding = 3};
  if (!facts.empty()) grid.rows.push_back({code(facts, Look::Muted).within(34, 2).centered()});
  if (shown.source_line(node.origin)) {
    grid.rows.push_back({prose(shown.where(node.origin), Look::Muted).within(40).centered()});
  }
  for (Row& row : grid.rows) row[0] = std::move(row[0]).filled(look).about(node.origin);
  if (node.place != no_index) {
    const std::string place = std::to_string(node.place + 1);
    grid.rows[0].insert(grid.rows[0].begin(),
                        code(place, Look::Heading).filled(Look::Heading).down(grid.rows.size()));
  }
  return grid;
}

Arrow arrow_of(const ShownFunction& shown, const Dag& dag, const Dag::Input& input) {
  const Dag::Node& source = dag.nodes[input.node];
  switch (input.kind) {
    case Dag::EdgeKind::Chain: return {.stroke = Stroke::Dashed};
    case Dag::EdgeKind::Glue: return {.stroke = Stroke::Double, .weight = 4};
    case Dag::EdgeKind::Value: break;
  }
  const Look look = look_of(shown, source);
  return {.look = is_reference(look) ? look : Look::Plain, .value = source.origin, .weight = 2};
}

void draw_nodes(const ShownFunction& shown, const Dag& dag, Range range, Drawing& drawing) {
  std::map<std::uint32_t, NodeId> nodes;
  for (std::uint32_t index = range.first; index < range.first + range.count; ++index) {
    nodes[index] = drawing.add(grid_of(shown, dag, index));
    if (dag.nodes[index].place == no_index) continue;
    drawing.add_key(code("1", Look::Heading).filled(Look::Heading), "place in the schedule");
  }
  std::size_t left_out = 0;
  for (const auto& [index, user] : nodes) {
    // A value that is taken twice gets one arrow, since two would look like the double line of
    // glue.
    std::set<std::pair<std::uint32_t, Dag::EdgeKind>> drawn;
    for (const Dag::Input& input : dag.nodes[index].inputs) {
      if (!nodes.contains(input.node) || !drawn.emplace(input.node, input.kind).second) continue;
      if (drawn.size() > most_inputs) {
        ++left_out;
        continue;
      }
      Arrow arrow = arrow_of(shown, dag, input);
      arrow.from = {nodes[input.node]};
      arrow.to = {user};
      drawing.add(arrow);
      drawing.add_key(arrow.stroke, Look::Plain, std::string(term(input.kind).phrase));
    }
  }
  if (left_out > 0) drawing.left_out(left_out, "edges");
}

struct Page {
  const isel::DagAccount* account = nullptr;
  Range nodes;
};

// The DAGs with a statepoint come first, since they are what there is to learn from.
std::vector<Page> pages_of(const ShownFunction& shown, Snapshot snapshot) {
  std::vector<const isel::DagAccount*> accounts;
  for (const isel::DagAccount& account : shown.compiled.selection.dags) {
    if (shown.in_focus(account.block)) accounts.push_back(&account);
  }
  std::ranges::sort(accounts, {}, [](const isel::DagAccount* account) {
    const bool is_dull = std::ranges::none_of(account->combined.nodes, &Dag::Node::is_statepoint);
    return std::pair(is_dull, account);
  });
  std::vector<Page> pages;
  for (const isel::DagAccount* account : accounts) {
    const auto count = static_cast<std::uint32_t>((account->*snapshot).nodes.size());
    for (std::uint32_t first = 0; first < count; first += most_nodes) {
      pages.push_back({account, {first, std::min(most_nodes, count - first)}});
    }
  }
  return pages;
}

std::string why_no_dags(const ShownFunction& shown) {
  return fmt::format("No DAG was built for {}: the fast selector took every instruction itself.",
                     shown.focus.block ? "this block" : shown.name());
}

void draw(const ShownFunction& shown, Snapshot snapshot, Drawing& drawing) {
  const std::vector<Page> pages = pages_of(shown, snapshot);
  if (pages.empty()) return drawing.say(why_no_dags(shown));
  const Page& page = pages[drawing.choose_page(pages.size())];
  const Dag& dag = page.account->*snapshot;

  std::string note = "Block " + shown.name(page.account->block);
  if (page.nodes.count < dag.nodes.size()) {
    note += fmt::format(", nodes t{} to t{} of {}", page.nodes.first,
                        page.nodes.first + page.nodes.count - 1, dag.nodes.size());
  }
  drawing.note_page(note);
  drawing.lead_down(0.2);  // Even a small DAG has many ranks, and should fit a slide.
  draw_nodes(shown, dag, page.nodes, drawing);
}

void list_nodes(const ShownFunction& shown, const Dag& dag, Listing& listing) {
  for (std::uint32_t index = 0; index < dag.nodes.size(); ++index) {
    const Dag::Node& node = dag.nodes[index];
    std::string text = "  " + plain(text_of(dag, index, Look::Plain));
    for (const Dag::EdgeKind kind : {Dag::EdgeKind::Chain, Dag::EdgeKind::Glue}) {
      const std::string inputs = inputs_of(node, kind);
      if (!inputs.empty()) text += fmt::format(" {} {}", term(kind).name, inputs);
    }
    std::string comment = facts_of(shown, node);
    if (node.place != no_index) append(comment, fmt::format("scheduled {}", node.place + 1), "; ");
    listing.add(with_source_line(shown, text, node.origin, comment), {node.origin});
  }
}

void list(const ShownFunction& shown, Snapshot snapshot, Listing& listing) {
  if (pages_of(shown, snapshot).empty()) return listing.say(why_no_dags(shown));
  for (const isel::DagAccount& account : shown.compiled.selection.dags) {
    if (!shown.in_focus(account.block)) continue;
    listing.add_heading(shown.name(account.block).substr(1) + ":");
    list_nodes(shown, account.*snapshot, listing);
    if (snapshot != &isel::DagAccount::combined) continue;
    for (const isel::Combination& combination : account.combinations) {
      std::string text = fmt::format("  ; combined by the rule that {}", combination.rule);
      append(text, shown.name(combination.origin), ", for ");
      listing.add(text, {combination.origin});
    }
    if (account.shared_nodes == 0) continue;
    listing.add(
        fmt::format("  ; {} asked for again and shared", counted(account.shared_nodes, "node")));
  }
}

}  // namespace

void draw_dag(const ShownFunction& shown, Drawing& drawing) {
  draw(shown, &isel::DagAccount::combined, drawing);
}

void list_dag(const ShownFunction& shown, Listing& listing) {
  list(shown, &isel::DagAccount::combined, listing);
}

void draw_selected(const ShownFunction& shown, Drawing& drawing) {
  draw(shown, &isel::DagAccount::selected, drawing);
}

void list_selected(const ShownFunction& shown, Listing& listing) {
  list(shown, &isel::DagAccount::selected, listing);
}

}  // namespace rootwalk::viz
