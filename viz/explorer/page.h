// The explorer: one HTML file that holds every stage, every value's story and a recorded run.
//
// The page is its data, as JSON, and a script that shows it; see script/data.js for the one and
// script/main.js for the other. Like the rest of viz/, the script only shows what it is told.
// However large the input, the page keeps to a budget, and says what it left out.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "viz/run/recording.h"
#include "viz/stages.h"

namespace rootwalk::viz {

struct PageRequest {
  std::span<const Focus> foci;
  const Stage* stage = nullptr;  // If not null, no other stage is drawn; all still have their text.
  const Recording* recording = nullptr;  // Null if the program was not run.
  std::function<std::vector<std::string>(std::span<const std::string> graphs)> lay_out;  // As SVG.
};

std::string explorer_page(const Compilation& compilation, const PageRequest& request);

}  // namespace rootwalk::viz
