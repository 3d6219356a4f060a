// Right answers pass, and wrong ones fail with words that point at the mistake.
//
// wrong/NAME.edit holds an exercise's plausible wrong answers. Each starts with a line
// "== words that the verdict must have", and is an edit of the solution.
#include <nlohmann/json.hpp>
#include <tuple>

#include "course/exercises.h"
#include "course/random/generator.h"
#include "driver/command_line.h"
#include "ir/prose.h"
#include "system/messages.h"
#include "tests/exercises/learn_fixture.h"

namespace rootwalk::test {
namespace {

using testing::AllOf, testing::HasSubstr, testing::Not, testing::StartsWith;

// An answer to `relocation-records` that does only this.
std::string records_step(const std::string& statement) {
  return "#include <cstdio>\n#include <cstdlib>\n#include <cstring>\nusing namespace "
         "rootwalk::steps;\nRecordKind rootwalk::steps::choose_relocation_record(const "
         "RelocatedValue&) { " +
         statement + "; return {}; }";
}

class Exercise : public Learn, public testing::WithParamInterface<std::string> {};

TEST_P(Exercise, StartIsGradedAndIsNotStarted) {
  const system::Outcome outcome = command({"check", GetParam(), "--json"});
  EXPECT_EQ(outcome.status, 1);
  const auto verdict = nlohmann::json::parse(outcome.out).at(0);
  EXPECT_EQ(verdict["status"], "not-started");
  EXPECT_THAT(verdict["problem"].get<std::string>(), Not(HasSubstr("does not compile")));
  EXPECT_GE(course::hints(course::find_exercise(GetParam())).size(), 2);
}

TEST_P(Exercise, SolutionPasses) {
  save(GetParam(), solution(GetParam()));
  const system::Outcome outcome = command({"check", GetParam()});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, StartsWith(GetParam() + ": PASSING"));
}

TEST_P(Exercise, WrongAnswersFail) {
  const std::string file = read_file(project_path("tests/exercises/wrong/" + GetParam() + ".edit"));
  const auto edits = split(std::string_view(file).substr(3), "\n== ");
  EXPECT_GE(edits.size(), 2);
  for (const std::string_view edit : edits) {
    SCOPED_TRACE(edit);
    EXPECT_THAT(
        expect_failing(GetParam(), solution(GetParam(), edit)),
        AllOf(HasSubstr(std::string(split(edit, "\n")[0])), Not(HasSubstr("does not compile"))));
  }
}

Words exercise_names() {
  Words names;
  for (const course::Exercise& exercise : course::exercises()) names.emplace_back(exercise.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Course, Exercise, testing::ValuesIn(exercise_names()),
                         [](const auto& info) {
                           return system::replace_all(info.param, "-", "_");
                         });

// A failure tells the learner to run its program with these flags.
TEST(Course, EachModesFlagsGiveItsOptions) {
  const auto essence = [](const pipeline::CompileOptions& options) {
    return std::tuple(options.passes, options.optimize, options.selection.selector,
                      options.selection.slots, options.selection.gc_registers, options.collector);
  };
  for (const course::Exercise& exercise : course::exercises()) {
    for (const auto& [flags, options] : exercise.grading.modes) {
      const std::vector<std::string_view> pieces = split(flags, " ");
      const auto parsed = driver::parse(Words{"run", "-"} + Words(pieces.begin(), pieces.end()));
      EXPECT_EQ(essence(std::get<driver::Invocation>(parsed).compile), essence(options)) << flags;
    }
  }
}

// other/NAME.cpp, or NAME.HOW.cpp, shares no method with the solution, and ignores what only the
// pictures use.
TEST_F(Learn, OtherRightAnswersPass) {
  const std::vector<Path> answers = files_in("tests/exercises/other", ".cpp");
  ASSERT_FALSE(answers.empty());
  for (const Path& path : answers) {
    const std::string name = path.stem().stem();
    save(name, read_file(path));
    const system::Outcome outcome = command({"check", name});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
}

TEST_F(Learn, FailureInADrillShowsWhatWasPrintedAndAPicture) {
  EXPECT_THAT(expect_failing("relocation-records", records_step(R"(std::puts("I was here"))")),
              AllOf(HasSubstr("While "), HasSubstr("I was here")));
  EXPECT_THAT(read_file(folder_ / "failures/relocation-records.svg"), HasSubstr("<svg"));
}

// The drill asks for no trace, so only a program can find fault with this answer.
std::string bases_that_give_up(std::string solution, int most_nodes) {
  const std::size_t body = solution.find('{', solution.find("void find_bases("));
  return solution.insert(body + 1,
                         "if (trace && nodes.size() > " + std::to_string(most_nodes) + ") return;");
}

TEST_F(Learn, FailureOnAProgramShowsTheSmallestAndAPicture) {
  EXPECT_THAT(expect_failing("bases", bases_that_give_up(solution("bases"), 0)),
              HasSubstr("The smallest program that fails"));
  EXPECT_THAT(read_file(folder_ / "failures/bases.svg"), HasSubstr("<svg"));
  EXPECT_NE(succeed(tool({"run", folder_ / "failures/bases.ll"})), "");
}

TEST_F(Learn, ARandomProgramIsShrunk) {
  expect_failing("bases", bases_that_give_up(solution("bases"), 16));
  const std::string program = read_file(folder_ / "failures/bases.ll");
  const std::size_t name = program.find("@p");  // @p7.f1 is from the seed 7.
  ASSERT_NE(name, program.npos) << program;
  const random::Recipe recipe{std::stoull(program.substr(name + 2))};
  EXPECT_LT(program.size(), random::generate({&recipe, 1}).text.size() / 2);
}

TEST_F(Learn, MisbehavingCodeIsAVerdict) {
  const std::pair<std::string, std::string> cases[] = {
      {"nonsense", "relocation-records.cpp:5"},
      {"*(volatile int*)8 = 0", "it crashed (Segmentation fault)"},
      {"choose_relocation_record({})", "it ran out of stack"},
      {"std::exit(0)", "it exited with status 0"},
      {"throw 1", "it crashed (Aborted)"},
      {R"(for (;;) std::fputs("\33[2J\xff", stderr))", "endless loop"},
  };
  for (const auto& [statement, words] : cases) {
    EXPECT_THAT(expect_failing("relocation-records", records_step(statement)),
                AllOf(HasSubstr(words), Not(HasSubstr("\33"))));
  }
}

TEST_F(Learn, JsonHoldsWhateverAnAnswerPrints) {
  save("relocation-records",
       records_step(R"(std::fputs("\"a\\b\"\t\xff é", stderr); std::exit(1))"));
  const auto verdicts =
      nlohmann::json::parse(command({"check", "relocation-records", "--json"}).out);
  EXPECT_THAT(verdicts.at(0)["problem"].get<std::string>(), HasSubstr(R"("a\b"\09\FF é)"));
}

TEST_F(Learn, AnAnswerCannotFallBackOnOurStep) {
  EXPECT_THAT(expect_failing("relocation-records", ""),
              HasSubstr("Define rootwalk::steps::choose_relocation_record"));
}

TEST_F(Learn, AnAnswerInIrCannotChangeTheProgramAroundIt) {
  const std::string start = read_file(folder_ / "write-ir.ll");
  expect_failing("write-ir", course::apply_edit(start, "- %longer, 5\n+ %longer, 0"));
  EXPECT_THAT(expect_failing("write-ir", "junk"), HasSubstr("Put it back"));
}

TEST_F(Learn, ACommentMayMentionTheLineThatEndsAnAnswerInIr) {
  save("write-ir", "; Stay above the ; ---- line.\n" + solution("write-ir"));
  EXPECT_THAT(command({"check", "write-ir"}).out, StartsWith("write-ir: PASSING"));
}

}  // namespace
}  // namespace rootwalk::test
