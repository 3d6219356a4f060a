// The `calls` stage, which shows the call analyses. It has three parts, and each has pages of its
// own in the picture: the call graph, the points-to graph, and the queries about memory.

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "ir/printer.h"
#include "ir/prose.h"
#include "viz/code.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {

using passes::CollectReason;
using passes::ObjectId;

namespace {

constexpr std::size_t small_module = 100;  // In objects, among which are its functions.
constexpr std::size_t short_list = 12;     // Neither of these is ever cut.

// One function's entries, out of the module's.
template <class Entry>
std::span<const Entry> entries_of(ir::FunctionId function, const std::vector<Entry>& entries) {
  return {std::ranges::lower_bound(entries, function, {}, &Entry::function),
          std::ranges::upper_bound(entries, function, {}, &Entry::function)};
}

}  // namespace

std::string object_name(const passes::CallsAccount& account, ObjectId object) {
  const passes::ObjectOrigin& origin = account.points_to.objects()[object];
  if (origin.global) return ir::global_name(account.module, origin.global);
  if (!origin.site.function) return "unknown";
  const ir::Function& maker = account.module.functions[origin.site.function];
  return fmt::format("{} in {}", ir::source_name(account.module, maker, origin.site.value),
                     ir::global_name(account.module, maker.global));
}

CallsInFocus::CallsInFocus(const ShownFunction& shown)
    : account(*shown.compilation.calls),
      id(shown.focus.function),
      function(account.module.functions[id]),
      may_be_cut(shown.focus.is_one_of_many && account.points_to.objects().size() > small_module) {
  const auto in_focus = [&](ir::ValueId value) {
    const bool is_parameter = function.is_parameter(value);
    return shown.in_focus(is_parameter ? ir::entry_block : function[value].block);
  };
  for (const passes::CallSite& site : account.graph.calls_in(id)) {
    if (in_focus(site.site.value)) sites.push_back(&site);
  }
  for (const passes::LoadDecision& load : entries_of(id, account.loads)) {
    if (in_focus(load.load)) loads.push_back(&load);
  }
  for (const passes::CallPairQuery& pair : entries_of(id, account.call_pairs)) {
    if (in_focus(pair.call)) pairs.push_back(&pair);
  }
  for (const ir::ValueId value : function.values.ids()) {
    const ir::Type& type =
        account.module.types[account.module.types.lane_type(function[value].type)];
    if (type.kind != ir::TypeKind::Pointer || !in_focus(value) || targets(value).empty()) continue;
    pointers.push_back(value);
  }
}

CallsInFocus::Objects CallsInFocus::objects() const {
  const std::size_t most = may_be_cut ? pointers.size() + short_list : SIZE_MAX;
  std::vector<ObjectId> reached;
  std::set<ObjectId> seen;
  const auto reach = [&](std::span<const ObjectId> targets) {
    for (const ObjectId object : targets) {
      if (seen.insert(object).second) reached.push_back(object);
    }
  };
  for (const ir::ValueId pointer : pointers) reach(targets(pointer));
  for (std::size_t done = 0; done < reached.size() && reached.size() <= most;) {
    reach(account.points_to.contents(reached[done++]));
  }
  if (reached.size() <= most) return {std::move(reached)};

  reached.clear();
  seen.clear();
  for (const ir::ValueId pointer : pointers) {
    if (targets(pointer).size() == 1) reach(targets(pointer));
  }
  return {std::move(reached), /*has_more=*/true};
}

std::string CallsInFocus::name(ir::GlobalId global) const {
  return ir::global_name(account.module, global);
}

std::span<const ObjectId> CallsInFocus::targets(ir::ValueId pointer) const {
  return account.points_to.targets({id, pointer});
}

std::string CallsInFocus::path_to_collection(ir::GlobalId global) const {
  return passes::describe_path(account.module, account.graph, global);
}

namespace {

// Keeps a graph of the whole module small enough to lay out and to read. A node is drawn when it is
// first asked for, until there are too many.
template <class Key>
class BoundedGraph {
 public:
  BoundedGraph(Drawing& drawing, std::function<Grid(Key)> grid_of)
      : drawing_(drawing), grid_of_(std::move(grid_of)) {}

  // Absent if there is no room for it.
  NodeId node(Key key) {
    const auto [entry, is_new] = nodes_.try_emplace(key);
    if (is_new && drawn_.size() < most_nodes) {
      entry->second = drawing_.add(grid_of_(key));
      drawn_.push_back(key);
    }
    return entry->second;
  }

  // As many of one node's targets as may get arrows.
  std::span<const Key> first_few(std::span<const Key> targets) {
    const std::size_t count = std::min(targets.size(), most_targets);
    targets_left_out_ += targets.size() - count;
    return targets.first(count);
  }

  // Visits each node that is drawn, and also those that the visits add.
  void explore(const std::function<void(Key)>& visit) {
    for (std::size_t done = 0; done < drawn_.size();) visit(drawn_[done++]);
  }

  void note_left_out(std::string_view noun) {
    const std::size_t count = targets_left_out_ + nodes_.size() - drawn_.size();
    if (count > 0) drawing_.left_out(count, noun);
  }

 private:
  static constexpr std::size_t most_nodes = 16;
  static constexpr std::size_t most_targets = 6;

  Drawing& drawing_;
  std::function<Grid(Key)> grid_of_;
  std::map<Key, NodeId> nodes_;
  std::vector<Key> drawn_;
  std::size_t targets_left_out_ = 0;
};

// Keeps a listing short. In a large C program thousands of pointers may each have dozens of
// targets, so a function that is one of many names only a few of them.
class Abridger {
 public:
  explicit Abridger(const CallsInFocus& calls) : may_cut_(calls.may_be_cut) {}

  // All the members of a short list. Of a long one, a few: first those that `matter`.
  template <class Key, class Predicate>
  std::vector<Key> choose(std::span<const Key> members, Predicate matter) {
    if (!may_cut_ || members.size() <= short_list) return {members.begin(), members.end()};
    has_cut = true;
    std::vector<Key> chosen;
    std::ranges::copy_if(members, std::back_inserter(chosen), matter);
    std::ranges::remove_copy_if(members, std::back_inserter(chosen), matter);
    chosen.resize(kept);
    return chosen;
  }

  bool has_cut = false;

 private:
  static constexpr std::size_t kept = 3;

  bool may_cut_;
};

// ---- The call graph: where each call may go, and the path from there to a collection ----

std::string verdict_of(const passes::CallSite& site) {
  if (passes::is_leaf(site.kind)) return "a leaf already";
  if (site.is_pinned) return "must stay a statepoint";
  return site.may_collect ? "may collect" : "can't collect, so it can be a leaf";
}

std::string port_of_call(ir::ValueId call) { return fmt::format("c{}", call.index); }

Grid caller_grid(const ShownFunction& shown, std::span<const passes::CallSite* const> sites) {
  Grid grid{.padding = 4};
  grid.rows.push_back({code(shown.name(), Look::Heading).filled(Look::Heading).across(2)});
  for (const passes::CallSite* site : sites) {
    const ir::ValueId call = site->site.value;
    const Look look = site->may_collect ? Look::Safepoint : Look::Plain;
    grid.rows.push_back({code(shown.describe_call(call)).filled(look).about(call).within(48, 2),
                         prose(verdict_of(*site)).filled(look).about(call).at(port_of_call(call))});
  }
  if (sites.empty()) grid.rows.push_back({prose("makes no calls").across(2)});
  return grid;
}

Grid callee_grid(const CallsInFocus& calls, ir::GlobalId function) {
  const CollectReason reason = calls.account.graph.verdicts[function].reason;
  const Look look = reason == CollectReason::Never ? Look::Muted : Look::Safepoint;
  const std::string name = calls.name(function);
  // The arrows show the path to a collection, so only the function at its end needs a reason. That
  // sentence starts with the function's name, which is dropped, as the box has it already.
  const std::string verdict = reason == CollectReason::Calls
                                  ? "may collect"
                                  : calls.path_to_collection(function).substr(name.size() + 1);
  const Piece heading = marked(name, look == Look::Muted ? Look::Heading : look);
  return {.rows = {{code(heading).filled(look).within(28).centered()},
                   {prose(verdict).within(28, 3).centered()}},
          .border = look,
          .padding = 3};
}

void draw_call_graph(const ShownFunction& shown, const CallsInFocus& calls,
                     std::span<const passes::CallSite* const> sites, Drawing& drawing) {
  const passes::CallGraph& graph = calls.account.graph;
  drawing.note(calls.path_to_collection(calls.function.global) + ".");
  const NodeId caller = drawing.add(caller_grid(shown, sites));

  BoundedGraph<ir::GlobalId> callees(
      drawing, [&](ir::GlobalId function) { return callee_grid(calls, function); });
  const auto add_arrow = [&](Arrow arrow, ir::GlobalId callee, std::string meaning) {
    arrow.to = {callees.node(callee)};
    if (arrow.to.node) drawing.add(arrow);
    drawing.add_key(arrow.stroke, arrow.look, std::move(meaning));
  };
  for (const passes::CallSite* site : sites) {
    const ir::ValueId call = site->site.value;
    const bool is_direct = bool{ir::direct_callee(calls.account.module, calls.function, call)};
    const Arrow arrow{.from = {caller, port_of_call(call) + ":e"},
                      .stroke = is_direct ? Stroke::Solid : Stroke::Dashed,
                      .value = call};
    for (const ir::GlobalId callee : callees.first_few(graph.targets[site->targets])) {
      add_arrow(arrow, callee, is_direct ? "calls" : "may call, through a pointer");
    }
  }
  callees.explore([&](ir::GlobalId function) {
    const passes::CollectVerdict& verdict = graph.verdicts[function];
    if (!verdict.next) return;
    Arrow arrow{.from = {callees.node(function)}, .look = Look::Safepoint, .stroke = Stroke::Thick};
    const bool skips = verdict.has_long_chain();
    if (skips) arrow.label = fmt::format("through {} more", verdict.length - 2);
    add_arrow(arrow, skips ? verdict.last_caller : verdict.next,
              "its shortest path to a collection");
  });
  callees.note_left_out("callees");
}

void list_call_graph(const ShownFunction& shown, const CallsInFocus& calls, Abridger& abridger,
                     Listing& listing) {
  const passes::CallGraph& graph = calls.account.graph;
  const auto may_collect = [&](ir::GlobalId callee) {
    return graph.verdicts[callee].reason != CollectReason::Never;
  };
  listing.add(calls.path_to_collection(calls.function.global));
  for (const passes::CallSite* site : calls.sites) {
    const ir::ValueId call = site->site.value;
    listing.add(fmt::format("  {}: {}", shown.describe_call(call), verdict_of(*site)), {call});
    const std::span<const ir::GlobalId> targets = graph.targets[site->targets];
    const std::vector<ir::GlobalId> chosen = abridger.choose(targets, may_collect);
    for (const ir::GlobalId callee : chosen) {
      listing.add("    " + calls.path_to_collection(callee), {call});
    }
    if (chosen.size() < targets.size()) {
      listing.add(fmt::format("    and {} more targets", targets.size() - chosen.size()), {call});
    }
    if (site->has_unknown_target) listing.add("    it may go to code that can't be seen", {call});
  }
}

// ---- The points-to graph: what each pointer may point to, and what that may hold ----

std::string status_of(const CallsInFocus& calls, ObjectId object) {
  if (object == passes::unknown_object) return "all that unseen code can reach";
  return calls.account.points_to.has_escaped(object) ? "escapes" : "never escapes";
}

std::string names_of(const CallsInFocus& calls, std::span<const ObjectId> objects,
                     Abridger& abridger) {
  const std::vector<ObjectId> chosen =
      abridger.choose(objects, [](ObjectId object) { return object == passes::unknown_object; });
  std::string names = comma_separated(chosen, [&](ObjectId object) { return calls.name(object); });
  if (chosen.size() < objects.size()) {
    names += fmt::format(" and {} more", objects.size() - chosen.size());
  }
  return names;
}

Grid object_grid(const CallsInFocus& calls, ObjectId object) {
  const passes::Site site = calls.account.points_to.objects()[object].site;
  const ir::ValueId maker = site.function == calls.id ? site.value : ir::ValueId{};
  return {.rows = {{code(calls.name(object), Look::Heading)
                        .filled(Look::Heading)
                        .about(maker)
                        .centered()
                        .within(32, 2)},
                   {prose(status_of(calls, object)).centered()}},
          .padding = 3};
}

void draw_points_to(const ShownFunction& shown, const CallsInFocus& calls,
                    std::span<const ir::ValueId> pointers, Drawing& drawing) {
  // Pointers with the same targets share a box.
  std::map<std::vector<ObjectId>, Grid> groups;
  for (const ir::ValueId pointer : pointers) {
    const Look look = shown.look(pointer);
    const auto targets = calls.targets(pointer);
    groups[{targets.begin(), targets.end()}].rows.push_back(
        {code(marked(shown.label(pointer), look)).filled(look).about(pointer).within(28)});
  }

  BoundedGraph<ObjectId> objects(drawing,
                                 [&](ObjectId object) { return object_grid(calls, object); });
  const auto add_arrows = [&](NodeId from, std::span<const ObjectId> targets, Stroke stroke,
                              const std::string& meaning) {
    for (const ObjectId target : objects.first_few(targets)) {
      const NodeId to = objects.node(target);
      if (to) drawing.add(Arrow{.from = {from}, .to = {to}, .stroke = stroke});
      drawing.add_key(stroke, Look::Plain, meaning);
    }
  };
  for (const auto& [targets, grid] : groups) {
    add_arrows(drawing.add(grid), targets, Stroke::Solid, "may point to");
  }
  objects.explore([&](ObjectId object) {
    if (object == passes::unknown_object) return;
    add_arrows(objects.node(object), calls.account.points_to.contents(object), Stroke::Dashed,
               "may hold a pointer to");
  });
  objects.note_left_out("targets");
}

void list_points_to(const ShownFunction& shown, const CallsInFocus& calls, Abridger& abridger,
                    Listing& listing) {
  if (!calls.pointers.empty()) listing.add_heading("What may point to what:");
  for (const ir::ValueId pointer : calls.pointers) {
    listing.add(fmt::format("  {} -> {}", shown.label(pointer),
                            names_of(calls, calls.targets(pointer), abridger)),
                {pointer});
  }
  const CallsInFocus::Objects objects = calls.objects();
  for (const ObjectId object : objects.listed) {
    std::string text = fmt::format("  object {}: {}", calls.name(object), status_of(calls, object));
    append(text, names_of(calls, calls.account.points_to.contents(object), abridger),
           "; may hold ");
    listing.add(text);
  }
  if (objects.has_more) listing.add("  they reach more objects than are listed here");
  abridger.has_cut |= objects.has_more;
}

// ---- The queries about memory ----
//
// A query, such as "may this call write where that load reads?", is put to several analyses in
// turn, its *providers*, until one settles it. See passes/calls/mod_ref.h.

// One line of the table of queries.
struct QueryLine {
  ir::ValueId instruction;
  bool is_heading = false;  // The load or call that the next lines are about.
  std::string answer;
};

std::string verdict_of(passes::Provider provider) {
  if (provider == passes::Provider::Nobody) return "perhaps: no provider rules it out";
  return fmt::format("no ({}): {}", passes::name_of(provider), passes::describe(provider));
}

std::string verdict_of(const passes::CallPairQuery& pair) {
  if (pair.answer.access == ir::Access::None) return verdict_of(pair.answer.provider);
  return fmt::format("perhaps: that call may {}", name(pair.answer.access));
}

std::vector<QueryLine> query_lines(const CallsInFocus& calls) {
  std::vector<QueryLine> lines;
  const auto add = [&](ir::ValueId instruction, bool is_heading, std::string_view answer) {
    lines.push_back({instruction, is_heading, std::string(answer)});
  };
  for (const passes::LoadDecision* load : calls.loads) {
    const bool is_removed = load->outcome == passes::LoadOutcome::Forwarded;
    add(load->load, /*is_heading=*/true,
        fmt::format("{}: {}", is_removed ? "can be removed" : "must stay",
                    passes::describe(load->outcome)));
    for (const passes::LoadQuery& query : load->queries) {
      add(query.instruction, /*is_heading=*/false,
          "may it write there? " + verdict_of(query.settled_by));
    }
  }
  for (const passes::CallPairQuery* pair : calls.pairs) {
    add(pair->next_call, /*is_heading=*/true, "could it notice the call before it?");
    add(pair->call, /*is_heading=*/false, verdict_of(*pair));
  }
  return lines;
}

void draw_queries(const ShownFunction& shown, const CallsInFocus& calls,
                  std::span<const QueryLine> lines, Drawing& drawing) {
  const IrCode ir_code(shown, calls.function);
  Grid grid{.padding = 4};
  for (const QueryLine& query : lines) {
    CodeLine line = ir_code.line(query.instruction);
    if (!query.is_heading) line.text.insert(line.text.begin(), {"    "});
    Row row = row_of(shown, line, 52, 2);
    row.push_back(prose(query.answer, query.is_heading ? Look::Heading : Look::Plain)
                      .within(64, 3)
                      .about(query.instruction));
    for (Cell& cell : row) cell.fill = query.is_heading ? Look::Heading : Look::Plain;
    grid.rows.push_back(std::move(row));
  }
  drawing.add(grid);
}

void list_queries(const ShownFunction& shown, const CallsInFocus& calls, Listing& listing) {
  const std::vector<QueryLine> lines = query_lines(calls);
  if (!lines.empty()) listing.add_heading("Queries about memory:");
  const IrCode ir_code(shown, calls.function);
  for (const QueryLine& query : lines) {
    const CodeLine line = ir_code.line(query.instruction);
    listing.add(commented((query.is_heading ? "  " : "    ") + plain(line.text), query.answer, 44),
                values_of(line));
  }
}

// ---- Pages ----

constexpr std::size_t most_rows = 14;  // Of calls, pointers or queries, on one page.

std::size_t pages_for(std::size_t rows) { return (rows + most_rows - 1) / most_rows; }

template <class T>
std::span<const T> rows_on(std::size_t page, const std::vector<T>& rows) {
  const std::span<const T> rest = std::span(rows).subspan(page * most_rows);
  return rest.first(std::min(rest.size(), most_rows));
}

}  // namespace

void draw_calls(const ShownFunction& shown, Drawing& drawing) {
  const CallsInFocus calls(shown);
  const std::vector<QueryLine> queries = query_lines(calls);
  const std::size_t pointers_page = std::max<std::size_t>(pages_for(calls.sites.size()), 1);
  const std::size_t queries_page = pointers_page + pages_for(calls.pointers.size());
  const std::size_t page = drawing.choose_page(queries_page + pages_for(queries.size()));

  drawing.lead_right(0.6);
  if (page < pointers_page) {
    drawing.note_page("The call graph");
    draw_call_graph(shown, calls, rows_on(page, calls.sites), drawing);
  } else if (page < queries_page) {
    drawing.note_page("The points-to graph");
    draw_points_to(shown, calls, rows_on(page - pointers_page, calls.pointers), drawing);
  } else {
    drawing.note_page("Queries, and the provider that settled each");
    draw_queries(shown, calls, rows_on(page - queries_page, queries), drawing);
  }
}

void list_calls(const ShownFunction& shown, Listing& listing) {
  const CallsInFocus calls(shown);
  Abridger abridger(calls);
  list_call_graph(shown, calls, abridger, listing);
  list_points_to(shown, calls, abridger, listing);
  if (abridger.has_cut) listing.add("; For the whole lists, choose this function with --function.");
  list_queries(shown, calls, listing);
}

}  // namespace rootwalk::viz
