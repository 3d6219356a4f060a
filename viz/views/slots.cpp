// The `slots` stage: for each of the three policies, a timeline with a row for each slot and a
// column for each statepoint. A cell names the value that waits there, and whether it was stored.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ir/containers.h"
#include "ir/prose.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using Statepoint = isel::SlotsAccount::Statepoint;

constexpr std::size_t most_statepoints = 4;
constexpr std::size_t most_slots = 20;
constexpr std::uint32_t row_height = 24;

// Every plan lists the same statepoints in the same order. This gives indices into that list.
std::vector<std::uint32_t> statepoints_in_focus(const ShownFunction& shown) {
  const std::vector<Statepoint>& all = plan_of(shown, isel::SlotPolicy::Fresh).statepoints;
  std::vector<std::uint32_t> places;
  for (std::uint32_t place = 0; place < all.size(); ++place) {
    // The plan also lists stackmaps and patchpoints, which are no safepoints.
    const ir::ValueId call = all[place].call;
    if (shown.in_focus(call) && shown.safepoint_number(call) != 0) places.push_back(place);
  }
  return places;
}

std::string totals(const isel::SlotsAccount& account) {
  std::size_t made = 0;
  std::size_t saved = 0;
  for (const Statepoint& statepoint : account.statepoints) {
    for (const isel::PlacedValue& value : statepoint.values) {
      if (value.slot == no_index) continue;
      if (isel::is_stored(value.reason)) {
        ++made;
      } else {
        ++saved;
      }
    }
  }
  return fmt::format("{}, {}, {} saved", counted(account.slot_sizes.size(), "slot"),
                     counted(made, "store"), saved);
}

std::string title_of(const ShownFunction& shown, isel::SlotPolicy policy) {
  const bool is_chosen = policy == shown.compiled.selection.policy;
  return fmt::format("{}{}", term(policy).name, is_chosen ? " (in use)" : "");
}

// What a value is doing in the record, if the collector doesn't update it.
std::string_view role_of(const ShownFunction& shown, const Statepoint& statepoint,
                         const isel::PlacedValue& value) {
  if (value.is_root) return "";
  const std::span<const ir::ValueId> deopt = shown.function.call_operands(statepoint.call).deopt;
  const bool is_cell = value.placement == isel::Placement::FrameAddress &&
                       std::ranges::count(deopt, value.value) == 0;
  return is_cell ? " (stack cell)" : " (deopt)";
}

Cell cell_of(const ShownFunction& shown, const Statepoint& statepoint, std::uint32_t slot) {
  const auto placed = std::ranges::find(statepoint.values, slot, &isel::PlacedValue::slot);
  if (placed == statepoint.values.end()) return code("·", Look::Muted).centered();
  const Look look = shown.look(placed->value);
  const bool is_stored = isel::is_stored(placed->reason);
  const bool has_variable = !shown.variable(placed->value, statepoint.call).empty();
  Cell cell = code(Text{{fmt::format("{} ", store_mark(*placed)), Look::Heading},
                        {shown.label(placed->value, statepoint.call), look}})
                  .about(placed->value)
                  .within(has_variable ? 20 : 13, has_variable ? 2 : 1);
  if (!is_stored) return cell;
  return std::move(cell).filled(look == Look::Plain ? Look::Heading : look).boxed();
}

// The rows of one policy's timeline, apart from its totals.
std::vector<Row> timeline(const ShownFunction& shown, isel::SlotPolicy policy,
                          std::span<const std::uint32_t> places, Drawing& drawing) {
  const isel::SlotsAccount& account = plan_of(shown, policy);
  const std::size_t width = places.size() + 1;
  std::vector<Row> rows = {
      {prose(title_of(shown, policy), Look::Heading)
           .filled(Look::Heading)
           .centered()
           .across(width)},
      {prose(std::string(term(policy).phrase)).filled(Look::Heading).centered().across(width)},
      {gap(0)},
  };
  std::vector<std::uint32_t> slots;
  for (const std::uint32_t place : places) {
    const Statepoint& statepoint = account.statepoints[place];
    rows.back().push_back(code(shown.safepoint_mark(statepoint.call), Look::Safepoint)
                              .filled(Look::Safepoint)
                              .centered()
                              .about(statepoint.call));
    for (const isel::PlacedValue& value : statepoint.values) {
      if (value.slot != no_index) slots.push_back(value.slot);
    }
  }
  sort_unique(slots);
  drawing.keep_first(slots, most_slots, fmt::format("slots of the {} policy", term(policy).name));

  for (const std::uint32_t slot : slots) {
    Row& row =
        rows.emplace_back(Row{code(slot_name(shown, slot), Look::Muted).sized(0, row_height)});
    for (const std::uint32_t place : places) {
      row.push_back(cell_of(shown, account.statepoints[place], slot));
    }
  }
  return rows;
}

}  // namespace

void draw_slots(const ShownFunction& shown, Drawing& drawing) {
  const std::vector<std::uint32_t> all = statepoints_in_focus(shown);
  if (all.empty()) return drawing.say(why_no_safepoints(shown));
  const auto places = drawing.page_of(all, most_statepoints, "statepoints");
  const std::size_t width = places.size() + 1;

  std::vector<std::pair<isel::SlotPolicy, std::vector<Row>>> timelines;
  std::size_t height = 0;
  for (const isel::SlotPolicy policy : isel::slot_policies.keys()) {
    timelines.emplace_back(policy, timeline(shown, policy, places, drawing));
    height = std::max(height, timelines.back().second.size());
  }
  drawing.lead_right(0.2);
  // All are made as tall as the tallest so that they line up, and unseen arrows keep them in order.
  NodeId before;
  for (auto& [policy, rows] : timelines) {
    rows.resize(height, {gap(0, row_height).across(width)});
    rows.push_back({prose(totals(plan_of(shown, policy)), Look::Heading)
                        .filled(Look::Muted)
                        .centered()
                        .across(width)});
    const NodeId panel = drawing.add(Grid{.rows = std::move(rows), .padding = 4});
    if (before) drawing.add(Arrow{.from = {before}, .to = {panel}, .stroke = Stroke::Invisible});
    before = panel;
  }

  drawing.note("A home's store is counted at one safepoint, but runs before any that needs it.");
  drawing.add_key(code(std::string(store_made_mark), Look::Heading).boxed(), "a store is needed");
  drawing.add_key(code(std::string(store_saved_mark), Look::Heading), "a store is saved");
  for (const std::uint32_t place : places) {
    drawing.add_call_key(plan_of(shown, isel::SlotPolicy::Fresh).statepoints[place].call);
  }
}

void list_slots(const ShownFunction& shown, Listing& listing) {
  const std::vector<std::uint32_t> places = statepoints_in_focus(shown);
  if (places.empty()) return listing.say(why_no_safepoints(shown));
  for (const isel::SlotPolicy policy : isel::slot_policies.keys()) {
    const isel::SlotsAccount& account = plan_of(shown, policy);
    listing.add_heading(
        fmt::format("{}, {}: {}", title_of(shown, policy), term(policy).phrase, totals(account)));
    for (const std::uint32_t place : places) {
      const Statepoint& statepoint = account.statepoints[place];
      listing.add("  " + shown.describe_call(statepoint.call), {statepoint.call});
      for (const isel::PlacedValue& value : statepoint.values) {
        listing.add(fmt::format("    {}{} {}",
                                ir::beside(shown.variable(value.value, statepoint.call),
                                           shown.name(value.value)),
                                role_of(shown, statepoint, value), explain(shown, value)),
                    {value.value});
      }
    }
  }
}

}  // namespace rootwalk::viz
