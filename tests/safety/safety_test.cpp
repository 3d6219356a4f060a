// Polls, the safepoint verifier and the warnings: golden files, and random code against LLVM.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <random>
#include <sstream>

#include "ir/dominators.h"
#include "ir/printer.h"
#include "ir/verifier.h"
#include "passes/basics/leaf_calls.h"
#include "passes/place_safepoints.h"
#include "passes/safety/stale_uses.h"
#include "passes/verify_safepoints.h"
#include "passes/warnings.h"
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

template <class Action>
std::string errors_of(const std::string& text, Action action) {
  Module module = test::parse_module(text);
  try {
    action(module);
  } catch (const Error& error) {
    return test::render_all(*module.source, error.diagnostics());
  }
  return "";
}

TEST(LeafCalls, GoByMarksAndByTheLibrary) {
  const Module module = test::parse_module(R"(
    declare void @marked() "gc-leaf-function"
    declare float @sqrtf(float)
    declare void @qsort()
    declare ptr addrspace(1) @malloc(i64)
    declare void @rw_print_i64(i64)
    declare void @llvm.trap()
    define void @abs() { ret void }
    define void @f(ptr %code) {
      call void @marked()
      call void %code() "gc-leaf-function"
      call void %code()
      call float @sqrtf(float 1.0)
      call float @sqrtf(float 1.0) nobuiltin
      call void @qsort()
      call ptr addrspace(1) @malloc(i64 8)
      call void @rw_print_i64(i64 1)
      call void @llvm.trap()
      call void @abs()
      ret void
    })");
  const Function& function = module.functions[module.globals[module.find_global("f")].body];
  std::vector<CallKind> kinds;
  for (const ValueId value : function.blocks[entry_block].instructions) {
    if (function[value].is_call()) kinds.push_back(LeafCalls(module).classify(function, value));
  }
  using enum CallKind;
  EXPECT_THAT(kinds, testing::ElementsAre(MarkedLeaf, MarkedLeaf, Indirect, Library, NoBuiltin,
                                          External, External, RuntimeLeaf, Intrinsic, Defined));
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
    EXPECT_EQ(test::run_command({"opt-22", "-disable-output"}, print(module)).err, "") << path;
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
      count_by_function(test::run_command({"opt-22", "-S", "-passes=place-safepoints"}, text).out));
}

TEST(Polls, NeedAUsablePollFunction) {
  const auto refusal = [](const std::string& poll) {
    return errors_of("define void @f() gc \"coreclr\" { ret void }\n" + poll,
                     [](Module& module) { place_safepoints(module); });
  };
  EXPECT_THAT(refusal(""), HasSubstr("does not define `void @gc.safepoint_poll()`"));
  EXPECT_THAT(refusal("declare void @gc.safepoint_poll()"), HasSubstr("does not define"));
  EXPECT_THAT(refusal("define i8 @gc.safepoint_poll() { ret i8 0 }"), HasSubstr("return void"));
  EXPECT_THAT(refusal("define void @gc.safepoint_poll() { unreachable }"),
              HasSubstr("never returns"));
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
    return std::array{
        a == b, a != b, a<b, a <= b, a> b, a >= b, x<y, x <= y, x> y, x >= y}[predicate];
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

// A random control-flow graph in which each block may have a phi, address arithmetic, a statepoint
// and a use. Phis take inputs only from earlier blocks: round a loop, LLVM's first guess makes it
// call some phis mixed that are only stale. And an unreachable block gives only null, because
// LLVM lets its input spoil a phi of constants.
std::string random_function(std::mt19937& random, int number) {
  const std::uint32_t size = 2 + random() % 6;
  std::vector<std::array<std::uint32_t, 2>> targets(size);
  for (auto& pair : targets) {
    for (std::uint32_t& target : pair) target = 1 + random() % (size - 1);
  }
  std::vector<Graph::Edge> edges;
  for (std::uint32_t block = 0; block < size; ++block) {
    for (const std::uint32_t target : targets[block]) edges.emplace_back(block, target);
  }
  const Dominators dominators(Graph(size, edges));
  std::string text = fmt::format(
      "define void @f{}(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) gc \"coreclr\" {{\n",
      number);
  for (std::uint32_t block = 0; block < size; ++block) {
    std::vector<std::string> known{"%a", "%b", "null"};
    const auto pick = [&] { return known[random() % known.size()]; };
    const auto define = [&](char name, const std::string& instruction) {
      known.push_back(fmt::format("%{}{}", name, block));
      text += fmt::format("  {} = {}\n", known.back(), instruction);
    };
    text += fmt::format("b{}:\n", block);
    std::string inputs;
    for (std::uint32_t from = 0; from < size; ++from) {
      std::string input = from < block && random() % 2 == 0 ? fmt::format("%last{}", from) : pick();
      if (!dominators.is_reachable(from)) input = "null";
      for (const std::uint32_t target : targets[from]) {
        if (target == block) inputs += fmt::format(", [{}, %b{}]", input, from);
      }
    }
    if (!inputs.empty()) define('p', "phi ptr addrspace(1) " + inputs.substr(2));
    if (random() % 3 == 0) {
      text += fmt::format(
          "  %t{} = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0("
          "i64 0, i32 0, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 0)\n",
          block);
    }
    if (random() % 2 == 0) define('n', "call ptr addrspace(1) @make()");
    text +=
        fmt::format("  %last{} = getelementptr i8, ptr addrspace(1) {}, i64 8\n", block, pick());
    if (random() % 5 == 0) text += fmt::format("  store i8 0, ptr addrspace(1) {}\n", pick());
    if (random() % 3 == 0) {
      text += fmt::format("  %e{0} = icmp eq ptr addrspace(1) %last{0}, {1}\n", block, pick());
    }
    text +=
        fmt::format("  br i1 %c, label %b{}, label %b{}\n", targets[block][0], targets[block][1]);
  }
  return text + "}\n";
}

TEST(VerifySafepoints, AgreesWithLlvmOnRandomFunctions) {
  std::mt19937 random(1);
  std::string text =
      "declare void @g()\ndeclare ptr addrspace(1) @make()\n"
      "declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)\n";
  for (int number = 0; number < 600; ++number) text += random_function(random, number);
  const test::Outcome llvm =
      test::run_command({"opt-22", "-disable-output", "-safepoint-ir-verifier-print-only",
                         "-passes=verify<safepoint-ir>"},
                        text);
  ASSERT_EQ(llvm.status, 0) << llvm.err;

  const Module module = test::parse_module(text);
  int unsafe = 0;
  for (const Function& function : module.functions) {
    const std::string verdict = fmt::format("No illegal uses found by SafepointIRVerifier in: {}\n",
                                            module.globals[function.global].name);
    const bool is_safe = llvm.err.find(verdict) != std::string::npos;
    EXPECT_EQ(find_unrelocated_uses(module, function).empty(), is_safe)
        << FunctionPrinter(module, function).text(Style::Brief);
    unsafe += !is_safe;
  }
  EXPECT_THAT(unsafe, testing::AllOf(testing::Gt(100), testing::Lt(500)));
}

TEST(VerifySafepoints, NamesEachUseAndItsStatepoint) {
  test::Path path = test::project_path("tests/safety/warnings/statepoints.ll");
  const std::string errors = errors_of(test::read_file(path), verify_safepoints);
  test::expect_golden(path.replace_extension(".errors"), errors);
}

std::string warnings_for(const test::Path& path) {
  const Module module = test::parse_module(test::read_file(path));
  Diagnostics warnings;
  warn_about_stale_references(module, warnings);
  return test::render_all(*module.source, warnings);
}

TEST(Warnings, MatchGoldenFiles) {
  const std::vector<test::Path> inputs = test::files_in("tests/safety/warnings", ".ll");
  ASSERT_THAT(inputs, Not(IsEmpty()));
  for (test::Path path : inputs) {
    const std::string warnings = warnings_for(path);
    if (path.stem() == "harmless") {
      EXPECT_EQ(warnings, "");
    } else {
      test::expect_golden(path.replace_extension(".expected"), warnings);
    }
  }
}

}  // namespace
}  // namespace rootwalk::passes
