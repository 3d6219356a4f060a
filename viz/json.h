// Each stage's account as JSON. A writer adds the stage's members to the object of one function.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "viz/shown_function.h"

namespace rootwalk::viz {

using Write = void(const ShownFunction&, nlohmann::ordered_json&);

Write write_ir, write_liveness, write_bases, write_rewritten, write_dag, write_selected,
    write_slots, write_relocations, write_machine, write_intervals, write_frame, write_stack_map,
    write_calls, write_assembly;

}  // namespace rootwalk::viz
