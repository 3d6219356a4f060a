// The drill of `previous-slot`. It asks about each need as the pool would, with the choices of the
// earlier statepoints made and those of the others not.
//
// To know the answer it doesn't search as the step does. It lists all that the value could be a
// copy of, its *sources*, and the value is in a slot if they all are in that one.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "course/drills/machine/drills.h"
#include "course/drills/machine/slot_examples.h"
#include "ir/prose.h"
#include "viz/render.h"

namespace rootwalk::course {
namespace {

class SlotSearch {
 public:
  SlotSearch(const SlotExample& example, std::span<const steps::SlotChoice> choices,
             std::uint32_t value)
      : example_(example), problem_(example.problem()), choices_(choices), reached_{{value, 1}} {
    for (std::size_t next = 0; next < reached_.size(); ++next) {
      const Reached from = reached_[next];
      for (const std::uint32_t input : copied_by(from.value)) {
        if (std::ranges::count(reached_, input, &Reached::value) > 0) continue;
        reached_.push_back({input, from.depth + 1});
      }
    }
  }

  // No search can see all the sources with less.
  unsigned least_depth() const { return reached_.back().depth; }

  void try_step(const Drilling& drilling, unsigned depth) const {
    const std::uint32_t value = reached_.front().value;
    drilling.show(describe(depth, no_index));
    const std::uint32_t given =
        drilling.yours.selection.find_previous_slot(problem_, choices_, value, depth);

    if (given == steps::no_slot) {
      // Round a loop of phis every search runs out of depth, and may give up.
      const std::uint32_t slot = slot_of(*std::ranges::find_if(
          reached_, [&](Reached one) { return copied_by(one.value).empty(); }));
      if (slot == steps::no_slot || source_outside(slot) || !ends_within(value, depth)) return;
      drilling.show(describe(depth, value));
      fail_at({}, "value {} is in slot {} already, but your step says no_slot", value, slot);
    }
    if (const Reached* source = source_outside(given)) {
      drilling.show(describe(depth, source->value));
      const std::string path = source->value == value ? "" : ", from which it may come,";
      fail_at({}, "your step says that value {} is in slot {}, but value {}{} is in {}", value,
              given, source->value, path, name_of_slot(slot_of(*source)));
    }
    if (least_depth() > depth + 1) {
      drilling.show(describe(depth, reached_.back().value));
      fail_at({}, "value {} is {} deep, so with a depth of {} your step should have given up",
              reached_.back().value, least_depth(), depth);
    }
  }

 private:
  using Kind = steps::SlotValue::Kind;
  struct Reached {
    std::uint32_t value = 0;
    unsigned depth = 0;  // By the shortest path.
  };

  // Empty for a source. A relocate is one: the statepoint changed its input, and may have moved it.
  std::span<const std::uint32_t> copied_by(std::uint32_t value) const {
    if (problem_.values[value].kind == Kind::Relocate) return {};
    return problem_.inputs_of(value);
  }

  std::uint32_t slot_of(Reached source) const {
    const std::uint32_t need = problem_.values[source.value].need;
    return need == steps::no_need ? steps::no_slot : choices_[need].slot;
  }

  const Reached* source_outside(std::uint32_t slot) const {
    for (const Reached& one : reached_) {
      if (copied_by(one.value).empty() && slot_of(one) != slot) return &one;
    }
    return nullptr;
  }

  bool ends_within(std::uint32_t value, unsigned depth) const {
    return depth > 0 && std::ranges::all_of(copied_by(value), [&](std::uint32_t input) {
             return ends_within(input, depth - 1);
           });
  }

  static std::string name_of_slot(std::uint32_t slot) {
    return slot == steps::no_slot ? "no slot" : fmt::format("slot {}", slot);
  }

  std::string meaning_of(Reached one) const {
    const steps::SlotValue& info = problem_.values[one.value];
    const std::string inputs = comma_separated(
        problem_.inputs_of(one.value), [](std::uint32_t input) { return std::to_string(input); });
    switch (info.kind) {
      case Kind::Other: return "Other";
      case Kind::Bitcast: return "Bitcast of " + inputs;
      case Kind::Phi: return "Phi of " + inputs;
      case Kind::Relocate: break;
    }
    if (info.need == steps::no_need) return fmt::format("Relocate of {}, with no_need", inputs);
    return fmt::format("Relocate of {}, with need {}, which has {}", inputs, info.need,
                       slot_of(one) == steps::no_slot ? "no_slot yet" : name_of_slot(slot_of(one)));
  }

  // Shows only the values that the search can reach.
  Example describe(unsigned depth, std::uint32_t at_fault) const {
    Example shown{fmt::format("looking for the slot of value {}, with a depth of {} ({})",
                              reached_.front().value, depth, example_.what)};
    std::string graph;
    for (const Reached& one : reached_) {
      const std::string line = fmt::format("value {}: {}", one.value, meaning_of(one));
      shown.input += line + '\n';
      const bool is_fault = one.value == at_fault;
      const viz::Style& style = viz::style_of(is_fault ? viz::Look::Fault : viz::Look::Plain);
      graph += fmt::format("  {} [fillcolor=\"{}\" label=<{} {}>]\n", one.value, style.fill,
                           viz::escaped(line), style.mark);
      for (const std::uint32_t input : copied_by(one.value)) {
        graph += fmt::format("  {} -> {}\n", one.value, input);
      }
    }
    shown.dot = fmt::format(R"(digraph drill {{
  graph [pad=0.2 fontname=Helvetica fontsize=12 labelloc=t label="Each arrow leads to an input"]
  node [shape=box style=filled fontname=Courier fontsize=10]
{}}}
)",
                            graph);
    return shown;
  }

  const SlotExample& example_;
  steps::SlotProblem problem_;
  std::span<const steps::SlotChoice> choices_;
  std::vector<Reached> reached_;  // The value itself, and then the others from the nearest on.
};

}  // namespace

void drill_previous_slot(const Drilling& drilling) {
  for (const SlotExample& example : slot_examples(drilling.seed)) {
    const steps::SlotProblem problem = example.problem();
    const steps::SlotAssignment pooled =
        steps::assign_pooled_slots(problem, steps::find_previous_slot);
    std::vector<steps::SlotChoice> choices(problem.needs.size());
    for (std::uint32_t statepoint = 0; statepoint < problem.statepoint_count(); ++statepoint) {
      const std::uint32_t first = problem.first_need[statepoint];
      const std::uint32_t last = problem.first_need[statepoint + 1];
      for (std::uint32_t need = first; need < last; ++need) {
        const SlotSearch search(example, choices, problem.needs[need]);
        search.try_step(drilling, steps::previous_slot_depth);
        // Few functions are deep enough to test that limit, so try closer ones too.
        if (search.least_depth() > 1) search.try_step(drilling, search.least_depth());
        if (search.least_depth() > 2) search.try_step(drilling, search.least_depth() - 2);
      }
      for (std::uint32_t need = first; need < last; ++need) choices[need] = pooled.choices[need];
    }
  }
}

}  // namespace rootwalk::course
