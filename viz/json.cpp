// Each stage's account as JSON; docs/json.md describes the fields. It is all in one file because
// the library takes long to compile.

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "viz/code.h"
#include "viz/stages.h"
#include "viz/views/calls.h"
#include "viz/views/frame.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_version = 1;

Json index_or_null(std::uint32_t index) { return index == no_index ? Json() : Json(index); }

// An array with what `convert` makes of each item, where that isn't null.
template <class Items, class Convert>
Json each(const Items& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) {
    Json converted = convert(item);
    if (!converted.is_null()) array.push_back(std::move(converted));
  }
  return array;
}

// Every mention of an IR value has this one form.
Json value(const Subject& subject, ir::ValueId id) {
  if (!id) return nullptr;
  return {{"name", subject.name(id)},
          {"id", id.is_local() ? Json(id.index) : Json()},
          {"source", index_or_null(subject.source(id).index)}};
}

Json values(const Subject& subject, std::span<const ir::ValueId> ids) {
  return each(ids, [&](ir::ValueId id) { return value(subject, id); });
}

Json block_name(const Subject& subject, ir::BlockId block) {
  return block ? Json(subject.name(block)) : Json();
}

Json source_line(const Subject& subject, ir::ValueId id) {
  return subject.line(id) ? Json(subject.line(id)) : Json();
}

Json code_of(const Subject& subject, const std::vector<CodeBlock>& blocks) {
  const auto instruction = [&](const CodeLine& line) -> Json {
    const bool is_safepoint = line.look == Look::Safepoint;
    return {{"text", plain(line.text)},
            {"value", value(subject, line.value)},
            {"line", source_line(subject, line.value)},
            {"safepoint", is_safepoint ? Json(subject.safepoint_number(line.value)) : Json()}};
  };
  return each(blocks, [&](const CodeBlock& block) -> Json {
    return {{"id", block.number},
            {"name", block.heading.front().text},
            {"successors", each(block.exits, [](const auto& exit) { return exit.target; })},
            {"instructions", each(block.lines, instruction)}};
  });
}

Json live_set(const Subject& subject, const std::vector<passes::LiveReference>& set) {
  return each(set, [&](const passes::LiveReference& live) -> Json {
    return {{"reference", value(subject, live.reference)},
            {"user", value(subject, live.user)},
            {"round", live.round}};
  });
}

Json dag_of(const Subject& subject, const isel::DagPicture& dag) {
  const auto input = [](const isel::DagPicture::Input& edge) -> Json {
    return {{"node", edge.node}, {"result", edge.result}, {"kind", words(edge.kind).name}};
  };
  return each(dag.nodes, [&](const isel::DagPicture::Node& node) -> Json {
    return {{"operation", node.operation},
            {"detail", node.detail},
            {"type", node.type},
            {"reference", node.is_reference},
            {"statepoint", node.is_statepoint},
            {"origin", value(subject, node.origin)},
            {"inputs", each(node.inputs, input)},
            {"folded", node.folded},
            {"place", index_or_null(node.place)}};
  });
}

Json location_of(const Subject& subject, const emit::LocationAccount& entry) {
  return {{"role", stack_map::name_of(entry.role)},
          {"kind", stack_map::name_of(entry.location.kind)},
          {"text", name(entry)},
          {"size", entry.location.size},
          {"dwarf_register", entry.location.dwarf_register},
          {"offset", entry.location.offset},
          {"origin", value(subject, entry.origin)},
          {"slot", index_or_null(entry.slot.index)}};
}

}  // namespace

void write_ir(const Subject& subject, Json& out) {
  out["blocks"] = code_of(subject, IrPrinter(subject, subject.parsed).blocks());
  out["calls"] = each(subject.rewrite.calls, [&](const passes::CallAccount& call) -> Json {
    if (!subject.shows(call.call)) return nullptr;
    return {{"call", value(subject, call.call)},
            {"kind", words(call.kind).name},
            {"safepoint", !passes::is_leaf(call.kind) && !call.is_must_tail},
            {"reason", explain(call)}};
  });
}

void write_liveness(const Subject& subject, Json& out) {
  const passes::RewriteAccount& rewrite = subject.rewrite;
  out["blocks"] = each(rewrite.prepared.layout, [&](ir::BlockId block) -> Json {
    if (!subject.shows(block)) return nullptr;
    return {{"name", subject.name(block)},
            {"live_in", live_set(subject, rewrite.blocks[block].live_in)},
            {"live_out", live_set(subject, rewrite.blocks[block].live_out)}};
  });
  out["safepoints"] = each(rewrite.safepoints, [&](const auto& safepoint) -> Json {
    if (!subject.shows(safepoint.call)) return nullptr;
    return {{"number", subject.safepoint_number(safepoint.call)},
            {"call", value(subject, safepoint.call)},
            {"live", live_set(subject, safepoint.live)}};
  });
}

void write_bases(const Subject& subject, Json& out) {
  const passes::RewriteAccount& rewrite = subject.rewrite;
  out["bases"] = each(rewrite.bases, [&](const passes::BaseAccount& account) -> Json {
    if (!subject.shows(account.reference)) return nullptr;
    return {{"reference", value(subject, account.reference)},
            {"base", value(subject, account.base)},
            {"reason", words(account.reason).name}};
  });
  out["lattice"] = each(rewrite.lattice, [&](const passes::LatticeStep& step) -> Json {
    if (!subject.shows(step.reference)) return nullptr;
    const bool has_base = step.level == steps::BaseLevel::OneBase;
    return {{"round", step.round},
            {"reference", value(subject, step.reference)},
            {"cause", value(subject, step.cause)},
            {"level", words(step.level).name},
            {"base", has_base ? value(subject, step.base) : Json()}};
  });
  const auto stop = [&](const passes::LaneStop& lane) -> Json {
    return {{"value", value(subject, lane.value)},
            {"lane", value(subject, lane.lane)},
            {"has_offset", lane.has_offset}};
  };
  out["lane_searches"] = each(rewrite.lane_searches, [&](const auto& search) -> Json {
    if (!subject.shows(search.extract)) return nullptr;
    return {{"extract", value(subject, search.extract)}, {"stops", each(search.stops, stop)}};
  });
  out["added"] = values(subject, rewrite.added_bases);
}

void write_rewritten(const Subject& subject, Json& out) {
  const passes::RewriteAccount& rewrite = subject.rewrite;
  out["blocks"] = code_of(subject, IrPrinter(subject, subject.function).blocks());
  out["polls"] = each(subject.polls(), [&](const passes::PollDecision& poll) -> Json {
    return {{"block", block_name(subject, poll.block)},
            {"loop", block_name(subject, poll.header)},
            {"placed", poll.is_placed()},
            {"reason", passes::describe(subject.module, poll)}};
  });
  const auto root = [&](const passes::RelocationAccount& relocation) -> Json {
    return {{"reference", value(subject, relocation.reference)},
            {"base", value(subject, relocation.base)},
            {"relocate", value(subject, relocation.relocate)},
            {"reason", words(relocation.reason).name},
            {"unwind", relocation.is_on_unwind_edge}};
  };
  out["safepoints"] = each(rewrite.safepoints, [&](const auto& safepoint) -> Json {
    if (!subject.shows(safepoint.statepoint)) return nullptr;
    return {{"number", subject.safepoint_number(safepoint.call)},
            {"statepoint", value(subject, safepoint.statepoint)},
            {"relocated", each(safepoint.relocated, root)}};
  });
  out["recomputed"] = each(rewrite.recomputations, [&](const auto& pointer) -> Json {
    return {{"reference", value(subject, pointer.reference)},
            {"base", value(subject, pointer.base)},
            {"offset", pointer.offset},
            {"copies", values(subject, pointer.copies)}};
  });
  out["cells"] = each(rewrite.cells, [&](const passes::StackCell& cell) -> Json {
    return {{"owner", value(subject, cell.owner)}, {"offset", cell.offset}};
  });
  out["merges"] = values(subject, rewrite.merges);
  out["promoted"] = values(subject, rewrite.promoted);
  out["split"] = values(subject, rewrite.split);
}

void write_dag(const Subject& subject, Json& out) {
  const auto combination = [&](const isel::Combination& combined) -> Json {
    return {{"origin", value(subject, combined.origin)}, {"rule", combined.rule}};
  };
  out["dags"] = each(subject.compiled.selection.dags, [&](const isel::DagAccount& dag) -> Json {
    if (!subject.shows(dag.block)) return nullptr;
    return {{"block", subject.name(dag.block)},
            {"nodes", dag_of(subject, dag.combined)},
            {"combinations", each(dag.combinations, combination)},
            {"shared_nodes", dag.shared_nodes}};
  });
}

void write_selected(const Subject& subject, Json& out) {
  out["dags"] = each(subject.compiled.selection.dags, [&](const isel::DagAccount& dag) -> Json {
    if (!subject.shows(dag.block)) return nullptr;
    return {{"block", subject.name(dag.block)}, {"nodes", dag_of(subject, dag.selected)}};
  });
}

void write_slots(const Subject& subject, Json& out) {
  const auto placed = [&](const isel::PlacedValue& entry) -> Json {
    return {{"value", value(subject, entry.value)},     {"root", entry.is_root},
            {"placement", words(entry.placement).name}, {"slot", index_or_null(entry.slot)},
            {"stored", isel::is_stored(entry.reason)},  {"reason", words(entry.reason).name}};
  };
  const auto statepoint = [&](const isel::SlotsAccount::Statepoint& entry) -> Json {
    if (!subject.shows(entry.call)) return nullptr;
    return {{"number", subject.safepoint_number(entry.call)},
            {"call", value(subject, entry.call)},
            {"values", each(entry.values, placed)}};
  };
  const isel::Account& selection = subject.compiled.selection;
  out["policy"] = words(selection.policy).name;
  for (std::size_t policy = 0; policy < selection.slots.size(); ++policy) {
    const isel::SlotsAccount& account = selection.slots[policy];
    out["policies"][std::string(words(static_cast<isel::SlotPolicy>(policy)).name)] = {
        {"slot_sizes", account.slot_sizes}, {"statepoints", each(account.statepoints, statepoint)}};
  }
}

void write_relocations(const Subject& subject, Json& out) {
  out["relocations"] = each(subject.compiled.selection.relocations, [&](const auto& entry) -> Json {
    if (!subject.shows(entry.statepoint)) return nullptr;
    const emit::LocationAccount* location = subject.location_of(entry);
    return {{"relocate", value(subject, entry.relocate)},
            {"safepoint", subject.safepoint_number(entry.statepoint)},
            {"base", value(subject, entry.base)},
            {"derived", value(subject, entry.derived)},
            {"record", words(entry.kind).name},
            {"slot", index_or_null(entry.slot.index)},
            {"virtual_register", index_or_null(entry.virtual_register.index)},
            {"location", location ? location_of(subject, *location) : Json()}};
  });
}

void write_machine(const Subject& subject, Json& out) {
  const machine::Function& function = subject.compiled.selected;
  out["blocks"] = code_of(subject, machine_blocks(subject, function));
  out["virtual_registers"] = each(function.virtuals, [&](const machine::Virtual& entry) -> Json {
    return {{"size", entry.size},
            {"reference", entry.is_reference},
            {"origin", value(subject, entry.origin)}};
  });
  out["tail_calls"] = each(subject.compiled.selection.tail_calls, [&](const auto& tail) -> Json {
    if (!subject.shows(tail.call)) return nullptr;
    return {
        {"call", value(subject, tail.call)}, {"made", tail.is_tail_call}, {"reason", tail.reason}};
  });
}

void write_intervals(const Subject& subject, Json& out) {
  const regalloc::Account& allocation = subject.compiled.allocation;
  const auto range = [](regalloc::LiveRange live) -> Json {
    return {{"begin", live.begin}, {"end", live.end}};
  };
  const auto stay = [&](const regalloc::Stay& entry) {
    Json result = range(entry.range);
    result["register"] = machine::name(entry.reg);
    return result;
  };
  out["order"] = each(allocation.order, [](machine::BlockId block) { return block.index; });
  out["intervals"] = each(allocation.intervals, [&](const regalloc::Interval& interval) -> Json {
    const machine::Virtual& entry = subject.compiled.allocated.virtuals[interval.value];
    return {{"virtual_register", interval.value.index}, {"origin", value(subject, entry.origin)},
            {"reference", entry.is_reference},          {"slot", index_or_null(entry.slot.index)},
            {"ranges", each(interval.ranges, range)},   {"uses", interval.uses},
            {"stays", each(interval.stays, stay)}};
  });
}

void write_frame(const Subject& subject, Json& out) {
  const machine::Frame& frame = subject.compiled.allocated.frame;
  out["size"] = frame.has_frame_pointer() ? Json() : Json(frame.size());
  out["cells"] = each(frame_cells(subject), [&](const FrameCell& cell) -> Json {
    return {{"address", cell.address},
            {"size", cell.size},
            {"kind", cell.kind},
            {"purpose", cell.purpose},
            {"slots", each(cell.slots, [](machine::SlotId slot) { return slot.index; })},
            {"values", values(subject, cell.values)}};
  });
}

void write_stack_map(const Subject& subject, Json& out) {
  const emit::Account& emission = subject.compiled.emission;
  const bool is_known = emission.stack_size != stack_map::unknown_stack_size;
  const auto location = [&](const auto& entry) { return location_of(subject, entry); };
  out["stack_size"] = is_known ? Json(emission.stack_size) : Json();
  out["records"] = each(emission.records, [&](const emit::RecordAccount& record) -> Json {
    if (!subject.shows(record.origin)) return nullptr;
    return {{"index", record.index},
            {"safepoint", subject.safepoint_number(record.origin)},
            {"call", value(subject, record.origin)},
            {"id", fmt::format("0x{:X}", record.id)},
            {"return_offset", record.return_offset},
            {"locations", each(record.locations, location)}};
  });
}

void write_assembly(const Subject& subject, Json& out) {
  const machine::Function& function = subject.compiled.allocated;
  out["instructions"] =
      each(subject.compiled.emission.instructions, [&](const auto& entry) -> Json {
        if (entry.length == 0 || !subject.shows(function.blocks[entry.block].origin))
          return nullptr;
        const CodeLine line = machine_line(subject, function, entry.block,
                                           function.instructions(entry.block)[entry.place]);
        return {{"offset", entry.offset},
                {"bytes", hex(subject.bytes_of(entry))},
                {"text", plain(line.text)},
                {"block", entry.block.index},
                {"origin", value(subject, line.value)},
                {"line", source_line(subject, line.value)}};
      });
  write_stack_map(subject, out);
}

void write_calls(const Subject& subject, Json& out) {
  const CallsInFocus calls(subject);
  const passes::CallGraph& graph = calls.account.graph;
  const auto names = [&](auto ids) { return each(ids, [&](auto id) { return calls.name(id); }); };
  const auto provider = [](passes::Provider settled_by) {
    return settled_by == passes::Provider::Nobody ? Json() : Json(passes::name_of(settled_by));
  };
  out["may_collect"] = graph.verdicts[calls.function.global].reason != passes::CollectReason::Never;
  out["reason"] = passes::describe_path(calls.account.module, graph, calls.function.global);
  out["calls"] = each(calls.sites, [&](const passes::CallSite* site) -> Json {
    return {{"call", value(subject, site->site.value)},
            {"kind", words(site->kind).name},
            {"targets", names(graph.targets[site->targets])},
            {"unknown_target", site->has_unknown_target},
            {"pinned", site->is_pinned},
            {"may_collect", site->may_collect}};
  });
  out["pointers"] = each(calls.pointers, [&](ir::ValueId pointer) -> Json {
    return {{"value", value(subject, pointer)}, {"targets", names(calls.targets(pointer))}};
  });
  out["objects"] = each(calls.objects, [&](passes::ObjectId object) -> Json {
    return {{"name", calls.name(object)},
            {"escapes", calls.account.points_to.has_escaped(object)},
            {"contents", names(calls.account.points_to.contents(object))}};
  });
  const auto query = [&](const passes::LoadQuery& asked) -> Json {
    return {{"instruction", value(subject, asked.instruction)},
            {"provider", provider(asked.settled_by)}};
  };
  out["loads"] = each(calls.loads, [&](const passes::LoadDecision* load) -> Json {
    return {{"load", value(subject, load->load)},
            {"earlier", value(subject, load->earlier)},
            {"forwarded", load->outcome == passes::LoadOutcome::Forwarded},
            {"reason", passes::describe(load->outcome)},
            {"queries", each(load->queries, query)}};
  });
  out["call_pairs"] = each(calls.pairs, [&](const passes::CallPairQuery* pair) -> Json {
    return {{"call", value(subject, pair->call)},
            {"next_call", value(subject, pair->next_call)},
            {"access", name(pair->answer.access)},
            {"provider", provider(pair->answer.provider)}};
  });
}

std::string json(const Compilation& compilation, const Stage& stage, std::span<const Focus> foci) {
  const auto function = [&](const Focus& focus) {
    const Subject subject(compilation, focus);
    Json entry = {{"name", subject.name()}};
    if (subject.reached(stage.needs)) stage.write(subject, entry);
    return entry;
  };
  const Json document = {
      {"version", json_version}, {"stage", stage.name}, {"functions", each(foci, function)}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace rootwalk::viz
