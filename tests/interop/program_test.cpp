// With default settings, each program of programs/ prints its right answer or is stopped with a
// report, the same under `run` and as an executable. Its first comments say what to expect:
//
//   out: WORDS               all of stdout, with spaces for newlines
//   options: ...             for `run` and `build`
//   environment: NAME=VALUE  for the run
//   status: N                0 if left out
//   err: TEXT                part of stderr, which must be empty if there is no such line
//
// Those with threads are also run under stress, on each collector.
#include <gmock/gmock.h>

#include <algorithm>

#include "ir/prose.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

class ByDefault : public testing::TestWithParam<Path> {
 protected:
  Words said(const std::string& key) const {
    Words values;
    for (std::string_view line : split(text_, "\n")) {
      if (!line.starts_with("// " + key + ": ") && !line.starts_with("; " + key + ": ")) continue;
      values.emplace_back(line.substr(line.find(':') + 2));
    }
    return values;
  }

  Words options() const {
    Words words = {"--gc=statepoint-example", "-"};
    for (const std::string& line : said("options")) {
      for (const std::string_view word : split(line, " ")) words.emplace_back(word);
    }
    return words;
  }

  std::string module() const {
    if (GetParam().extension() == ".ll") return text_;
    return succeed(
        {{"clang-22", "-S", "-emit-llvm", "-I", project_path("runtime"), GetParam(), "-o", "-"}});
  }

  void check(Outcome outcome) const {
    std::ranges::replace(outcome.out, '\n', ' ');
    EXPECT_EQ(outcome.out, said("out").empty() ? "" : said("out")[0] + ' ');
    EXPECT_EQ(outcome.status, said("status").empty() ? 0 : std::stoi(said("status")[0]));
    EXPECT_EQ(outcome.err.empty(), said("err").empty()) << outcome.err;
    for (const std::string& part : said("err")) EXPECT_THAT(outcome.err, testing::HasSubstr(part));
  }

  const std::string text_ = read_file(GetParam());
};

TEST_P(ByDefault, UnderRun) {
  check(attempt(tool(Words{"run", "--verify"} + options(), module(), said("environment"))));
}

TEST_P(ByDefault, AsAnExecutable) {
  const TemporaryFolder folder;
  const Outcome built =
      attempt(tool(Words{"build", "-o", folder / "program"} + options(), module()));
  ASSERT_EQ(built.status, 0) << built.err;
  Outcome outcome = attempt({.words = {folder / "program"}, .environment = said("environment")});
  outcome.err = built.err + outcome.err;
  check(outcome);
}

class WithThreads : public ByDefault {};

TEST_P(WithThreads, UnderStress) {
  for (const char* collector : {"--collector=copying", "--collector=generational"}) {
    SCOPED_TRACE(collector);
    const Words words = {"run", "--gc-stress", "--gc-registers=4", "--verify", collector};
    check(attempt(tool(words + options(), module(), said("environment"))));
  }
}

std::vector<Path> programs(std::string_view prefix) {
  std::vector<Path> paths = files_in("tests/interop/programs", ".c");
  for (const Path& path : files_in("tests/interop/programs", ".ll")) paths.push_back(path);
  std::erase_if(paths, [&](const Path& path) { return !path.stem().string().starts_with(prefix); });
  return paths;
}

std::string name_of(const testing::TestParamInfo<Path>& info) { return info.param.stem(); }

INSTANTIATE_TEST_SUITE_P(, ByDefault, testing::ValuesIn(programs("")), name_of);
INSTANTIATE_TEST_SUITE_P(, WithThreads, testing::ValuesIn(programs("threads_")), name_of);

}  // namespace
}  // namespace rootwalk::test
