#include "viz/explorer/walkthrough.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "viz/escape.h"
#include "viz/listing.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using Label = Walkthrough::Label;

constexpr std::size_t most_rows = 80;
constexpr std::size_t most_columns = 20;

Label label_of(const Subject& subject, std::string_view text, ir::ValueId value, Look look) {
  return {shortened(text, 40), subject.source(value), look};
}

Label label_of(const Subject& subject, ir::ValueId value) {
  return label_of(subject, subject.name(value), value, subject.look(value));
}

Label call_label(const Subject& subject, ir::ValueId call) {
  return label_of(subject, subject.describe_call(call), call, Look::Safepoint);
}

// Takes entries in any order, and keeps those that fit.
class Builder {
 public:
  explicit Builder(Walkthrough start) : result_(std::move(start)) {}

  std::uint32_t add_row(Label label) { return add_to(result_.rows, most_rows, std::move(label)); }
  std::uint32_t add_column(Label label) {
    return add_to(result_.columns, most_columns, std::move(label));
  }

  void add(std::uint32_t step, std::string_view title, Walkthrough::Entry entry) {
    if (entry.row == no_index || entry.column == no_index) {
      ++result_.left_out;
      return;
    }
    entry.reason = printable(entry.reason);
    steps_[step].title = printable(title);
    steps_[step].entries.push_back(std::move(entry));
  }

  Walkthrough finish() && {
    for (auto& [number, step] : steps_) result_.steps.push_back(std::move(step));
    return std::move(result_);
  }

 private:
  static std::uint32_t add_to(std::vector<Label>& labels, std::size_t most, Label label) {
    if (labels.size() == most) return no_index;
    labels.push_back(std::move(label));
    return labels.size() - 1;
  }

  Walkthrough result_;
  std::map<std::uint32_t, Walkthrough::Step> steps_;
};

std::string without_references(const Subject& subject, std::string_view otherwise) {
  return subject.was_rewritten() ? std::string(otherwise) : why_not_rewritten(subject);
}

Walkthrough liveness(const Subject& subject) {
  Builder builder({.name = "liveness",
                   .title = "Liveness",
                   .stage = "liveness",
                   .idea = "Start at each use and walk backward, one edge in each round, until the "
                           "definition. What crosses a safepoint on the way is a root there.",
                   .excuse = without_references(
                       subject, "No reference lives across a safepoint or the end of a block.")});
  const passes::RewriteAccount& rewrite = subject.rewrite;
  std::map<ir::ValueId, std::uint32_t> columns;
  const auto add_place = [&](Label label, const std::string& phrase,
                             const std::vector<passes::LiveReference>& set) {
    const bool is_safepoint = label.look == Look::Safepoint;
    const std::uint32_t row = builder.add_row(std::move(label));
    for (const passes::LiveReference& live : set) {
      const ir::ValueId value = live.reference;
      const auto [column, is_new] = columns.try_emplace(value, no_index);
      if (is_new && row != no_index) column->second = builder.add_column(label_of(subject, value));
      builder.add(live.round, fmt::format("Round {}", live.round),
                  {row, column->second,
                   label_of(subject, is_safepoint ? "root" : "live", value, subject.look(value)),
                   fmt::format("{} is live {}, because {}.", subject.name(value), phrase,
                               explain(subject, live))});
    }
  };

  Table<ir::ValueId, const passes::SafepointAccount*> safepoints(rewrite.prepared.values.size());
  for (const passes::SafepointAccount& account : rewrite.safepoints) {
    safepoints[account.call] = &account;
  }
  for (const ir::BlockId block : rewrite.prepared.layout) {
    if (!subject.shows(block)) continue;
    const std::string name = shortened(subject.name(block), 30);
    add_place({"start of " + name}, "into " + name, rewrite.blocks[block].live_in);
    for (const ir::ValueId value : rewrite.prepared.blocks[block].instructions) {
      if (!safepoints[value]) continue;
      add_place(call_label(subject, value), "across " + subject.safepoint_mark(value),
                safepoints[value]->live);
    }
    add_place({"end of " + name, {}, Look::Muted}, "out of " + name,
              rewrite.blocks[block].live_out);
  }
  return std::move(builder).finish();
}

std::string reason_for(const Subject& subject, const passes::LatticeStep& step) {
  const std::string name = subject.name(step.reference);
  const std::string cause = subject.name(step.cause);
  const bool is_own = step.cause == step.reference;
  if (step.level == steps::BaseLevel::Conflict) {
    return is_own ? name + " rearranges lanes, so no input's base can serve as its own."
                  : fmt::format(
                        "{} hears from {}, and no one value is the base of all that "
                        "reaches it: a conflict.",
                        name, cause);
  }
  if (step.base == step.reference) return name + " is a base, so it is its own base.";
  return fmt::format("{} hears from {} that its base is {}.", name, cause, subject.name(step.base));
}

Walkthrough lattice(const Subject& subject) {
  Builder builder({.name = "bases",
                   .title = "Base lattice",
                   .stage = "bases",
                   .idea = "Each reference starts unknown and listens to its inputs. It only ever "
                           "moves right, so the search must end. A conflict gets a new base value.",
                   .moves_along_rows = true,
                   .excuse = without_references(subject, "There are no references here.")});
  for (const char* level : {"Unknown", "One base", "Conflict"}) builder.add_column({level});
  const auto column_of = [](steps::BaseLevel level) { return static_cast<std::uint32_t>(level); };

  Table<ir::ValueId, std::uint32_t> rows(subject.function.values.size(), no_index);
  for (const passes::BaseAccount& account : subject.rewrite.bases) {
    const ir::ValueId value = account.reference;
    if (!subject.shows(value)) continue;
    rows[value] = builder.add_row(label_of(subject, value));
    builder.add(0, "Nothing is known",
                {rows[value], 0, label_of(subject, "?", value, Look::Muted)});
    if (account.reason != passes::BaseReason::Added) continue;
    builder.add(no_index, "Add the missing bases",
                {rows[value], column_of(steps::BaseLevel::Conflict),
                 label_of(subject, subject.name(account.base), account.base, Look::Added),
                 fmt::format("The compiler adds {} beside {}, to make the same choice among bases.",
                             subject.name(account.base), subject.name(value))});
  }
  for (const passes::LatticeStep& step : subject.rewrite.lattice) {
    if (!step.reference.is_local() || !subject.shows(step.reference)) continue;
    if (step.level == steps::BaseLevel::Unknown) continue;
    const Label label = step.level == steps::BaseLevel::Conflict
                            ? label_of(subject, "conflict", step.reference, Look::Fault)
                            : label_of(subject, subject.name(step.base), step.base, Look::Base);
    builder.add(step.round + 1, fmt::format("Round {}", step.round),
                {rows[step.reference], column_of(step.level), label, reason_for(subject, step)});
  }
  return std::move(builder).finish();
}

Walkthrough slots(const Subject& subject, isel::SlotPolicy policy) {
  const isel::Account& selection = subject.compiled.selection;
  const isel::SlotsAccount& account = selection.slots[static_cast<std::size_t>(policy)];
  const auto [name, phrase] = words(policy);
  Builder builder(
      {.name = fmt::format("slots-{}", name),
       .title = fmt::format("Slots: {}", name),
       .stage = "slots",
       .idea = fmt::format("Each root waits out a safepoint in a slot. This policy{} uses {}. "
                           "▼ marks a store, and = a store that is saved.",
                           policy == selection.policy ? ", the one in use," : "", phrase),
       .excuse = account.statepoints.empty() ? why_no_safepoints(subject)
                                             : "No value needs a slot at any safepoint."});
  std::vector<std::uint32_t> columns(account.slot_sizes.size());
  for (std::uint32_t slot = 0; slot < columns.size(); ++slot) {
    columns[slot] = builder.add_column({slot_name(subject, slot)});
  }
  for (const isel::SlotsAccount::Statepoint& statepoint : account.statepoints) {
    if (!subject.shows(statepoint.call)) continue;
    const std::uint32_t row = builder.add_row(call_label(subject, statepoint.call));
    for (const isel::PlacedValue& placed : statepoint.values) {
      if (placed.slot == no_index) continue;
      const std::string value = subject.source_name(placed.value);
      const std::string text = (isel::is_stored(placed.reason) ? "▼ " : "= ") + value;
      builder.add(row, subject.describe_call(statepoint.call),
                  {row, columns[placed.slot],
                   label_of(subject, text, placed.value, subject.look(placed.value)),
                   fmt::format("{} {}.", value, explain(subject, placed))});
    }
  }
  return std::move(builder).finish();
}

}  // namespace

std::vector<Walkthrough> walkthroughs(const Subject& subject) {
  using enum isel::SlotPolicy;
  return {liveness(subject), lattice(subject), slots(subject, Fresh), slots(subject, Llvm),
          slots(subject, Home)};
}

}  // namespace rootwalk::viz
