// The explorer: one HTML file that holds every stage, every value's story and a recorded run.
//
// The page is its data, as JSON, and a script that shows it; see script/types.js for the one and
// script/main.js for the other. The script decides nothing about the program either. However large
// the input, the page keeps to a budget, and says what it left out.
#pragma once

#include <string>

#include "pipeline/compilation.h"
#include "viz/explorer/request.h"

namespace rootwalk::viz {

std::string explorer_page(const pipeline::Compilation& compilation, const PageRequest& request);

}  // namespace rootwalk::viz
