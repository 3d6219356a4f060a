// The `relocations` stage: from each gc.relocate, through its record, to its location.

#include <fmt/core.h>

#include <algorithm>
#include <map>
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

Grid relocates_grid(const Subject& subject, std::span<const Relocation> relocations) {
  const ir::ValueId call = relocations.front()->statepoint;
  Grid grid{.border = Look::Safepoint, .padding = 4};
  grid.rows.push_back(
      {code(subject.describe_call(call), Look::Safepoint).filled(Look::Safepoint).about(call)});
  for (const Relocation relocation : relocations) {
    const auto run = [&](ir::ValueId value) {
      return Run{subject.name(value), subject.look(value)};
    };
    const Text text = {
        marked(subject.name(relocation->relocate), subject.look(relocation->relocate)),
        {" = gc.relocate "},
        run(relocation->base),
        {", "},
        run(relocation->derived)};
    grid.rows.push_back({code(text)
                             .within(60, 2)
                             .sized(0, 26)
                             .about(relocation->relocate)
                             .at(fmt::format("r{}", relocation->relocate.index))});
  }
  return grid;
}

Grid location_grid(const emit::LocationAccount& entry) {
  return {.rows = {{code(name(entry), Look::Heading).filled(Look::Heading).centered().sized(80)},
                   {prose(std::string(stack_map::name_of(entry.location.kind)), Look::Muted)
                        .centered()}},
          .padding = 4};
}

}  // namespace

void draw_relocations(const Subject& subject, Drawing& drawing) {
  const std::vector<Relocation> all = relocations_in_focus(subject);
  if (all.empty()) return drawing.say(why_no_relocations(subject));
  std::span<const Relocation> rest = drawing.page_of(all, 14, "relocations");

  drawing.lead_right(0.7);
  const auto heading = [&](std::string text) {
    return drawing.add(
        Grid{.rows = {{prose(std::move(text), Look::Heading)}}, .has_border = false});
  };
  const NodeId headings[] = {heading("In the IR"), heading("Its record"),
                             heading("In the stack map")};
  for (const std::size_t column : {0, 1}) {
    drawing.add(Arrow{
        .from = {headings[column]}, .to = {headings[column + 1]}, .stroke = Stroke::Invisible});
  }

  std::map<std::string, NodeId> locations;
  while (!rest.empty()) {
    const auto is_elsewhere = [&](Relocation next) {
      return next->statepoint != rest[0]->statepoint;
    };
    const auto group = rest.first(std::ranges::find_if(rest, is_elsewhere) - rest.begin());
    const NodeId relocates = drawing.add(relocates_grid(subject, group));
    for (const Relocation relocation : group) {
      const ir::ValueId value = relocation->relocate;
      const Look look = subject.look(value);
      const NodeId record = drawing.add(
          Grid{.rows = {{code(record_of(relocation)).filled(look).about(value).sized(140)}},
               .border = look,
               .padding = 4});
      drawing.add(
          pointer({relocates, fmt::format("r{}:e", value.index)}, {record, "w"}, look, value));
      drawing.explain(code(std::string(words(relocation->kind).name)),
                      std::string(words(relocation->kind).phrase));

      const emit::LocationAccount* entry = subject.location_of(*relocation);
      if (!entry) continue;
      NodeId& location = locations[name(*entry)];
      if (!location) location = drawing.add(location_grid(*entry));
      drawing.add(pointer({record, "e"}, {location}, look, value));
    }
    rest = rest.subspan(group.size());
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
