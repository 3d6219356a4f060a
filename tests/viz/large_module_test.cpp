// What is said of a module's calls grows no faster than the module, and stays true when it is cut.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "ir/prose.h"
#include "tests/viz/compile.h"
#include "viz/explorer/page.h"

namespace rootwalk::viz {
namespace {

using testing::HasSubstr;
using testing::Not;

const Stage& calls_stage() { return *find_stage("calls"); }

// @f0 calls @f1, and so on. The last of them calls @rw_collect.
std::string chain_of_calls(int count) {
  std::string text = "declare void @rw_collect()\n";
  for (int i = 0; i < count; ++i) {
    text += fmt::format("define void @f{}() {{\n call void @{}()\n ret void\n}}\n", i,
                        i + 1 < count ? fmt::format("f{}", i + 1) : "rw_collect");
  }
  return text;
}

// Each function reads a global of its own, which points to the next one's.
std::string linked_globals(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    text += fmt::format(R"(
      @g{0} = internal global ptr @g{1}
      define void @f{0}() {{
        %next = load ptr, ptr @g{0}
        ret void
      }})",
                        i, (i + 1) % count);
  }
  return text;
}

// Each function calls through one table of 20 others, of which only @leaf10 collects.
std::string calls_through_table(int count) {
  std::string entries;
  for (int i = 0; i < 20; ++i) append(entries, fmt::format("ptr @leaf{}", i));
  std::string text = fmt::format(
      "declare void @rw_collect()\n@table = internal constant [20 x ptr] [{}]\n", entries);
  for (int i = 0; i < 20; ++i) {
    text += fmt::format("define internal void @leaf{}() {{ {} ret void }}\n", i,
                        i == 10 ? "call void @rw_collect()\n" : "");
  }
  for (int i = 0; i < count; ++i) {
    text += fmt::format(R"(
      define void @f{}(i64 %i) {{
        %slot = getelementptr ptr, ptr @table, i64 %i
        %code = load ptr, ptr %slot
        call void %code()
        ret void
      }})",
                        i);
  }
  return text;
}

std::string text_of_all(const Compilation& compilation) {
  return text(compilation, calls_stage(), everything(compilation));
}

std::string text_of_first(const Compilation& compilation) {
  return text(compilation, calls_stage(), driver::find_foci(compilation, "f0", ""));
}

std::string json_of_all(const Compilation& compilation) {
  return json(compilation, calls_stage(), everything(compilation));
}

TEST(LargeModule, GivesOutputInProportion) {
  for (const auto module : {cycle_of_calls, chain_of_calls, linked_globals, calls_through_table}) {
    SCOPED_TRACE(module(1));
    const Compilation small = compile(module(120));
    const Compilation large = compile(module(480));
    for (const auto output : {text_of_all, text_of_first, json_of_all}) {
      EXPECT_LT(output(large).size(), 4.4 * output(small).size());
    }
    EXPECT_LT(text_of_all(large).size(), 1000 * 480);
  }
}

TEST(LargeModule, NamesTheNextStepAndTheEndOfALongChain) {
  const Compilation compilation = compile(chain_of_calls(10));
  const std::string all = text_of_all(compilation);
  EXPECT_THAT(all, HasSubstr("\n@f0 calls @f1, which leads through 7 more functions to @f9, which "
                             "calls @rw_collect, which runs the collector\n"));
  EXPECT_THAT(all, HasSubstr("\n@f1 calls @f2, which leads through 6 more functions to @f9,"));
  EXPECT_THAT(all, HasSubstr("\n@f2 calls @f3, which calls @f4, which calls @f5, which calls @f6, "
                             "which calls @f7, which calls @f8, which calls @f9, which calls "
                             "@rw_collect, which runs the collector\n"));

  const Picture drawn = picture(compilation, calls_stage(), everything(compilation)[0]);
  EXPECT_THAT(drawn.dot, HasSubstr("through 7 more&#160;"));
  EXPECT_THAT(drawn.dot, Not(HasSubstr("@f5")));
}

TEST(LargeModule, SurvivesAStepWhoseChainGoesInACircle) {
  pipeline::CompileOptions options;
  options.steps.find_collecting = [](std::span<const steps::Caller> functions) {
    steps::CollectionPaths next;
    for (const steps::Caller& caller : functions) {
      next.push_back(caller.callees.empty() ? std::nullopt : std::optional(caller.callees.back()));
    }
    return next;
  };
  const std::string all = text_of_all(compile(cycle_of_calls(12), options));
  EXPECT_THAT(all, HasSubstr("@f8, which calls more functions, one of which may collect\n"));
  EXPECT_THAT(all, Not(HasSubstr("leads through")));
}

TEST(LargeModule, SaysWhereItLeavesObjectsOut) {
  const Compilation compilation = compile(linked_globals(120));
  EXPECT_THAT(text_of_all(compilation), HasSubstr(R"(
  %next -> @g1
  object @g1: never escapes; may hold @g2
  they reach more objects than are listed here
; For the whole lists, choose this function with --function.
)"));
  EXPECT_THAT(text_of_first(compilation), HasSubstr("object @g119: never escapes; may hold @g0"));
  EXPECT_THAT(text_of_first(compilation), Not(HasSubstr("--function")));

  const std::vector<Focus> foci = everything(compilation);
  const std::string page = page_data(compilation, {.foci = std::span(foci).first(2)});
  EXPECT_THAT(page, HasSubstr("they reach more objects"));
}

TEST(LargeModule, KeepsTheTargetThatCollects) {
  const Compilation compilation = compile(calls_through_table(120));
  EXPECT_THAT(text_of_all(compilation),
              testing::ContainsRegex("may collect\n    @leaf10 calls @rw_collect, which runs the "
                                     "collector\n(    @leaf[0-9]+ never collects\n){2}"
                                     "    and 17 more targets\n"));
  EXPECT_THAT(text_of_first(compilation), Not(HasSubstr("more")));
}

TEST(LargeModule, HasEveryObjectInItsJson) {
  const Compilation compilation = compile(cycle_of_calls(120));
  const auto all = nlohmann::json::parse(json_of_all(compilation));
  const auto first = nlohmann::json::parse(
      json(compilation, calls_stage(), driver::find_foci(compilation, "f0", "")));
  EXPECT_EQ(all["functions"][0]["more_objects"], true);
  EXPECT_EQ(first["functions"][0]["more_objects"], false);
  EXPECT_GE(first["functions"][0]["objects"].size(), 120);
  for (const auto& object : first["functions"][0]["objects"]) {
    EXPECT_EQ(std::ranges::count(all["objects"], object), 1) << object;
  }
}

TEST(SmallModule, IsNeverCut) {
  const Compilation compilation = compile(read("tests/programs/closures.ll"));
  std::string one_by_one;
  for (const Focus& focus : everything(compilation)) {
    append(one_by_one, text(compilation, calls_stage(), focus), "\n");
  }
  EXPECT_EQ(text_of_all(compilation), one_by_one);
}

}  // namespace
}  // namespace rootwalk::viz
