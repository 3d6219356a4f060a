// The page's pictures: as many as its budget allows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "viz/explorer/request.h"

namespace rootwalk::viz {

// One stage of one function.
struct Album {
  struct Sheet {
    std::string svg;
    std::vector<std::string> notes;
  };
  std::vector<Sheet> sheets;     // The first pages.
  std::uint32_t page_count = 1;  // With those that were left out.
};

// For each focus, an album for each of `stages()`.
std::vector<std::vector<Album>> draw_albums(const pipeline::Compilation& compilation,
                                            const PageRequest& request);

}  // namespace rootwalk::viz
