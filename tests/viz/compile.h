// Compiles text as `show` and `viz` do, keeping every account.
#pragma once

#include <fmt/core.h>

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

// Each function keeps its argument in a new object, and passes that to the next. So every
// function's pointers reach every function's object.
inline std::string cycle_of_calls(int count) {
  std::string text = "declare ptr addrspace(1) @rw_alloc(i64, i64)\n";
  for (int i = 0; i < count; ++i) {
    text += fmt::format(R"(
      define internal void @f{}(ptr addrspace(1) %p) gc "statepoint-example" {{
        %new = call ptr addrspace(1) @rw_alloc(i64 1, i64 8)
        store ptr addrspace(1) %p, ptr addrspace(1) %new
        call void @f{}(ptr addrspace(1) %new)
        ret void
      }})",
                        i, (i + 1) % count);
  }
  return text;
}

inline std::vector<Focus> everything(const pipeline::Compilation& compilation) {
  return driver::find_foci(compilation, "", "");
}

}  // namespace rootwalk::viz
