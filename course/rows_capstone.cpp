// TEMPORARY: see rows.h.
#include "course/drills/sprig/drill.h"
#include "course/rows.h"
namespace rootwalk::course {
void amend_capstone(std::vector<Exercise>& all) {
  constexpr Step front_end{"course/steps/front_end", "generate_ir"};
  all.push_back({"front-end", "16-your-language", "Generate IR for a tiny functional language",
                 front_end, {.stage = "ir", .modes = {}, .drill = drill_front_end}});
}
}
