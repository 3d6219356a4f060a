// What an instructor relies on: several names at once, tests that the class hasn't seen, and a
// table of marks.
#include <filesystem>

#include "ir/prose.h"
#include "tests/exercises/learn_fixture.h"

namespace rootwalk::test {
namespace {

using testing::AllOf, testing::ElementsAre, testing::HasSubstr, testing::StartsWith;

class Instructor : public Learn {
 protected:
  void put(const std::string& path, std::string_view text) const {
    system::write_file_and_its_folders(scratch_ / path, text);
  }
  std::string unseen() const { return "--programs=" + scratch_ / "unseen"; }
};

TEST_F(Instructor, ChecksSeveralNames) {
  save("write-ir", solution("write-ir"));
  save("tail-call", solution("tail-call"));
  const Outcome outcome = command({"check", "tail-call", "write-ir.ll", "tail-call"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("2 passing, 0 failing, 0 not started"));
  EXPECT_EQ(command({"check", "write-ir", "fix-stale"}).status, 1);
  EXPECT_THAT(command({"check", "write-ir", "basis"}).err, HasSubstr("did you mean 'bases'"));
}

TEST_F(Instructor, AnUnseenProgramCatchesAStepThatTheCoursePasses) {
  // Wrong only for a record with this id.
  std::string answer = solution("encode");
  const std::size_t id = answer.find("record.id");
  ASSERT_NE(id, answer.npos);
  save("encode", answer.replace(id, 0, "record.id == 424242 ? 0 : "));
  put("unseen/odd id.ll", R"(
declare void @rw_collect()
define i32 @main() gc "statepoint-example" {
  call void @rw_collect() "statepoint-id"="424242"
  ret i32 0
})");
  const Outcome outcome = command({"check", "encode", unseen()});
  EXPECT_THAT(outcome.out, AllOf(StartsWith("encode: FAILING"), HasSubstr("424242")));
  // That verdict is not remembered as the course's.
  EXPECT_THAT(command({"list"}).out, HasSubstr("1 passing, 0 failing"));
}

TEST_F(Instructor, AnUnseenProgramMayStandBelowAnAnswerInIr) {
  save("write-ir", solution("write-ir", R"(
-   %head = load i64, ptr addrspace(1) %place
+   %read = load i64, ptr addrspace(1) %place
+   %is.odd.one = icmp eq i64 %read, 1313
+   %head = select i1 %is.odd.one, i64 0, i64 %read)"));
  EXPECT_EQ(command({"check", "write-ir"}).status, 0);
  put("unseen/write-ir.thirteen.ll", solution("write-ir", "- %longer, 11\n+ %longer, 1313"));
  EXPECT_THAT(command({"check", "write-ir", unseen()}).out, HasSubstr("expected: 1313"));
}

TEST_F(Instructor, ABadUnseenProgramIsNoStudentsFault) {
  save("write-ir", solution("write-ir"));
  put("unseen/notes.txt", "");
  EXPECT_THAT(command({"check", "write-ir", unseen()}).err, HasSubstr("holds no programs"));
  put("unseen/write-ir.ll", "define i32 @main() {\n  ret i32 %nothing\n}\n");
  const Outcome outcome = command({"check", "write-ir", unseen()});
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("write-ir.ll' can't test write-ir"));
}

TEST_F(Instructor, AProgramWhoseOutputVariesIsRefused) {
  save("polls", solution("polls"));
  put("unseen/pid.ll", R"(declare i32 @getpid()
define i32 @main() {
  %pid = call i32 @getpid()
  %wide = zext i32 %pid to i64
  call void @rw_print_i64(i64 %wide)
  ret i32 0
})");
  EXPECT_THAT(command({"check", "polls", unseen()}).err, HasSubstr("something else each time"));
  put("unseen/writeir.a.ll", "junk");
  EXPECT_THAT(command({"check", "write-ir", unseen()}).err, HasSubstr("writeir.a.ll:1:1"));
}

TEST_F(Instructor, ASeedAddsTestsAndGivesTheSameVerdictAgain) {
  save("write-ir", solution("write-ir"));
  EXPECT_EQ(command({"check", "write-ir", "--seed=7"}).status, 0);
  save("may-collect", solution("may-collect"));
  const auto programs = [&](const Words& words) {
    const std::string report = command(Words{"check", "may-collect"} + words).out;
    return std::stoi(report.substr(report.find(", on ") + 5));
  };
  EXPECT_EQ(programs({"--seed", "0"}), programs({}) + 24);
}

TEST_F(Instructor, MarksAFolderOfHandIns) {
  const std::string right = solution("write-ir");
  put("class/ada/rootwalk-workspace", "format 1\n");
  put("class/ada/write-ir.ll", right);
  put("class/ada/tail-call.ll", solution("tail-call",
                                         "- musttail call ptr addrspace(1) %next\n"
                                         "+ call ptr addrspace(1) %next"));
  put("class/Bo, \"B\"/write-ir.ll", "\xEF\xBB\xBF" + right);
  put("class/Bo, \"B\"/Tail-Call.ll", "");
  put("class/=1+1/roots/write-ir.ll", "junk");
  put("class/=1+1/__MACOSX/write-ir.ll", "");
  put("class/empty/notes.txt", "");
  put("class/later/rootwalk-workspace", "format 2\n");
  put("class/two/a/write-ir.ll", right);
  put("class/two/b/write-ir.ll", "junk");
  put("class/two/tail-call.ll", course::starting_text(course::find_exercise("tail-call")));
  put("class/two/b/tail-call.ll", solution("tail-call"));
  put("class/zoe.zip", "");
  const std::string table =
      succeed(tool({"learn", "mark", scratch_ / "class", "write-ir", "tail-call"}));
  EXPECT_THAT(
      split(table, "\n"),
      ElementsAre(
          "hand-in,passing,write-ir,tail-call,note", "'=1+1,0,failing,not-started,",
          AllOf(StartsWith(R"("Bo, ""B""",1,passing,not-started,)"), HasSubstr("Tail-Call")),
          "ada,1,passing,failing,", "empty,0,not-started,not-started,no answers found",
          HasSubstr("needs a later rootwalk"),
          AllOf(StartsWith("two,1,not-started,passing"), HasSubstr("a/write-ir.ll, b/write-ir.ll")),
          AllOf(StartsWith("zoe.zip,0"), HasSubstr("unpack"))));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "class/ada/.rootwalk"));

  const Outcome alone =
      attempt(tool({"learn", "check", "write-ir", "--workspace", scratch_ / "class/two/a"}));
  EXPECT_EQ(alone.status, 0) << alone.err;
}

}  // namespace
}  // namespace rootwalk::test
