// The JSON of the stages from selection on.

#include <fmt/core.h>

#include "viz/accounts/encoded_bytes.h"
#include "viz/accounts/frame_cells.h"
#include "viz/accounts/machine_names.h"
#include "viz/accounts/records.h"
#include "viz/accounts/slot_policies.h"
#include "viz/accounts/terms.h"
#include "viz/code/machine_code.h"
#include "viz/json/shapes.h"
#include "viz/json/writers.h"
#include "viz/text/hex.h"

namespace rootwalk::viz {
namespace {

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

Json location_json(const ShownFunction& shown, const emit::LocationAccount& entry) {
  return {{"role", stack_map::name_of(entry.role)},
          {"kind", stack_map::name_of(entry.location.kind)},
          {"text", name(entry)},
          {"size", entry.location.size},
          {"dwarf_register", entry.location.dwarf_register},
          {"offset", entry.location.offset},
          {"origin", value_json(shown, entry.origin)},
          {"slot", index_or_null(entry.slot.index)}};
}

}  // namespace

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
  for (const isel::SlotPolicy policy : slot_policies) {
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
        return {{"relocate", value_json(shown, entry.relocate)},
                {"safepoint", shown.safepoint_number(entry.statepoint)},
                {"base", value_json(shown, entry.base)},
                {"derived", value_json(shown, entry.derived)},
                {"record", term(entry.kind).name},
                {"slot", index_or_null(entry.slot.index)},
                {"virtual_register", index_or_null(entry.virtual_register.index)},
                {"location", location ? location_json(shown, *location) : Json()}};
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
  out["size"] = frame.has_fixed_size() ? Json(frame.size()) : Json();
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
  const bool is_known = emission.stack_size != stack_map::unknown_stack_size;
  const auto location = [&](const auto& entry) { return location_json(shown, entry); };
  out["stack_size"] = is_known ? Json(emission.stack_size) : Json();
  out["records"] = array_of(emission.records, [&](const emit::RecordAccount& record) -> Json {
    if (!shown.in_focus(record.origin)) return nullptr;
    return {{"index", record.index},
            {"safepoint", shown.safepoint_number(record.origin)},
            {"call", value_json(shown, record.origin)},
            {"id", fmt::format("0x{:X}", record.id)},
            {"return_offset", record.return_offset},
            {"locations", array_of(record.locations, location)}};
  });
}

void write_assembly(const ShownFunction& shown, Json& out) {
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

}  // namespace rootwalk::viz
