// TEMPORARY: see rows.h.
#include "course/rows.h"

namespace rootwalk::course {

void drill_previous_slot(const Drilling& drilling);
void drill_slot_assignment(const Drilling& drilling);
void drill_relocation_records(const Drilling& drilling);
void drill_register_roots(const Drilling& drilling);

void amend_machine(std::vector<Exercise>& all) {
  const auto only_drill = [&](std::string_view name, Drill drill) {
    Grading& grading = row(all, name).grading;
    grading = {.stage = grading.stage, .modes = grading.modes, .drill = drill};
  };
  only_drill("previous-slot", drill_previous_slot);
  only_drill("slot-assignment", drill_slot_assignment);
  only_drill("relocation-records", drill_relocation_records);
  row(all, "relocation-records").is_optional = true;

  const Step register_roots{
      "isel/steps/register_roots", "choose_register_roots",
      plant<&pipeline::Steps::selection, &isel::Steps::choose_register_roots>};
  const Mode two_registers{"--gc-registers=2", {.selection = {.gc_registers = 2}}};
  all.push_back(
      {"register-roots",
       "11-records",
       "Choose the roots that stay in registers",
       register_roots,
       {.stage = "relocations", .modes = {two_registers}, .drill = drill_register_roots}});
}

}  // namespace rootwalk::course
