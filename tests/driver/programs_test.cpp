// The whole programs of tests/programs print what they should, however they are compiled, while
// every object moves. A program's first comments may say `; passes: ...` for passes that it needs,
// `; opt-22: ...` if LLVM's rewrite gets it wrong, and `; llc-22: ...` if LLVM's back end does.
#include <gmock/gmock.h>

#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

class Program : public testing::TestWithParam<Path> {
 protected:
  bool says(const std::string& key) const { return text_.find("; " + key + ": ") != text_.npos; }

  Words source() const {
    if (!says("passes")) return {GetParam()};
    return {GetParam(), "--passes=place-safepoints,rewrite-statepoints"};
  }

  const std::string text_ = read_file(GetParam());
  const std::string expected_ = read_file(Path(GetParam()).replace_extension(".out"));
  const TemporaryFolder scratch_;
  const std::string object_ = scratch_ / "program.o";
  const std::string executable_ = scratch_ / "program";
};

TEST_P(Program, RunsWithoutWarnings) {
  const Outcome outcome = attempt(tool(Words{"run"} + source()));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, expected_);
  EXPECT_EQ(outcome.err, "");
}

TEST_P(Program, RunsUnderStressInEveryMode) {
  for (const Words& mode : std::vector<Words>{
           {},
           {"-O"},
           {"--isel=fast"},
           {"--spill-slots=fresh"},
           {"--spill-slots=llvm"},
           {"--gc-registers=4"},
           {"--gc-registers=4", "--deopt-registers", "--landing-pad-registers"},
           {"--isel=fast", "--spill-slots=llvm", "--gc-registers=2"},
           {"--collector=generational"},
           {"--collector=generational", "-O", "--isel=fast", "--gc-registers=4"},
       }) {
    EXPECT_EQ(succeed(tool(Words{"run", "--gc-stress", "--verify"} + source() + mode)), expected_)
        << testing::PrintToString(mode);
  }
}

TEST_P(Program, LinksWithTheStrictestOptions) {
  succeed(tool(Words{"build", "-c", "-o", object_} + source()));
  succeed({{"c++", "-pie", "-Wl,-z,text,--gc-sections,--fatal-warnings", object_, ROOTWALK_RUNTIME,
            "-o", executable_}});
  EXPECT_EQ(succeed(stressed(executable_)), expected_);
}

// Our runtime takes LLVM's objects, and LLVM takes our IR.
TEST_P(Program, RunsWhenLlvmLowersIt) {
  if (says("llc-22")) GTEST_SKIP() << "llc can't lower this rightly, whoever rewrites it";
  std::vector<std::string> rewritten = {succeed(tool(Words{"opt"} + source()))};
  if (!says("opt-22")) {
    const std::string polls = says("passes") ? "function(place-safepoints)," : "";
    rewritten.push_back(
        succeed({{"opt-22", "-S", "-passes=" + polls + "rewrite-statepoints-for-gc", GetParam()}}));
  }
  for (const std::string& text : rewritten) {
    succeed({{"llc-22", "-O2", "-relocation-model=pic", "-filetype=obj", "-o", object_}, text});
    succeed(tool({"build", object_, "-o", executable_}));
    EXPECT_EQ(succeed(stressed(executable_)), expected_);
  }
}

INSTANTIATE_TEST_SUITE_P(, Program, testing::ValuesIn(files_in("tests/programs", ".ll")),
                         [](const auto& info) { return info.param.stem().string(); });

TEST(Programs, StopOnAStalePointerWithoutTheRewrite) {
  for (const std::string name : {"avlmap", "bintrees", "closures", "cursors", "mergesort"}) {
    const std::string source = project_path("tests/programs/" + name + ".ll");
    const Outcome outcome = attempt(tool({"run", source, "--passes=none", "--gc-stress"}));
    EXPECT_EQ(outcome.status, 3) << name;
    EXPECT_THAT(outcome.err, testing::HasSubstr("stale"));
    EXPECT_THAT(outcome.err, testing::ContainsRegex(name + "\\.ll:[0-9]+"));
  }
}

}  // namespace
}  // namespace rootwalk::test
