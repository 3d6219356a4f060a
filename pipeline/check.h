// `rootwalk check`: the warnings alone, for a module that may never be compiled here.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ir/input.h"
#include "pipeline/pipeline.h"

namespace rootwalk::pipeline {

struct Findings {
  Diagnostics messages;  // In the order of the source. If the input is bad, its error.
  std::vector<ir::Skipped> skipped;
  std::uint32_t functions_checked = 0;
};

Findings check(std::shared_ptr<const Source> source, const CompileOptions& options);

}  // namespace rootwalk::pipeline
