// `--step FILE` puts a learner's step into the pipeline, for any program.
#include "tests/exercises/learn_fixture.h"

namespace rootwalk::test {
namespace {

using testing::AllOf, testing::HasSubstr;

class OwnStep : public Learn {
 protected:
  Outcome with_step(const Words& words, std::string_view text) {
    write_file(file_, text);
    return attempt(tool(words + Words{list_, "--step", file_}));
  }

  static std::string liveness(std::string_view body) {
    return "#include \"passes/steps/liveness.h\"\n#include <cstdlib>\n"
           "void rootwalk::steps::find_liveness(const Flow&, Liveness&) {" +
           std::string(body) + "}\n";
  }

  const std::string file_ = scratch_ / "my step.cpp";
  const std::string list_ = project_path("tutorials/examples/list.ll");
};

TEST_F(OwnStep, ARightOneChangesNothing) {
  const Outcome outcome = with_step({"run", "--gc-stress"}, "\xEF\xBB\xBF" + solution("bases"));
  EXPECT_EQ(outcome.out, succeed(tool({"run", list_})));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(OwnStep, AWrongOneIsShownAndDoesHarm) {
  EXPECT_NE(with_step({"show", "--stage=liveness"}, liveness("")).out,
            succeed(tool({"show", "--stage=liveness", list_})));
  const Outcome outcome = with_step({"run", "--gc-stress"}, liveness(""));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("stale"), HasSubstr("the root checker finds")));
}

TEST_F(OwnStep, OneOfTheRuntimeIsCalled) {
  const Outcome outcome = with_step({"run", "--gc-stress"}, R"(#include <cstdlib>
void rootwalk::steps::update_roots(std::span<const RootPair>, MoveObject) { std::_Exit(42); })");
  EXPECT_EQ(outcome.status, 42);
}

TEST_F(OwnStep, OneForBarriersRunsOnTheGenerationalCollector) {
  const Outcome outcome = with_step({"run", "--gc-stress", "--gc-log"}, solution("barriers"));
  EXPECT_EQ(outcome.out, succeed(tool({"run", list_})));
  EXPECT_THAT(outcome.err, HasSubstr("minor"));
}

TEST_F(OwnStep, ACollectorThatLeavesAFieldBehindIsShownAndSuspected) {
  const std::string step = solution("copy-scan", R"(
- heap.set_field(copy, i, move_field(heap, copy.words[i]));
+ move_field(heap, copy.words[i]);)");
  EXPECT_THAT(with_step({"run", "--gc-stress"}, step).err, HasSubstr("this run had " + file_));
  const std::string picture = scratch_ / "heap.dot";
  succeed(tool({"viz", project_path("tutorials/examples/ring.ll"), "--stage=heap", "--collection=4",
                "--step", file_, "-o", picture}));
  EXPECT_THAT(read_file(picture), HasSubstr(", stale"));
}

TEST_F(OwnStep, ABrokenOneIsNamed) {
  const Words explain{"explain", "--value=best"};
  EXPECT_THAT(with_step(explain, liveness("std::abort();")).err,
              HasSubstr("crashed (Aborted) with " + file_));
  EXPECT_THAT(with_step(explain, liveness("nonsense")).err, HasSubstr(file_ + ":3:"));
  EXPECT_THAT(with_step(explain, "// find_bases\n").err, HasSubstr("defines no step"));
  EXPECT_THAT(with_step({"show", "--stage=ir", "-o", file_}, "keep").err, HasSubstr("overwrit"));
  EXPECT_EQ(read_file(file_), "keep");
}

}  // namespace
}  // namespace rootwalk::test
