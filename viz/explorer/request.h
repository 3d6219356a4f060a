// What an explorer page is to hold.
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

}  // namespace rootwalk::viz
