// The `slots` stage: a timeline of slots against statepoints, for each of the three policies.

#include <fmt/core.h>

#include <algorithm>

#include "ir/sorted.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using Statepoint = isel::SlotsAccount::Statepoint;

constexpr isel::SlotPolicy policies[] = {isel::SlotPolicy::Fresh, isel::SlotPolicy::Llvm,
                                         isel::SlotPolicy::Home};
constexpr std::size_t most_statepoints = 4;
constexpr std::size_t most_slots = 20;
constexpr std::uint32_t row_height = 24;
constexpr std::string_view stored_mark = "▼";
constexpr std::string_view saved_mark = "=";

const isel::SlotsAccount& account_of(const Subject& subject, isel::SlotPolicy policy) {
  return subject.compiled.selection.slots[static_cast<std::size_t>(policy)];
}

// Their places in each policy's list.
std::vector<std::uint32_t> statepoints_in_focus(const Subject& subject) {
  const std::vector<Statepoint>& all = account_of(subject, policies[0]).statepoints;
  std::vector<std::uint32_t> places;
  for (std::uint32_t place = 0; place < all.size(); ++place) {
    if (subject.shows(all[place].call)) places.push_back(place);
  }
  return places;
}

std::string totals(const isel::SlotsAccount& account) {
  std::size_t made = 0;
  std::size_t saved = 0;
  for (const Statepoint& statepoint : account.statepoints) {
    for (const isel::PlacedValue& value : statepoint.values) {
      if (value.slot != no_index) ++(isel::is_stored(value.reason) ? made : saved);
    }
  }
  return fmt::format("{}, {}, {} saved", counted(account.slot_sizes.size(), "slot"),
                     counted(made, "store"), saved);
}

std::string title_of(const Subject& subject, isel::SlotPolicy policy) {
  const bool is_chosen = policy == subject.compiled.selection.policy;
  return fmt::format("{}{}", words(policy).name, is_chosen ? " (in use)" : "");
}

Cell cell_of(const Subject& subject, const Statepoint& statepoint, std::uint32_t slot) {
  const auto placed = std::ranges::find(statepoint.values, slot, &isel::PlacedValue::slot);
  if (placed == statepoint.values.end()) return code("·", Look::Muted).centered();
  const Look look = subject.look(placed->value);
  const bool is_stored = isel::is_stored(placed->reason);
  Cell cell = code(Text{{fmt::format("{} ", is_stored ? stored_mark : saved_mark), Look::Heading},
                        {subject.source_name(placed->value), look}})
                  .about(placed->value)
                  .within(13);
  if (!is_stored) return cell;
  return std::move(cell).filled(look == Look::Plain ? Look::Heading : look).boxed();
}

// The rows of one policy's timeline, apart from its totals.
std::vector<Row> timeline(const Subject& subject, isel::SlotPolicy policy,
                          std::span<const std::uint32_t> places, Drawing& drawing) {
  const isel::SlotsAccount& account = account_of(subject, policy);
  const std::size_t width = places.size() + 1;
  std::vector<Row> rows = {
      {prose(title_of(subject, policy), Look::Heading)
           .filled(Look::Heading)
           .centered()
           .across(width)},
      {prose(std::string(words(policy).phrase)).filled(Look::Heading).centered().across(width)},
      {gap(0)},
  };
  std::vector<std::uint32_t> slots;
  for (const std::uint32_t place : places) {
    const Statepoint& statepoint = account.statepoints[place];
    rows.back().push_back(code(subject.safepoint_mark(statepoint.call), Look::Safepoint)
                              .filled(Look::Safepoint)
                              .centered()
                              .about(statepoint.call));
    for (const isel::PlacedValue& value : statepoint.values) {
      if (value.slot != no_index) slots.push_back(value.slot);
    }
  }
  sort_unique(slots);
  drawing.keep_first(slots, most_slots, fmt::format("slots of the {} policy", words(policy).name));

  for (const std::uint32_t slot : slots) {
    Row& row =
        rows.emplace_back(Row{code(slot_name(subject, slot), Look::Muted).sized(0, row_height)});
    for (const std::uint32_t place : places) {
      row.push_back(cell_of(subject, account.statepoints[place], slot));
    }
  }
  return rows;
}

}  // namespace

void draw_slots(const Subject& subject, Drawing& drawing) {
  const std::vector<std::uint32_t> all = statepoints_in_focus(subject);
  if (all.empty()) return drawing.say(why_no_safepoints(subject));
  const auto places = drawing.page_of(all, most_statepoints, "statepoints");
  const std::size_t width = places.size() + 1;

  std::vector<std::vector<Row>> timelines;
  std::size_t height = 0;
  for (const isel::SlotPolicy policy : policies) {
    timelines.push_back(timeline(subject, policy, places, drawing));
    height = std::max(height, timelines.back().size());
  }
  drawing.lead_right(0.2);
  std::vector<NodeId> panels;
  // All are made as tall as the tallest, so that they line up.
  for (const isel::SlotPolicy policy : policies) {
    std::vector<Row>& rows = timelines[static_cast<std::size_t>(policy)];
    rows.resize(height, {gap(0, row_height).across(width)});
    rows.push_back({prose(totals(account_of(subject, policy)), Look::Heading)
                        .filled(Look::Muted)
                        .centered()
                        .across(width)});
    panels.push_back(drawing.add(Grid{.rows = std::move(rows), .padding = 4}));
    if (panels.size() == 1) continue;
    drawing.add(
        Arrow{.from = {panels.end()[-2]}, .to = {panels.back()}, .stroke = Stroke::Invisible});
  }

  drawing.explain(code(std::string(stored_mark), Look::Heading).boxed(), "a store is made");
  drawing.explain(code(std::string(saved_mark), Look::Heading), "a store is saved");
  for (const std::uint32_t place : places) {
    drawing.explain_call(account_of(subject, policies[0]).statepoints[place].call);
  }
}

void list_slots(const Subject& subject, Listing& listing) {
  const std::vector<std::uint32_t> places = statepoints_in_focus(subject);
  if (places.empty()) return listing.say(why_no_safepoints(subject));
  for (const isel::SlotPolicy policy : policies) {
    const isel::SlotsAccount& account = account_of(subject, policy);
    listing.add_heading(fmt::format("{}, {}: {}", title_of(subject, policy), words(policy).phrase,
                                    totals(account)));
    for (const std::uint32_t place : places) {
      const Statepoint& statepoint = account.statepoints[place];
      listing.add("  " + subject.describe_call(statepoint.call), {statepoint.call});
      for (const isel::PlacedValue& value : statepoint.values) {
        listing.add(fmt::format("    {}{} {}", subject.name(value.value),
                                value.is_root ? "" : " (deopt)", explain(subject, value)),
                    {value.value});
      }
    }
  }
}

}  // namespace rootwalk::viz
