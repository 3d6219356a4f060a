// Our promise to learners: what they made with a released tool goes on working.
//
// Each file in released/ is a bundle of files, as `tail -n +1` prints them. None is ever blessed.
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "course/exercises.h"
#include "ir/prose.h"
#include "tests/exercises/learn_fixture.h"

namespace rootwalk::test {
namespace {

using testing::AllOf, testing::HasSubstr, testing::Not, testing::StartsWith;
using Texts = std::map<std::string, std::string>;

Texts read_bundle(const std::string& name) {
  constexpr std::string_view end_of_path = " <==\n";
  const std::string bundle = read_file(project_path("tests/exercises/released/" + name));
  Texts files;
  for (const std::string_view file : split(bundle, "\n==> ")) {
    const std::size_t end = file.find(end_of_path);
    if (end != file.npos) files.emplace(file.substr(0, end), file.substr(end + end_of_path.size()));
  }
  return files;
}

class ReleasedWorkspace : public Learn {
 protected:
  void SetUp() override {
    for (const auto& [path, text] : files_) {
      create_directories((folder_ / path).parent_path());
      write_file(folder_ / path, text);
    }
  }

  // Of the exercises that have been started.
  Texts statuses(const Words& words) {
    Texts found;
    const std::string json = command(words + Words{"--json"}).out;
    for (const auto& entry : nlohmann::json::parse(json)) {
      if (entry["status"] != "not-started") found.emplace(entry["name"], entry["status"]);
    }
    return found;
  }

  const Texts files_ = read_bundle("workspace.txt");
  const Texts progress_ = {{"polls", "failing"}, {"relocation-records", "passing"}};
};

TEST_F(ReleasedWorkspace, IsListedAndGraded) {
  EXPECT_EQ(statuses({"list"}), progress_);
  EXPECT_EQ(statuses({"check", "--all"}), progress_);
}

TEST_F(ReleasedWorkspace, HasAHuntThatCanStillBeSolved) {
  EXPECT_THAT(command({"check", "hunt-derived"}).out, StartsWith("hunt-derived: not started"));
  save("hunt-derived",
       course::apply_edit(files_.at("hunt-derived.cpp"),
                          "- if (nodes[user].inputs.front() == node) mark(user);\n+ mark(user);"));
  EXPECT_THAT(command({"check", "hunt-derived"}).out, StartsWith("hunt-derived: PASSING"));
}

TEST_F(ReleasedWorkspace, KeepsItsHintsAndBackups) {
  EXPECT_THAT(command({"hint", "polls"}).out, AllOf(HasSubstr("Hint 2"), Not(HasSubstr("Hint 3"))));
  EXPECT_EQ(command({"reset", "polls"}).status, 0);
  EXPECT_EQ(read_file(folder_ / "polls.cpp"),
            course::starting_text(course::find_exercise("polls")));
  EXPECT_EQ(read_file(folder_ / "backups/1-polls.cpp"), files_.at("backups/1-polls.cpp"));
  EXPECT_EQ(read_file(folder_ / "backups/2-polls.cpp"), files_.at("polls.cpp"));
}

TEST_F(ReleasedWorkspace, IsCompletedByInit) {
  succeed(tool({"learn", "init", folder_}));
  for (const auto& [path, text] : files_) EXPECT_EQ(read_file(folder_ / path), text) << path;
  EXPECT_TRUE(exists(folder_ / "liveness.cpp"));
}

// The workspace's copies of the headers are for reading. Whatever they hold, even a learner's own
// notes, they change no verdict and are never replaced.
TEST_F(ReleasedWorkspace, IsGradedWithTheToolsOwnHeaders) {
  const Path copy = folder_ / "include/isel/steps/relocation_record.h";
  system::write_file_and_its_folders(copy, "#error my notes\n");
  succeed(tool({"learn", "init", folder_}));
  EXPECT_EQ(command({"check", "relocation-records"}).status, 0);
  EXPECT_EQ(read_file(copy), "#error my notes\n");
}

// A step's header may change in any way that leaves these answers right.
TEST_F(Learn, ReleasedAnswersStillPass) {
  const Texts answers = read_bundle("answers.txt");
  EXPECT_EQ(answers.size(), 12);
  for (const auto& [file, text] : answers) {
    save(file, text);
    const Outcome outcome = command({"check", file});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
}

// Blessing adds the lines that are missing, and removes none.
TEST(StartingFiles, AreAllInTheHistory) {
  const Path path = project_path(course::fingerprints_path);
  std::string history = read_file(path);
  for (const course::Exercise& exercise : course::exercises()) {
    const std::string line = course::fingerprint(exercise, course::starting_text(exercise));
    if (history.find(line) == history.npos) history += line;
  }
  expect_golden(path, history);
}

}  // namespace
}  // namespace rootwalk::test
