// The `relocations` stage: from each gc.relocate, through its record, to its location.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using Relocation = const isel::RelocationAccount*;

// Grouped by statepoint.
std::vector<Relocation> relocations_in_focus(const Subject& subject) {
  std::vector<Relocation> found;
  for (const isel::RelocationAccount& relocation : subject.compiled.selection.relocations) {
    if (subject.shows(relocation.statepoint)) found.push_back(&relocation);
  }
  std::ranges::sort(found, {}, [&](Relocation relocation) {
    return std::pair(subject.safepoint_number(relocation->statepoint), relocation);
  });
  return found;
}

std::string why_no_relocations(const Subject& subject) {
  const bool has_safepoint =
      std::ranges::any_of(subject.compiled.emission.records,
                          [&](const auto& record) { return subject.shows(record.origin); });
  return has_safepoint ? "There is no gc.relocate: no reference is used after a safepoint."
                       : why_no_safepoints(subject);
}

// `spill slot: slot2`
std::string record_of(Relocation relocation) {
  std::string text(words(relocation->kind).name);
  if (relocation->kind == steps::RecordKind::SpillSlot) return text + ": " + name(relocation->slot);
  if (relocation->virtual_register) text += ": " + name(relocation->virtual_register);
  return text;
}

std::string port_of(ir::ValueId relocate) { return fmt::format("r{}", relocate.index); }

// `%p.relocated = gc.relocate %obj, %p  →  spill slot: slot2`
Row row_of(const Subject& subject, Relocation relocation) {
  const ir::ValueId value = relocation->relocate;
  const auto run = [&](ir::ValueId operand) {
    return Run{subject.source_name(operand), subject.look(operand)};
  };
  const Text text = {marked(subject.name(value), subject.look(value)),
                     {" = gc.relocate "},
                     run(relocation->base),
                     {", "},
                     run(relocation->derived)};
  return {code(text).within(64, 2).about(value), code("→").centered().sized(30),
          code(record_of(relocation))
              .filled(subject.look(value))
              .boxed()
              .about(value)
              .at(port_of(value))};
}

// The locations of a page, each once, in the order in which they are first needed.
class Locations {
 public:
  std::string port_of(const emit::LocationAccount& entry) {
    const auto [place, is_new] = places_.emplace(name(entry), places_.size());
    std::string port = fmt::format("l{}", place->second);
    if (!is_new) return port;
    grid.rows.push_back({gap(0, 10).across(2)});
    grid.rows.push_back({code(name(entry), Look::Heading).filled(Look::Heading).boxed().at(port),
                         prose(std::string(stack_map::name_of(entry.location.kind)), Look::Muted)});
    return port;
  }

  Grid grid{.rows = {{prose("In the stack map", Look::Heading).across(2)}},
            .has_border = false,
            .padding = 4};

 private:
  std::map<std::string, std::size_t> places_;
};

}  // namespace

void draw_relocations(const Subject& subject, Drawing& drawing) {
  const std::vector<Relocation> all = relocations_in_focus(subject);
  if (all.empty()) return drawing.say(why_no_relocations(subject));

  Grid grid{
      .rows = {{prose("In the IR", Look::Heading).across(2), prose("Its record", Look::Heading)}},
      .has_border = false,
      .padding = 4};
  Locations locations;
  std::set<steps::RecordKind> kinds;
  std::vector<Arrow> arrows;
  ir::ValueId call;
  for (const Relocation relocation : drawing.page_of(all, 14, "relocations")) {
    if (std::exchange(call, relocation->statepoint) != relocation->statepoint) {
      grid.rows.push_back({gap(0, 8).across(3)});
      grid.rows.push_back({code(subject.describe_call(call), Look::Safepoint)
                               .filled(Look::Safepoint)
                               .about(call)
                               .across(3)});
    }
    grid.rows.push_back(row_of(subject, relocation));

    kinds.insert(relocation->kind);
    if (const emit::LocationAccount* entry = subject.location_of(*relocation)) {
      const ir::ValueId value = relocation->relocate;
      arrows.push_back(pointer({{}, port_of(value) + ":e"}, {{}, locations.port_of(*entry) + ":w"},
                               subject.look(value), value));
    }
  }

  grid.rows.push_back({gap(0, 8).across(3)});
  for (const steps::RecordKind kind : kinds) {
    const std::string meaning = fmt::format("{}: {}", words(kind).name, words(kind).phrase);
    grid.rows.push_back({prose(meaning, Look::Muted).within(90).right().across(3)});
  }

  drawing.lead_right(1.2);
  const NodeId records = drawing.add(grid);
  const NodeId places = drawing.add(locations.grid);
  for (Arrow& arrow : arrows) {
    arrow.from.node = records;
    arrow.to.node = places;
    drawing.add(arrow);
  }
}

void list_relocations(const Subject& subject, Listing& listing) {
  const std::vector<Relocation> relocations = relocations_in_focus(subject);
  if (relocations.empty()) return listing.say(why_no_relocations(subject));
  ir::ValueId call;
  for (const Relocation relocation : relocations) {
    if (std::exchange(call, relocation->statepoint) != relocation->statepoint) {
      listing.add_heading(subject.describe_call(call), {call});
    }
    const std::vector values = {relocation->relocate, relocation->base, relocation->derived};
    listing.add(fmt::format("  {} relocates {} with base {}", subject.name(relocation->relocate),
                            subject.name(relocation->derived), subject.name(relocation->base)),
                values);
    listing.add(
        fmt::format("    record:   {} ({})", record_of(relocation), words(relocation->kind).phrase),
        {relocation->relocate});
    if (const emit::LocationAccount* entry = subject.location_of(*relocation)) {
      listing.add("    location: " + name(*entry), {relocation->relocate});
    }
  }
}

}  // namespace rootwalk::viz
