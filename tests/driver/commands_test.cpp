// Each command as a user meets it, with good input and with bad.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::string list = project_path("tutorials/examples/list.ll");

class Command : public testing::Test {
 protected:
  std::string file(const std::string& name, const std::string& text) const {
    write_file(scratch_ / name, text);
    return scratch_ / name;
  }

  // Gives the messages. A failed command prints nothing else.
  static std::string fail(int status, const system::Process& process) {
    const Outcome outcome = attempt(process);
    EXPECT_EQ(outcome.status, status) << testing::PrintToString(process.words) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  }

  Words files_made() const {
    Words names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch_.path())) {
      const Path& path = entry.path();
      if (!is_directory(path)) names.push_back(path.lexically_relative(scratch_.path()));
    }
    std::sort(names.begin(), names.end());
    return names;
  }

  const TemporaryFolder scratch_;
  const std::string out_ = scratch_ / "out";
  const Words no_programs_ = {"PATH=" + scratch_.path()};
};

TEST_F(Command, HelpHasExamplesAndVersionHasANumber) {
  for (const std::string name : {"run", "build", "opt", "show", "viz", "stackmap"}) {
    EXPECT_THAT(succeed(tool({"--help"})), HasSubstr("\n  " + name + " "));
    EXPECT_THAT(succeed(tool({name, "--help"})), HasSubstr("Examples:\n  rootwalk "));
    EXPECT_EQ(succeed(tool({"help", name})), succeed(tool({name, "--help"})));
  }
  EXPECT_THAT(succeed(tool({"--version"})), testing::MatchesRegex("rootwalk [0-9.]+\n"));
}

TEST_F(Command, AListOfPassesMayEndInAComma) {
  EXPECT_EQ(succeed(tool({"opt", list, "--passes=rewrite-statepoints,"})),
            succeed(tool({"opt", list})));
}

TEST_F(Command, BadUsageIsExplained) {
  const std::pair<Words, std::string> cases[] = {
      {{}, "Usage:"},
      {{"biuld"}, "did you mean 'build'"},
      {{"run"}, "FILE"},
      {{"run", list, "--no-such-option"}, "--no-such-option"},
      {{"run", list, "--isel=slow"}, "'dag', 'fast'"},
      {{"run", list, "--gc-stress=0"}, "1 or more"},
      {{"run", list, "--gc-registers=-1"}, "'-1'"},
      {{"opt", list, "--passes=rewrite-statepoint"}, "did you mean 'rewrite-statepoints'"},
      {{"opt", list, "--passes", ""}, "none"},
      {{"build", list}, "--output"},
      {{"build", "-c", list, list, "-o", out_}, "one input"},
      {{"show", list}, "--stage"},
      {{"show", list, "--stage=base"}, "did you mean 'bases'"},
      {{"viz", list, "-o", out_ + ".gif"}, ".svg"},
      {{"viz", list, "--stage=asm", "-o", out_ + ".svg"}, "no picture"},
      {{"stackmap", list, "--json", "--hex"}, "excludes"},
  };
  for (const auto& [words, message] : cases) EXPECT_THAT(fail(2, tool(words)), HasSubstr(message));
  EXPECT_THAT(files_made(), testing::IsEmpty());
}

TEST_F(Command, BadInputGetsItsPositionAndACaret) {
  const std::string cases[][3] = {
      {"  ret i32 0 0", ":2:13: error: ", "expected"},
      {"  %x = add i64 1, 2\n  ret i32 %x", ":3:11: error: ", "%x"},
      {"  ret i32 %nowhere", ":2:11: error: ", "%nowhere"},
      {"  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a", ":2:", "dominate"},
      {"  call void asm \"nop\", \"\"()\n  ret i32 0", ":2:", "unsupported"},
  };
  for (const auto& [body, position, word] : cases) {
    const std::string text = "define i32 @main() {\n" + body + "\n}\n";
    for (const Words& command : {Words{"run"}, Words{"opt"}, Words{"build", "-o", out_}}) {
      EXPECT_THAT(fail(1, tool(command + Words{"-"}, text)),
                  AllOf(StartsWith("<stdin>" + position), HasSubstr(word), HasSubstr("^\n")));
    }
  }
  EXPECT_THAT(files_made(), testing::IsEmpty());
}

TEST_F(Command, UnreadableInputAndUnwritableOutputAreNamed) {
  EXPECT_THAT(fail(1, tool({"run", out_})), HasSubstr("cannot read '" + out_ + "': No such file"));
  EXPECT_THAT(fail(1, tool({"opt", scratch_.path()})), HasSubstr("directory"));
  EXPECT_THAT(fail(1, tool({"opt", file("a.bc", "BC\xC0\xDE")})),
              AllOf(HasSubstr("a.bc"), HasSubstr("llvm-dis")));
  EXPECT_THAT(fail(1, tool({"opt", list, "-o", out_ + "/a.ll"})), HasSubstr("cannot write"));
  EXPECT_THAT(fail(1, tool({"opt", list, "-o", "/dev/full"})), HasSubstr("No space"));
}

TEST_F(Command, UnresolvedSymbolsAndAMissingMainAreNamed) {
  const std::string calls = file("calls.ll", R"(declare i32 @elsewhere()
define i32 @main() {
  %status = call i32 @elsewhere()
  ret i32 %status
})");
  const std::string library = file("library.ll", "define i32 @elsewhere() {\n ret i32 42\n}");
  for (const Words& command : {Words{"run"}, Words{"build", "-o", out_}}) {
    EXPECT_THAT(fail(1, tool(command + Words{calls})), HasSubstr("@elsewhere"));
    EXPECT_THAT(fail(1, tool(command + Words{library})), HasSubstr("@main"));
  }
  EXPECT_THAT(fail(1, tool({"build", calls, library, library, "-o", out_})),
              HasSubstr("elsewhere"));
  EXPECT_THAT(files_made(), testing::ElementsAre("calls.ll", "library.ll"));
}

TEST_F(Command, MissingProgramsAreNamed) {
  EXPECT_THAT(fail(1, tool({"build", list, "-o", out_}, "", no_programs_)), HasSubstr("'c++'"));
  for (const std::string ending : {".svg", "/"}) {
    EXPECT_THAT(fail(1, tool({"viz", list, "-o", out_ + ending}, "", no_programs_)),
                HasSubstr("Graphviz"));
  }
  EXPECT_TRUE(std::filesystem::is_empty(scratch_.path()));
  EXPECT_THAT(succeed(tool({"viz", list, "-o", "-"}, "", no_programs_)), HasSubstr("digraph"));
}

TEST_F(Command, FailureHarmsNoFile) {
  const std::string precious = file("precious", "keep me");
  fail(1, tool({"build", "-c", "-", "-o", precious}, "nonsense"));
  EXPECT_EQ(read_file(precious), "keep me");

  const std::string input = file("list.ll", read_file(list));
  std::filesystem::create_symlink(input, out_);
  EXPECT_THAT(fail(1, tool({"opt", input, "-o", input})), HasSubstr("overwrite"));
  EXPECT_THAT(fail(1, tool({"build", input, "-o", out_})), HasSubstr("overwrite"));
  EXPECT_EQ(read_file(input), read_file(list));
}

TEST_F(Command, AMemberOfAThinArchiveIsAnInputToo) {
  const std::string member = scratch_ / "list.o";
  succeed(tool({"build", "-c", list, "-o", member}));
  const std::string bytes = read_file(member);
  system::make_folder(scratch_ / "sub");
  succeed({{"sh", "-c", "cd \"$1\" && ar rcT sub/thin.a list.o", "sh", scratch_.path()}});
  const std::string archive = scratch_ / "sub/thin.a";
  EXPECT_THAT(fail(1, tool({"build", archive, "-o", member})), HasSubstr("overwrite"));
  EXPECT_EQ(read_file(member), bytes);
}

TEST_F(Command, OutputMayBeADeviceOrALink) {
  const std::string text = succeed(tool({"opt", list}));
  EXPECT_EQ(succeed(tool({"opt", list, "-o", "/dev/stdout"})), text);
  EXPECT_EQ(succeed(tool({"build", list, "-o", "/dev/null"})), "");
  EXPECT_TRUE(std::filesystem::is_character_file("/dev/null"));

  std::filesystem::create_symlink(file("target", "old"), out_);
  succeed(tool({"opt", list, "-o", out_}));
  EXPECT_EQ(read_file(scratch_ / "target"), text);
}

TEST_F(Command, RunIsLikeStartingACProgram) {
  const std::string text = R"(
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @before, ptr null }]
@format = constant [6 x i8] c"%s %g\00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
declare i32 @atexit(ptr)
declare double @cbrt(double)
define void @before() {
  call i32 @putchar(i32 60)
  ret void
}
define void @after() {
  call i32 @putchar(i32 62)
  ret void
}
define i32 @main(i32 %count, ptr %arguments) {
  call i32 @atexit(ptr @after)
  %place = getelementptr ptr, ptr %arguments, i32 1
  %first = load ptr, ptr %place
  %root = call double @cbrt(double 27.0)
  call i32 (ptr, ...) @printf(ptr @format, ptr %first, double %root)
  %status = add i32 %count, 40
  ret i32 %status
})";
  succeed(tool({"build", "-", "-o", out_}, text));
  for (const system::Process& process :
       {tool({"run", "-", "--", "--help", "x"}, text), system::Process{{out_, "--help", "x"}}}) {
    const Outcome outcome = attempt(process);
    EXPECT_EQ(outcome.out, "<--help 3>");
    EXPECT_EQ(outcome.status, 43);
  }
}

TEST_F(Command, RunFindsTheCppLibraryAsBuildDoes) {
  const std::string text = R"(
@_ZTIi = external constant ptr
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)
define i32 @main() personality ptr @__gxx_personality_v0 {
  %thrown = call ptr @__cxa_allocate_exception(i64 4)
  invoke void @__cxa_throw(ptr %thrown, ptr @_ZTIi, ptr null) to label %never unwind label %pad
never:
  unreachable
pad:
  %caught = landingpad { ptr, i32 } catch ptr @_ZTIi
  ret i32 42
})";
  EXPECT_EQ(attempt(tool({"run", "-"}, text)).status, 42);
  succeed(tool({"build", "-", "-o", out_}, text));
  EXPECT_EQ(attempt({{out_}}).status, 42);
}

const std::string empty_main = "\ndefine i32 @main() { ret i32 0 }";

TEST_F(Command, RunRefusesWhatTheLibrariesWouldNotSee) {
  for (const std::string definition :
       {"define ptr @malloc(i64) { ret ptr null }", "define void @free(ptr) { ret void }",
        "define ptr @_Znwm(i64) { ret ptr null }", "@opterr = global i32 0",
        "@optind = common global i32 0", R"(@"\01opterr" = global i32 0)"}) {
    EXPECT_THAT(fail(1, tool({"run", "-"}, definition + empty_main)),
                AllOf(HasSubstr("unsupported"), HasSubstr("use 'build'")));
  }
  for (const std::string definition :
       {"define internal ptr @malloc(i64) { ret ptr null }", "@opterr = internal global i32 0",
        "define void @remove() { ret void }", "define void @log() { ret void }",
        "@index = global i32 0", "@time = global i32 0", "@opterr = external global i32"}) {
    succeed(tool({"run", "-"}, definition + empty_main));
  }
}

TEST_F(Command, RunRefusesTailccWhereCCalls) {
  const std::string early = "define tailcc void @early() { ret void }\n";
  succeed(tool({"run", "-"}, early + empty_main));
  const auto listed_in = [&](const std::string& name) {
    return early + name + " = appending global [1 x { i32, ptr, ptr }] " +
           "[{ i32, ptr, ptr } { i32 1, ptr @early, ptr null }]" + empty_main;
  };
  for (const std::string& text :
       Words{"define tailcc i32 @main() { ret i32 0 }", listed_in("@llvm.global_ctors"),
             listed_in("@llvm.global_dtors")}) {
    EXPECT_THAT(fail(1, tool({"run", "-"}, text)),
                AllOf(HasSubstr("unsupported"), HasSubstr("tailcc")));
  }
}

// The C library has a `getpid` and a `getppid` too, which must not be the ones that are called.
TEST_F(Command, ANameIsTheSameWithALeadingOne) {
  const std::string text = R"(
define i32 @"\01getpid"() { ret i32 40 }
declare i32 @getpid()
define i32 @getppid() { ret i32 2 }
declare i32 @"\01getppid"()
define i32 @main() {
  %a = call i32 @getpid()
  %b = call i32 @"\01getppid"()
  %sum = add i32 %a, %b
  ret i32 %sum
})";
  EXPECT_EQ(attempt(tool({"run", "-"}, text)).status, 42);
  succeed(tool({"build", "-", "-o", out_}, text));
  EXPECT_EQ(attempt({{out_}}).status, 42);
}

TEST_F(Command, TheLogSpeaksOfTheSource) {
  const Outcome outcome = attempt(tool({"run", "--gc-stress", "--gc-log", list}));
  EXPECT_EQ(outcome.out, "7\n");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("%rest"), HasSubstr("derived from %best.base"),
                                 HasSubstr("list.ll:")));
  const Outcome calmer = attempt(tool({"run", "--gc-stress=2", "--gc-log", list}));
  EXPECT_LT(calmer.err.size(), outcome.err.size());
}

TEST_F(Command, WarningsAreOnAndTheGcAttributeCanBeSupplied) {
  std::string text = read_file(list);
  const std::string attribute = "gc \"statepoint-example\" ";
  text.erase(text.rfind(attribute), attribute.size());
  EXPECT_THAT(attempt(tool({"opt", "-"}, text)).err, HasSubstr("warning:"));
  EXPECT_EQ(succeed(tool({"run", "-", "--gc=statepoint-example", "--gc-stress"}, text)), "7\n");
}

TEST_F(Command, OptRunsTheChosenPasses) {
  const std::string rewritten = succeed(tool({"opt", list}));
  EXPECT_THAT(rewritten, HasSubstr("gc.relocate"));
  succeed({{"opt-22", "-disable-output", "-passes=verify,verify<safepoint-ir>"}, rewritten});
  EXPECT_THAT(succeed(tool({"opt", list, "--passes=none"})), Not(HasSubstr("gc.relocate")));
  EXPECT_EQ(succeed(tool({"run", "-", "--passes=verify-safepoints", "--gc-stress"}, rewritten)),
            "7\n");
}

TEST_F(Command, StatisticsCoverTheStagesThatRan) {
  EXPECT_THAT(attempt(tool({"opt", list, "--stats"})).err,
              AllOf(HasSubstr(" 6  statepoints"), HasSubstr("ms parse"), Not(HasSubstr("select"))));
  EXPECT_THAT(attempt(tool({"run", list, "--stats", "--isel=fast", "--verify"})).err,
              AllOf(HasSubstr("reloads"), HasSubstr("fast selector"), HasSubstr("ms --verify")));
}

TEST_F(Command, BuildLinksOurObjectsWithLlvms) {
  const std::string text = read_file(list);
  const std::size_t cons = text.find("; The simplest");
  const std::size_t largest = text.find("; The hard");
  const std::string head = text.substr(0, text.find("define"));
  const std::string first = file("-main.ll", text.substr(0, cons) + R"(
declare ptr addrspace(1) @cons(i64, ptr addrspace(1))
declare i64 @largest(ptr addrspace(1)))");
  const std::string ours = scratch_ / "cons.o";
  const std::string theirs = scratch_ / "largest.o";
  succeed(tool({"build", "-c", "-", "-o", ours}, head + text.substr(cons, largest - cons)));
  succeed({{"llc-22", "-relocation-model=pic", "-filetype=obj", "-o", theirs},
           succeed({{"opt-22", "-S", "-passes=rewrite-statepoints-for-gc"},
                    head + text.substr(largest)})});
  succeed(tool({"build", first, ours, theirs, "-o", out_}));
  EXPECT_EQ(succeed(stressed(out_)), "7\n");
  EXPECT_THAT(succeed(tool({"stackmap", out_})),
              AllOf(HasSubstr("table 2"), HasSubstr("function largest")));
}

TEST_F(Command, GdbWalksOurFrames) {
  succeed(tool({"build", list, "-o", out_}));
  const auto gdb = system::run_process(
      {{"gdb", "-batch", "-nx", "-ex", "break rw_alloc", "-ex", "run", "-ex", "bt", out_}});
  if (!gdb || gdb->err.find("ptrace") != std::string::npos) GTEST_SKIP() << "gdb can't run here";
  EXPECT_THAT(gdb->out, testing::ContainsRegex("#1 .* cons .*#2 .* main "));
}

TEST_F(Command, AnInstalledToolFindsItsRuntimeAfterAMove) {
  const Path build = Path(ROOTWALK_TOOL).parent_path();
  succeed({{"cmake", "--install", build, "--prefix", scratch_ / "here"}});
  std::filesystem::rename(scratch_ / "here", scratch_ / "there");
  succeed({{scratch_ / "there/bin/rootwalk", "build", list, "-o", out_}});
  EXPECT_EQ(succeed(stressed(out_)), "7\n");
}

TEST_F(Command, ShowNarrowsAndSuggests) {
  const Words show = {"show", list, "--stage=rewritten"};
  EXPECT_THAT(succeed(tool(show)), AllOf(HasSubstr("%rest"), HasSubstr("%best")));
  EXPECT_THAT(succeed(tool(show + Words{"--function=@largest"})),
              AllOf(Not(HasSubstr("%rest")), HasSubstr("%best")));
  EXPECT_THAT(succeed(tool(show + Words{"--block=compare"})),
              AllOf(Not(HasSubstr("%at.end")), HasSubstr("%higher")));
  EXPECT_TRUE(nlohmann::json::accept(succeed(tool(show + Words{"--json"}))));
  EXPECT_THAT(succeed(tool({"show", list, "--stage=asm"})), HasSubstr("rsp"));
  EXPECT_THAT(fail(1, tool(show + Words{"--function=large"})), HasSubstr("mean 'largest'"));
  EXPECT_THAT(fail(1, tool(show + Words{"--block=lop"})), HasSubstr("mean 'loop'"));
}

TEST_F(Command, NamesAreFoundWithOrWithoutTheirQuotes) {
  const std::string text = "define i8 @\"a f\"(i8 %\"a v\") {\n\"a b\":\n  ret i8 %\"a v\"\n}";
  for (const std::string option : {"--function=a f", R"(--function="a f")", R"(--function=@"a f")",
                                   "--block=a b", R"(--block="a b")", R"(--block=%"a b")"}) {
    EXPECT_THAT(succeed(tool({"show", "-", "--stage=ir", option}, text)), HasSubstr("ret %"));
  }
  for (const std::string option : {"--value=a v", R"(--value="a v")", R"(--value=%"a v")"}) {
    EXPECT_THAT(succeed(tool({"explain", "-", option}, text)), HasSubstr(R"(%"a v")"));
  }
}

TEST_F(Command, VizMakesEachForm) {
  for (const auto& [ending, mark] : std::vector<std::pair<std::string, std::string>>{
           {".dot", "digraph"}, {".svg", "<svg"}, {".png", "PNG"}, {".pdf", "%PDF"}}) {
    succeed(tool({"viz", list, "--stage=bases", "--function=largest", "-o", out_ + ending}));
    EXPECT_NE(read_file(out_ + ending).find(mark), std::string::npos) << ending;
  }
  EXPECT_THAT(fail(1, tool({"viz", list, "--page=99", "-o", out_ + ".svg"})), HasSubstr("page"));
}

TEST_F(Command, VizKeepsAwkwardNamesInsideItsFolderAndApart) {
  std::string text;
  for (const std::string name : {"../a", "._/a", "__.A"}) {
    text += "define void @\"" + name + "\"() {\n ret void\n}\n";
  }
  succeed(tool({"viz", "-", "--stage=ir", "-o", out_ + "/"}, text));
  EXPECT_THAT(files_made(), testing::ElementsAre("out/___A-3.01-ir.svg", "out/___a-2.01-ir.svg",
                                                 "out/___a.01-ir.svg"));
}

TEST_F(Command, StackmapDecodesLlvmsObjects) {
  succeed({{"llc-22", "-O2", "-mtriple=x86_64-linux", "-filetype=obj", "-o", out_,
            project_path("tests/driver/every_location.ll")}});
  for (const std::string form : {"txt", "hex", "json"}) {
    const Words options = form == "txt" ? Words{} : Words{"--" + form};
    expect_golden(project_path("tests/driver/every_location." + form),
                  succeed(tool(Words{"stackmap", out_} + options)));
  }
  const std::string bytes = read_file(out_);
  EXPECT_THAT(fail(1, tool({"stackmap", file("cut.o", bytes.substr(0, bytes.size() / 2))})),
              HasSubstr("cut.o"));
  EXPECT_THAT(fail(1, tool({"stackmap", list})), HasSubstr("ELF"));
  succeed(tool({"build", "-c", "-", "-o", out_}, ""));
  EXPECT_EQ(succeed(tool({"stackmap", out_})), "no stack maps\n");
}

}  // namespace
}  // namespace rootwalk::test
