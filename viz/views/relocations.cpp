// The `relocations` stage: from each gc.relocate, through the relocation record that selection kept
// for it, to its location in the stack map.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "viz/records.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using Relocation = const isel::RelocationAccount*;

constexpr std::size_t most_relocations = 14;  // On one page.

// Grouped by statepoint.
std::vector<Relocation> relocations_in_focus(const ShownFunction& shown) {
  std::vector<Relocation> found;
  for (const isel::RelocationAccount& relocation : shown.compiled.selection.relocations) {
    if (shown.in_focus(relocation.statepoint)) found.push_back(&relocation);
  }
  std::ranges::sort(found, {}, [&](Relocation relocation) {
    return std::pair(shown.safepoint_number(relocation->statepoint), relocation);
  });
  return found;
}

std::string why_no_relocations(const ShownFunction& shown) {
  if (std::ranges::none_of(shown.records(), [&](const emit::RecordAccount* record) {
        return shown.safepoint_number(record->origin) != 0;
      }))
    return why_no_safepoints(shown);
  if (!shown.was_rewritten()) {
    return fmt::format("There is no gc.relocate: the input has none, and {} was not rewritten.",
                       shown.name());
  }
  return "There is no gc.relocate: the rewrite found nothing to relocate.";
}

// `spill slot: slot2`
std::string record_text(Relocation relocation) {
  std::string text(term(relocation->kind).name);
  if (relocation->kind == steps::RecordKind::SpillSlot) return text + ": " + name(relocation->slot);
  if (relocation->virtual_register) text += ": " + name(relocation->virtual_register);
  return text;
}

std::string port_of(ir::ValueId relocate) { return fmt::format("r{}", relocate.index); }

// `%p.relocated = gc.relocate %obj, %p  →  spill slot: slot2`
Row row_of(const ShownFunction& shown, Relocation relocation) {
  const ir::ValueId value = relocation->relocate;
  const auto piece = [&](ir::ValueId operand) {
    return Piece{shown.label(operand, relocation->statepoint), shown.look(operand)};
  };
  const Text text = {marked(shown.name(value), shown.look(value)),
                     {" = gc.relocate "},
                     piece(relocation->base),
                     {", "},
                     piece(relocation->derived)};
  return {code(text).within(64, 2).about(value), code("→").centered().sized(30),
          code(record_text(relocation))
              .filled(shown.look(value))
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

void draw_relocations(const ShownFunction& shown, Drawing& drawing) {
  const std::vector<Relocation> all = relocations_in_focus(shown);
  if (all.empty()) return drawing.say(why_no_relocations(shown));

  Grid grid{
      .rows = {{prose("In the IR", Look::Heading).across(2), prose("Its record", Look::Heading)}},
      .has_border = false,
      .padding = 4};
  Locations locations;
  std::set<steps::RecordKind> kinds;
  std::vector<Arrow> arrows;
  ir::ValueId call;
  for (const Relocation relocation : drawing.page_of(all, most_relocations, "relocations")) {
    if (std::exchange(call, relocation->statepoint) != relocation->statepoint) {
      grid.rows.push_back({gap(0, 8).across(3)});
      grid.rows.push_back({code(shown.describe_call(call), Look::Safepoint)
                               .filled(Look::Safepoint)
                               .about(call)
                               .across(3)});
    }
    grid.rows.push_back(row_of(shown, relocation));

    kinds.insert(relocation->kind);
    if (const emit::LocationAccount* entry = location_of(shown, *relocation)) {
      const ir::ValueId value = relocation->relocate;
      arrows.push_back(pointer({{}, port_of(value) + ":e"}, {{}, locations.port_of(*entry) + ":w"},
                               shown.look(value), value));
    }
  }

  grid.rows.push_back({gap(0, 8).across(3)});
  for (const steps::RecordKind kind : kinds) {
    const std::string meaning = fmt::format("{}: {}", term(kind).name, term(kind).phrase);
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

void list_relocations(const ShownFunction& shown, Listing& listing) {
  const std::vector<Relocation> relocations = relocations_in_focus(shown);
  if (relocations.empty()) return listing.say(why_no_relocations(shown));
  ir::ValueId call;
  const auto label = [&](ir::ValueId value) {
    return ir::beside(shown.variable(value, call), shown.name(value));
  };
  for (const Relocation relocation : relocations) {
    if (std::exchange(call, relocation->statepoint) != relocation->statepoint) {
      listing.add_heading(shown.describe_call(call), {call});
    }
    const std::vector values = {relocation->relocate, relocation->base, relocation->derived};
    listing.add(fmt::format("  {} relocates {} with base {}", shown.name(relocation->relocate),
                            label(relocation->derived), label(relocation->base)),
                values);
    listing.add(fmt::format("    record:   {} ({})", record_text(relocation),
                            term(relocation->kind).phrase),
                {relocation->relocate});
    if (const emit::LocationAccount* entry = location_of(shown, *relocation)) {
      listing.add("    location: " + name(*entry), {relocation->relocate});
    }
  }
}

}  // namespace rootwalk::viz
