// Leaf calls, the safepoint verifier and the warnings: golden files, and random code against LLVM.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "ir/graph.h"
#include "ir/printer.h"
#include "passes/basics/leaf_calls.h"
#include "passes/rewrite/rewrite_statepoints.h"
#include "passes/safety/stale_uses.h"
#include "passes/safety/warnings.h"
#include "tests/support/support.h"

namespace rootwalk::passes {
namespace {

using namespace ir;
using testing::IsEmpty;
using testing::Not;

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
      test::attempt({{"opt-22", "-disable-output", "-safepoint-ir-verifier-print-only",
                      "-passes=verify<safepoint-ir>"},
                     text});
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
  const Module module = test::parse_module(test::read_file(path));
  std::string errors;
  try {
    verify_safepoints(module);
  } catch (const Error& error) {
    errors = test::render_all(*module.source, error.diagnostics());
  }
  test::expect_golden(path.replace_extension(".errors"), errors);
}

std::string warnings_for(const test::Path& path) {
  Module module = test::parse_module(test::read_file(path));
  Diagnostics warnings;
  try {
    warn_about_stale_references(module, warnings);
  } catch (const Error& error) {
    warnings.insert(warnings.end(), error.diagnostics().begin(), error.diagnostics().end());
  }
  return test::render_all(*module.source, warnings);
}

TEST(Warnings, MatchGoldenFiles) {
  const std::vector<test::Path> inputs = test::files_in("tests/safety/warnings", ".ll");
  ASSERT_THAT(inputs, Not(IsEmpty()));
  for (test::Path path : inputs) {
    const std::string warnings = warnings_for(path);
    if (path.stem().string().starts_with("harmless")) {
      EXPECT_EQ(warnings, "");
    } else {
      test::expect_golden(path.replace_extension(".expected"), warnings);
    }
  }
}

// The rewrite's statepoints are right, so none of them may be taken for a mistake.
TEST(Warnings, FindNoFaultInTheRewritesStatepoints) {
  for (const test::Path& path : test::files_in("tests/rewrite/cases", ".ll")) {
    Module module = test::parse_module(test::read_file(path));
    Diagnostics warnings;
    rewrite_statepoints(module, {}, warnings, nullptr);
    warn_about_stale_references(module, warnings);
    for (const Diagnostic& warning : warnings) {
      EXPECT_THAT(warning.text, Not(testing::HasSubstr("the statepoint that calls"))) << path;
    }
  }
}

}  // namespace
}  // namespace rootwalk::passes
