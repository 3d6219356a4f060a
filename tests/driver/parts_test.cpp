// The parts of the driver whose promises a command's output doesn't show.
#include <gmock/gmock.h>

#include <memory>

#include "pipeline/pipeline.h"
#include "system/messages.h"
#include "tests/support/support.h"
#include "viz/stages.h"

namespace rootwalk::test {
namespace {

TEST(Pipeline, AnalysesCallsOnlyForTheStageThatShowsThem) {
  const Path list = project_path("tutorials/examples/list.ll");
  for (const viz::Stage& stage : viz::stages()) {
    pipeline::Work work{.source = std::make_shared<const Source>(list, read_file(list)),
                        .goal = viz::goal_for(stage)};
    pipeline::compile(work);
    EXPECT_EQ(work.result.calls.has_value(), stage.name == "calls") << stage.name;
  }
}

TEST(Process, IsEndedAtItsTimeLimit) {
  EXPECT_TRUE(system::run_process({.words = {"sleep", "100"}, .time_limit = 0}).value().timed_out);
}

TEST(Process, TakesWordsLiterallyAndMuchInput) {
  EXPECT_EQ(succeed({{"echo", "$HOME; *"}}), "$HOME; *\n");
  const std::string much(1 << 20, 'x');
  EXPECT_TRUE(succeed({{"cat"}, much}) == much);
}

TEST(NearMatches, AreTheClosestOrElseAll) {
  EXPECT_EQ(system::no_such("block", "lop", {"entry", "loop", "loop2"}),
            "there is no block 'lop'; did you mean 'loop'?");
  EXPECT_EQ(system::no_such("block", "zzz", {"entry", "loop"}),
            "there is no block 'zzz'; choose from 'entry', 'loop'");
}

}  // namespace
}  // namespace rootwalk::test
