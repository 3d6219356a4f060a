// TEMPORARY: see rows.h. For example: row(all, "bases").grading.drill = drill_bases; all.push_back({...});
#include "course/rows.h"
namespace rootwalk::course {
void amend_runtime([[maybe_unused]] std::vector<Exercise>& all) {}
}
