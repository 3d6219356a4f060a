// The third part of the `calls` stage: what was asked about memory, and the provider that settled
// each query.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "viz/accounts/calls_in_focus.h"
#include "viz/render/drawing.h"
#include "viz/render/listing.h"

namespace rootwalk::viz {

// One line of the table of queries.
struct QueryLine {
  ir::ValueId instruction;
  bool is_heading = false;  // The load or call that the next lines are about.
  std::string answer;
};

std::vector<QueryLine> query_lines(const CallsInFocus& calls);

void draw_queries(const ShownFunction& shown, const CallsInFocus& calls,
                  std::span<const QueryLine> lines, Drawing& drawing);
void list_queries(const ShownFunction& shown, const CallsInFocus& calls, Listing& listing);

}  // namespace rootwalk::viz
