// The `machine` stage: the instructions as they were selected, on virtual registers.

#include <fmt/core.h>

#include "viz/code/flow_graph.h"
#include "viz/code/machine_code.h"
#include "viz/views/views.h"

namespace rootwalk::viz {

void draw_machine(const ShownFunction& shown, Drawing& drawing) {
  draw_flow_graph(shown, machine_blocks(shown, shown.compiled.selected), drawing);
}

void list_machine(const ShownFunction& shown, Listing& listing) {
  list_code(machine_blocks(shown, shown.compiled.selected), listing);
  for (const isel::TailCallAccount& tail : shown.compiled.selection.tail_calls) {
    if (!shown.in_focus(tail.call)) continue;
    listing.add(fmt::format("; the call of {} is {} tail call: {}", shown.describe_call(tail.call),
                            tail.is_tail_call ? "a" : "no", tail.reason),
                {tail.call});
  }
}

}  // namespace rootwalk::viz
