// What `show` and `explain` print is compared with golden files.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "tests/viz/compile.h"
#include "viz/explorer/page.h"
#include "viz/render.h"
#include "viz/text.h"

namespace rootwalk::viz {
namespace {

using testing::HasSubstr;

// A case opens with lines like `; show: OPTIONS`. Each is run, and the outputs make up NAME.out.
TEST(Text, MatchesGoldenFiles) {
  for (test::Path path : test::files_in("tests/viz/cases", ".ll")) {
    std::istringstream file(test::read_file(path));
    std::string output;
    for (std::string line; std::getline(file, line);) {
      if (!line.starts_with("; show: ") && !line.starts_with("; explain: ")) break;
      const std::size_t colon = line.find(':');
      const std::string options = line.substr(colon + 2);
      std::vector<std::string> command = {ROOTWALK_TOOL, line.substr(2, colon - 2), path};
      std::istringstream words(options);
      for (std::string word; words >> word;) command.push_back(word);
      const test::Outcome outcome = test::attempt({command});
      EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.err;
      output += fmt::format("==== {}\n{}\n", options, outcome.out);
    }
    test::expect_golden(path.replace_extension(".out"), output);
  }
}

TEST(Text, PrintsEachSnapshotWithItsOwnOperands) {
  // The rewrite changes what the second statepoint lists.
  const pipeline::Compilation compilation = compile(R"(
    declare void @collect()
    declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
    declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
    define ptr addrspace(1) @f(ptr addrspace(1) %p) gc "coreclr" {
      call void @collect()
      %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0,
          i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
          ["gc-live"(ptr addrspace(1) %p)]
      %q = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
      ret ptr addrspace(1) %q
    })");
  const Focus focus = everything(compilation)[0];
  EXPECT_THAT(text(compilation, *find_stage("ir"), focus), HasSubstr("%t (%p, %p)"));
  EXPECT_THAT(text(compilation, *find_stage("rewritten"), focus),
              HasSubstr("%t (%p.relocated, %p.relocated)"));
}

TEST(Text, NamesAPromotedVariableAfterNeitherOfItsValues) {
  const pipeline::Compilation compilation = compile(R"(
    declare void @collect()
    define ptr addrspace(1) @f(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) gc "coreclr" {
      %x = alloca ptr addrspace(1)
      store ptr addrspace(1) %a, ptr %x
      br i1 %c, label %other, label %join
    other:
      store ptr addrspace(1) %b, ptr %x
      br label %join
    join:
      call void @collect()
      %kept = load ptr addrspace(1), ptr %x
      ret ptr addrspace(1) %kept
    })");
  EXPECT_THAT(text(compilation, *find_stage("stackmap"), everything(compilation)[0]),
              HasSubstr("derived [rsp+0] (%x"));
}

TEST(Text, MarksAMaskedPointerAsDerivedWithoutTheRewrite) {
  const pipeline::Compilation compilation = compile(R"(
    define ptr addrspace(1) @f(ptr addrspace(1) %p) {
      %masked = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %p, i64 -8)
      ret ptr addrspace(1) %masked
    })");
  EXPECT_THAT(text(compilation, *find_stage("intervals"), everything(compilation)[0]),
              testing::ContainsRegex("► v[0-9]+ %masked"));
}

std::string shown_by_tool(const test::Words& arguments) {
  const test::Outcome outcome = test::attempt(test::tool(arguments));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

TEST(Text, SaysOnlyWhatASabotagedCompilerDecided) {
  const std::string list = test::project_path("tutorials/examples/list.ll");
  for (const pipeline::Bug& bug : pipeline::bugs()) {
    const std::string sabotage = fmt::format("--sabotage={}", bug.name);
    const char* stage = bug.name == "skip-barrier" ? "--stage=barriers" : "--stage=stackmap";
    EXPECT_THAT(shown_by_tool({"show", list, stage, sabotage}), HasSubstr("may be wrong"));
  }
  EXPECT_THAT(shown_by_tool({"show", list, "--stage=stackmap"}),
              testing::Not(HasSubstr("may be wrong")));
  EXPECT_THAT(shown_by_tool({"explain", list, "--value=best", "--sabotage=derived-as-base"}),
              HasSubstr("%best is taken for a base, though it may point inside an object."));
}

std::string text_of_all(const std::string& module, const char* stage,
                        const pipeline::CompileOptions& options) {
  const pipeline::Compilation compilation = compile(module, options);
  std::string all;
  for (const Focus& focus : everything(compilation)) {
    for (const ListingLine& line : lines(compilation, *find_stage(stage), focus)) {
      if (!line.text.ends_with("may be wrong.")) all += line.text + '\n';
    }
  }
  return all;
}

TEST(Text, GivesTrueReasonsForALivenessStepThatGivesNone) {
  const std::string list = read("tutorials/examples/list.ll");
  pipeline::CompileOptions options;
  options.steps.rewriting.find_liveness = [](const steps::Flow& flow, steps::Liveness& answer) {
    steps::find_liveness(flow, answer);
    for (steps::LiveFact& fact : answer.across) fact.use = fact.round = 0;
  };
  EXPECT_EQ(text_of_all(list, "liveness", options), text_of_all(list, "liveness", {}));

  options.steps.rewriting.find_liveness = [](const steps::Flow&, steps::Liveness& answer) {
    answer.across.push_back({0, 0});
  };
  EXPECT_THAT(text_of_all(R"(declare void @collect()
    define void @f(ptr addrspace(1) %p) gc "coreclr" {
      store i8 0, ptr addrspace(1) %p
      call void @collect()
      ret void
    })",
                          "liveness", options),
              HasSubstr("because the replaced step says so, though no use of it lies ahead"));
}

TEST(Text, ShowsBothEndsOfALaneSearchThatLeftNoTrace) {
  pipeline::CompileOptions options;
  options.steps.rewriting.follow_lane = [](std::span<const steps::LaneNode> nodes,
                                           steps::Lane start, std::vector<steps::Lane>*) {
    return steps::follow_lane(nodes, start, nullptr);
  };
  EXPECT_THAT(text_of_all(read("tutorials/examples/lanes.ll"), "bases", options),
              testing::ContainsRegex("%field reads one lane:\n    it is lane [^\n]*\n    it is %"));
}

TEST(Text, LeavesOutBaseMovesWhoseCausesAreFalse) {
  pipeline::CompileOptions options;
  options.steps.rewriting.find_bases = [](std::span<const steps::PointerNode> nodes,
                                          std::span<steps::BaseState> states,
                                          std::vector<steps::BaseMove>* trace) {
    steps::find_bases(nodes, states, trace);
    for (steps::BaseMove& move : *trace) move.cause = 0;
  };
  EXPECT_THAT(text_of_all(read("tutorials/examples/cursor.ll"), "bases", options),
              testing::AllOf(HasSubstr("%next is derived from %array"),
                             testing::Not(HasSubstr("%next is derived from %array\n    round"))));
}

TEST(Text, OfACaptionSpeaksOfMarkedCallsOnlyIfThereAreSome) {
  const auto drawn = [](const pipeline::CompileOptions& options) {
    const pipeline::Compilation compilation =
        compile(read("tutorials/examples/counter.ll"), options);
    return picture(compilation, *find_stage("ir"), everything(compilation)[0]).dot;
  };
  EXPECT_THAT(drawn({}), HasSubstr("marked"));
  EXPECT_THAT(drawn({.passes = {}}), testing::Not(HasSubstr("marked")));
}

TEST(Text, PlacesAPollWhereItWasPut) {
  const pipeline::Compilation compilation =
      compile(R"(declare void @slow()
    define void @f() gc "coreclr" {
      br label %loop
    loop:
      br label %loop
    }
    define void @gc.safepoint_poll() {
      call void @slow()
      ret void
    })",
              {.passes = {"place-safepoints", "rewrite-statepoints"}});
  const Focus focus = everything(compilation)[0];
  EXPECT_THAT(text(compilation, *find_stage("stackmap"), focus),
              testing::AllOf(HasSubstr("♦1 @slow, the poll before line 3"),
                             HasSubstr("♦2 @slow, the poll before line 5")));
  EXPECT_THAT(text(compilation, *find_stage("ir"), focus), HasSubstr("; after the poll ♦2"));
}

TEST(Text, TakesAWrittenStatepointsWordForWhatIsDerived) {
  const pipeline::Compilation compilation = compile(R"(
    declare void @collect()
    declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
    declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
    define ptr addrspace(1) @f(ptr addrspace(1) %b, ptr addrspace(1) %p) gc "coreclr" {
      %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0,
          i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
          ["gc-live"(ptr addrspace(1) %b, ptr addrspace(1) %p)]
      %q = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)
      ret ptr addrspace(1) %q
    })",
                                                    {.passes = {}});
  EXPECT_THAT(text(compilation, *find_stage("frame"), everything(compilation)[0]),
              testing::AllOf(HasSubstr("● %b"), HasSubstr("► %p")));
}

TEST(Walkthrough, SaysWhatMakesAnInsertElementAConflict) {
  const pipeline::Compilation compilation = compile(read("tutorials/examples/lanes.ll"));
  const ShownFunction shown(compilation, driver::find_foci(compilation, "mixed", "")[0]);
  const Walkthrough lattice = walkthroughs(shown)[1];
  std::string reasons;
  for (const Walkthrough::Step& step : lattice.steps) {
    for (const Walkthrough::Entry& entry : step.entries) reasons += entry.reason;
  }
  EXPECT_THAT(reasons, HasSubstr("%both puts a pointer in one lane of a vector"));
}

TEST(Printable, SpellsOutWhatCannotBeShown) {
  EXPECT_EQ(printable("é→\x1b[0m\n"), "é→\\1B[0m\\0A");
  EXPECT_EQ(printable("\xff\xc3"), "\\FF\\C3");
  EXPECT_EQ(printable("\xc0\x80"), "\\C0\\80") << "overlong";
  EXPECT_EQ(printable("\xed\xa0\x80"), "\\ED\\A0\\80") << "a surrogate";
  EXPECT_EQ(printable("\xef\xbf\xbf"), "\\EF\\BF\\BF") << "not a character in XML";
  EXPECT_EQ(escaped("<a b=\"&\">]\\N"), "&lt;a b=&quot;&amp;&quot;&gt;&#93;\\\\N");
}

TEST(Printable, ShortensByCharacters) {
  EXPECT_EQ(shortened("éééé", 4), "éééé");
  EXPECT_EQ(shortened("ééééé", 4), "ééé…");
  EXPECT_EQ(shortened(std::string(100000, 'x'), 3), "xx…");
}

}  // namespace
}  // namespace rootwalk::viz
