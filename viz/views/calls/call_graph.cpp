#include "viz/views/calls/call_graph.h"

#include <fmt/core.h>

#include "viz/views/calls/bounded_graph.h"

namespace rootwalk::viz {
namespace {

using passes::CollectReason;

std::string verdict_of(const passes::CallSite& site) {
  if (passes::is_leaf(site.kind)) return "a leaf already";
  if (site.is_pinned) return "must stay a statepoint";
  return site.may_collect ? "may collect" : "can't collect, so it can be a leaf";
}

std::string port_of(ir::ValueId call) { return fmt::format("c{}", call.index); }

Grid caller_grid(const ShownFunction& shown, std::span<const passes::CallSite* const> sites) {
  Grid grid{.padding = 4};
  grid.rows.push_back({code(shown.name(), Look::Heading).filled(Look::Heading).across(2)});
  for (const passes::CallSite* site : sites) {
    const ir::ValueId call = site->site.value;
    const Look look = site->may_collect ? Look::Safepoint : Look::Plain;
    grid.rows.push_back({code(shown.describe_call(call)).filled(look).about(call).within(40),
                         prose(verdict_of(*site)).filled(look).about(call).at(port_of(call))});
  }
  if (sites.empty()) grid.rows.push_back({prose("makes no calls").across(2)});
  return grid;
}

Grid callee_grid(const CallsInFocus& calls, ir::GlobalId function) {
  const CollectReason reason = calls.account.graph.verdicts[function].reason;
  const Look look = reason == CollectReason::Never ? Look::Muted : Look::Safepoint;
  const std::string name = calls.name(function);
  // The arrows show a path, so only its end needs words. Those start with the name, which the box
  // has already.
  const std::string verdict = reason == CollectReason::Calls
                                  ? "may collect"
                                  : calls.path_to_collection(function).substr(name.size() + 1);
  const Piece heading = marked(name, look == Look::Muted ? Look::Heading : look);
  return {.rows = {{code(heading).filled(look).within(28).centered()},
                   {prose(verdict).within(28, 3).centered()}},
          .border = look,
          .padding = 3};
}

}  // namespace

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
    const Arrow arrow{.from = {caller, port_of(call) + ":e"},
                      .stroke = is_direct ? Stroke::Solid : Stroke::Dashed,
                      .value = call};
    for (const ir::GlobalId callee : callees.first_few(graph.targets[site->targets])) {
      add_arrow(arrow, callee, is_direct ? "calls" : "may call, through a pointer");
    }
  }
  callees.explore([&](ir::GlobalId function) {
    const ir::GlobalId next = graph.verdicts[function].next;
    if (!next) return;
    add_arrow({.from = {callees.node(function)}, .look = Look::Safepoint, .stroke = Stroke::Thick},
              next, "its shortest path to a collection");
  });
  callees.note_left_out("callees");
}

void list_call_graph(const ShownFunction& shown, const CallsInFocus& calls, Listing& listing) {
  const passes::CallGraph& graph = calls.account.graph;
  listing.add(calls.path_to_collection(calls.function.global));
  for (const passes::CallSite* site : calls.sites) {
    const ir::ValueId call = site->site.value;
    listing.add(fmt::format("  {}: {}", shown.describe_call(call), verdict_of(*site)), {call});
    for (const ir::GlobalId callee : graph.targets[site->targets]) {
      listing.add("    " + calls.path_to_collection(callee), {call});
    }
    if (site->has_unknown_target) listing.add("    it may go to code that can't be seen", {call});
  }
}

}  // namespace rootwalk::viz
