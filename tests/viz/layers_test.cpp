// The parts of viz/ include one another in one direction only, as viz/stages.h lists them.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "tests/support/support.h"

namespace rootwalk::viz {
namespace {

constexpr std::string_view layers[] = {"text/",   "elf/",   "compilation.", "accounts/",
                                       "render/", "code/",  "views/",       "json/",
                                       "stages.", "story.", "run/",         "explorer/"};

// The path is from viz/.
const std::string_view* layer_of(std::string_view path) {
  return std::ranges::find_if(layers,
                              [&](std::string_view layer) { return path.starts_with(layer); });
}

TEST(Layers, BuildOnlyOnThoseBefore) {
  constexpr std::string_view include = "#include \"viz/";
  const test::Path viz = test::project_path("viz");
  std::size_t checked = 0;
  for (const test::Path& path : std::filesystem::recursive_directory_iterator(viz)) {
    if (path.extension() != ".h" && path.extension() != ".cpp") continue;
    const std::string_view* own = layer_of(path.lexically_relative(viz).string());
    ASSERT_NE(own, std::end(layers)) << path << " is in no layer";
    std::istringstream file(test::read_file(path));
    for (std::string line; std::getline(file, line);) {
      if (!line.starts_with(include)) continue;
      EXPECT_TRUE(layer_of(line.substr(include.size())) <= own) << path << ": " << line;
      ++checked;
    }
  }
  EXPECT_GT(checked, 100);
}

}  // namespace
}  // namespace rootwalk::viz
