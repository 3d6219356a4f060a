// The commands of `rootwalk learn`, as a learner and an instructor meet them.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "system/messages.h"
#include "tests/exercises/learn_fixture.h"

namespace rootwalk::test {
namespace {

using testing::AllOf, testing::HasSubstr, testing::Not, testing::StartsWith;

TEST_F(Learn, AMissingCompilerIsNoVerdict) {
  const system::Outcome outcome = command({"check", "polls"}, {"CXX=no-such-compiler"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("cannot find 'no-such-compiler'"));
}

TEST_F(Learn, ABrokenCompilerIsNoVerdict) {
  save("polls", solution("polls"));
  const system::Outcome outcome = command({"check", "polls"}, {"CXX=false"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("fails even on the starting file"));
  EXPECT_THAT(command({"list"}).out, HasSubstr("1 passing, 0 failing"));
}

TEST_F(Learn, FilesMayBeSavedAsEditorsSaveThem) {
  for (const char* name : {"rootwalk-workspace", "polls.cpp"}) {
    write_file(folder_ / name,
               "\xEF\xBB\xBF" + system::replace_all(read_file(folder_ / name), "\n", "\r\n"));
  }
  std::string utf16 = "\xFF\xFE";
  for (const char c : solution("write-ir")) utf16 += {c, '\0'};
  save("write-ir", utf16);
  EXPECT_THAT(command({"check", "--all"}).out, HasSubstr("1 passing, 0 failing"));
  command({"reset", "write-ir"});
  EXPECT_EQ(read_file(folder_ / "backups/1-write-ir.ll"), utf16);
}

// Every path has a space in it, and PATH holds only the compiler and what that runs.
TEST_F(Learn, AnInstalledToolGradesWithEitherCompilerAlone) {
  const Path prefix = scratch_ / "my tools";
  succeed({{"cmake", "--install", Path(ROOTWALK_TOOL).parent_path(), "--prefix", prefix}});
  save("relocation-records", solution("relocation-records"));
  write_file(folder_ / "main.ll", "define i32 @main() {\n  ret i32 0\n}\n");
  const auto find = [](const std::string& name) {
    const std::string line = attempt({{"sh", "-c", R"(command -v "$0")", name}}).out;
    return line.substr(0, line.find('\n'));
  };

  int tried = 0;
  for (const std::string compiler : {"g++", "clang++"}) {
    if (find(compiler).empty()) continue;
    const Path programs = scratch_ / ("only " + compiler);
    create_directory(programs);
    for (const std::string& name : Words{compiler, "as", "ld"}) {
      std::filesystem::create_symlink(find(name), programs / name);
    }
    const auto use = [&](const Words& words, const std::string& cxx) {
      return succeed({.words = Words{prefix / "bin/rootwalk"} + words,
                      .environment = {"PATH=" + programs.string(), "TMPDIR=" + programs.string(),
                                      "CXX=" + cxx}});
    };
    for (const std::string& cxx : Words{"", programs / compiler}) {
      EXPECT_THAT(use({"learn", "check", "relocation-records", "--workspace", folder_}, cxx),
                  StartsWith("relocation-records: PASSING"));
    }
    use({"build", folder_ / "main.ll", "-o", programs / "main"}, "");
    ++tried;
  }
  EXPECT_GT(tried, 0);
}

// This compiler can't finish until the rows before its exercise's have been read.
TEST_F(Learn, CheckAllPrintsEachRowAsSoonAsItIsKnown) {
  save("fix-stale", solution("fix-stale"));
  save("polls", read_file(folder_ / "polls.cpp") + "int changed;\n");
  write_file(folder_ / "compiler", R"(read -r line <gate; exec c++ "$@")");
  constexpr const char* script = R"(cd "$1"; mkfifo gate
      CXX="sh compiler" "$0" learn check --all | { read -r row; echo >gate; echo "$row"; cat; })";
  EXPECT_THAT(succeed({{"bash", "-c", script, ROOTWALK_TOOL, folder_}}),
              AllOf(StartsWith("01  fix-stale           passing"), HasSubstr("polls: FAILING"),
                    HasSubstr("\n1 passing, 1 failing")));
}

TEST_F(Learn, ReportsTellTheThreeStatusesApart) {
  save("fix-stale", solution("fix-stale"));
  save("write-ir", "<&>\xff\n" + read_file(folder_ / "write-ir.ll"));
  save("liveness", "// A note to myself.\n" + read_file(folder_ / "liveness.cpp"));
  std::filesystem::remove(folder_ / "polls.cpp");
  for (const Words& words : {Words{"list"}, Words{"list"}, Words{"check", "--all"}}) {
    const auto list = nlohmann::json::parse(command(words + Words{"--json"}).out);
    ASSERT_EQ(list.size(), course::exercises().size());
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
  write_file(note, system::replace_all(read_file(note), "failing", "passing"));
  EXPECT_THAT(command({"check", "--all"}).out, HasSubstr("0 passing, 1 failing"));
}

TEST_F(Learn, NothingDestroysWork) {
  const std::string start = read_file(folder_ / "polls.cpp");
  for (const char* work : {"first", "second"}) {
    save("polls", work);
    succeed(tool({"learn", "init", folder_}));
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
  EXPECT_EQ(succeed({{"bash", "-c", script, ROOTWALK_TOOL, folder_}}), "write-ir: PASSING\n");
}

TEST_F(Learn, MistakesGetMessages) {
  EXPECT_THAT(command({"check", "livness"}).err, HasSubstr("did you mean 'liveness'"));
  EXPECT_EQ(command({"check", "polls", "--all"}).status, 2);
  EXPECT_EQ(command({"reset"}).status, 2);
  write_file(folder_ / "rootwalk-workspace", "format 2\n");
  EXPECT_THAT(command({"list"}).err, HasSubstr("needs a later rootwalk"));
  std::filesystem::remove_all(folder_);
  std::filesystem::create_directory(folder_);
  EXPECT_THAT(command({"list"}).err, HasSubstr("rootwalk learn init"));
}

}  // namespace
}  // namespace rootwalk::test
