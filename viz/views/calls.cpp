// The `calls` stage. Its picture has pages of three kinds: the call graph, the points-to graph, and
// the queries about memory.

#include "viz/views/calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "viz/code.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using passes::CollectReason;
using passes::ObjectId;

constexpr std::size_t most_rows = 14;    // Of calls, pointers or questions, on one page.
constexpr std::size_t most_nodes = 16;   // Functions or objects.
constexpr std::size_t most_targets = 6;  // Of one call, pointer or object.

std::string verdict_of(const passes::CallSite& site) {
  if (passes::is_leaf(site.kind)) return "a leaf already";
  if (site.is_pinned) return "must stay a statepoint";
  return site.may_collect ? "may collect" : "can't collect, so it can be a leaf";
}

std::string verdict_of(passes::Provider provider) {
  if (provider == passes::Provider::Nobody) return "perhaps: no provider rules it out";
  return fmt::format("no ({}): {}", passes::name_of(provider), passes::describe(provider));
}

// One line of the table of queries.
struct Question {
  ir::ValueId instruction;
  bool is_heading = false;  // The load or call that the next lines are about.
  std::string answer;
};

std::vector<Question> questions_of(const CallsInFocus& calls) {
  std::vector<Question> questions;
  for (const passes::LoadDecision* load : calls.loads) {
    const bool is_removed = load->outcome == passes::LoadOutcome::Forwarded;
    questions.push_back({load->load, true,
                         fmt::format("{}: {}", is_removed ? "can be removed" : "must stay",
                                     passes::describe(load->outcome))});
    for (const passes::LoadQuery& query : load->queries) {
      questions.push_back(
          {query.instruction, false, "may it write there? " + verdict_of(query.settled_by)});
    }
  }
  for (const passes::CallPairQuery* pair : calls.pairs) {
    const bool is_settled = pair->answer.access == ir::Access::None;
    questions.push_back({pair->next_call, true, "could it notice the call before it?"});
    questions.push_back(
        {pair->call, false,
         is_settled ? verdict_of(pair->answer.provider)
                    : fmt::format("perhaps: that call may {}", name(pair->answer.access))});
  }
  return questions;
}

// Nodes by key, made when first asked for, until there are too many.
template <class Key>
class Nodes {
 public:
  template <class Make>
  NodeId find(Key key, const Make& make) {
    if (!nodes_.contains(key)) {
      nodes_[key] = nodes_.size() < most_nodes ? make() : NodeId{};
      if (nodes_[key]) drawn.push_back(key);
    }
    return nodes_[key];
  }
  std::size_t left_out() const { return nodes_.size() - drawn.size(); }

  std::vector<Key> drawn;

 private:
  std::map<Key, NodeId> nodes_;
};

template <class T>
std::span<const T> first_few(std::span<const T> targets, std::size_t& left_out) {
  left_out += targets.size() - std::min(targets.size(), most_targets);
  return targets.first(std::min(targets.size(), most_targets));
}

Grid function_grid(const CallsInFocus& calls, ir::GlobalId function) {
  const CollectReason reason = calls.account.graph.verdicts[function].reason;
  const Look look = reason == CollectReason::Never ? Look::Muted : Look::Safepoint;
  const std::string name = calls.name(function);
  // The arrows show a path, so only its end needs words.
  const std::string verdict =
      reason == CollectReason::Calls
          ? "may collect"
          : passes::describe_path(calls.account.module, calls.account.graph, function)
                .substr(name.size() + 1);
  const Run title = marked(name, look == Look::Muted ? Look::Heading : look);
  return {.rows = {{code(Text{title}).filled(look).within(28).centered()},
                   {prose(verdict).within(28, 3).centered()}},
          .border = look,
          .padding = 3};
}

void draw_call_graph(const Subject& subject, const CallsInFocus& calls,
                     std::span<const passes::CallSite* const> sites, Drawing& drawing) {
  const passes::CallGraph& graph = calls.account.graph;
  drawing.note(passes::describe_path(calls.account.module, graph, calls.function.global) + ".");
  Grid grid{.padding = 4};
  grid.rows.push_back({code(subject.name(), Look::Heading).filled(Look::Heading).across(2)});
  for (const passes::CallSite* site : sites) {
    const ir::ValueId call = site->site.value;
    const Look look = site->may_collect ? Look::Safepoint : Look::Plain;
    grid.rows.push_back(
        {code(subject.describe_call(call)).filled(look).about(call).within(40),
         prose(verdict_of(*site)).filled(look).about(call).at(fmt::format("c{}", call.index))});
  }
  if (sites.empty()) grid.rows.push_back({prose("makes no calls").across(2)});
  const NodeId caller = drawing.add(grid);

  Nodes<ir::GlobalId> nodes;
  const auto node = [&](ir::GlobalId function) {
    return nodes.find(function, [&] { return drawing.add(function_grid(calls, function)); });
  };
  const auto join = [&](End from, ir::GlobalId callee, Look look, Stroke stroke, ir::ValueId call) {
    if (node(callee)) drawing.add(Arrow{std::move(from), {node(callee)}, look, stroke, "", call});
  };
  std::size_t left_out = 0;
  for (const passes::CallSite* site : sites) {
    const ir::ValueId call = site->site.value;
    const bool is_direct = bool{ir::direct_callee(calls.account.module, calls.function, call)};
    const Stroke stroke = is_direct ? Stroke::Solid : Stroke::Dashed;
    for (const ir::GlobalId callee : first_few(graph.targets[site->targets], left_out)) {
      join({caller, fmt::format("c{}:e", call.index)}, callee, Look::Plain, stroke, call);
      drawing.explain(stroke, Look::Plain, is_direct ? "calls" : "may call, through a pointer");
    }
  }
  for (std::size_t done = 0; done < nodes.drawn.size();) {  // It grows meanwhile.
    const ir::GlobalId function = nodes.drawn[done++];
    const ir::GlobalId callee = graph.verdicts[function].next;
    if (!callee) continue;
    join({node(function)}, callee, Look::Safepoint, Stroke::Thick, {});
    drawing.explain(Stroke::Thick, Look::Safepoint, "its shortest path to a collection");
  }
  left_out += nodes.left_out();
  if (left_out > 0) drawing.left_out(left_out, "callees");
}

std::string status_of(const CallsInFocus& calls, ObjectId object) {
  if (object == passes::unknown_object) return "all that unseen code can reach";
  return calls.account.points_to.has_escaped(object) ? "escapes" : "never escapes";
}

void draw_points_to(const Subject& subject, const CallsInFocus& calls,
                    std::span<const ir::ValueId> pointers, Drawing& drawing) {
  Nodes<ObjectId> nodes;
  const auto node = [&](ObjectId object) {
    return nodes.find(object, [&] {
      const passes::Site site = calls.account.points_to.objects()[object].site;
      const ir::ValueId value = site.function == calls.id ? site.value : ir::ValueId{};
      const Cell title = code(calls.name(object), Look::Heading).filled(Look::Heading).about(value);
      return drawing.add(Grid{.rows = {{Cell(title).centered().within(32, 2)},
                                       {prose(status_of(calls, object)).centered()}},
                              .padding = 3});
    });
  };
  // Pointers with the same targets share a box.
  std::map<std::vector<ObjectId>, Grid> groups;
  for (const ir::ValueId pointer : pointers) {
    const Look look = subject.look(pointer);
    const auto targets = calls.targets(pointer);
    groups[{targets.begin(), targets.end()}].rows.push_back(
        {code(Text{marked(subject.name(pointer), look)}).filled(look).about(pointer).within(28)});
  }
  std::size_t left_out = 0;
  const auto join = [&](NodeId from, std::span<const ObjectId> targets, Stroke stroke,
                        std::string_view meaning) {
    for (const ObjectId target : first_few(targets, left_out)) {
      if (node(target)) drawing.add(Arrow{.from = {from}, .to = {node(target)}, .stroke = stroke});
      drawing.explain(stroke, Look::Plain, std::string(meaning));
    }
  };
  for (const auto& [targets, grid] : groups) {
    join(drawing.add(grid), targets, Stroke::Solid, "may point to");
  }
  for (std::size_t done = 0; done < nodes.drawn.size();) {  // It grows meanwhile.
    const ObjectId object = nodes.drawn[done++];
    if (object == passes::unknown_object) continue;
    join(node(object), calls.account.points_to.contents(object), Stroke::Dashed,
         "may hold a pointer to");
  }
  left_out += nodes.left_out();
  if (left_out > 0) drawing.left_out(left_out, "targets");
}

void draw_questions(const Subject& subject, const CallsInFocus& calls,
                    std::span<const Question> questions, Drawing& drawing) {
  const IrPrinter printer(subject, calls.function);
  Grid grid{.padding = 4};
  for (const Question& question : questions) {
    CodeLine line = printer.line(question.instruction);
    if (!question.is_heading) line.text.insert(line.text.begin(), {"    "});
    Row row = row_of(subject, line, 52, 2);
    row.push_back(prose(question.answer, question.is_heading ? Look::Heading : Look::Plain)
                      .within(64, 3)
                      .about(question.instruction));
    for (Cell& cell : row) cell.fill = question.is_heading ? Look::Heading : Look::Plain;
    grid.rows.push_back(std::move(row));
  }
  drawing.add(grid);
}

std::size_t pages_for(std::size_t rows) { return (rows + most_rows - 1) / most_rows; }

template <class T>
std::span<const T> rows_on(std::size_t page, const std::vector<T>& rows) {
  const std::span<const T> rest = std::span(rows).subspan(page * most_rows);
  return rest.first(std::min(rest.size(), most_rows));
}

template <class Id>
std::string names_of(const CallsInFocus& calls, std::span<const Id> ids) {
  std::string names;
  for (const Id id : ids) append(names, calls.name(id));
  return names;
}

}  // namespace

CallsInFocus::CallsInFocus(const Subject& subject)
    : account(*subject.compilation.calls),
      id(subject.focus.function),
      function(account.module.functions[id]) {
  const auto shows = [&](ir::ValueId value) {
    const bool is_parameter = value.index < function.parameter_count;
    return subject.shows(is_parameter ? ir::entry_block : function[value].block);
  };
  for (const passes::CallSite& site : account.graph.calls_in(id)) {
    if (shows(site.site.value)) sites.push_back(&site);
  }
  for (const passes::LoadDecision& load : account.loads) {
    if (load.function == id && shows(load.load)) loads.push_back(&load);
  }
  for (const passes::CallPairQuery& pair : account.call_pairs) {
    if (pair.function == id && shows(pair.call)) pairs.push_back(&pair);
  }

  Table<ObjectId, bool> is_reached(account.points_to.objects().size());
  const auto reach = [&](std::span<const ObjectId> targets) {
    for (const ObjectId object : targets) {
      if (!is_reached[object]) objects.push_back(object);
      is_reached[object] = true;
    }
  };
  for (const ir::ValueId value : function.values.ids()) {
    const ir::Type& type =
        account.module.types[account.module.types.lane_type(function[value].type)];
    if (type.kind != ir::TypeKind::Pointer || !shows(value) || targets(value).empty()) continue;
    pointers.push_back(value);
    reach(targets(value));
  }
  for (std::size_t done = 0; done < objects.size();) {
    reach(account.points_to.contents(objects[done++]));
  }
}

std::string CallsInFocus::name(ir::GlobalId global) const {
  return ir::global_name(account.module, global);
}

std::string CallsInFocus::name(ObjectId object) const {
  const passes::ObjectOrigin& origin = account.points_to.objects()[object];
  if (origin.global) return name(origin.global);
  if (!origin.site.function) return "unknown";
  const ir::Function& maker = account.module.functions[origin.site.function];
  return fmt::format("{} in {}", ir::source_name(account.module, maker, origin.site.value),
                     name(maker.global));
}

std::span<const ObjectId> CallsInFocus::targets(ir::ValueId pointer) const {
  return account.points_to.targets({id, pointer});
}

std::string_view name(ir::Access access) {
  constexpr std::string_view names[] = {"none", "read", "write", "read and write"};
  return names[static_cast<std::size_t>(access)];
}

void draw_calls(const Subject& subject, Drawing& drawing) {
  const CallsInFocus calls(subject);
  const std::vector<Question> questions = questions_of(calls);
  const std::size_t first_pointers = std::max<std::size_t>(pages_for(calls.sites.size()), 1);
  const std::size_t first_questions = first_pointers + pages_for(calls.pointers.size());
  const std::size_t page = drawing.choose_page(first_questions + pages_for(questions.size()));

  drawing.lead_right(0.6);
  if (page < first_pointers) {
    drawing.note_page("The call graph");
    draw_call_graph(subject, calls, rows_on(page, calls.sites), drawing);
  } else if (page < first_questions) {
    drawing.note_page("The points-to graph");
    draw_points_to(subject, calls, rows_on(page - first_pointers, calls.pointers), drawing);
  } else {
    drawing.note_page("Queries, and the provider that settled each");
    draw_questions(subject, calls, rows_on(page - first_questions, questions), drawing);
  }
}

void list_calls(const Subject& subject, Listing& listing) {
  const CallsInFocus calls(subject);
  const passes::CallGraph& graph = calls.account.graph;
  listing.add(passes::describe_path(calls.account.module, graph, calls.function.global));
  for (const passes::CallSite* site : calls.sites) {
    const ir::ValueId call = site->site.value;
    listing.add(fmt::format("  {}: {}", subject.describe_call(call), verdict_of(*site)), {call});
    for (const ir::GlobalId callee : graph.targets[site->targets]) {
      listing.add("    " + passes::describe_path(calls.account.module, graph, callee), {call});
    }
    if (site->has_unknown_target) listing.add("    it may go to code that can't be seen", {call});
  }

  if (!calls.pointers.empty()) listing.add_heading("What may point to what:");
  for (const ir::ValueId pointer : calls.pointers) {
    listing.add(
        fmt::format("  {} -> {}", subject.name(pointer), names_of(calls, calls.targets(pointer))),
        {pointer});
  }
  for (const ObjectId object : calls.objects) {
    std::string text = fmt::format("  object {}: {}", calls.name(object), status_of(calls, object));
    append(text, names_of(calls, calls.account.points_to.contents(object)), "; may hold ");
    listing.add(text);
  }

  const std::vector<Question> questions = questions_of(calls);
  if (!questions.empty()) listing.add_heading("Queries about memory:");
  const IrPrinter printer(subject, calls.function);
  for (const Question& question : questions) {
    const CodeLine line = printer.line(question.instruction);
    listing.add(
        commented((question.is_heading ? "  " : "    ") + plain(line.text), question.answer, 44),
        values_of(line));
  }
}

}  // namespace rootwalk::viz
