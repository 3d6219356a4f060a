// Code as its control flow graph: drawn as a box for each block, or listed block by block.
#pragma once

#include <vector>

#include "viz/code/code_block.h"
#include "viz/render/drawing.h"
#include "viz/render/listing.h"

namespace rootwalk::viz {

// `header` goes above the entry block.
void draw_flow_graph(const ShownFunction& shown, const std::vector<CodeBlock>& blocks,
                     Drawing& drawing, const CodeLine* header = nullptr);

void list_code(const std::vector<CodeBlock>& blocks, Listing& listing);

}  // namespace rootwalk::viz
