// The explorer: one HTML file that holds every stage, every value's story and a recorded run.
//
// The page is its data, as JSON, and a script that shows it; see script/types.js for the one and
// script/main.js for the other. The script decides nothing about the program either. However large
// the input, the page keeps to a budget, and says what it left out.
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
  const Recording* recording = nullptr;
  std::function<std::vector<std::string>(std::span<const std::string> graphs)> lay_out;  // As SVG.
};

std::string explorer_page(const Compilation& compilation, const PageRequest& request);

}  // namespace rootwalk::viz
