// Each stage's picture and its text. The table in viz/stages.cpp is their only caller.
//
// The views are many and their signatures alike, so they share this header. Each file of this
// folder opens by saying which it has.
#pragma once

#include "viz/accounts/shown_function.h"
#include "viz/render/drawing.h"
#include "viz/render/listing.h"

namespace rootwalk::viz {

using Draw = void(const ShownFunction&, Drawing&);
using List = void(const ShownFunction&, Listing&);

Draw draw_ir, draw_liveness, draw_bases, draw_rewritten, draw_dag, draw_selected, draw_slots,
    draw_relocations, draw_machine, draw_intervals, draw_frame, draw_stack_map, draw_calls;

List list_ir, list_liveness, list_bases, list_rewritten, list_dag, list_selected, list_slots,
    list_relocations, list_machine, list_intervals, list_frame, list_stack_map, list_calls,
    list_assembly;

}  // namespace rootwalk::viz
