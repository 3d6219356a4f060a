// The documents that `show --json` and `stackmap --json` print. docs/json.md describes every
// member, and a test holds it to what is written here.
//
// They are all in this one file because the JSON library takes seconds to compile in each file that
// includes it.

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "viz/code.h"
#include "viz/records.h"
#include "viz/stages.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using Json = nlohmann::ordered_json;

// It goes up only when a member is removed or changes its meaning.
constexpr int json_version = 1;

// A name may hold bytes that are not UTF-8, which JSON can't carry.
std::string text_of(const Json& document) {
  return document.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

Json stack_size_json(std::uint64_t size) {
  return size == stack_map::unknown_stack_size ? Json() : Json(size);
}

Json index_or_null(std::uint32_t index) { return index == no_index ? Json() : Json(index); }

// What `convert` makes of each item. It leaves an item out by giving null.
template <class Items, class Convert>
Json array_of(const Items& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) {
    Json converted = convert(item);
    if (!converted.is_null()) array.push_back(std::move(converted));
  }
  return array;
}

Json source_line_json(const ShownFunction& shown, ir::ValueId id) {
  const SourceLine written = shown.source_line(id);
  return {{"file", shown.module.source->debug_info().files[written.file].name},
          {"line", written.line},
          {"column", written.column}};
}

// Every mention of an IR value has this one form. A root is called after the variables that hold it
// at its safepoint.
Json value_json(const ShownFunction& shown, ir::ValueId id, ir::ValueId safepoint = {}) {
  if (!id) return nullptr;
  Json json = {{"name", shown.name(id)},
               {"id", id.is_local() ? Json(id.index) : Json()},
               {"source", index_or_null(shown.source(id).index)}};
  const std::string variable = shown.variable(id, safepoint);
  if (!variable.empty()) json["variable"] = variable;
  if (shown.source_line(id)) json["written_at"] = source_line_json(shown, id);
  return json;
}

Json values_json(const ShownFunction& shown, std::span<const ir::ValueId> ids) {
  return array_of(ids, [&](ir::ValueId id) { return value_json(shown, id); });
}

Json line_json(const ShownFunction& shown, ir::ValueId id) {
  return shown.line(id) ? Json(shown.line(id)) : Json();
}

Json blocks_json(const ShownFunction& shown, const std::vector<CodeBlock>& blocks) {
  const auto instruction = [&](const CodeLine& line) -> Json {
    const bool is_safepoint = line.look == Look::Safepoint;
    return {{"text", plain(line.text)},
            {"value", value_json(shown, line.value)},
            {"line", line_json(shown, line.value)},
            {"safepoint", is_safepoint ? Json(shown.safepoint_number(line.value)) : Json()}};
  };
  return array_of(blocks, [&](const CodeBlock& block) -> Json {
    return {{"id", block.number},
            {"name", block.heading.front().text},
            {"successors", array_of(block.exits, [](const auto& exit) { return exit.target; })},
            {"instructions", array_of(block.lines, instruction)}};
  });
}

Json block_name(const ShownFunction& shown, ir::BlockId block) {
  return block ? Json(shown.name(block)) : Json();
}

Json live_json(const ShownFunction& shown, const std::vector<passes::LiveReference>& set,
               ir::ValueId safepoint = {}) {
  return array_of(set, [&](const passes::LiveReference& live) -> Json {
    return {{"reference", value_json(shown, live.reference, safepoint)},
            {"user", value_json(shown, live.user)},
            {"round", live.round}};
  });
}

Json nodes_json(const ShownFunction& shown, const isel::DagPicture& dag) {
  const auto input = [](const isel::DagPicture::Input& edge) -> Json {
    return {{"node", edge.node}, {"result", edge.result}, {"kind", term(edge.kind).name}};
  };
  return array_of(dag.nodes, [&](const isel::DagPicture::Node& node) -> Json {
    return {{"operation", node.operation},
            {"detail", node.detail},
            {"type", node.type},
            {"reference", node.is_reference},
            {"statepoint", node.is_statepoint},
            {"origin", value_json(shown, node.origin)},
            {"inputs", array_of(node.inputs, input)},
            {"folded", node.folded},
            {"place", index_or_null(node.place)}};
  });
}

Json location_json(const ShownFunction& shown, const emit::LocationAccount& entry,
                   ir::ValueId safepoint) {
  return {{"role", stack_map::name_of(entry.role)},
          {"kind", stack_map::name_of(entry.location.kind)},
          {"text", name(entry)},
          {"size", entry.location.size},
          {"dwarf_register", entry.location.dwarf_register},
          {"offset", entry.location.offset},
          {"origin", value_json(shown, entry.origin, safepoint)},
          {"slot", index_or_null(entry.slot.index)}};
}

Json object_json(const passes::CallsAccount& account, passes::ObjectId object) {
  const auto name = [&](passes::ObjectId id) { return object_name(account, id); };
  return {{"name", name(object)},
          {"escapes", account.points_to.has_escaped(object)},
          {"contents", array_of(account.points_to.contents(object), name)}};
}

Json decoded_json(const stack_map::ElfFile& file, const emit::LocationAccount& account) {
  using enum stack_map::LocationKind;
  const stack_map::Location& location = account.location;
  Json json = {{"kind", name_of(location.kind)}, {"size", location.size}};
  if (location.kind == Constant || location.kind == ConstantIndex) {
    json["value"] = account.constant;
  } else {
    json["register"] = file.register_name(location.dwarf_register);
    if (location.kind != Register) json["offset"] = location.offset;
  }
  return json;
}

Json decoded_json(const stack_map::ElfFile& file, const DecodedRecord& record) {
  const RecordLayout layout = lay_out(record.account);
  const auto entries = [&](RecordEntry::Kind kind) {
    return array_of(layout.entries, [&](const RecordEntry& entry) -> Json {
      if (entry.kind != kind) return nullptr;
      if (!entry.base) return decoded_json(file, *entry.location);
      return {{"base", decoded_json(file, *entry.base)},
              {"derived", decoded_json(file, *entry.location)}};
    });
  };
  Json json = {{"id", record.account.id},
               {"return_offset", record.account.return_offset},
               {"statepoint", record.is_statepoint}};
  if (!record.is_statepoint) {
    json["locations"] = entries(RecordEntry::Kind::Deopt);
    json["live_outs"] = array_of(record.live_outs, [&](const stack_map::LiveOut& live) -> Json {
      return {{"register", file.register_name(live.dwarf_register)}, {"size", live.size}};
    });
    return json;
  }
  json["convention"] = layout.convention;
  json["flags"] = layout.flags;
  json["deopt"] = entries(RecordEntry::Kind::Deopt);
  json["pairs"] = entries(RecordEntry::Kind::Pair);
  json["cells"] = entries(RecordEntry::Kind::Cell);
  return json;
}

}  // namespace

std::string json(const Compilation& compilation, const Stage& stage, std::span<const Focus> foci) {
  Json document = {{"version", json_version}, {"stage", stage.name}, {"functions", Json::array()}};
  bool lacks_objects = false;
  for (Focus focus : foci) {
    focus.is_one_of_many = foci.size() > 1;
    const ShownFunction shown(compilation, focus);
    Json& function = document["functions"].emplace_back(Json{{"name", shown.name()}});
    if (applies(stage, compilation)) {
      stage.write(shown, function);
    } else {
      function["not_applicable"] = why_not_applicable(stage);
    }
    lacks_objects |= function.value("more_objects", false);
  }
  // Objects that are too many to repeat for each function are written once, for them all.
  if (lacks_objects) {
    const passes::CallsAccount& account = *compilation.calls;
    document["objects"] = array_of(account.points_to.objects().ids(),
                                   [&](passes::ObjectId id) { return object_json(account, id); });
  }
  return text_of(document);
}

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
            {"live", live_json(shown, safepoint.live, safepoint.call)}};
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
  out["lanes"] = array_of(rewrite.lanes, [&](const passes::LaneContent& content) -> Json {
    if (!shown.in_focus(content.vector)) return nullptr;
    return {{"vector", value_json(shown, content.vector)},
            {"lane", content.lane},
            {"from", value_json(shown, content.from)},
            {"from_lane", index_or_null(content.from_lane)},
            {"has_offset", content.has_offset}};
  });
  out["added"] = values_json(shown, rewrite.added_bases);
}

void write_barriers(const ShownFunction& shown, Json& out) {
  out["writes"] = array_of(barrier_decisions(shown), [&](const auto& decision) -> Json {
    const BarrierWords words = words_for(shown, decision);
    return {{"write", value_json(shown, decision.store)},
            {"line", line_json(shown, decision.store)},
            {"placed", decision.is_placed()},
            {"audited", decision.is_audited},
            {"verdict", words.name},
            {"allocation", value_json(shown, decision.allocation)},
            {"reason", words.sentence}};
  });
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

void write_dag(const ShownFunction& shown, Json& out) {
  const auto combination = [&](const isel::Combination& combined) -> Json {
    return {{"origin", value_json(shown, combined.origin)}, {"rule", combined.rule}};
  };
  out["dags"] = array_of(shown.compiled.selection.dags, [&](const isel::DagAccount& dag) -> Json {
    if (!shown.in_focus(dag.block)) return nullptr;
    return {{"block", shown.name(dag.block)},
            {"nodes", nodes_json(shown, dag.combined)},
            {"combinations", array_of(dag.combinations, combination)},
            {"shared_nodes", dag.shared_nodes}};
  });
}

void write_selected(const ShownFunction& shown, Json& out) {
  out["dags"] = array_of(shown.compiled.selection.dags, [&](const isel::DagAccount& dag) -> Json {
    if (!shown.in_focus(dag.block)) return nullptr;
    return {{"block", shown.name(dag.block)}, {"nodes", nodes_json(shown, dag.selected)}};
  });
}

void write_slots(const ShownFunction& shown, Json& out) {
  const auto placed = [&](const isel::PlacedValue& entry) -> Json {
    return {{"value", value_json(shown, entry.value)}, {"root", entry.is_root},
            {"placement", term(entry.placement).name}, {"slot", index_or_null(entry.slot)},
            {"stored", isel::is_stored(entry.reason)}, {"reason", term(entry.reason).name}};
  };
  const auto statepoint = [&](const isel::SlotsAccount::Statepoint& entry) -> Json {
    if (!shown.in_focus(entry.call)) return nullptr;
    return {{"number", shown.safepoint_number(entry.call)},
            {"call", value_json(shown, entry.call)},
            {"values", array_of(entry.values, placed)}};
  };
  out["policy"] = term(shown.compiled.selection.policy).name;
  for (const isel::SlotPolicy policy : isel::slot_policies.keys()) {
    const isel::SlotsAccount& account = plan_of(shown, policy);
    out["policies"][std::string(term(policy).name)] = {
        {"slot_sizes", account.slot_sizes},
        {"statepoints", array_of(account.statepoints, statepoint)}};
  }
}

void write_relocations(const ShownFunction& shown, Json& out) {
  out["relocations"] =
      array_of(shown.compiled.selection.relocations, [&](const auto& entry) -> Json {
        if (!shown.in_focus(entry.statepoint)) return nullptr;
        const emit::LocationAccount* location = location_of(shown, entry);
        return {
            {"relocate", value_json(shown, entry.relocate)},
            {"safepoint", shown.safepoint_number(entry.statepoint)},
            {"base", value_json(shown, entry.base, entry.statepoint)},
            {"derived", value_json(shown, entry.derived, entry.statepoint)},
            {"record", term(entry.kind).name},
            {"slot", index_or_null(entry.slot.index)},
            {"virtual_register", index_or_null(entry.virtual_register.index)},
            {"location", location ? location_json(shown, *location, entry.statepoint) : Json()}};
      });
}

void write_machine(const ShownFunction& shown, Json& out) {
  const machine::Function& function = shown.compiled.selected;
  out["blocks"] = blocks_json(shown, machine_blocks(shown, function));
  out["virtual_registers"] =
      array_of(function.virtuals, [&](const machine::Virtual& entry) -> Json {
        return {{"size", entry.size},
                {"reference", entry.is_reference},
                {"origin", value_json(shown, entry.origin)}};
      });
  out["tail_calls"] = array_of(shown.compiled.selection.tail_calls, [&](const auto& tail) -> Json {
    if (!shown.in_focus(tail.call)) return nullptr;
    return {{"call", value_json(shown, tail.call)},
            {"made", tail.is_tail_call},
            {"reason", tail.reason}};
  });
}

void write_intervals(const ShownFunction& shown, Json& out) {
  const regalloc::Account& allocation = shown.compiled.allocation;
  const auto range = [](regalloc::LiveRange live) -> Json {
    return {{"begin", live.begin}, {"end", live.end}};
  };
  const auto stay = [&](const regalloc::Stay& entry) {
    Json result = range(entry.range);
    result["register"] = machine::name(entry.reg);
    return result;
  };
  out["order"] = array_of(allocation.order, [](machine::BlockId block) { return block.index; });
  out["intervals"] =
      array_of(allocation.intervals, [&](const regalloc::Interval& interval) -> Json {
        const machine::Virtual& entry = shown.compiled.allocated.virtuals[interval.value];
        return {{"virtual_register", interval.value.index},
                {"origin", value_json(shown, entry.origin)},
                {"reference", entry.is_reference},
                {"slot", index_or_null(entry.slot.index)},
                {"ranges", array_of(interval.ranges, range)},
                {"uses", interval.uses},
                {"stays", array_of(interval.stays, stay)}};
      });
}

void write_frame(const ShownFunction& shown, Json& out) {
  const machine::Frame& frame = shown.compiled.allocated.frame;
  out["size"] = has_fixed_size(frame) ? Json(frame_size(frame)) : Json();
  out["cells"] = array_of(frame_cells(shown), [&](const FrameCell& cell) -> Json {
    return {{"address", cell.address},
            {"size", cell.size},
            {"kind", cell.kind},
            {"purpose", cell.purpose},
            {"slots", array_of(cell.slots, [](machine::SlotId slot) { return slot.index; })},
            {"values", values_json(shown, cell.values)}};
  });
}

void write_stack_map(const ShownFunction& shown, Json& out) {
  const emit::Account& emission = shown.compiled.emission;
  out["stack_size"] = stack_size_json(emission.stack_size);
  out["records"] = array_of(emission.records, [&](const emit::RecordAccount& record) -> Json {
    if (!shown.in_focus(record.origin)) return nullptr;
    const auto location = [&](const auto& entry) {
      Json json = location_json(shown, entry, record.origin);
      if (is_plain(record)) json["role"] = role_in(record, entry);
      return json;
    };
    const bool is_patchpoint = record.kind == machine::RecordKind::PatchPoint;
    return {{"index", record.index},
            {"kind", is_patchpoint      ? "patchpoint"
                     : is_plain(record) ? "stackmap"
                                        : "statepoint"},
            {"safepoint", shown.safepoint_number(record.origin)},
            {"call", value_json(shown, record.origin)},
            {"id", fmt::format("0x{:X}", record.id)},
            {"return_offset", record.return_offset},
            {"locations", array_of(record.locations, location)}};
  });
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
  const CallsInFocus::Objects objects = calls.objects();
  out["objects"] = array_of(
      objects.listed, [&](passes::ObjectId object) { return object_json(calls.account, object); });
  out["more_objects"] = objects.has_more;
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

void write_assembly(const ShownFunction& shown, Json& out) {
  if (shown.module.target == ir::Target::Nvptx64) {
    out["ptx"] = array_of(shown.compiled.ptx, [&](const auto& line) -> Json {
      if (!shown.in_focus(line.block)) return nullptr;
      return {{"text", line.text},
              {"origin", value_json(shown, line.origin)},
              {"line", line_json(shown, line.origin)}};
    });
    return;
  }
  const machine::Function& function = shown.compiled.allocated;
  const auto instruction = [&](const emit::EncodedInstruction& encoded) -> Json {
    if (encoded.length == 0) return nullptr;
    if (!shown.in_focus(function.blocks[encoded.block].origin)) return nullptr;
    const CodeLine line = assembly_line(shown, encoded);
    return {{"offset", encoded.offset},
            {"bytes", hex(bytes_of(shown, encoded))},
            {"text", plain(line.text)},
            {"block", encoded.block.index},
            {"origin", value_json(shown, line.value)},
            {"line", line_json(shown, line.value)}};
  };
  out["instructions"] = array_of(shown.compiled.emission.instructions, instruction);
  write_stack_map(shown, out);
}

std::string stack_maps_as_json(const stack_map::ElfFile& file) {
  const auto record = [&](const DecodedRecord& decoded) { return decoded_json(file, decoded); };
  const auto function = [&](const DecodedFunction& decoded) -> Json {
    return {{"name", decoded.name.empty() ? Json() : Json(decoded.name)},
            {"address", decoded.header.address},
            {"stack_size", stack_size_json(decoded.header.stack_size)},
            {"records", array_of(decoded.records, record)}};
  };
  Json tables = Json::array();
  for (std::size_t table = 0; table < file.tables.size(); ++table) {
    tables.push_back({{"constants", file.tables[table].constants},
                      {"functions", array_of(functions_of(file, table), function)}});
  }
  return text_of(
      {{"version", stack_map::version}, {"machine", file.machine}, {"tables", std::move(tables)}});
}

}  // namespace rootwalk::viz
