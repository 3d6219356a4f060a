// What C can't show: refusals, the command line, the text of a call, the bits above a narrow
// integer, a kernel's own parameters; and that the evaluator is as strict as it says.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <utility>

#include "tests/ptx/evaluator.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::ContainsRegex, testing::ElementsAre, testing::HasSubstr;

const Words build = {"build", "-c", "--target=nvptx64", "-", "-o", "-"};

std::string ours(const std::string& module) { return succeed(tool(build, module)); }
std::string llcs(const std::string& module) {
  return succeed({{"llc-22", "-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_90"}, module});
}

std::vector<std::int64_t> first(std::size_t count, std::vector<std::int64_t> numbers) {
  numbers.resize(count);
  return numbers;
}

std::string kernel(const std::string& body) {
  return ".visible .entry kernel(.param .b64 out, .param .b32 n) { .reg .b32 r; .reg .b64 p, d; "
         "ld.param.b64 p, [out]; " +
         body + " ret; }";
}

TEST(Ptx, WritesEachKindOfDeclaration) {
  const Path input = project_path("tests/ptx/declarations.ll");
  expect_golden(project_path("tests/ptx/declarations.ptx"), ours(read_file(input)));
}

TEST(Ptx, IgnoresTheBitsAboveANarrowArgumentOrResult) {
  const std::string callee = R"(
    declare i8 @dirty()
    define i32 @sum(i8 %a, i1 %b) {
      %c = call i8 @dirty()
      %x = zext i8 %a to i32
      %y = zext i1 %b to i32
      %z = zext i8 %c to i32
      %s = add i32 %x, %y
      %t = add i32 %s, %z
      ret i32 %t
    })";
  // Only the low byte of each parameter is ever written.
  const std::string caller =
      ".extern .func (.param .b32 r) sum(.param .b32 a, .param .b32 b);"
      ".visible .func (.param .b32 r) dirty() { st.param.b8 [r], 100; ret; }" +
      kernel(
          "{ .param .b32 a; .param .b32 b; .param .b32 c; st.param.b8 [a], 200; "
          "st.param.b8 [b], 255; call (c), sum, (a, b); ld.param.b32 r, [c]; } st.b32 [p], r;");
  for (const auto compile : {ours, llcs})
    EXPECT_EQ(ptx::evaluate({caller, compile(callee)})[0], 301);
}

TEST(Ptx, WidensAsTheAttributesPromise) {
  const std::string caller = R"(
    declare void @keep(ptr, i8 signext, i16 zeroext, i1 signext)
    define signext i16 @pass(ptr %out, i32 %n) {
      %minus = sub i32 0, %n
      %a = trunc i32 %minus to i8
      %b = trunc i32 %minus to i16
      call void @keep(ptr %out, i8 %a, i16 %b, i1 true)
      ret i16 %b
    })";
  const std::string others =
      ".extern .func (.param .b32 r) pass(.param .b64 a, .param .b32 b);"
      ".visible .func keep(.param .b64 out, .param .b32 a, .param .b32 b, .param .b32 c) {"
      "  .reg .b64 p, d; ld.param.b64 p, [out]; ld.param.s32 d, [a]; st.b64 [p], d;"
      "  ld.param.s32 d, [b]; st.b64 [p+8], d; ld.param.s32 d, [c]; st.b64 [p+16], d; ret; }" +
      kernel(
          "{ .param .b64 a; .param .b32 b; .param .b32 c; st.param.b64 [a], p; st.param.b32 [b], 4;"
          "call (c), pass, (a, b); ld.param.s32 d, [c]; } st.b64 [p+24], d;");
  for (const auto compile : {ours, llcs}) {
    EXPECT_THAT(first(4, ptx::evaluate({others, compile(caller)})), ElementsAre(-4, 65532, -1, -4));
  }
}

TEST(Ptx, TakesAKernelsParametersAsTheHostLaysThemOut) {
  const std::string module = R"(
    define ptx_kernel void @kernel(ptr %out, i8 %a, i1 %b, i16 %c,
                                   ptr byval({i8, i16}) align 2 %d, <2 x i8> %e) {
      %field = getelementptr i8, ptr %d, i64 2
      %old = load i16, ptr %field
      %sum = add i16 %old, %c
      store volatile i16 %sum, ptr %field
      %new = load volatile i16, ptr %field
      %lane = extractelement <2 x i8> %e, i1 %b
      %w = insertvalue {i8, i8, i16} poison, i8 %a, 0
      %x = insertvalue {i8, i8, i16} %w, i8 %lane, 1
      %y = insertvalue {i8, i8, i16} %x, i16 %new, 2
      store {i8, i8, i16} %y, ptr %out
      ret void
    })";
  const ptx::Launch launch{.arguments = {"\x11", "\x01", "\x02\x03", "ab\x20\x30", "\x44\x55"}};
  for (const auto compile : {ours, llcs})
    EXPECT_EQ(evaluate({compile(module)}, launch)[0], 0x33225511);
}

// In C, a union's other member may lie where its IR type has padding.
TEST(Ptx, CopiesThePaddingOfAByvalStruct) {
  EXPECT_EQ(ptx::evaluate({ours(R"(
    define i64 @word(ptr byval({i8, i32}) align 8 %copy) {
      %all = load i64, ptr %copy
      ret i64 %all
    }
    define ptx_kernel void @kernel(ptr %out, i32 %n) {
      store i64 -2, ptr %out
      %all = call i64 @word(ptr byval({i8, i32}) align 8 %out)
      %next = add i64 %all, -1
      store i64 %next, ptr %out
      ret void
    })")})[0],
            -3);
}

// The evaluator stops at an atomic on local memory.
TEST(Ptx, UsesPlainAccessesForAtomicsOnLocalMemory) {
  EXPECT_THAT(first(2, ptx::evaluate({ours(R"(
    define i64 @bump(ptr addrspace(5) %p) {
      %old = atomicrmw sub ptr addrspace(5) %p, i64 2 seq_cst
      ret i64 %old
    }
    define i64 @copied(ptr byval(i64) %p) {
      atomicrmw or ptr %p, i64 64 seq_cst
      %new = load atomic i64, ptr %p seq_cst, align 8
      ret i64 %new
    }
    define ptx_kernel void @kernel(ptr %out, i32 %n) {
      %pair = alloca [2 x i64]
      %p = getelementptr i64, ptr %pair, i64 1
      store atomic i64 1, ptr %p seq_cst, align 8
      %one = atomicrmw xchg ptr %p, i64 5 seq_cst
      atomicrmw max ptr %p, i64 -9 seq_cst
      cmpxchg ptr %p, i64 5, i64 30 seq_cst seq_cst
      cmpxchg ptr %p, i64 5, i64 40 seq_cst seq_cst
      atomicrmw add ptr %p, i64 %one seq_cst
      %local = addrspacecast ptr %p to ptr addrspace(5)
      %before = call i64 @bump(ptr addrspace(5) %local)
      %after = call i64 @copied(ptr byval(i64) %p)
      store i64 %before, ptr %out
      %next = getelementptr i64, ptr %out, i64 1
      store i64 %after, ptr %next
      ret void
    })")})),
              ElementsAre(31, 29 + 64));
}

TEST(Ptx, RefusesByNameAndWithAPosition) {
  const auto in_function = [](const std::string& code, const std::string& rest = "") {
    return "define void @f(ptr %p, double %x) {\n" + code + "\nret void\n}\n" + rest;
  };
  const std::pair<std::string, const char*> cases[] = {
      {R"(define void @f() gc "statepoint-example" { ret void })", "collector"},
      {R"(declare void @g()
          define void @f() gc "statepoint-example" {
            call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
                i64 0, i32 0, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 0)
            ret void })",
       "statepoint"},
      {"declare i32 @g()\ndefine void @f(ptr %p) personality ptr @g {\ninvoke void %p() to label "
       "%a "
       "unwind label %b\na: ret void\nb: landingpad {ptr, i32} cleanup\nret void }",
       "exceptions"},
      {in_function("call void (i32, ...) %p(i32 1, i32 2)"), "variadic"},
      {"define void @f(...) { ret void }", "variadic"},
      {in_function("musttail call void %p(ptr %p, double %x)"), "tail call"},
      {"define tailcc void @f() { ret void }", "tailcc"},
      {in_function("call void %p() [\"deopt\"()]"), "deopt"},
      {in_function("call void @k()", "declare ptx_kernel void @k()"), "call of a kernel"},
      {"define ptx_kernel i32 @f() { ret i32 0 }", "kernel with a result"},
      {"define ptx_kernel void @f(i8, ptr byval([4337 x i8]) align 16) { ret void }", "4352 bytes"},
      {"@a = addrspace(5) global i32 1", "address space 5"},
      {in_function(R"(call void asm "exit;", ""())"), "inline assembly"},
      {in_function("call void %p(<4 x i1> zeroinitializer)"), "<4 x i1>"},
      {in_function("call i100 %p()"), "i100"},
      {in_function("call void %p(ptr byval([70000 x i8]) %p)"), "byval"},
      {in_function("call double @llvm.sin.f64(double %x)"), "sin"},
      {in_function("frem double %x, %x"), "fmod"},
      {in_function("call ptr @llvm.frameaddress.p0(i32 0)"), "frameaddress"},
      {in_function("call i32 @llvm.nvvm.activemask()", "declare i32 @llvm.nvvm.activemask()"),
       "activemask"},
      {in_function("atomicrmw nand ptr %p, i32 1 seq_cst"), "atomicrmw"},
      {in_function("atomicrmw add ptr %p, i8 1 seq_cst"), "atomic"},
      {in_function("load i8, ptr addrspace(7) null"), "address space 7"},
      {"@a = global ptr @a", "circle"},
      {"@a = addrspace(3) global i32 1", "shared"},
      {"@s = addrspace(3) global i32 undef\n@a = global ptr addrspace(3) @s", "address"},
      {"@a = thread_local global i32 1", "thread-local"},
      {"@a = global i32 1\n@b = alias i32, ptr @a", "alias"},
      {"@a.b = global i32 1", "a.b"},
      {"!nvvm.annotations = !{}", "ptx_kernel"},
      {"target triple = \"x86_64-linux-gnu\"", "x86_64"},
      {"target triple = \"nvptx-nvidia-cuda\"", "nvptx-nvidia"},
  };
  for (const auto& [module, name] : cases) {
    const Outcome outcome = attempt(tool(build, module));
    EXPECT_EQ(outcome.status, 1) << module;
    EXPECT_THAT(outcome.err.substr(0, outcome.err.find('\n')),
                ContainsRegex(std::string(":[0-9]+:[0-9]+: error: unsupported.*") + name));
  }
}

TEST(Ptx, IsRefusedByX64) {
  for (const char* module :
       {"target triple = \"nvptx64-nvidia-cuda\"", "declare ptx_kernel void @k()",
        "define void @f() { call i32 @llvm.nvvm.read.ptx.sreg.tid.x() ret void }"}) {
    const Outcome outcome = attempt(tool({"build", "-c", "-", "-o", "-"}, module));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, ContainsRegex(":1:[0-9]+: error: unsupported"));
  }
}

TEST(Ptx, RefusesCommandsAndOptionsThatAreForX64) {
  const std::pair<Words, const char*> cases[] = {
      {{"run"}, "'run'"},
      {{"build", "-o", "-"}, "linking"},
      {{"build", "-c", "-o", "-", "--isel=fast"}, "--isel=fast"},
      {{"build", "-c", "-o", "-", "-O"}, "-O"},
      {{"show", "--stage=dag", "--collector=generational"}, "--collector"},
      {{"viz", "-o", "page.html"}, "the explorer"},
      {{"viz", "-o", "-", "--stage=heap"}, "a run"}};
  for (const auto& [words, name] : cases) {
    const Outcome outcome = attempt(tool(words + Words{"--target=nvptx64", "-"}));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(std::string("unsupported with --target=nvptx64: ") + name));
  }
}

TEST(Ptx, ShowsTheStagesThatItHas) {
  const Words input = {project_path("tutorials/examples/one_call.ll"), "--target=nvptx64"};
  std::string text;
  for (const char* stage : {"--stage=ir", "--stage=dag", "--stage=asm", "--stage=frame"}) {
    text += succeed(tool(Words{"show", stage} + input));
  }
  expect_golden(project_path("tests/ptx/one_call.out"), text);
  EXPECT_THAT(succeed(tool(Words{"show", "--stage=asm", "--json"} + input)),
              HasSubstr("\"ptx\": ["));
  EXPECT_THAT(succeed(tool(Words{"show", "--stage=slots", "--json"} + input)),
              HasSubstr("not_applicable"));
  EXPECT_THAT(succeed(tool(Words{"viz", "-o", "-"} + input)), HasSubstr("callseq_start"));
  EXPECT_THAT(succeed(tool(Words{"viz", "--stage=machine", "-o", "-"} + input)),
              HasSubstr("does not apply"));
}

TEST(Ptx, CompilesCByWayOfClang) {
  const auto compile = [](const char* half) {
    return succeed(tool({"build", "-c", "--target=nvptx64", half,
                         project_path("tests/ptx/programs/five.c"), "-o", "-"},
                        "", {"ROOTWALK_CLANG=clang-22"}));
  };
  EXPECT_THAT(first(5, ptx::evaluate({compile("-DCALLER"), compile("-DCALLEES")})),
              ElementsAre(-11, 13, 120, 20, 24));
}

TEST(Ptx, SaysWhatToDoAboutAnOldClang) {
  const TemporaryFolder folder;
  const std::string clang = folder / "clang";
  write_file(clang, "#!/bin/sh\necho \"error: unknown target CPU 'sm_90'\" >&2\nexit 1\n");
  std::filesystem::permissions(clang, std::filesystem::perms::owner_all);
  const Words words = {"build", "-c", "--target=nvptx64", project_path("tests/ptx/programs/five.c"),
                       "-o",    "-"};
  EXPECT_THAT(attempt(tool(words, "", {"ROOTWALK_CLANG=" + clang})).err,
              HasSubstr("too old for nvptx64, so set ROOTWALK_CLANG"));
}

TEST(PtxEvaluator, IsStrict) {
  const std::string callee = ".func f(.param .align 4 .b8 a[8]) { ret; }";
  const std::pair<const char*, const char*> cases[] = {
      {"mov.b32 q, 1;", "q is not declared"},
      {"ld.param.b32 r, [n+4];", "out of range"},
      {"ld.param.b16 r, [n+1];", "misaligned"},
      {"ld.param.b64 r, [out];", "too narrow"},
      {"ld.global.b32 r, [p];", "state space"},
      {".local .b32 x; mov.b64 d, x; ld.b32 r, [d];", "state space"},
      {".local .b32 x; st.local.b8 [x], 1; ld.local.b32 r, [x]; st.b32 [p], r;", "never written"},
      {".local .b32 x; cvta.local.u64 d, x; atom.add.u32 r, [d], 1;", "atomic on local"},
      {".local .b32 x; cvta.local.u64 d, x; ld.acquire.sys.b32 r, [d];", "atomic on local"},
      {"{ .param .b32 x; } st.param.b32 [x], 1;", "x is not declared"},
      {".param .align 8 .b8 x[8]; call f, (x);", "do not match"},
      {".param .align 4 .b8 x[8]; mov.b64 d, f; call d, (x);", "needs a prototype"},
      {".param .align 4 .b8 x[8]; mov.b64 d, f; t: .callprototype _ (.param .b64 _); call d, (x), "
       "t;",
       "do not match"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&] { ptx::evaluate({callee + kernel(each.first)}); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(each.second)))
        << each.first;
  }
}

}  // namespace
}  // namespace rootwalk::test
