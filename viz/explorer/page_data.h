// All that the explorer shows, as one JSON document. script/types.js describes its members.
#pragma once

#include <string>

#include "pipeline/compilation.h"
#include "viz/explorer/request.h"

namespace rootwalk::viz {

std::string page_data(const pipeline::Compilation& compilation, const PageRequest& request);

}  // namespace rootwalk::viz
