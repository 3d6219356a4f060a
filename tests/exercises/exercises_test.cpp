// The exercises, through the tool, as a learner and an instructor meet them.
//
// wrong/NAME.edit holds an exercise's plausible wrong answers. Each starts with a line
// "== words that the verdict must have", and is an edit of the solution.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "driver/learn/course.h"
#include "driver/learn/text.h"
#include "random/generator.h"
#include "tests/driver/tool.h"

namespace rootwalk::test {
namespace {

namespace learn = driver::learn;
using testing::AllOf, testing::HasSubstr, testing::Not, testing::StartsWith;

class Learn : public testing::Test {
 protected:
  void SetUp() override { succeed(tool({"learn", "init", folder_.path()})); }

  driver::Outcome command(const Words& words, const Words& environment = {}) {
    return attempt(
        tool(Words{"learn"} + words + Words{"--workspace", folder_.path()}, "", environment));
  }

  void save(std::string_view name, std::string_view answer) {
    write_file(folder_ / learn::find_exercise(name).file_name(), answer);
  }

  static std::string solution(const std::string& name, std::string_view edit = "") {
    return learn::apply_edit(succeed(tool({"learn", "solution", name})), edit);
  }

  // Returns the report.
  std::string expect_failing(const std::string& name, std::string_view answer) {
    save(name, answer);
    const driver::Outcome outcome = command({"check", name});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, StartsWith(name + ": FAILING")) << outcome.err;
    return outcome.out;
  }

  std::string records_step(const std::string& statement) {
    return "#include <cstdio>\n#include <cstdlib>\n#include <cstring>\nusing namespace "
           "rootwalk::steps;\nRecordKind rootwalk::steps::choose_relocation_record(const "
           "RelocatedValue&) { " +
           statement + "; return {}; }";
  }

  TemporaryDirectory folder_;
};

class Exercise : public Learn, public testing::WithParamInterface<std::string> {};

TEST_P(Exercise, StartIsGradedAndIsNotStarted) {
  const driver::Outcome outcome = command({"check", GetParam(), "--json"});
  EXPECT_EQ(outcome.status, 1);
  const auto verdict = nlohmann::json::parse(outcome.out).at(0);
  EXPECT_EQ(verdict["status"], "not-started");
  EXPECT_THAT(verdict["problem"].get<std::string>(), Not(HasSubstr("does not compile")));
  EXPECT_GE(learn::hints(learn::find_exercise(GetParam())).size(), 2);
}

TEST_P(Exercise, SolutionPasses) {
  save(GetParam(), solution(GetParam()));
  const driver::Outcome outcome = command({"check", GetParam()});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, StartsWith(GetParam() + ": PASSING"));
}

TEST_P(Exercise, WrongAnswersFail) {
  const std::string file = read_file(project_path("tests/exercises/wrong/" + GetParam() + ".edit"));
  const auto edits = learn::split(std::string_view(file).substr(3), "\n== ");
  EXPECT_GE(edits.size(), 2);
  for (const std::string_view edit : edits) {
    SCOPED_TRACE(edit);
    EXPECT_THAT(expect_failing(GetParam(), solution(GetParam(), edit)),
                AllOf(HasSubstr(std::string(learn::split(edit, "\n")[0])),
                      Not(HasSubstr("does not compile"))));
  }
}

Words exercise_names() {
  Words names;
  for (const learn::Exercise& exercise : learn::exercises()) names.emplace_back(exercise.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Course, Exercise, testing::ValuesIn(exercise_names()),
                         [](const auto& info) { return learn::replace_all(info.param, "-", "_"); });

// other/NAME.cpp shares no method with the solution, and ignores what only the pictures use.
TEST_F(Learn, OtherRightAnswersPass) {
  const std::vector<Path> answers = files_in("tests/exercises/other", ".cpp");
  ASSERT_FALSE(answers.empty());
  for (const Path& path : answers) {
    save(path.stem().string(), read_file(path));
    const driver::Outcome outcome = command({"check", path.stem()});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
}

TEST_F(Learn, FailureShowsTheSmallestProgramAndAPicture) {
  const std::string report =
      expect_failing("relocation-records", records_step(R"(std::puts("I was here"))"));
  EXPECT_THAT(report,
              AllOf(HasSubstr("One reference, across one collection"), HasSubstr("I was here")));
  EXPECT_THAT(read_file(folder_ / "failures/relocation-records.svg"), HasSubstr("<svg"));
  EXPECT_EQ(succeed(tool({"run", folder_ / "failures/relocation-records.ll"})), "10\n");
}

TEST_F(Learn, ARandomProgramIsShrunk) {
  expect_failing("liveness", solution("liveness", R"(
-   std::vector<Demand> worklist;
+   std::vector<Demand> worklist;
+   if (flow.blocks.size() > 8) return;)"));
  const std::string program = read_file(folder_ / "failures/liveness.ll");
  const std::size_t name = program.find("@p");  // @p7.f1 is from the seed 7.
  ASSERT_NE(name, program.npos) << program;
  const random::Recipe recipe{std::stoull(program.substr(name + 2))};
  EXPECT_LT(program.size(), random::generate({&recipe, 1}).text.size() / 2);
}

TEST_F(Learn, MisbehavingCodeIsAVerdict) {
  const std::pair<std::string, std::string> cases[] = {
      {"nonsense", "relocation-records.cpp:5"},
      {"*(volatile int*)8 = 0", "it crashed (Segmentation fault)"},
      {"std::exit(0)", "it exited with status 0"},
      {"throw 1", "it crashed (Aborted)"},
      {R"(for (;;) std::fputs("\33[2J\xff", stderr))", "endless loop"},
  };
  for (const auto& [statement, words] : cases) {
    EXPECT_THAT(expect_failing("relocation-records", records_step(statement)),
                AllOf(HasSubstr(words), Not(HasSubstr("\33"))));
  }
}

TEST_F(Learn, AnAnswerCannotFallBackOnOurStep) {
  EXPECT_THAT(expect_failing("relocation-records", ""),
              HasSubstr("Define rootwalk::steps::choose_relocation_record"));
}

TEST_F(Learn, AnAnswerInIrCannotChangeTheProgramAroundIt) {
  const std::string start = read_file(folder_ / "write-ir.ll");
  expect_failing("write-ir", learn::apply_edit(start, "- %longer, 5\n+ %longer, 0"));
  EXPECT_THAT(expect_failing("write-ir", "junk"), HasSubstr("Put it back"));
}

TEST_F(Learn, AMissingCompilerIsNoVerdict) {
  const driver::Outcome outcome = command({"check", "polls"}, {"CXX=no-such-compiler"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("cannot find 'no-such-compiler'"));
}

TEST_F(Learn, ReportsTellTheThreeStatusesApart) {
  save("fix-stale", solution("fix-stale"));
  save("write-ir", "<&>\xff\n" + read_file(folder_ / "write-ir.ll"));
  save("liveness", "// A note to myself.\n" + read_file(folder_ / "liveness.cpp"));
  std::filesystem::remove(folder_ / "polls.cpp");
  for (const Words& words : {Words{"list"}, Words{"list"}, Words{"check", "--all"}}) {
    const auto list = nlohmann::json::parse(command(words + Words{"--json"}).out);
    ASSERT_EQ(list.size(), learn::exercises().size());
    for (const auto& entry : list) {
      EXPECT_EQ(entry["status"], entry["name"] == "fix-stale"  ? "passing"
                                 : entry["name"] == "write-ir" ? "failing"
                                                               : "not-started");
    }
  }
  EXPECT_THAT(
      command({"check", "--all", "--junit"}).out,
      AllOf(HasSubstr(R"(failures="1")"), HasSubstr("&lt;&amp;&gt;"), Not(HasSubstr("\xff"))));
  EXPECT_THAT(command({"check"}).out, StartsWith("write-ir: FAILING"));
}

TEST_F(Learn, CheckBelievesNoRememberedVerdict) {
  expect_failing("write-ir", "junk");
  const Path note = folder_ / ".rootwalk/write-ir.verdict";
  write_file(note, learn::replace_all(read_file(note), "failing", "passing"));
  EXPECT_THAT(command({"check", "--all"}).out, HasSubstr("0 passing, 1 failing"));
}

TEST_F(Learn, NothingDestroysWork) {
  const std::string start = read_file(folder_ / "polls.cpp");
  for (const char* work : {"first", "second"}) {
    save("polls", work);
    succeed(tool({"learn", "init", folder_.path()}));
    EXPECT_EQ(command({"check", "write-ir", "-o", folder_ / "polls.cpp"}).status, 1);
    EXPECT_EQ(read_file(folder_ / "polls.cpp"), work);
    EXPECT_EQ(command({"reset", "polls"}).status, 0);
    EXPECT_EQ(read_file(folder_ / "polls.cpp"), start);
  }
  EXPECT_EQ(read_file(folder_ / "backups/1-polls.cpp"), "first");
  EXPECT_EQ(read_file(folder_ / "backups/2-polls.cpp"), "second");
}

TEST_F(Learn, HintsComeOneAtATime) {
  EXPECT_THAT(command({"hint", "polls"}).out, AllOf(HasSubstr("Hint 1"), Not(HasSubstr("Hint 2"))));
  EXPECT_THAT(command({"hint", "polls"}).out, AllOf(HasSubstr("Hint 2"), Not(HasSubstr("Hint 3"))));
  EXPECT_THAT(command({"hint"}).out, StartsWith("Hint 1 of 3 for fix-stale"));
}

TEST_F(Learn, WatchGradesWhatIsSaved) {
  write_file(folder_ / "answer", solution("write-ir"));
  constexpr const char* script = R"(cd "$1/include"; mkfifo log; "$0" learn watch >log & exec <log
      until [[ $line == Watching* ]]; do read -r line || exit; done; mv ../answer ../write-ir.ll
      until [[ $line == write-ir:* ]]; do read -r line || exit; done; kill $!; echo "$line")";
  EXPECT_EQ(succeed({{"bash", "-c", script, ROOTWALK_TOOL, folder_.path()}}),
            "write-ir: PASSING\n");
}

TEST_F(Learn, MistakesGetMessages) {
  EXPECT_THAT(command({"check", "livness"}).err, HasSubstr("did you mean 'liveness'"));
  EXPECT_EQ(command({"check", "polls", "--all"}).status, 2);
  EXPECT_EQ(command({"reset"}).status, 2);
  write_file(folder_ / "rootwalk-workspace", "format 2\n");
  EXPECT_THAT(command({"list"}).err, HasSubstr("needs a later rootwalk"));
  std::filesystem::remove(folder_ / "rootwalk-workspace");
  EXPECT_THAT(command({"list"}).err, HasSubstr("rootwalk learn init"));
}

}  // namespace
}  // namespace rootwalk::test
