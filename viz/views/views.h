// Each stage's picture, text and JSON. The table in viz/stages.cpp is their only caller.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "viz/drawing.h"
#include "viz/listing.h"
#include "viz/subject.h"

namespace rootwalk::viz {

using Draw = void(const Subject&, Drawing&);
using List = void(const Subject&, Listing&);
using Write = void(const Subject&, nlohmann::ordered_json&);

Draw draw_ir, draw_calls, draw_liveness, draw_bases, draw_rewritten, draw_dag, draw_selected,
    draw_slots, draw_relocations, draw_machine, draw_intervals, draw_frame, draw_stack_map;

List list_ir, list_calls, list_liveness, list_bases, list_rewritten, list_dag, list_selected,
    list_slots, list_relocations, list_machine, list_intervals, list_frame, list_stack_map,
    list_assembly;

Write write_ir, write_calls, write_liveness, write_bases, write_rewritten, write_dag,
    write_selected, write_slots, write_relocations, write_machine, write_intervals, write_frame,
    write_stack_map, write_assembly;

}  // namespace rootwalk::viz
