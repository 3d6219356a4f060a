// `run` and `viz --run` with all that `build` takes, and the options that describe a language.
#include <gmock/gmock.h>

#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Inputs : public testing::Test {
 protected:
  Process here(const Words& words, const Words& environment = {}) const {
    return {.words = Words{"env", "-C", scratch_.path()} + environment + words};
  }
  Process rootwalk(const Words& arguments, const Words& environment = {}) const {
    return here(tool(arguments).words, environment);
  }
  void save(const std::string& name, const std::string& text) const {
    write_file(scratch_ / name, text);
  }
  // Makes NAME.o of ordinary C or C++.
  void compile(const std::string& name, const std::string& text, const Words& flags = {}) const {
    save(name, text);
    succeed(here(Words{"cc", "-O2", "-c", name} + flags));
  }
  static std::string complaint(int status, const Process& process) {
    const Outcome outcome = attempt(process);
    EXPECT_EQ(outcome.status, status) << testing::PrintToString(process.words) << outcome.err;
    return outcome.err;
  }
  // Both ways must print this.
  void expect_output(const Words& inputs, const std::string& output, const Words& arguments = {}) {
    EXPECT_EQ(succeed(rootwalk(Words{"run", "--gc-stress"} + inputs + Words{"--"} + arguments)),
              output);
    succeed(rootwalk(Words{"build", "-o", "program"} + inputs));
    EXPECT_EQ(succeed(here(Words{"./program"} + arguments,
                           {"ROOTWALK_GC_STRESS=1", "LD_LIBRARY_PATH=."})),
              output);
  }

  void SetUp() override {
    save("main.ll", R"(declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_print_i64(i64) "gc-leaf-function"
declare void @other(i32, ptr)
define i32 @main(i32 %count, ptr %words) gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  call void @other(i32 %count, ptr %words)
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
})");
    save("other.c", R"(#include <rootwalk.h>
static void helper(void) {
  long RW_GC* cell = rw_alloc(0, 8);
  rw_collect();
  rw_print_i64(*cell);
}
void other(int count, char** words) { helper(); })");
  }

  const TemporaryFolder scratch_;
};

TEST_F(Inputs, TheLogHasTheTermsOfEachInput) {
  expect_output({"main.ll", "other.c"}, "0\n42\n");
  EXPECT_THAT(
      complaint(0, rootwalk({"run", "--gc-log", "main.ll", "other.c"})),
      AllOf(HasSubstr("other.c:4"), HasSubstr("cell"), HasSubstr("main.ll:7"), HasSubstr("%box")));
  EXPECT_THAT(complaint(3, rootwalk({"run", "--passes=none", "main.ll", "other.c"})),
              HasSubstr("other.c:5"));
}

TEST_F(Inputs, OrdinaryCSharesTheLibrarysVariables) {
  const std::string text = R"(#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
extern char** environ;
int opterr = 0;
int common;
extern int missing __attribute__((weak));
static _Thread_local int calls;
void rw_collect(void);
__attribute__((constructor)) static void first(void) { fputs("first\n", stdout); }
__attribute__((destructor)) static void last(void) { puts("last"); }
void other(int count, char** words) {
  rw_collect();
  while (getopt(count, words, "n:") != -1) calls++;
  clearenv();
  setenv("A", "b", 1);
  printf("%d %d %s %d %d\n", calls, optind, environ[0], common, &missing != 0);
})";
  for (const std::string model : {"-fPIE", "-fPIC", "-fno-pic"}) {
    compile("plain.c", text, {model, "-fcommon"});
    const Words arguments = {"-n", "1", "-x"};
    expect_output({"plain.o", "main.ll"}, "first\n2 4 A=b 0 0\n42\nlast\n", arguments);
    EXPECT_EQ(complaint(0, rootwalk(Words{"run", "plain.o", "main.ll", "--"} + arguments)), "");
  }
}

TEST_F(Inputs, CppThrowsAndPrints) {
  compile("plus.cpp", R"(#include <iostream>
#include <stdexcept>
extern "C" void other() {
  try { throw std::runtime_error("thrown"); }
  catch (const std::exception& error) { std::cout << error.what() << std::endl; }
})");
  expect_output({"main.ll", "plus.o"}, "thrown\n42\n");
}

TEST_F(Inputs, LibrariesAreSearched) {
  compile("part.c", "#include <stdio.h>\nvoid other(void) { puts(\"part\"); }", {"-fPIC"});
  succeed(here({"ar", "rc", "libfixed.a", "part.o"}));
  succeed(here({"cc", "-shared", "part.o", "-o", "libshared.so"}));
  expect_output({"main.ll", "libfixed.a"}, "part\n42\n");
  expect_output({"-lfixed", "-L.", "main.ll"}, "part\n42\n");
  expect_output({"main.ll", "-L", ".", "-l", "shared", "-lm"}, "part\n42\n");
  EXPECT_THAT(complaint(1, rootwalk({"run", "main.ll", "-lnone"})), HasSubstr("-lnone"));
  EXPECT_THAT(complaint(1, rootwalk({"run", "main.ll", "-lm"})), HasSubstr("symbol @other"));
  EXPECT_THAT(complaint(1, rootwalk({"run", "part.o"})), HasSubstr("nothing to run"));
}

TEST_F(Inputs, AProgramWithItsOwnMallocRunsAlone) {
  compile("own.c", R"(#include <stdio.h>
#include <string.h>
static _Alignas(16) char memory[1 << 24], *top = memory;
void* malloc(size_t size) { return (top += (size + 15) & -16) - ((size + 15) & -16); }
void free(void* block) {}
void other(void) { char* copy = strdup("a"); printf("%d\n", copy >= memory && copy < top); })",
          {"-fno-builtin"});
  expect_output({"main.ll", "own.o"}, "1\n42\n");
  EXPECT_THAT(complaint(0, rootwalk({"run", "--gc-log", "main.ll", "own.o"})),
              HasSubstr("it has its own @malloc"));
  EXPECT_THAT(complaint(0, rootwalk({"viz", "--run", "main.ll", "own.o", "-o", "a.html"})),
              AllOf(HasSubstr("was not run"), HasSubstr("unsupported")));
}

TEST_F(Inputs, TheValueFormatReachesLlvmsObjects) {
  save("tagged.ll", R"(declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"
define i32 @main() gc "statepoint-example" {
  %outer = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  %tagged = getelementptr i8, ptr addrspace(1) %box, i64 2
  store ptr addrspace(1) %tagged, ptr addrspace(1) %outer
  call void @rw_collect()
  %again = load ptr addrspace(1), ptr addrspace(1) %outer
  %plain = getelementptr i8, ptr addrspace(1) %again, i64 -2
  %value = load i64, ptr addrspace(1) %plain
  call void @rw_print_i64(i64 %value)
  ret i32 0
})");
  succeed(here({"opt-22", "-passes=rewrite-statepoints-for-gc", "tagged.ll", "-o", "tagged.bc"}));
  succeed(here({"llc-22", "-filetype=obj", "tagged.bc", "-o", "llc.o"}));
  complaint(4, rootwalk({"run", "llc.o"}));
  expect_output({"llc.o", "--tag-bits=0x7"}, "42\n");
  succeed(rootwalk({"build", "-c", "tagged.ll", "--tag-bits=7", "-o", "ours.o"}));
  expect_output({"ours.o"}, "42\n");
  for (const std::string nonsense : {"--tag-bits=", "--tag-bits=-1", "--tag-bits=0x", "--numbers=1",
                                     "--tag-bits=0xffffffffffffffff", "--numbers=0:0",
                                     "--numbers=1:2", "--numbers=1:1:1", "-Wno-such"}) {
    complaint(2, rootwalk({"opt", "tagged.ll", nonsense}));
  }
}

TEST_F(Inputs, ThePageDrawsOneInputAndSuggestsAll) {
  const Words viz = {"viz", "--run", "other.c", "main.ll", "-lm", "-DX", "-o", "a.html"};
  EXPECT_THAT(complaint(0, rootwalk(viz)), HasSubstr("drew the code of 'main.ll'"));
  const std::string page = read_file(scratch_ / "a.html");
  for (const char* text :
       {R"("program":"other.c main.ll -lm -DX")", R"("input":"main.ll")", "other.c:4"}) {
    EXPECT_NE(page.find(text), page.npos) << text;
  }
  EXPECT_THAT(complaint(0, rootwalk(viz + Words{"--function=helper"})), HasSubstr("'other.c'"));
  for (const Words& more : {Words{}, Words{"-lm"}}) {
    EXPECT_THAT(complaint(0, rootwalk(Words{"viz", "--run", "main.ll", "-o", "a.html"} + more)),
                HasSubstr("was not run: unresolved symbol @other"));
  }
  complaint(2, rootwalk({"viz", "main.ll", "other.c", "-o", "a.html"}));
}

TEST_F(Inputs, BitcodeGoesThroughTheUsersDisassembler) {
  succeed(here({"llvm-as-22", "main.ll", "-o", "main.bc"}));
  expect_output({"main.bc", "other.c"}, "0\n42\n");
  EXPECT_THAT(succeed(rootwalk({"opt", "main.bc"})), HasSubstr("%box.relocated"));
  EXPECT_THAT(complaint(1, rootwalk({"opt", "main.bc"}, {"PATH=" + scratch_.path()})),
              HasSubstr("apt-get install llvm"));
  save("cut.bc", read_file(scratch_ / "main.bc").substr(0, 100));
  EXPECT_THAT(complaint(1, rootwalk({"opt", "cut.bc"})), HasSubstr("cannot read the bitcode"));
}

TEST_F(Inputs, OurShadowStackAndLlvmsAreOneChain) {
  save("thrower.ll", R"(declare ptr @rw_alloc(i64, i64)
declare void @rw_throw(ptr)
declare void @rw_collect()
define void @thrower() gc "shadow-stack" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  call void @rw_collect()
  %box = call ptr @rw_alloc(i64 0, i64 8)
  store ptr %box, ptr %root
  call void @rw_throw(ptr %box)
  unreachable
})");
  save("catcher.ll", R"(declare ptr @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64)
declare void @thrower()
declare i32 @__gxx_personality_v0(...)
@llvm_gc_root_chain = external global ptr
@layout = constant i64 7
define i32 @main() gc "shadow-stack" personality ptr @__gxx_personality_v0 {
  %root = alloca ptr
  %pair = alloca { ptr, i64 }
  call void @llvm.gcroot(ptr %root, ptr null)
  call void @llvm.gcroot(ptr %pair, ptr @layout)
  store { ptr, i64 } zeroinitializer, ptr %pair
  %outer = call ptr @rw_alloc(i64 1, i64 0)
  store ptr %outer, ptr %pair
  %box = call ptr @rw_alloc(i64 0, i64 8)
  store i64 42, ptr %box
  %holder = load ptr, ptr %pair
  call void @llvm.gcwrite(ptr %box, ptr %holder, ptr %holder)
  invoke void @thrower() to label %never unwind label %caught
never:
  unreachable
caught:
  %pad = landingpad { ptr, i32 } catch ptr null
  call void @rw_collect()
  %moved = load ptr, ptr %pair
  %again = call ptr @llvm.gcread(ptr %moved, ptr %moved)
  %value = load i64, ptr %again
  call void @rw_print_i64(i64 %value)
  ; The head of the chain is this function's entry again, so its map leads to @layout.
  %entry = load ptr, ptr @llvm_gc_root_chain
  %map.field = getelementptr i8, ptr %entry, i64 8
  %map = load ptr, ptr %map.field
  %metadata.field = getelementptr i8, ptr %map, i64 8
  %metadata = load ptr, ptr %metadata.field
  %seven = load i64, ptr %metadata
  call void @rw_print_i64(i64 %seven)
  ret i32 0
})");
  succeed(here({"llc-22", "-filetype=obj", "thrower.ll"}));
  succeed(here({"llc-22", "-filetype=obj", "catcher.ll"}));
  expect_output({"catcher.ll", "thrower.o"}, "42\n7\n");
  expect_output({"catcher.o", "thrower.ll"}, "42\n7\n");
  expect_output({"catcher.ll", "thrower.ll", "-O", "--isel=fast", "--verify"}, "42\n7\n");
  succeed(rootwalk({"opt", "catcher.ll", "-o", "lowered.ll"}));
  succeed(here({"opt-22", "-disable-output", "lowered.ll"}));
  expect_output({project_path("tutorials/examples/shadow.ll"), "--verify"}, "10\n");
}

TEST_F(Inputs, StackmapReadsAArch64AndTellsPatchpoints) {
  save("kinds.ll", R"(declare void @f()
define ptr addrspace(1) @kinds(ptr addrspace(1) %p, i64 %n, double %x) gc "statepoint-example" {
  call void @f()
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, i64 %n, double %x)
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 2, i32 16, ptr null, i32 0, i32 0, i32 0, i32 0)
  ret ptr addrspace(1) %p
})");
  succeed(here({"opt-22", "-passes=rewrite-statepoints-for-gc", "kinds.ll", "-o", "kinds.bc"}));
  succeed(here({"llc-22", "-mtriple=aarch64-linux-gnu", "-filetype=obj", "kinds.bc"}));
  const std::string text = succeed(rootwalk({"stackmap", "kinds.o"}));
  EXPECT_THAT(text, AllOf(HasSubstr("function kinds"), HasSubstr("base [sp+"), HasSubstr(" x19 "),
                          HasSubstr(" v8 "), HasSubstr("stackmap or patchpoint"),
                          HasSubstr("kind        patchpoint"), HasSubstr("live-outs")));
  EXPECT_THAT(succeed(rootwalk({"stackmap", "kinds.o", "--json"})),
              AllOf(HasSubstr("AArch64"), HasSubstr("\"x19\""), Not(HasSubstr("\"rsp\""))));
  EXPECT_THAT(succeed(rootwalk({"stackmap", "kinds.o", "--hex"})), HasSubstr("31 (sp)"));
  EXPECT_THAT(succeed(rootwalk({"show", "kinds.ll", "--stage=stackmap"})),
              AllOf(HasSubstr("a stackmap's, with 2 values"), HasSubstr("a patchpoint's")));
}

TEST_F(Inputs, ExplainKeepsTabs) {
  save("tabs.ll", "define i64 @f(i64 %a) {\n\t%b = add\ti64 %a, 1\n\tret i64 %b\n}\n");
  EXPECT_THAT(succeed(rootwalk({"explain", "tabs.ll", "--value=b"})),
              AllOf(HasSubstr("| \t%b = add\ti64"), Not(HasSubstr("\\09"))));
}

}  // namespace
}  // namespace rootwalk::test
