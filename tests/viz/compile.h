// Compiles text as `show` and `viz` do, keeping every account.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/commands.h"
#include "pipeline/pipeline.h"
#include "tests/support/support.h"
#include "viz/stages.h"

namespace rootwalk::viz {

inline pipeline::Compilation compile(std::string text,
                                     const pipeline::CompileOptions& options = {}) {
  pipeline::Work work{.source = std::make_shared<const Source>("test.ll", std::move(text)),
                      .options = options,
                      .goal = {pipeline::Phase::Emit, pipeline::Keep::Everything}};
  pipeline::compile(work);
  return std::move(work.result);
}

inline std::string read(std::string_view path) { return test::read_file(test::project_path(path)); }
inline std::string cursor() { return read("tests/viz/cases/cursor.ll"); }

inline std::vector<Focus> everything(const pipeline::Compilation& compilation) {
  return driver::find_foci(compilation, "", "");
}

}  // namespace rootwalk::viz
