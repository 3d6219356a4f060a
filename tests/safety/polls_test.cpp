// Polls: golden files, LLVM's count, and trip counts against loops that are really run.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <random>
#include <sstream>

#include "ir/input.h"
#include "ir/printer.h"
#include "passes/place_safepoints.h"
#include "tests/support/support.h"

namespace rootwalk::passes {
namespace {

using namespace ir;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const std::string simple_poll = R"(
declare void @poll()
define void @gc.safepoint_poll() {
  call void @poll()
  ret void
}
)";

// Empty if the pass accepts the text.
std::string error_of(const std::string& text, steps::PlacePolls step = steps::place_polls) {
  Module module = test::parse_module(text);
  try {
    place_safepoints(module, nullptr, step);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(Polls, MatchGoldenFiles) {
  const std::vector<test::Path> inputs = test::files_in("tests/safety/polls", ".ll");
  ASSERT_THAT(inputs, Not(IsEmpty()));
  for (test::Path path : inputs) {
    Module module = test::parse_module(test::read_file(path));
    PollAccount account;
    place_safepoints(module, &account);
    verify(module);
    std::string text;
    for (const PollDecision& decision : account) {
      if (decision.reason == PollReason::Entry) continue;
      text +=
          fmt::format("; {}: {}\n", global_name(module, module.functions[decision.function].global),
                      describe(module, decision));
    }
    if (path.stem() == "inlining") text += print(module);
    test::expect_golden(path.replace_extension(".expected"), text);
    EXPECT_EQ(test::attempt({{"opt-22", "-disable-output"}, print(module)}).err, "") << path;
  }
}

TEST(Polls, AreAsManyAsLlvmPlaces) {
  const std::string text = test::read_file(test::project_path("tests/safety/polls/loops.ll"));
  const auto count_by_function = [](const std::string& module) {
    std::vector<int> counts;
    std::istringstream lines(module);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("define")) counts.push_back(0);
      if (line.find("call void @poll(") != line.npos) ++counts.back();
    }
    return counts;
  };
  Module module = test::parse_module(text);
  place_safepoints(module);
  EXPECT_EQ(
      count_by_function(print(module)),
      count_by_function(test::attempt({{"opt-22", "-S", "-passes=place-safepoints"}, text}).out));
}

TEST(Polls, NeedAUsablePollFunction) {
  const auto refusal = [](const std::string& poll) {
    return error_of("define void @f() gc \"coreclr\" { ret void }\n" + poll);
  };
  EXPECT_THAT(refusal(""), HasSubstr("does not define `void @gc.safepoint_poll()`"));
  EXPECT_THAT(refusal("declare void @gc.safepoint_poll()"), HasSubstr("does not define"));
  EXPECT_THAT(refusal("define i8 @gc.safepoint_poll() { ret i8 0 }"), HasSubstr("return void"));
  EXPECT_THAT(refusal("define void @gc.safepoint_poll() { unreachable }"),
              HasSubstr("never returns"));
}

template <steps::BackEdge edge>
std::vector<steps::BackEdge> always_answers(std::span<const steps::PollBlock> /*blocks*/) {
  return {edge};
}

TEST(Polls, RefuseAStepThatNamesNoBackEdge) {
  const std::string text = simple_poll + R"(
    define void @f() gc "coreclr" {
    entry:
      br label %loop
    loop:
      br label %loop
    })";
  using steps::BackEdge;
  constexpr auto calls = steps::BackEdgeVerdict::AlwaysCalls;
  EXPECT_EQ(error_of(text, always_answers<BackEdge{1, 1}>), "");
  EXPECT_THAT(error_of(text, always_answers<BackEdge{7, 1}>), HasSubstr("doesn't exist"));
  EXPECT_THAT(error_of(text, always_answers<BackEdge{1, 1, calls, 7}>), HasSubstr("doesn't exist"));
  EXPECT_THAT(error_of(text, always_answers<BackEdge{1, 0}>), HasSubstr("no back edge"));
}

// A loop with an i8 counter, which is small enough to run for every limit.
struct SmallLoop {
  static constexpr std::array predicates{"eq",  "ne",  "ult", "ule", "ugt",
                                         "uge", "slt", "sle", "sgt", "sge"};
  std::int8_t start;
  std::int8_t step;
  std::uint8_t limit_mask;
  std::size_t predicate;
  bool tests_next;
  bool stays_if;

  std::string text() const {
    return fmt::format(R"(
      define void @f(i8 %n) gc "statepoint-example" {{
      entry:
        %limit = and i8 %n, {}
        br label %loop
      loop:
        %i = phi i8 [{}, %entry], [%next, %loop]
        %next = add i8 %i, {}
        %c = icmp {} i8 {}, %limit
        br i1 %c, {}
      exit:
        ret void
      }})",
                       int{static_cast<std::int8_t>(limit_mask)}, int{start}, int{step},
                       predicates[predicate], tests_next ? "%next" : "%i",
                       stays_if ? "label %loop, label %exit" : "label %exit, label %loop");
  }

  bool holds(std::uint8_t a, std::uint8_t b) const {
    const auto x = static_cast<std::int8_t>(a);
    const auto y = static_cast<std::int8_t>(b);
    const std::array results{(a == b), (a != b), (a < b),  (a <= b), (a > b),
                             (a >= b), (x < y),  (x <= y), (x > y),  (x >= y)};
    return results[predicate];
  }

  std::uint64_t trips(std::uint8_t n) const {
    std::uint8_t tested = start + (tests_next ? step : 0);
    for (std::uint64_t count = 0; count <= 256; ++count, tested += step) {
      if (holds(tested, n & limit_mask) != stays_if) return count;
    }
    return UINT64_MAX;
  }
};

TEST(Polls, AreOmittedOnlyFromLoopsThatReallyEnd) {
  std::mt19937 random(1);
  int omitted = 0;
  for (int round = 0; round < 600; ++round) {
    const SmallLoop loop{static_cast<std::int8_t>(random()),
                         static_cast<std::int8_t>(random() % 9 - 4),
                         static_cast<std::uint8_t>(0xFF >> random() % 9),
                         random() % SmallLoop::predicates.size(),
                         random() % 2 == 0,
                         random() % 2 == 0};
    Module module = test::parse_module(loop.text() + simple_poll);
    PollAccount account;
    place_safepoints(module, &account);
    if (account.at(1).is_placed()) continue;
    ++omitted;
    for (int n = 0; n <= loop.limit_mask; ++n) {
      ASSERT_LE(loop.trips(n), account[1].most_trips) << loop.text();
    }
  }
  EXPECT_GT(omitted, 200);
}

}  // namespace
}  // namespace rootwalk::passes
