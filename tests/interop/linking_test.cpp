// Our objects beside LLVM's, and under the system's linker and loader.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

const std::string prelude = R"(
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"
)";

// Prints 42 if its root is found.
std::string keeper(const std::string& name, const std::string& call = "call void @rw_collect()") {
  return fmt::format(R"(
define i32 @{}() uwtable gc "statepoint-example" {{
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  {}
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
}}
)",
                     name, call);
}

class Linking : public testing::Test {
 protected:
  std::string ours(const std::string& name, const std::string& text) const {
    succeed(tool({"build", "-c", "--verify", "-", "-o", folder_ / name}, prelude + text));
    return folder_ / name;
  }
  std::string llvms(const std::string& name, const std::string& text,
                    const Words& flags = {"-relocation-model=pic"}) const {
    succeed({Words{"llc-22", "-filetype=obj", "-o", folder_ / name} + flags,
             succeed({{"opt-22", "-S", "-passes=rewrite-statepoints-for-gc"}, prelude + text})});
    return folder_ / name;
  }
  std::string from_c(const std::string& text) const {
    succeed({{"cc", "-c", "-xc", "-", "-o", folder_ / "c.o"}, text});
    return folder_ / "c.o";
  }
  std::string link(const Words& inputs) const {
    succeed({Words{"c++", "-o", program_} + inputs + Words{ROOTWALK_RUNTIME}});
    return program_;
  }
  Outcome in_folder(const std::string& command) const {
    return attempt({{"sh", "-c", "cd \"$1\" && " + command, "sh", folder_ / ""}});
  }

  const TemporaryFolder folder_;
  const std::string program_ = folder_ / "program";
};

// Conventions.

TEST_F(Linking, AColdFunctionKeepsWhatLlvmsCallerLeavesInRegisters) {
  const std::string callee = ours("a.o", R"(
    declare i32 @snprintf(ptr, i64, ptr, ...)
    @format = constant [6 x i8] c"%f %f\00"
    define coldcc i32 @cold() {
      %length = call i32 (ptr, i64, ptr, ...) @snprintf(ptr null, i64 0, ptr @format, double 1.5, double 2.5)
      ret i32 %length
    })");
  const std::string caller = llvms("b.o", R"(
    declare coldcc i32 @cold()
    define void @sum(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, double %x, double %y) {
      call coldcc i32 @cold()
      %ab = add i64 %a, %b
      %abc = add i64 %ab, %c
      %abcd = add i64 %abc, %d
      %abcde = add i64 %abcd, %e
      %whole = add i64 %abcde, %f
      %xy = fadd double %x, %y
      %real = fptosi double %xy to i64
      %total = add i64 %whole, %real
      call void @rw_print_i64(i64 %total)
      ret void
    }
    define i32 @main() {
      call void @sum(i64 1, i64 2, i64 4, i64 8, i64 16, i64 32, double 64.0, double 128.0)
      ret i32 0
    })");
  EXPECT_EQ(succeed({{link({caller, callee})}}), "255\n");
}

TEST_F(Linking, ACalleeThatPreservesNothingDestroysNoRoot) {
  const std::string callee = llvms("a.o", R"(
    define void @careless() "no_callee_saved_registers" {
      call void asm sideeffect "xor %ebx, %ebx; xor %ebp, %ebp; xor %r12d, %r12d", "~{rbx},~{rbp},~{r12}"()
      ret void
    })");
  const std::string caller =
      ours("b.o", "declare void @careless() \"no_callee_saved_registers\"" +
                      keeper("main", "call void @careless() \"gc-leaf-function\""));
  EXPECT_EQ(succeed({{link({caller, callee})}}), "42\n");
}

// Nothing in the caller's module says that the arguments may grow.
TEST_F(Linking, RootsAreFoundWhenATailCallElsewhereTakesMoreStack) {
  const std::string callee = ours("a.o", R"(
    define tailcc void @large([12 x i64] %arguments) {
      call void @rw_collect()
      ret void
    }
    define tailcc void @small() {
      tail call tailcc void @large([12 x i64] zeroinitializer)
      ret void
    })");
  const std::string text =
      "declare tailcc void @small()" + keeper("main", "call tailcc void @small()");
  EXPECT_EQ(succeed({{link({ours("b.o", text), callee})}}), "42\n");
  const Words with_frame_pointer = {"-relocation-model=pic", "--frame-pointer=all"};
  EXPECT_EQ(attempt({{link({llvms("b.o", text, with_frame_pointer), callee})}}).out, "42\n");
}

TEST_F(Linking, ATailccFunctionPopsWhatLlvmsCallerPushed) {
  const std::string callee = ours("a.o", R"(
    define tailcc i64 @last([9 x i64] %all) {
      %last = extractvalue [9 x i64] %all, 8
      ret i64 %last
    })");
  const std::string call =
      "call tailcc i64 @last([9 x i64] zeroinitializer)\ncall void @rw_collect()";
  const std::string caller =
      llvms("b.o", "declare tailcc i64 @last([9 x i64])" + keeper("main", call));
  EXPECT_EQ(succeed({{link({caller, callee})}}), "42\n");
}

TEST_F(Linking, AnEmptyByvalArgumentTakesAWord) {
  const std::string callee = R"(
    define void @callee([6 x i64] %registers, ptr byval({}) %empty, i64 %last) {
      call void @rw_print_i64(i64 %last)
      ret void
    })";
  const std::string caller = R"(
    declare void @callee([6 x i64], ptr byval({}), i64)
    define i32 @main() {
      call void @callee([6 x i64] zeroinitializer, ptr byval({}) @main, i64 42)
      ret i32 0
    })";
  EXPECT_EQ(succeed({{link({ours("a.o", caller), llvms("b.o", callee)})}}), "42\n");
  EXPECT_EQ(succeed({{link({llvms("a.o", caller), ours("b.o", callee)})}}), "42\n");
}

TEST_F(Linking, FramePointersMakeAChain) {
  const std::string walker = from_c(R"(
    void rw_print_i64(long);
    void* top;
    void count(void) {
      long frames = 0;
      for (void** frame = __builtin_frame_address(0); frame != top; frame = *frame) ++frames;
      rw_print_i64(frames);
    }
    void outer(void);
    int main(void) { top = __builtin_frame_address(0); outer(); })");
  const std::string object = ours("a.o", R"(
    declare void @count()
    define void @inner() "frame-pointer"="all" { call void @count()  ret void }
    define void @outer() "frame-pointer"="non-leaf" { call void @inner()  ret void })");
  EXPECT_EQ(succeed({{link({walker, object})}}), "3\n");
}

// Sections.

TEST_F(Linking, AConstructorRunsOnceForItsKey) {
  const std::string text = R"(
    $count = comdat any
    @count = linkonce_odr global i64 0, comdat
    @entry = linkonce_odr constant i64 0, section "entries", comdat($count)
    @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @add, ptr @count}]
    define internal void @add() comdat($count) {
      %old = load i64, ptr @count
      %new = add i64 %old, 1
      store i64 %new, ptr @count
      ret void
    })";
  const std::string main = from_c(R"(
    void rw_print_i64(long);
    extern long count, __start_entries[], __stop_entries[];
    int main(void) { rw_print_i64(count); rw_print_i64(__stop_entries - __start_entries); })");
  EXPECT_EQ(succeed({{link({main, ours("a.o", text), ours("b.o", text)})}}), "1\n1\n");
  EXPECT_EQ(succeed({{link({main, ours("a.o", text), llvms("b.o", text)})}}), "1\n1\n");
  EXPECT_EQ(succeed({{link({main, llvms("a.o", text), ours("b.o", text)})}}), "1\n1\n");
}

TEST_F(Linking, SectionsGetTheTypesAndFlagsThatTheirNamesPromise) {
  const std::string sections = succeed({{"readelf", "-SW", ours("a.o", R"(
    @a = constant i32 1, section ".rodata.mine"
    @b = global [999999 x i8] zeroinitializer, section ".bss.mine"
    @c = constant [3 x i32] zeroinitializer, section ".note.mine"
    @d = constant i8 195, section ".text.mine"
    @e = constant i32 1, section "mixed"
    @f = global i32 1, section "mixed")")}});
  EXPECT_THAT(sections, ContainsRegex("\\.rodata\\.mine +PROGBITS[ 0-9a-f]+ A "));
  EXPECT_THAT(sections, ContainsRegex("\\.bss\\.mine +NOBITS[ 0-9a-f]+ WA "));
  EXPECT_THAT(sections, ContainsRegex("\\.note\\.mine +NOTE[ 0-9a-f]+ A "));
  EXPECT_THAT(sections, ContainsRegex("\\.text\\.mine +PROGBITS[ 0-9a-f]+ AX "));
  EXPECT_THAT(sections, ContainsRegex("mixed +PROGBITS[ 0-9a-f]+ WA "));
  for (const char* text :
       {R"(@a = global i8 1, section ".bss.a")", R"(@a = global i8 0, section ".tbss")"}) {
    EXPECT_THAT(attempt(tool({"build", "-c", "-", "-o", program_}, text)).err,
                HasSubstr("<stdin>:1:1: error: @a is "));
  }
}

// Global roots.

TEST_F(Linking, GlobalRootsNeedNoSymbolOfOurRuntime) {
  const std::string object = ours("a.o", "@root = global ptr addrspace(1) null");
  succeed({{"cc", object, from_c("int main(void) {}"), "-Wl,--fatal-warnings", "-o", program_}});
  succeed({{program_}});
}

TEST_F(Linking, AGlobalThatLlvmDefinesIsARootIfWeUseIt) {
  const std::string user = ours("a.o", R"(
    @root = external global ptr addrspace(1)
    define i32 @main() gc "statepoint-example" {
      %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
      store ptr addrspace(1) %box, ptr @root
      call void @rw_collect()
      %again = load ptr addrspace(1), ptr @root
      %zero = load i32, ptr addrspace(1) %again
      ret i32 %zero
    })");
  succeed({{link({user, llvms("b.o", "@root = global ptr addrspace(1) null")})}});
}

// Finding the stack maps.

TEST_F(Linking, TheStackMapsAreFoundHoweverTheProgramStarts) {
  const std::string object = ours("a.o", keeper("main"));
  link({object});
  EXPECT_EQ(succeed({{"/lib64/ld-linux-x86-64.so.2", program_}}), "42\n");
  EXPECT_EQ(in_folder("ulimit -v 40000 && ROOTWALK_GC_STRESS=1 ./program").out, "42\n");
  EXPECT_EQ(succeed({{link({object, "-static", "-s"})}}), "42\n");
  EXPECT_EQ(succeed({{link({object, "-Wl,-z,pack-relative-relocs"})}}), "42\n");
}

TEST_F(Linking, ALibrarysStackMapsComeAndGoWithIt) {
  succeed({{"cc", "-shared", ours("a.o", keeper("work")), "-o", folder_ / "liba.so"}});
  const std::string other = "@root = global ptr addrspace(1) null" +
                            keeper("work", "call void @rw_collect()\ncall void @rw_collect()");
  succeed({{"cc", "-shared", ours("b.o", other), "-o", folder_ / "libb.so"}});
  link({"-rdynamic", "-Wl,-u,rw_print_i64", from_c(R"(
    #include <dlfcn.h>
    #include <unistd.h>
    void rw_collect(void);
    int main(void) {
      void* library = dlopen("liba.so", RTLD_NOW);
      ((int (*)(void))dlsym(library, "work"))();
      dlclose(library);
      library = dlopen("./libb.so", RTLD_NOW);
      if (chdir("/") != 0) return 1;
      ((int (*)(void))dlsym(library, "work"))();
      dlclose(library);
      rw_collect();
    })")});
  const Outcome outcome = in_folder("LD_LIBRARY_PATH=: ./program");
  EXPECT_EQ(outcome.out, "42\n42\n");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Linking, TwoDifferentRecordsForOneCallStopTheRun) {
  const auto weak = [](const std::string& deopt) {
    return R"(define weak i32 @main() uwtable gc "statepoint-example" {
      call void @rw_collect() [ "deopt"(i32 )" +
           deopt + ") ]\n ret i32 0\n}";
  };
  const Outcome outcome = attempt({{link({llvms("a.o", weak("1")), llvms("b.o", weak("2"))})}});
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT(outcome.err, HasSubstr("two different stack map records"));
}

TEST_F(Linking, StackMapsThatTheLinkerDroppedLeadToAReport) {
  const Outcome outcome = attempt({{link({llvms("a.o", keeper("main")), "-Wl,--gc-sections"})}});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("this program has no stack maps"));
}

// What `build` and `run` take.

TEST_F(Linking, BuildTakesThinArchivesAndCodeForAFixedAddress) {
  const std::string fixed = llvms("a.o", R"(
    declare i32 @puts(ptr)
    declare i32 @work()
    @text = constant [3 x i8] c"hi\00"
    define i32 @main() uwtable {
      call i32 @puts(ptr @text)
      %status = call i32 @work()
      ret i32 %status
    })",
                                  {});
  succeed({{"ar", "rcT", folder_ / "thin.a", ours("b.o", keeper("work"))}});
  succeed(tool({"build", fixed, folder_ / "thin.a", "-o", program_}));
  EXPECT_EQ(succeed({{program_}}), "hi\n42\n");
}

TEST_F(Linking, AnotherSystemsModuleRunsOnlyIfItsLibraryCallsMeanTheSame) {
  const auto run = [](const std::string& declaration) {
    return attempt(tool({"run", "-"}, "target triple = \"x86_64-apple-macosx\"\n" + declaration +
                                          "\ndefine i32 @main() { ret i32 0 }"));
  };
  EXPECT_EQ(run("declare i32 @puts(ptr)").status, 0);
  EXPECT_THAT(run("declare i32 @open(ptr, i32, ...)").err,
              HasSubstr("<stdin>:2:13: error: unsupported: this module was made for"));
}

TEST_F(Linking, OurRuntimeResumesOnlyInAFunctionOfIntegers) {
  const Outcome outcome = attempt(tool({"run", "-"}, R"(
    declare i32 @llvm.experimental.deoptimize.i32(...)
    define i32 @slow(double %x) { ret i32 0 }
    define i32 @main() gc "statepoint-example" {
      %r = call i32 (...) @llvm.experimental.deoptimize.i32(ptr @slow) [ "deopt"(double 1.5) ]
      ret i32 %r
    })"));
  EXPECT_THAT(outcome.err, HasSubstr("<stdin>:5:7: error: unsupported: deoptimizing to @slow"));
}

TEST_F(Linking, TheGuardWorksInLittleAddressSpace) {
  const Outcome outcome =
      attempt({{"sh", "-c", "ulimit -v 60000 && exec \"$0\" run - --passes=none", ROOTWALK_TOOL},
               prelude + keeper("main")});
  EXPECT_THAT(outcome.err, HasSubstr("stale pointer"));
}

TEST_F(Linking, WithoutTheGuardAStalePointerReadsOldData) {
  const std::string text = prelude + keeper("main");
  const Outcome guarded = attempt(tool({"run", "-", "--passes=none"}, text));
  EXPECT_EQ(guarded.status, 3);
  EXPECT_THAT(guarded.err, HasSubstr("the pointer is %box"));
  EXPECT_EQ(attempt(tool({"run", "-", "--passes=none", "--no-gc-guard"}, text)).status, 0);
}

}  // namespace
}  // namespace rootwalk::test
