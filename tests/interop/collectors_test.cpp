// Other people's values on our heap, and other people's collectors on our root walk. Most cases run
// objects from rootwalk and from llc, with roots in slots and in registers.
#include <gmock/gmock.h>

#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string prelude = R"(
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"
)";

std::string example(const std::string& name) { return project_path("docs/your-collector/" + name); }

class Scratch : public testing::Test {
 protected:
  std::string next_object() { return folder_ / (std::to_string(++objects_) + ".o"); }

  std::string ours(const std::string& text, const Words& options = {}) {
    const std::string object = next_object();
    succeed(tool(Words{"build", "-c", "-", "-o", object} + options, text));
    return object;
  }
  std::string llvms(const std::string& text, const Words& flags = {}) {
    const std::string object = next_object();
    succeed({Words{"llc-22", "-filetype=obj", "-relocation-model=pic", "-o", object} + flags,
             succeed({{"opt-22", "-S", "-passes=rewrite-statepoints-for-gc"}, text})});
    return object;
  }
  std::string from_c(const std::string& text) {
    const std::string object = next_object();
    succeed({{"cc", "-O2", "-Wall", "-Werror", "-I", project_path("runtime"), "-c", "-xc", "-",
              "-o", object},
             text});
    return object;
  }
  Process linked(const Words& inputs, const Words& environment = {}) const {
    succeed({Words{"c++", "-Wl,-z,notext", "-o", program_} + inputs});
    return {.words = {program_}, .environment = environment};
  }

  const TemporaryFolder folder_;
  const std::string program_ = folder_ / "program";
  int objects_ = 0;
};

class EitherCompiler : public Scratch, public testing::WithParamInterface<std::string> {
 protected:
  std::string compiled(const std::string& text) {
    if (GetParam() == "ours") return ours(text);
    if (GetParam() == "ours_in_registers") return ours(text, {"--gc-registers=4"});
    if (GetParam() == "llc") return llvms(text);
    return llvms(text, {"-max-registers-for-gc-values=4", "-fixup-allow-gcptr-in-csr"});
  }
};

INSTANTIATE_TEST_SUITE_P(, EitherCompiler,
                         testing::Values("ours", "ours_in_registers", "llc", "llc_in_registers"),
                         [](const auto& info) { return info.param; });

// ---- Tags and numbers ----

// Prints 42 only if the low three bits are known for a tag.
const std::string tag_keeper = prelude + R"(
define void @hold(ptr addrspace(1) %value) noinline uwtable gc "statepoint-example" {
  call void @rw_collect()
  %box = getelementptr i8, ptr addrspace(1) %value, i64 -3
  %number = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %number)
  ret void
}
define i32 @main() uwtable gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  %value = getelementptr i8, ptr addrspace(1) %box, i64 3
  call void @hold(ptr addrspace(1) %value)
  ret i32 0
})";

TEST_P(EitherCompiler, EveryKindOfValueSurvivesInEveryKindOfRoot) {
  const std::string object = compiled(read_file(project_path("tests/interop/programs/values.ll")));
  const Outcome outcome =
      attempt(linked({object, ROOTWALK_RUNTIME}, {"ROOTWALK_GC_STRESS=1", "ROOTWALK_GC_LOG=1"}));
  EXPECT_EQ(outcome.out, "42\n2\n42\n-1125899906842620\n42\n1\n7\n77\n5\n1\n42\n6\n");
  for (const char* line :
       {"points to object #1 with the tag 0xfffc000000000004\n",
        "holds 0x7, which is a number, so it is left alone", "which is the static object @literal,",
        "which is the code at @five,", "throws object #1 with the tag 0x6"}) {
    EXPECT_THAT(outcome.err, HasSubstr(line));
  }
  const Outcome strict = attempt(stressed(program_));
  EXPECT_EQ(strict.status, 4);
  EXPECT_THAT(strict.err, HasSubstr("it points outside the heap"));
}

TEST_P(EitherCompiler, TheOptionsOfBuildReachTheRuntime) {
  const std::string object = compiled(tag_keeper);
  succeed(tool({"build", object, "--tag-bits=7", "-o", program_}));
  EXPECT_EQ(succeed(stressed(program_)), "42\n");
  EXPECT_EQ(succeed(tool({"run", object, "--tag-bits=7"})), "42\n");

  const Outcome untold = attempt(linked({object, ROOTWALK_RUNTIME}));
  EXPECT_EQ(untold.status, 4);
  EXPECT_THAT(untold.err, HasSubstr("say so with --tag-bits"));
}

TEST_F(Scratch, AnObjectCarriesItsFormatThroughAnyLink) {
  const std::string object = ours(tag_keeper, {"--tag-bits=7"});
  EXPECT_EQ(succeed(linked({object, ours(""), ROOTWALK_RUNTIME, "-Wl,--gc-sections", "-s"})),
            "42\n");
}

TEST_F(Scratch, ObjectsThatDisagreeAreStopped) {
  const Outcome outcome = attempt(
      linked({ours(tag_keeper, {"--tag-bits=7"}), ours("", {"--numbers=1:1"}), ROOTWALK_RUNTIME}));
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT(outcome.err, HasSubstr("one has '--tag-bits=0x7', and another"));
}

TEST_F(Scratch, OurHeapRefusesATagInTheBitsOfAnAddress) {
  const Outcome outcome = attempt(tool({"run", "-", "--tag-bits=15"}, tag_keeper));
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT(outcome.err, HasSubstr("unsupported: --tag-bits=0xf"));
}

TEST_F(Scratch, AnOldAddressIsCaughtUnderItsTag) {
  const Outcome outcome = attempt(tool({"run", "-", "--tag-bits=0xFF00000000000007"}, prelude + R"(
    @hidden = global i64 0
    define i32 @main() gc "statepoint-example" {
      %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
      %value = getelementptr i8, ptr addrspace(1) %box, i64 u0x1100000000000003
      store ptr addrspace(1) %value, ptr @hidden
      %record = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
      call void @rw_collect()
      %old = load ptr addrspace(1), ptr @hidden
      store ptr addrspace(1) %old, ptr addrspace(1) %record
      call void @rw_collect()
      %result = load i32, ptr addrspace(1) %record
      ret i32 %result
    })"));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("holds, with the tag 0x1100000000000003, 0x3"));
  EXPECT_THAT(outcome.err, HasSubstr("the global @hidden"));
}

// ---- Other kinds of record, and of root ----

// Each is at a return address. That in @main has just the shape of a statepoint's record.
TEST_P(EitherCompiler, AStackMapIsNoStatepoint) {
  const std::string object = compiled(prelude + R"(
    define void @collect(i32 %a) uwtable noinline {
      call void @rw_collect()
      call void (i64, i32, ...) @llvm.experimental.stackmap(i64 2, i32 0, i64 1, i64 9, i64 0, i32 %a, i32 %a)
      ret void
    }
    define i32 @main(i32 %a) uwtable gc "statepoint-example" {
      %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
      store i64 42, ptr addrspace(1) %box
      call void @collect(i32 %a)
      call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, i64 0, i64 0, i64 0)
      %number = load i64, ptr addrspace(1) %box
      call void @rw_print_i64(i64 %number)
      ret i32 0
    })");
  EXPECT_EQ(succeed(linked({object, ROOTWALK_RUNTIME})), "42\n");
}

TEST_P(EitherCompiler, AShadowStackNeedsNoTables) {
  std::string text = read_file(project_path("tutorials/examples/shadow.ll"));
  text.insert(text.find("gc \"shadow-stack\" {"), "nounwind ");
  const Outcome outcome =
      attempt(linked({compiled(text), ROOTWALK_RUNTIME, "-s"}, {"ROOTWALK_GC_STRESS=1"}));
  EXPECT_EQ(outcome.out, "10\n");
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Scratch, AnEntryThatALongjmpLeftOnTheShadowStackIsReported) {
  const std::string jumper = llvms(R"(
    declare void @jump()
    define void @enter() uwtable gc "shadow-stack" {
      %root = alloca ptr
      call void @llvm.gcroot(ptr %root, ptr null)
      call void @jump()
      ret void
    })");
  const std::string main = from_c(R"(
    #include <rootwalk.h>
    #include <setjmp.h>
    static jmp_buf back;
    void enter(void);
    void jump(void) { longjmp(back, 1); }
    int main(void) { if (!setjmp(back)) enter(); rw_collect(); })");
  const Outcome outcome = attempt(linked({jumper, main, ROOTWALK_RUNTIME}));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("the entry of a function that has ended"));
}

// ---- A collector of one's own ----

TEST_P(EitherCompiler, TheExampleCollectorRunsOnTheWalkAlone) {
  const Words objects = {compiled(read_file(example("adders.ll"))),
                         from_c(read_file(example("collector.c")))};
  for (const char* archive : {ROOTWALK_ROOTS, ROOTWALK_RUNTIME}) {
    const Outcome outcome = attempt(linked(objects + Words{archive}, {"ROOTWALK_GC_LOG=1"}));
    EXPECT_EQ(outcome.out, "sum: 5050\n");
    EXPECT_THAT(outcome.err, ContainsRegex("walk 3 .*frame of @adders.*rewrite "));
    EXPECT_THAT(outcome.err, Not(HasSubstr("object")));
    EXPECT_THAT(succeed({{"nm", program_}}), Not(ContainsRegex("sigaction|mremap|rw_alloc")));
  }
  EXPECT_EQ(succeed(tool(Words{"run", "--numbers=1:1"} + objects)), "sum: 5050\n");
}

// Its `move` adds 1000 to whatever it is given, so a word that is given twice shows.
const std::string shifter = R"(
  #include <rootwalk_roots.h>
  #include <stdio.h>
  static void* move(void* base, void* by) { return (char*)base + *(long*)by; }
  void shift(long has_globals) {
    long by = 1000;
    (has_globals ? rw_update_all_roots : rw_update_roots)(move, &by);
    puts("moved");
  })";

TEST_F(Scratch, TheWalkTakesTagsOffAndGivesEachWordOnce) {
  const std::string owner = ours(R"(
    @global = global ptr addrspace(1) inttoptr (i64 8002 to ptr addrspace(1))
    declare void @shift(i64)
    define void @shadow() gc "shadow-stack" {
      %root = alloca ptr
      call void @llvm.gcroot(ptr %root, ptr null)
      store ptr inttoptr (i64 4000 to ptr), ptr %root
      call void @shift(i64 0)
      call void @shift(i64 1)
      %value = load i64, ptr %root
      call void @rw_print_i64(i64 %value)
      ret void
    })" + prelude);
  const std::string user = ours(prelude + R"(
    @global = external global ptr addrspace(1)
    declare void @shadow()
    define void @print(ptr addrspace(1) %value) "gc-leaf-function" {
      %bits = ptrtoint ptr addrspace(1) %value to i64
      call void @rw_print_i64(i64 %bits)
      ret void
    }
    define void @hold(ptr addrspace(1) %tagged, ptr addrspace(1) %number, ptr addrspace(1) %tag, i64 %offset)
        gc "statepoint-example" {
      %derived = getelementptr i8, ptr addrspace(1) %tagged, i64 %offset
      call void @shadow()
      call void @print(ptr addrspace(1) %derived)
      call void @print(ptr addrspace(1) %number)
      call void @print(ptr addrspace(1) %tag)
      %global = load ptr addrspace(1), ptr @global
      call void @print(ptr addrspace(1) %global)
      ret void
    })",
                                {"--tag-bits=7", "--numbers=1:1"});
  const std::string main =
      from_c("void hold(long, long, long, long); int main() { hold(804, 5, 6, 12); }");
  EXPECT_EQ(succeed(linked({owner, user, main, from_c(shifter), ROOTWALK_RUNTIME})),
            "moved\nmoved\n6000\n2816\n5\n6\n9002\n");
}

TEST_F(Scratch, TheWalkHasTheRootsThatWereRegistered) {
  const std::string main = from_c(R"(
    #include <rootwalk.h>
    void shift(long);
    long word = 8;
    int main(void) { rw_add_root(&word); shift(0); rw_remove_root(&word); shift(0); rw_print_i64(word); })");
  EXPECT_EQ(attempt(linked({main, from_c(shifter), ROOTWALK_RUNTIME})).out, "moved\nmoved\n1008\n");
}

TEST_F(Scratch, AProgramsOwnAllocatorWinsOverOurs) {
  const std::string heap = from_c(R"(
    #include <stdlib.h>
    void* rw_alloc(long fields, long bytes) { return calloc(8 * fields + bytes, 1); }
    void rw_collect(void) {})");
  EXPECT_EQ(succeed(linked({ours(tag_keeper), heap, ROOTWALK_RUNTIME})), "42\n");
}

TEST_P(EitherCompiler, ACollectorFindsTheTablesOfSeveralObjects) {
  const auto caller = [](const std::string& name, const std::string& id) {
    return "declare void @look()\ndefine void @" + name + R"(() gc "statepoint-example" {
      call void @look() "statepoint-id"=")" +
           id + R"(" [ "deopt"(i64 12345678901, i32 1) ]
      ret void
    })";
  };
  const std::string finder = from_c(read_file(example("tables.c")) + R"(
    #include <stdio.h>
    void first(void), second(void);
    void look(void) { printf("%lu\n", find_record((uintptr_t)__builtin_return_address(0))->id); }
    int main(void) { first(); second(); return find_record(0) != NULL; })");
  const Words inputs = {compiled(caller("first", "11")), ours(caller("second", "22")), finder,
                        example("tables.ld")};
  EXPECT_EQ(succeed(linked(inputs)), "11\n22\n");
}

}  // namespace
}  // namespace rootwalk::test
