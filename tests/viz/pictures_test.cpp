// Pictures are checked for what can be checked without eyes: Graphviz takes them, names stay text,
// values link to their sources, and pages stay small.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>

#include "tests/viz/compile.h"
#include "viz/palette.h"
#include "viz/text.h"

namespace rootwalk::viz {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

std::string draw(const pipeline::Compilation& compilation, std::string_view stage,
                 const Focus& focus) {
  return picture(compilation, *find_stage(stage), focus).dot;
}

std::string draw_all_pages(const pipeline::Compilation& compilation) {
  std::string graphs;
  for (Focus focus : everything(compilation)) {
    for (const Stage& stage : stages()) {
      std::uint32_t pages = stage.draw ? 1 : 0;
      for (focus.page = 1; focus.page <= pages; ++focus.page) {
        const Picture page = picture(compilation, stage, focus);
        pages = page.page_count;
        graphs += page.dot;
      }
    }
  }
  return graphs;
}

// Graphviz reports some faults only as warnings, such as an arrow to a cell that isn't there.
std::string svg_of(const std::string& graphs) {
  const test::Outcome outcome =
      test::attempt({.words = {"dot", "-Tsvg"}, .input = graphs, .time_limit = 600});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  return outcome.out;
}

TEST(Pictures, AreValidForGraphviz) {
  for (const char* name : {"vector_shuffle", "invoke_throw", "stack_cells", "deopt_state"}) {
    SCOPED_TRACE(name);
    const pipeline::Compilation compilation =
        compile(read(fmt::format("tests/programs/{}.ll", name)));
    EXPECT_THAT(svg_of(draw_all_pages(compilation)), HasSubstr("The stack map: @main"));
  }
  const pipeline::Compilation in_registers = compile(cursor(), {.selection = {.gc_registers = 4}});
  EXPECT_THAT(svg_of(draw_all_pages(in_registers)), HasSubstr("Registers"));
}

// A slide of 16:9 is 960 by 540 points. Shrunk by a tenth, the text can still be read.
TEST(Pictures, OfTheBooksLanesAndDagFitASlide) {
  const auto expect_fit = [](const std::string& file, std::size_t function, const char* stage) {
    const pipeline::Compilation compilation = compile(read("tutorials/examples/" + file));
    const std::string svg = svg_of(draw(compilation, stage, everything(compilation).at(function)));
    std::smatch size;
    ASSERT_TRUE(std::regex_search(svg, size, std::regex(R"(width="(\d+)pt" height="(\d+)pt)")));
    EXPECT_LE(std::stoi(size[1]) * 0.9, 960) << file;
    EXPECT_LE(std::stoi(size[2]) * 0.9, 540) << file;
  };
  expect_fit("lanes.ll", 0, "bases");
  expect_fit("dag.ll", 1, "dag");
}

// The text of each row of the first function's liveness chart, with a `|` after each cell.
std::string liveness_chart(const std::string& module) {
  const pipeline::Compilation compilation = compile(module);
  std::string dot = picture(compilation, *find_stage("liveness"), everything(compilation)[0]).dot;
  dot = std::regex_replace(dot, std::regex("</td>"), "|");
  return std::regex_replace(dot, std::regex("<[^<>]*>|&#160;| "), "");
}

TEST(Pictures, DrawLivenessFromParametersAndRoundLoops) {
  const std::string chart = liveness_chart(R"(declare void @collect()
    define void @f(ptr addrspace(1) %p) gc "coreclr" {
    entry:
      %field = getelementptr i8, ptr addrspace(1) %p, i64 8
      br label %loop
    loop:
      store i8 0, ptr addrspace(1) %field
      call void @collect()
      br label %loop
    })");
  EXPECT_THAT(chart, HasSubstr("|entry||defined|||"));
  EXPECT_THAT(chart, HasSubstr("┌→|loop||||livein|"));
  EXPECT_THAT(chart, HasSubstr("│|8|♦1|call@collect()||||across|")) << "it is worked out again";
  EXPECT_THAT(chart, HasSubstr("└─|9||br%loop||||liveout|"));
  EXPECT_THAT(chart, HasSubstr("addsmoreroots:%p."));
}

TEST(Pictures, KeepSourceTermsAsText) {
  const std::string text = std::regex_replace(
      read("tests/viz/cases/source.ll"), std::regex(R"x("(scan\.c|kept)")x"), R"("<u>&\22\1B\FF")");
  const std::string graphs = draw_all_pages(compile(text));
  EXPECT_THAT(graphs, Not(HasSubstr("<u>")));
  EXPECT_THAT(svg_of(graphs), HasSubstr("&lt;u&gt;&amp;"));
}

TEST(Pictures, KeepNamesAsText) {
  const pipeline::Compilation compilation = compile(fmt::format(R"(
    declare void @"<u>\1B\FF"()
    define i8 @"<u>]\5CG"(ptr addrspace(1) %"<u>&amp;\5CN", ptr addrspace(1) %{0}) gc "coreclr" {{
    "<u>|{{}}":
      call void @"<u>\1B\FF"()
      store i8 0, ptr addrspace(1) %{0}
      %v = load i8, ptr addrspace(1) %"<u>&amp;\5CN"
      ret i8 %v
    }})",
                                                                std::string(40000, 'x')));
  const std::string graphs = draw_all_pages(compilation);
  EXPECT_THAT(graphs, Not(HasSubstr("<u>")));
  EXPECT_THAT(svg_of(graphs), HasSubstr("&lt;u&gt;&amp;amp;\\5CN"));
  for (const Stage& stage : stages()) {
    for (const ListingLine& line : lines(compilation, stage, everything(compilation)[0])) {
      EXPECT_EQ(line.text, printable(line.text));
    }
  }
}

TEST(Pictures, UseOnlyThePalette) {
  std::vector<std::string_view> colors;
  for (const Look look : palette.keys()) {
    const Style& style = style_of(look);
    colors.insert(colors.end(), {style.ink, style.line, style.fill});
  }
  const std::string graphs = draw_all_pages(compile(cursor()));
  constexpr std::string_view attribute = "color=\"";
  for (std::size_t at = 0; (at = graphs.find(attribute, at)) != std::string::npos;) {
    at += attribute.size();
    ASSERT_THAT(colors, Contains(graphs.substr(at, paper.size())));
  }
}

TEST(Sources, FollowOnePointerThroughEveryStage) {
  const pipeline::Compilation compilation = compile(cursor());
  const Focus focus = driver::find_foci(compilation, "read", "join")[0];
  const ir::ValueId phi =
      compilation.parsed.functions[focus.function].blocks[focus.block].instructions[0];
  for (const Stage& stage : stages()) {
    SCOPED_TRACE(stage.name);
    EXPECT_THAT(lines(compilation, stage, focus),
                Contains(testing::Field(&ListingLine::sources, Contains(phi))));
    if (!stage.draw) continue;
    // The call graph has no pointers in it; the next page does.
    const Focus page = {focus.function, focus.block, stage.name == "calls" ? 2U : 1U};
    EXPECT_THAT(svg_of(draw(compilation, stage.name, page)),
                HasSubstr(fmt::format("xlink:href=\"#v{}\"", phi.index)));
  }
}

TEST(Pictures, SayWhyTheyAreEmpty) {
  const auto first = [](const pipeline::Compilation& compilation, std::string_view stage) {
    return draw(compilation, stage, everything(compilation)[0]);
  };
  const pipeline::Compilation unmarked = compile("define void @f() {\n ret void\n}");
  EXPECT_THAT(first(unmarked, "liveness"), HasSubstr("is not marked gc"));
  const pipeline::Compilation bare = compile("define void @f() gc \"coreclr\" {\n ret void\n}");
  EXPECT_THAT(first(bare, "bases"), HasSubstr("no references"));
  EXPECT_THAT(first(bare, "stackmap"), HasSubstr("has no safepoint"));
  EXPECT_THAT(first(compile(cursor(), {.passes = {}}), "bases"), HasSubstr("did not run"));
  EXPECT_THAT(svg_of(draw_all_pages(unmarked) + draw_all_pages(bare)), HasSubstr("needs no frame"));
}

TEST(Pictures, OfALargeFunctionComeInSmallPages) {
  constexpr int count = 60;
  std::string text = "declare ptr addrspace(1) @make()\ndefine void @f() gc \"coreclr\" {\n";
  for (int i = 0; i < count; ++i) text += fmt::format("%r{} = call ptr addrspace(1) @make()\n", i);
  for (int i = 0; i < count; ++i) text += fmt::format("store i8 0, ptr addrspace(1) %r{}\n", i);
  const pipeline::Compilation compilation = compile(text + "ret void\n}");

  for (const Stage& stage : stages()) {
    if (!stage.draw) continue;
    SCOPED_TRACE(stage.name);
    Focus focus = everything(compilation)[0];
    const Picture page = picture(compilation, stage, focus);
    EXPECT_LT(page.dot.size(), 300'000U);
    if (page.page_count > 1) {
      EXPECT_THAT(page.dot, HasSubstr("--page=N"));
    }
    focus.page = page.page_count;
    svg_of(picture(compilation, stage, focus).dot);
    ++focus.page;
    EXPECT_THROW(picture(compilation, stage, focus), Error);
  }
  EXPECT_THAT(draw(compilation, "liveness", everything(compilation)[0]),
              AllOf(HasSubstr("page 1 of 4"), HasSubstr("Left out: 20 more references")));
}

TEST(Pictures, ShowWhatTheRootCheckerFound) {
  const test::TemporaryFolder folder;
  const auto draw_with = [&](const std::string& option) {
    return test::attempt(
        test::tool({"viz", "-", "--verify", option, "-o", folder / "a.dot"}, cursor()));
  };
  EXPECT_EQ(draw_with("--stage=ir").status, 0);
  EXPECT_THAT(test::read_file(folder / "a.dot"), HasSubstr("The input"));

  const test::Outcome outcome = draw_with("--sabotage=drop-root");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("error: "));
  EXPECT_THAT(svg_of(test::read_file(folder / "a.dot")),
              AllOf(HasSubstr("is lost here"), HasSubstr("is needed here")));
}

}  // namespace
}  // namespace rootwalk::viz
