// The project's own shape: includes run one way, and the steps stand alone.
#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "tests/driver/tool.h"

namespace rootwalk::test {
namespace {

struct Include {
  std::string file;    // Relative to the project's root.
  std::string header;  // With its opening quote or bracket.
};

std::vector<Include> includes_in(const std::string& folder) {
  std::vector<Include> includes;
  if (!exists(project_path(folder))) return includes;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(project_path(folder))) {
    const Path& path = entry.path();
    if (path.extension() != ".h" && path.extension() != ".cpp") continue;
    const std::string file = folder / path.lexically_relative(project_path(folder));
    std::istringstream lines(read_file(path));
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("#include ")) continue;
      includes.push_back({file, line.substr(9, line.find_first_of("\">", 10) - 9)});
    }
  }
  return includes;
}

const std::map<std::string, Words> may_include = {
    {"ir", {}},
    {"runtime", {}},
    {"random", {}},
    {"passes", {"ir/"}},
    {"isel", {"ir/"}},
    {"regalloc", {"ir/"}},
    {"emit", {"ir/", "runtime/format/"}},
    {"verify", {"ir/", "runtime/format/"}},
    {"viz", {"ir/", "runtime/", "passes/", "isel/", "regalloc/", "emit/", "verify/"}},
};

TEST(Layout, IncludesRunOneWay) {
  std::size_t checked = 0;
  for (const auto& [folder, others] : may_include) {
    for (const auto& [file, header] : includes_in(folder)) {
      if (header[0] != '"') continue;
      bool is_allowed = false;
      for (const std::string& other : others + Words{folder + '/'}) {
        is_allowed |= header.starts_with('"' + other);
      }
      EXPECT_TRUE(is_allowed) << file << " includes " << header;
      ++checked;
    }
  }
  EXPECT_GT(checked, 100);
}

// The parts of driver/, each of which may include only itself and those before it. "" stands for
// the pipeline, which is the files at the top.
const Words driver_layers = {"text",          "system", "",         "run", "learn/course",
                             "learn/grading", "learn",  "commands", "cli"};

std::size_t layer_of(const Path& file) {
  const Path folder = file.lexically_relative("driver").parent_path();
  return std::ranges::find(driver_layers, folder.string()) - driver_layers.begin();
}

TEST(Layout, TheDriversIncludesRunOneWay) {
  std::size_t checked = 0;
  for (const auto& [file, header] : includes_in("driver")) {
    if (!header.starts_with("\"driver/") || file == "driver/main.cpp") continue;
    EXPECT_LT(layer_of(file), driver_layers.size()) << file << " is in no layer";
    EXPECT_LE(layer_of(header.substr(1)), layer_of(file)) << file << " includes " << header;
    ++checked;
  }
  EXPECT_GT(checked, 100);
}

// The stack map's plain data is part of the signatures of the steps that encode and decode it.
bool is_public(const std::string& path) {
  return path.ends_with(".h") &&
         (path.find("/steps/") != path.npos || path == "runtime/format/stack_map.h");
}

TEST(Layout, StepHeadersNeedOnlyTheStandardLibrary) {
  std::set<std::string> checked;
  for (const auto& entry : may_include) {
    for (const auto& [file, header] : includes_in(entry.first)) {
      if (!is_public(file)) continue;
      const bool is_standard = header[0] == '<' && header.find_first_of("./") == header.npos;
      EXPECT_TRUE(is_standard || is_public(header.substr(1))) << file << " includes " << header;
      checked.insert(file);
    }
  }
  EXPECT_GT(checked.size(), 10);
}

}  // namespace
}  // namespace rootwalk::test
