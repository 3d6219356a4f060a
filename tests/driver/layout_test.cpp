// The project's own shape: includes run one way, and the steps stand alone.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

struct Include {
  std::string file;    // Relative to the project's root.
  std::string header;  // With its opening quote or bracket.
};

std::vector<Include> includes_in(const std::string& folder) {
  std::vector<Include> includes;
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

// What the target says of its machine, as against how it selects and encodes.
const Words description = {"target/x64/registers.h", "target/x64/instructions.h",
                           "target/x64/frame.h", "target/x64/printer.h"};
const Words compiler =
    description + Words{"ir/", "runtime/", "passes/", "isel/", "regalloc/", "emit/", "verify/"};

const std::map<std::string, Words> may_include = {
    {"ir", {}},
    {"runtime", {}},
    {"course/random", {}},
    {"system", {"ir/"}},
    {"passes", {"ir/", "runtime/format/values.h"}},
    {"isel", {"ir/"}},
    {"regalloc", description + Words{"ir/"}},
    {"emit", {"ir/", "runtime/format/"}},
    {"target", {"ir/", "runtime/format/", "isel/", "emit/"}},
    {"target/ptx", {"ir/", "isel/"}},
    {"verify", description + Words{"ir/", "runtime/format/"}},
    {"simulator", {"ir/", "runtime/", "emit/", "target/"}},
    {"pipeline", compiler + Words{"target/", "simulator/"}},
    {"viz", compiler + Words{"pipeline/"}},
    {"course", compiler + Words{"pipeline/", "viz/", "system/"}},
    {"playground", compiler + Words{"pipeline/", "viz/", "system/", "course/", "driver/"}},
    {"driver",
     compiler + Words{"pipeline/", "viz/", "system/", "course/", "target/", "simulator/"}},
};

TEST(Layout, FoldersIncludeOnlyWhatTheTableAllows) {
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

// The *parts* of a folder are its subfolders and its files, with a header and its .cpp as one. This
// is the part that holds `file`, in the innermost folder that also holds `other`.
std::string part_holding(const std::string& file, const std::string& other) {
  const std::size_t shared = std::ranges::mismatch(file, other).in1 - file.begin();
  const std::size_t slash = file.find('/', shared);
  return file.substr(0, slash == file.npos ? file.rfind('.') : slash + 1);
}

TEST(Layout, ThePartsOfEachFolderIncludeEachOtherOneWay) {
  std::set<std::pair<std::string, std::string>> uses;
  for (const auto& entry : may_include) {
    for (const auto& [file, header] : includes_in(entry.first)) {
      if (header[0] != '"') continue;
      const std::string used = header.substr(1);
      // A .cpp may include any header beside it.
      if (file.ends_with(".cpp") && Path(file).parent_path() == Path(used).parent_path()) continue;
      uses.emplace(part_holding(file, used), part_holding(used, file));
    }
  }
  EXPECT_GT(uses.size(), 100);

  // A use is on no cycle if nothing uses its user, or if what it uses uses nothing.
  for (bool has_shrunk = true; has_shrunk;) {
    std::set<std::string> users, used;
    for (const auto& [from, to] : uses) {
      users.insert(from);
      used.insert(to);
    }
    has_shrunk = 0 < std::erase_if(uses, [&](const auto& use) {
                   return !used.contains(use.first) || !users.contains(use.second);
                 });
  }
  for (const auto& [from, to] : uses) ADD_FAILURE() << "in a cycle, " << from << " includes " << to;
}

// The stack map's plain data is part of the signatures of the steps that encode and decode it, and
// the encoder writes with `emit/bytes.h`, which aligns with `ir/bits.h`.
bool is_public(const std::string& path) {
  return path.ends_with(".h") &&
         (path.find("/steps/") != path.npos || path == "runtime/format/stack_map.h" ||
          path == "emit/bytes.h" || path == "ir/bits.h");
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
