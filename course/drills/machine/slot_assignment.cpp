// The drill of `slot-assignment`. It checks the rules in isel/steps/slot_assignment.h one by one,
// so an answer may number its slots as it likes, and may let needs without a home take turns in
// one.
#include <fmt/core.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "course/drills/chart.h"
#include "course/drills/machine/drills.h"
#include "course/drills/machine/slot_examples.h"
#include "ir/prose.h"

namespace rootwalk::course {
namespace {

class HomesTrial {
 public:
  HomesTrial(const Drilling& drilling, const SlotExample& example)
      : drilling_(drilling), example_(example) {
    for (std::uint32_t number = 1; number < example.first_need.size(); ++number) {
      statepoint_of_.resize(example.first_need[number], number - 1);
    }
  }

  void run() {
    show(no_index, no_index);
    answer_ = drilling_.yours.selection.assign_home_slots(example_.problem());
    if (answer_.choices.size() != need_count()) {
      fail_at({}, "`choices` has {} entries, and must have one for each need, which makes {}",
              answer_.choices.size(), need_count());
    }
    for (std::uint32_t need = 0; need < need_count(); ++need) {
      check_alone(need);
      for (std::uint32_t earlier = 0; earlier < need; ++earlier) check_pair(earlier, need);
    }
    check_totals();
  }

 private:
  std::uint32_t need_count() const { return example_.needs.size(); }
  const steps::SlotValue& value_of(std::uint32_t need) const {
    return example_.values[example_.needs[need]];
  }

  void check_alone(std::uint32_t need) const {
    const steps::SlotChoice& choice = answer_.choices[need];
    const steps::SlotValue& value = value_of(need);
    if (choice.slot >= answer_.slot_sizes.size()) {
      refuse(need, "names a slot that `add_slot` never made");
    }
    if (answer_.slot_sizes[choice.slot] < value.size) {
      refuse(need, fmt::format("puts a value of {} bytes in a slot of {}", value.size,
                               answer_.slot_sizes[choice.slot]));
    }
    if (choice.is_home && !value.may_have_home) {
      refuse(need, "gives a home to a value without `may_have_home`");
    }
    if (!choice.is_home && value.may_have_home) {
      refuse(need, "doesn't have `is_home`, though its family may have a home");
    }
    if (!choice.is_home && !choice.is_stored) {
      refuse(need, "leaves out the store, but only a home is kept up to date on every path");
    }
  }

  void check_pair(std::uint32_t earlier, std::uint32_t need) const {
    const steps::SlotChoice& one = answer_.choices[earlier];
    const steps::SlotChoice& other = answer_.choices[need];
    const std::uint32_t family = value_of(need).family;
    if (other.is_home && value_of(earlier).family == family) {
      if (one.slot != other.slot) {
        refuse(earlier, need, fmt::format("give family {} two homes", family));
      }
      if (one.is_stored && other.is_stored) {
        refuse(earlier, need, fmt::format("both store family {}, and once will do", family));
      }
    } else if (one.slot == other.slot) {
      if (statepoint_of_[earlier] == statepoint_of_[need]) {
        refuse(earlier, need, fmt::format("put two values in slot {} at one statepoint", one.slot));
      }
      if (one.is_home || other.is_home) {
        refuse(earlier, need,
               fmt::format("share slot {}, which is the home of family {}. A home is stored only "
                           "once, so nothing else may ever be put there",
                           one.slot, one.is_home ? value_of(earlier).family : family));
      }
    }
  }

  void check_totals() const {
    std::map<std::uint32_t, bool> is_stored;  // For each family with a home.
    std::size_t homeless = 0;
    for (std::uint32_t need = 0; need < need_count(); ++need) {
      if (value_of(need).may_have_home) {
        is_stored[value_of(need).family] |= answer_.choices[need].is_stored;
      } else {
        ++homeless;
      }
    }
    for (std::uint32_t need = 0; need < need_count(); ++need) {
      if (!value_of(need).may_have_home || is_stored[value_of(need).family]) continue;
      refuse(need, "expects its value in the home, but no need of that family has `is_stored`");
    }
    const std::size_t enough = is_stored.size() + homeless;
    if (answer_.slot_sizes.size() <= enough) return;
    show(no_index, no_index);
    fail_at({}, "your step makes {}, where {} will do", counted(answer_.slot_sizes.size(), "slot"),
            enough);
  }

  [[noreturn]] void refuse(std::uint32_t need, std::string_view fault) const {
    show(need, need);
    fail_at({}, "choices[{}] {}", need, fault);
  }
  [[noreturn]] void refuse(std::uint32_t earlier, std::uint32_t need,
                           std::string_view fault) const {
    show(earlier, need);
    fail_at({}, "choices[{}] and choices[{}] {}", earlier, need, fault);
  }

  // A row for each need, with the step's choice once there is one. Marks these two, which are
  // shown even if the list is cut short.
  void show(std::uint32_t one, std::uint32_t other) const {
    constexpr std::uint32_t most_rows = 12;
    const auto number = [](std::uint32_t value) { return viz::Piece{std::to_string(value)}; };
    Chart chart{{{"need"}, {"statepoint"}, {"value"}, {"size"}, {"family"}, {"may_have_home"}}};
    if (!answer_.choices.empty()) chart.front().push_back({"your choice"});
    for (std::uint32_t need = 0; need < need_count(); ++need) {
      if (need >= most_rows && need != one && need != other) continue;
      const steps::SlotValue& value = value_of(need);
      chart.push_back({number(need),
                       number(statepoint_of_[need]),
                       number(example_.needs[need]),
                       number(value.size),
                       number(value.family),
                       {value.may_have_home ? "yes" : "no"}});
      if (answer_.choices.empty()) continue;
      const steps::SlotChoice& choice = answer_.choices[need];
      std::string text =
          choice.slot == steps::no_slot ? "no_slot" : fmt::format("slot {}", choice.slot);
      append(text, choice.is_home ? "is_home" : "");
      append(text, choice.is_stored ? "is_stored" : "");
      chart.back().push_back(
          {text, need == one || need == other ? viz::Look::Fault : viz::Look::Plain});
    }
    const std::size_t left_out = need_count() + 1 - chart.size();
    drilling_.show({"assigning slots for " + example_.what,
                    list_chart(chart) + (left_out == 0 ? "" : fmt::format("and {} more", left_out)),
                    draw_chart("The needs of " + example_.what, chart)});
  }

  const Drilling& drilling_;
  const SlotExample& example_;
  std::vector<std::uint32_t> statepoint_of_;  // For each need.
  steps::SlotAssignment answer_;
};

}  // namespace

void drill_slot_assignment(const Drilling& drilling) {
  for (const SlotExample& example : slot_examples(drilling.seed)) {
    HomesTrial(drilling, example).run();
  }
}

}  // namespace rootwalk::course
