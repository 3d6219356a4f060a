// The drill of `relocation-records`. The step has only six inputs, since a fixed value is never in
// a register, so they are all here.
#include <algorithm>
#include <string>
#include <string_view>

#include "course/drills/chart.h"
#include "course/drills/machine/drills.h"
#include "ir/prose.h"
#include "viz/words.h"

namespace rootwalk::course {

void drill_relocation_records(const Drilling& drilling) {
  using enum steps::RecordKind;
  struct Case {
    steps::RelocatedValue value;
    steps::RecordKind right;
    std::string_view why;
  };
  constexpr Case cases[] = {
      {{false, false, true}, SpillSlot, "the value was given a slot"},
      {{false, false, false}, SpillSlot, "the value was given a slot"},
      {{true, false, true}, NoRelocation, "the collector can't change the value"},
      {{true, false, false}, NoRelocation, "the collector can't change the value"},
      {{false, true, true}, NodeResult, "it is in a register, and read in the same block"},
      {{false, true, false}, VirtualRegister, "it is in a register, and read in another block"},
  };
  for (const auto& [value, right, why] : cases) {
    const auto flag = [](bool is_set) { return viz::Piece{is_set ? "true" : "false"}; };
    Chart chart{
        {{"is_fixed"}, {"is_in_register"}, {"is_read_in_same_block"}},
        {flag(value.is_fixed), flag(value.is_in_register), flag(value.is_read_in_same_block)}};
    const auto show = [&] {
      drilling.show({"choosing the record of a relocated value", list_chart(chart),
                     draw_chart("A relocated value", chart)});
    };
    show();
    const steps::RecordKind given = drilling.yours.selection.choose_relocation_record(value);
    if (given == right) continue;
    const bool is_kind = std::ranges::count(cases, given, &Case::right) > 0;
    const std::string name(is_kind ? viz::term(given).name : "no RecordKind");
    chart[0].push_back({"your record"});
    chart[1].push_back({name, viz::Look::Fault});
    show();
    fail_at({}, "your record is '{}', but {}", name, why);
  }
}

}  // namespace rootwalk::course
