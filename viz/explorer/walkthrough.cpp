// The walkthroughs: liveness and the base lattice round by round, and each slot policy statepoint
// by statepoint. The algorithms are not run again: each fact in their accounts says in which round,
// or at which statepoint, it was found.

#include <fmt/core.h>

#include <map>
#include <utility>

#include "ir/prose.h"
#include "viz/explorer/page.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using Label = Walkthrough::Label;

constexpr std::size_t most_rows = 80;
constexpr std::size_t most_columns = 20;

Label label_of(const ShownFunction& shown, std::string_view text, ir::ValueId value, Look look) {
  return {shortened(text, 48), shown.source(value), look};
}

Label label_of(const ShownFunction& shown, ir::ValueId value) {
  return label_of(shown, shown.label(value), value, shown.look(value));
}

Label call_label(const ShownFunction& shown, ir::ValueId call) {
  return label_of(shown, shown.describe_call(call), call, Look::Safepoint);
}

// Takes entries in any order, and keeps those that fit.
class Builder {
 public:
  explicit Builder(Walkthrough start) : result_(std::move(start)) {}

  std::uint32_t add_row(Label label) { return add_to(result_.rows, most_rows, std::move(label)); }
  std::uint32_t add_column(Label label) {
    return add_to(result_.columns, most_columns, std::move(label));
  }

  // Steps are played in the order of their numbers, which need not be consecutive.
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

std::string excuse_of(const ShownFunction& shown, std::string_view otherwise) {
  return shown.was_rewritten() ? std::string(otherwise) : why_not_rewritten(shown);
}

Walkthrough liveness(const ShownFunction& shown) {
  Builder builder(
      {.name = "liveness",
       .title = "Liveness",
       .stage = "liveness",
       .idea = "Start at each use and walk backward, one edge in each round, until the "
               "definition. What crosses a safepoint on the way is a root there.",
       .excuse = excuse_of(
           shown, "No reference was found to live across a safepoint or the end of a block.")});
  const passes::RewriteAccount& rewrite = shown.rewrite;
  std::map<ir::ValueId, std::uint32_t> columns;
  const auto add_place = [&](Label label, const std::string& phrase,
                             const std::vector<passes::LiveReference>& set,
                             ir::ValueId safepoint = {}) {
    const std::uint32_t row = builder.add_row(std::move(label));
    for (const passes::LiveReference& live : set) {
      const ir::ValueId value = live.reference;
      const auto [column, is_new] = columns.try_emplace(value, no_index);
      if (is_new && row != no_index) column->second = builder.add_column(label_of(shown, value));
      builder.add(live.round, fmt::format("Round {}", live.round),
                  {row, column->second,
                   label_of(shown, safepoint && !shown.is_recomputed(value) ? "root" : "live",
                            value, shown.look(value)),
                   fmt::format("{} is live {}, because {}.", shown.label(value, safepoint), phrase,
                               explain(shown, live))});
    }
  };

  Table<ir::ValueId, const passes::SafepointAccount*> safepoints(rewrite.prepared.values.size());
  for (const passes::SafepointAccount& account : rewrite.safepoints) {
    safepoints[account.call] = &account;
  }
  for (const ir::BlockId block : rewrite.prepared.layout) {
    if (!shown.in_focus(block)) continue;
    const std::string name = shortened(shown.name(block), 30);
    add_place({"start of " + name}, "into " + name, rewrite.blocks[block].live_in);
    for (const ir::ValueId value : rewrite.prepared.blocks[block].instructions) {
      if (!safepoints[value]) continue;
      add_place(call_label(shown, value), "across " + shown.safepoint_mark(value),
                safepoints[value]->live, value);
    }
    add_place({"end of " + name, {}, Look::Muted}, "out of " + name,
              rewrite.blocks[block].live_out);
  }
  return std::move(builder).finish();
}

// What a value does that makes it a conflict from the start.
std::string_view own_conflict(ir::Opcode opcode) {
  if (opcode == ir::Opcode::InsertElement) return "puts a pointer in one lane of a vector";
  if (opcode == ir::Opcode::ShuffleVector) return "rearranges lanes";
  if (opcode == ir::Opcode::ExtractElement) return "reads a lane that leads to no one scalar";
  if (opcode == ir::Opcode::GcRelocate) return "is the relocation of a derived pointer";
  return "is not of the same type as its input";
}

std::string reason_for(const ShownFunction& shown, const passes::LatticeStep& step) {
  const std::string name = shown.label(step.reference);
  const std::string cause = shown.label(step.cause);
  const bool is_own = step.cause == step.reference;
  if (step.level == steps::BaseLevel::Conflict) {
    if (is_own) {
      return fmt::format("{} {}, so no input's base can serve as its own.", name,
                         own_conflict(shown.rewrite.prepared[step.reference].opcode));
    }
    return fmt::format(
        "{} hears from {}, and no one value is the base of all that reaches it: a conflict.", name,
        cause);
  }
  if (step.base == step.reference)
    return "No offset reaches " + name + " here, so it is its own base.";
  return fmt::format("{} hears from {} that its base is {}.", name, cause, shown.label(step.base));
}

std::uint32_t column_of(steps::BaseLevel level) {
  switch (level) {
    case steps::BaseLevel::Unknown: return 0;
    case steps::BaseLevel::OneBase: return 1;
    case steps::BaseLevel::Conflict: return 2;
  }
  return no_index;
}

Walkthrough lattice(const ShownFunction& shown) {
  Builder builder(
      {.name = "bases",
       .title = "Base lattice",
       .stage = "bases",
       .idea = "Each reference starts unknown and listens to its inputs. It only ever "
               "moves right, so the search must end. A conflict gets a new base value.",
       .moves_along_rows = true,
       .excuse = excuse_of(shown, shown.rewrite.bases.empty()
                                      ? no_references
                                      : "The step that found the bases recorded no moves.")});
  if (shown.rewrite.lattice.empty()) return std::move(builder).finish();
  for (const char* level : {"Unknown", "One base", "Conflict"}) builder.add_column({level});
  constexpr std::uint32_t first_step = 0;
  constexpr std::uint32_t last_step = no_index;

  Table<ir::ValueId, std::uint32_t> rows(shown.function.values.size(), no_index);
  for (const passes::BaseAccount& account : shown.rewrite.bases) {
    const ir::ValueId value = account.reference;
    if (!shown.in_focus(value)) continue;
    rows[value] = builder.add_row(label_of(shown, value));
    builder.add(first_step, "Nothing is known",
                {rows[value], column_of(steps::BaseLevel::Unknown),
                 label_of(shown, "?", value, Look::Muted)});
    if (account.reason != passes::BaseReason::Added) continue;
    builder.add(
        last_step, "Add the missing bases",
        {rows[value], column_of(steps::BaseLevel::Conflict),
         label_of(shown, shown.name(account.base), account.base, Look::Added),
         fmt::format("The compiler adds {} beside {}, to do the same with the bases of its inputs.",
                     shown.name(account.base), shown.label(value))});
  }
  for (const passes::LatticeStep& step : shown.rewrite.lattice) {
    if (!step.reference.is_local() || !shown.in_focus(step.reference)) continue;
    if (step.level == steps::BaseLevel::Unknown) continue;
    const Label label = step.level == steps::BaseLevel::Conflict
                            ? label_of(shown, "conflict", step.reference, Look::Fault)
                            : label_of(shown, shown.name(step.base), step.base, Look::Base);
    builder.add(first_step + 1 + step.round, fmt::format("Round {}", step.round),
                {rows[step.reference], column_of(step.level), label, reason_for(shown, step)});
  }
  return std::move(builder).finish();
}

Walkthrough slots(const ShownFunction& shown, isel::SlotPolicy policy) {
  const isel::SlotsAccount& account = plan_of(shown, policy);
  const bool is_in_use = policy == shown.compiled.selection.policy;
  const auto [name, phrase] = term(policy);
  Builder builder(
      {.name = fmt::format("slots-{}", name),
       .title = fmt::format("Slots: {}", name),
       .stage = "slots",
       .idea = fmt::format("Each root waits out a safepoint in a slot. This policy{} uses {}. "
                           "{} marks a store, and {} a store that is saved.",
                           is_in_use ? ", the one in use," : "", phrase, store_made_mark,
                           store_saved_mark),
       .excuse = account.statepoints.empty() ? why_no_safepoints(shown)
                                             : "No value needs a slot at any safepoint."});
  std::vector<std::uint32_t> columns(account.slot_sizes.size());
  for (std::uint32_t slot = 0; slot < columns.size(); ++slot) {
    columns[slot] = builder.add_column({slot_name(shown, slot)});
  }
  for (const isel::SlotsAccount::Statepoint& statepoint : account.statepoints) {
    if (!shown.in_focus(statepoint.call)) continue;
    const std::uint32_t row = builder.add_row(call_label(shown, statepoint.call));
    for (const isel::PlacedValue& placed : statepoint.values) {
      if (placed.slot == no_index) continue;
      const std::string value = shown.label(placed.value, statepoint.call);
      const std::string text = fmt::format("{} {}", store_mark(placed), value);
      builder.add(
          row, shown.describe_call(statepoint.call),
          {row, columns[placed.slot], label_of(shown, text, placed.value, shown.look(placed.value)),
           fmt::format("{} {}.", value, explain(shown, placed))});
    }
  }
  return std::move(builder).finish();
}

}  // namespace

std::vector<Walkthrough> walkthroughs(const ShownFunction& shown) {
  std::vector<Walkthrough> all = {liveness(shown), lattice(shown)};
  for (const isel::SlotPolicy policy : isel::slot_policies.keys())
    all.push_back(slots(shown, policy));
  for (Walkthrough& walkthrough : all) append(walkthrough.idea, caveat(shown), " ");
  return all;
}

}  // namespace rootwalk::viz
