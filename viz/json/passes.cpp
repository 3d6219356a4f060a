// The JSON of the stages that show IR.

#include "viz/accounts/calls_in_focus.h"
#include "viz/accounts/explanations.h"
#include "viz/accounts/terms.h"
#include "viz/code/ir_code.h"
#include "viz/json/shapes.h"
#include "viz/json/writers.h"

namespace rootwalk::viz {
namespace {

Json block_name(const ShownFunction& shown, ir::BlockId block) {
  return block ? Json(shown.name(block)) : Json();
}

Json live_json(const ShownFunction& shown, const std::vector<passes::LiveReference>& set) {
  return array_of(set, [&](const passes::LiveReference& live) -> Json {
    return {{"reference", value_json(shown, live.reference)},
            {"user", value_json(shown, live.user)},
            {"round", live.round}};
  });
}

}  // namespace

void write_ir(const ShownFunction& shown, Json& out) {
  out["blocks"] = blocks_json(shown, IrCode(shown, shown.parsed).blocks());
  out["calls"] = array_of(shown.rewrite.calls, [&](const passes::CallAccount& call) -> Json {
    if (!shown.in_focus(call.call)) return nullptr;
    return {{"call", value_json(shown, call.call)},
            {"kind", term(call.kind).name},
            {"safepoint", is_safepoint(call)},
            {"reason", explain(call)}};
  });
}

void write_liveness(const ShownFunction& shown, Json& out) {
  const passes::RewriteAccount& rewrite = shown.rewrite;
  out["blocks"] = array_of(rewrite.prepared.layout, [&](ir::BlockId block) -> Json {
    if (!shown.in_focus(block)) return nullptr;
    return {{"name", shown.name(block)},
            {"live_in", live_json(shown, rewrite.blocks[block].live_in)},
            {"live_out", live_json(shown, rewrite.blocks[block].live_out)}};
  });
  out["safepoints"] = array_of(rewrite.safepoints, [&](const auto& safepoint) -> Json {
    if (!shown.in_focus(safepoint.call)) return nullptr;
    return {{"number", shown.safepoint_number(safepoint.call)},
            {"call", value_json(shown, safepoint.call)},
            {"live", live_json(shown, safepoint.live)}};
  });
}

void write_bases(const ShownFunction& shown, Json& out) {
  const passes::RewriteAccount& rewrite = shown.rewrite;
  out["bases"] = array_of(rewrite.bases, [&](const passes::BaseAccount& account) -> Json {
    if (!shown.in_focus(account.reference)) return nullptr;
    return {{"reference", value_json(shown, account.reference)},
            {"base", value_json(shown, account.base)},
            {"reason", term(account.reason).name}};
  });
  out["lattice"] = array_of(rewrite.lattice, [&](const passes::LatticeStep& step) -> Json {
    if (!shown.in_focus(step.reference)) return nullptr;
    const bool has_base = step.level == steps::BaseLevel::OneBase;
    return {{"round", step.round},
            {"reference", value_json(shown, step.reference)},
            {"cause", value_json(shown, step.cause)},
            {"level", term(step.level).name},
            {"base", has_base ? value_json(shown, step.base) : Json()}};
  });
  const auto stop = [&](const passes::LaneStop& lane) -> Json {
    return {{"value", value_json(shown, lane.value)},
            {"lane", value_json(shown, lane.lane)},
            {"has_offset", lane.has_offset}};
  };
  out["lane_searches"] = array_of(rewrite.lane_searches, [&](const auto& search) -> Json {
    if (!shown.in_focus(search.extract)) return nullptr;
    return {{"extract", value_json(shown, search.extract)},
            {"stops", array_of(search.stops, stop)}};
  });
  out["added"] = values_json(shown, rewrite.added_bases);
}

void write_rewritten(const ShownFunction& shown, Json& out) {
  const passes::RewriteAccount& rewrite = shown.rewrite;
  out["blocks"] = blocks_json(shown, IrCode(shown, shown.function).blocks());
  out["polls"] = array_of(shown.polls(), [&](const passes::PollDecision& poll) -> Json {
    return {{"block", block_name(shown, poll.block)},
            {"loop", block_name(shown, poll.header)},
            {"placed", poll.is_placed()},
            {"reason", passes::describe(shown.module, poll)}};
  });
  const auto root = [&](const passes::RelocationAccount& relocation) -> Json {
    return {{"reference", value_json(shown, relocation.reference)},
            {"base", value_json(shown, relocation.base)},
            {"relocate", value_json(shown, relocation.relocate)},
            {"reason", term(relocation.reason).name},
            {"unwind", relocation.is_on_unwind_edge}};
  };
  out["safepoints"] = array_of(rewrite.safepoints, [&](const auto& safepoint) -> Json {
    if (!shown.in_focus(safepoint.statepoint)) return nullptr;
    return {{"number", shown.safepoint_number(safepoint.call)},
            {"statepoint", value_json(shown, safepoint.statepoint)},
            {"relocated", array_of(safepoint.relocated, root)}};
  });
  out["recomputed"] = array_of(rewrite.recomputations, [&](const auto& pointer) -> Json {
    return {{"reference", value_json(shown, pointer.reference)},
            {"base", value_json(shown, pointer.base)},
            {"offset", pointer.offset},
            {"copies", values_json(shown, pointer.copies)}};
  });
  out["cells"] = array_of(rewrite.cells, [&](const passes::StackCell& cell) -> Json {
    return {{"owner", value_json(shown, cell.owner)}, {"offset", cell.offset}};
  });
  out["merges"] = values_json(shown, rewrite.merges);
  out["promoted"] = values_json(shown, rewrite.promoted);
  out["split"] = values_json(shown, rewrite.split);
}

void write_calls(const ShownFunction& shown, Json& out) {
  const CallsInFocus calls(shown);
  const passes::CallGraph& graph = calls.account.graph;
  const auto names = [&](auto ids) {
    return array_of(ids, [&](auto id) { return calls.name(id); });
  };
  const auto provider = [](passes::Provider settled_by) {
    return settled_by == passes::Provider::Nobody ? Json() : Json(passes::name_of(settled_by));
  };
  out["may_collect"] = graph.verdicts[calls.function.global].reason != passes::CollectReason::Never;
  out["reason"] = calls.path_to_collection(calls.function.global);
  out["calls"] = array_of(calls.sites, [&](const passes::CallSite* site) -> Json {
    return {{"call", value_json(shown, site->site.value)},
            {"kind", term(site->kind).name},
            {"targets", names(graph.targets[site->targets])},
            {"unknown_target", site->has_unknown_target},
            {"pinned", site->is_pinned},
            {"may_collect", site->may_collect}};
  });
  out["pointers"] = array_of(calls.pointers, [&](ir::ValueId pointer) -> Json {
    return {{"value", value_json(shown, pointer)}, {"targets", names(calls.targets(pointer))}};
  });
  out["objects"] = array_of(calls.objects, [&](passes::ObjectId object) -> Json {
    return {{"name", calls.name(object)},
            {"escapes", calls.account.points_to.has_escaped(object)},
            {"contents", names(calls.account.points_to.contents(object))}};
  });
  const auto query = [&](const passes::LoadQuery& asked) -> Json {
    return {{"instruction", value_json(shown, asked.instruction)},
            {"provider", provider(asked.settled_by)}};
  };
  out["loads"] = array_of(calls.loads, [&](const passes::LoadDecision* load) -> Json {
    return {{"load", value_json(shown, load->load)},
            {"earlier", value_json(shown, load->earlier)},
            {"forwarded", load->outcome == passes::LoadOutcome::Forwarded},
            {"reason", passes::describe(load->outcome)},
            {"queries", array_of(load->queries, query)}};
  });
  out["call_pairs"] = array_of(calls.pairs, [&](const passes::CallPairQuery* pair) -> Json {
    return {{"call", value_json(shown, pair->call)},
            {"next_call", value_json(shown, pair->next_call)},
            {"access", name(pair->answer.access)},
            {"provider", provider(pair->answer.provider)}};
  });
}

}  // namespace rootwalk::viz
