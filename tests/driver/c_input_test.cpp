// Inputs in C, which the tool hands to clang.
#include <gmock/gmock.h>

#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>
#include <variant>

#include "driver/command_line.h"
#include "ir/prose.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class CInput : public testing::Test {
 protected:
  // The tool, run in the scratch folder.
  Process here(const Words& arguments, const Words& environment = {"ROOTWALK_CLANG="}) const {
    Process process = tool(arguments);
    process.words = Words{"env", "-C", scratch_.path()} + environment + process.words;
    return process;
  }

  void save(const std::string& name, const std::string& text) const {
    system::write_file_and_its_folders(scratch_ / name, text);
  }

  static std::string complaint(int status, const Process& process) {
    const Outcome outcome = attempt(process);
    EXPECT_EQ(outcome.status, status) << testing::PrintToString(process.words) << outcome.err;
    return outcome.err;
  }

  const TemporaryFolder scratch_;
  const std::string tree_ = project_path("tutorials/examples/tree.c");
  const std::string words_ = "move 2\nnot 1\nor 1\nto 2\n";
};

TEST_F(CInput, EveryCommandTakesIt) {
  EXPECT_EQ(succeed(here({"run", "--gc-stress", "--verify", tree_})), words_);
  succeed(here({"build", tree_, "-o", "tree"}));
  EXPECT_EQ(succeed(stressed(scratch_ / "tree")), words_);
  EXPECT_THAT(succeed(here({"opt", tree_})), HasSubstr("%word.relocated"));
  EXPECT_THAT(succeed(here({"opt", tree_, "--gc=coreclr"})), HasSubstr("gc \"coreclr\""));
  EXPECT_THAT(succeed(here({"show", tree_, "--stage=stackmap"})),
              testing::ContainsRegex("tree\\.c:[0-9]+"));
  EXPECT_THAT(succeed(here({"viz", tree_, "-o", "-"})), HasSubstr("digraph"));
  EXPECT_EQ(succeed(here({"--complete", "show", tree_, "--function=in"})), "--function=insert\n");
}

TEST_F(CInput, TheRootCheckersPictureIsOfTheSameCompilation) {
  complaint(1, here({"viz", tree_, "--verify", "--sabotage=skip-reload", "-o", "fault.dot"}));
  EXPECT_THAT(read_file(scratch_ / "fault.dot"), HasSubstr("may be stale"));
}

TEST_F(CInput, ExplainTakesAVariable) {
  const Words explain = {"explain", tree_, "--function=insert",
                         "--clang-flag=-fdiscard-value-names"};
  EXPECT_THAT(succeed(here(explain + Words{"--value=word"})), StartsWith("word (%1) in @insert"));
  EXPECT_THAT(complaint(1, here(explain + Words{"--value=%word"})),
              HasSubstr("did you mean 'word'"));
}

TEST_F(CInput, AnyNameWorksAndIsTheProgramsName) {
  const std::string text = "#include <stdio.h>\nint main(int n, char** words) { puts(words[0]); }";
  for (const std::string name : {"a.c", "a b$(c);\"é'.c", "-a.c", "@a.c", "@in/a.c", "in/@a.c"}) {
    save(name, text);
    EXPECT_EQ(succeed(here({"run", "./" + name})), "./" + name + "\n");
    EXPECT_THAT(succeed(here({"opt", "--", name})), HasSubstr("@puts"));
  }
}

TEST_F(CInput, FlagsReachClang) {
  save("my headers/sum.h", "#define SUM (A + B)\n");
  save("a.c",
       "#include <sum.h>\nint f(void) { return 0; }\nint main(void) { int idle; return SUM; }");
  const Words flags = {"-I", "my headers", "-DA=(1, 40)", "-D", "B=2"};
  EXPECT_THAT(complaint(42, here(Words{"run", "a.c", "--clang-flag=-Wall"} + flags)),
              HasSubstr("unused variable 'idle'"));
  EXPECT_EQ(succeed(here(Words{"--complete", "show", "a.c"} + flags + Words{"--function="})),
            "--function=f\n--function=main\n");
  EXPECT_THAT(succeed(here({"opt", "--as-read", tree_, "--clang-flag=-O2"})),
              Not(HasSubstr("optnone")));
  EXPECT_THAT(complaint(2, here({"run", "a.c", "-O2"})), HasSubstr("--clang-flag"));
  EXPECT_THAT(complaint(2, here({"run", "a.c", "-I", ""})), HasSubstr("needs a value"));
  EXPECT_THAT(complaint(2, here({"run", "a.ll", "-DA"})), HasSubstr("input in C"));
}

TEST_F(CInput, OnlyTheCAmongSeveralInputsGetsAStrategy) {
  save("a.c", "int f(void);\nint main(void) { return f(); }");
  save("f.ll",
       "declare i32 @rand()\ndefine i32 @f() {\ncall i32 @rand()\ncall i32 @g()\nret i32 7\n}\n"
       "define i32 @g() { ret i32 0 }");
  succeed(here({"build", "a.c", "f.ll", "-o", "a"}));
  EXPECT_EQ(attempt(stressed(scratch_ / "a")).status, 7);
  EXPECT_THAT(succeed(here({"stackmap", "a"})),
              AllOf(HasSubstr("function main"), Not(HasSubstr("function f"))));
}

TEST_F(CInput, AMessageCountsTheLinesThatAsReadPrints) {
  save("a.c", "int main(void) {\n  __float128 x = 1;\n}");
  const std::string message = complaint(1, here({"run", "a.c"}));
  EXPECT_THAT(message, StartsWith("a.c:2:"));
  const std::string name = "<IR of a.c>:";
  const std::size_t line = std::stoul(message.substr(message.find(name) + name.size()));
  const std::string text = succeed(here({"opt", "a.c", "--as-read"}));
  EXPECT_THAT(std::string(split(text, "\n").at(line - 1)), HasSubstr("%x = alloca fp128"));
}

TEST_F(CInput, FailuresAreExplainedAndWriteNothing) {
  save("a.c", "#include <rootwalk.h>\nint main(void) { rw_collect(1); }");
  save("a.cpp", "int main() {}");
  const Words build = {"build", "a.c", "-o", "out"};
  EXPECT_THAT(complaint(1, here(build)), AllOf(StartsWith("a.c:2:"), HasSubstr("\nrootwalk.h:"),
                                               HasSubstr("made no IR of 'a.c'")));
  EXPECT_THAT(complaint(1, here(build, {"ROOTWALK_CLANG=", "PATH=" + scratch_.path()})),
              HasSubstr("apt-get install clang"));
  EXPECT_THAT(complaint(1, here(build, {"ROOTWALK_CLANG=./none"})), HasSubstr("'./none'"));
  EXPECT_THAT(complaint(1, here({"build", "a.c", "-o", "./a.c"})), HasSubstr("would overwrite"));
  EXPECT_THAT(complaint(1, here({"run", "b.c"})), HasSubstr("cannot read 'b.c'"));
  EXPECT_THAT(complaint(1, here({"run", "a.cpp"})), HasSubstr("unsupported: C++"));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "out"));
}

TEST_F(CInput, ThePlainNameComesFirstAndThenTheNewestClang) {
  save("a.c", "");
  for (const std::string name : {"clang-14", "clang-19", "clang"}) {
    write_file(scratch_ / name, fmt::format("#!/bin/sh\necho '; {}'\n", name),
               system::FileMode::Executable);
    EXPECT_EQ(
        succeed(here({"opt", "--as-read", "a.c"}, {"ROOTWALK_CLANG=", "PATH=" + scratch_.path()})),
        "; " + name + "\n");
  }
}

TEST_F(CInput, OnlyRegularFilesAreReadForTheirLines) {
  save("a.c", "text");
  ASSERT_EQ(mkfifo((scratch_ / "pipe").c_str(), 0600), 0);
  EXPECT_EQ(system::read_if_modest(scratch_ / "a.c"), "text");
  for (const char* name : {"pipe", ".", "none"})
    EXPECT_FALSE(system::read_if_modest(scratch_ / name));
  std::filesystem::resize_file(scratch_ / "a.c", 1 << 30);
  EXPECT_FALSE(system::read_if_modest(scratch_ / "a.c"));
}

TEST(Invocation, KeepsItsOptionsAsAShellWouldTakeThem) {
  const auto invocation = std::get<driver::Invocation>(
      driver::parse({"run", "a.c", "--isel", "dag", "-O", "--isel=fast", "-D", "A='a b'", "-DB",
                     "--gc-stress=3", "--gc-log", "--clang-flag", "-Wall", "--", "--verify"}));
  EXPECT_THAT(invocation.compile_words, ElementsAre("-O", "--isel=fast"));
  EXPECT_THAT(invocation.clang_words,
              ElementsAre(R"('-DA='\''a b'\''')", "-DB", "--clang-flag=-Wall"));
  EXPECT_THAT(invocation.run_words, ElementsAre("--gc-stress=3", "--gc-log"));
}

}  // namespace
}  // namespace rootwalk::test
