// The runtime's steps in other/ are not like ours, and must serve in all that the runtime does.
#include <gmock/gmock.h>

#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::AllOf, testing::HasSubstr;

Words run_on_other(const std::string& example, const std::string& exercise) {
  return {"run", project_path("tutorials/examples/" + example), "--step",
          project_path("tests/exercises/other/" + exercise + ".cpp")};
}

TEST(RuntimeSteps, OthersServeGenerationsAndPins) {
  const Outcome outcome = attempt(
      tool(run_on_other("pin.c", "copy-scan") + Words{"--collector=generational", "--gc-log"}));
  EXPECT_EQ(outcome.out, "42\n");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("is pinned"), HasSubstr("object #1: 0x")));
}

TEST(RuntimeSteps, OthersServeInTheSimulator) {
  const Words options = {"--simulate", "--gc-stress", "--gc-registers=4"};
  const Words both = run_on_other("cursor.ll", "copy-scan") +
                     Words{"--step", project_path("tests/exercises/other/walk-stack.cpp")};
  EXPECT_EQ(succeed(tool(both + options)), "30\n20\n");
}

TEST(RuntimeSteps, AnotherProtocolStopsRealThreads) {
  const Outcome outcome =
      attempt(tool(run_on_other("handshake.c", "stop-thread") + Words{"--gc-log"}));
  EXPECT_EQ(outcome.out, "the sleeper has 20\nthe spinner has 30\nmain has 10\n");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("stopped in a poll"), HasSubstr("3 objects moved")));
}

TEST(RuntimeSteps, AProtocolThatDoesNotStepOutIsToldSo) {
  const Outcome outcome =
      attempt(tool({"run", project_path("tutorials/examples/handshake.c"), "--step",
                    project_path("tutorials/exercises/stop-thread/start.cpp")}));
  EXPECT_THAT(outcome.err, HasSubstr("step_out left this thread not marked as stopped"));
}

}  // namespace
}  // namespace rootwalk::test
