// What objects tell the runtime of thread-local roots and of write barriers, however they are
// linked.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::HasSubstr;

const std::string runtime_functions = R"(
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"
)";

// Each thread prints 49, if it starts with the initial values and its own root is updated.
const std::string with_thread_locals = runtime_functions + R"(
@cache = internal thread_local global { i64, [2 x ptr addrspace(1)] } { i64 40, [2 x ptr addrspace(1)] zeroinitializer }
@calls = thread_local global i64 0, align 32
@from_c = external thread_local global i64
define ptr @work(ptr %unused) gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  %start = atomicrmw xchg ptr @cache, i64 0 monotonic
  store i64 %start, ptr addrspace(1) %box
  store ptr addrspace(1) %box, ptr getelementptr (i8, ptr @cache, i64 16)
  call void @rw_collect()
  %moved = load ptr addrspace(1), ptr getelementptr (i8, ptr @cache, i64 16)
  %kept = load i64, ptr addrspace(1) %moved
  %calls = atomicrmw add ptr @calls, i64 1 monotonic
  %from_c = atomicrmw add ptr @from_c, i64 1 monotonic
  %sum = add i64 %kept, %calls
  %total = add i64 %sum, %from_c
  call void @rw_print_i64(i64 %total)
  ret ptr null
}
)";

class Notes : public testing::Test {
 protected:
  std::string ours(const std::string& name, const std::string& text,
                   const Words& flags = {}) const {
    succeed(tool(Words{"build", "-c", "--verify", "-", "-o", folder_ / name} + flags, text));
    return folder_ / name;
  }
  std::string from_c(const std::string& text) const {
    succeed({{"cc", "-c", "-xc", "-", "-o", folder_ / "c.o"}, text});
    return folder_ / "c.o";
  }
  std::string library(const std::string& object) const {
    succeed({{"cc", "-shared", "-Wl,-z,text", object, "-o", folder_ / "libwork.so"}});
    return folder_ / "libwork.so";
  }
  // Runs the program as GNU's linker and LLVM's make it, and then as `run` does.
  std::vector<Outcome> run_each_way(const Words& inputs) const {
    std::vector<Outcome> outcomes;
    for (const char* linker : {"-fuse-ld=bfd", "-fuse-ld=lld"}) {
      succeed({Words{"clang++-22", linker, "-s", "-Wl,--gc-sections", "-o", folder_ / "program"} +
               inputs + Words{ROOTWALK_RUNTIME}});
      outcomes.push_back(attempt(stressed(folder_ / "program")));
    }
    outcomes.push_back(attempt(tool(Words{"run", "--gc-stress=1"} + inputs)));
    return outcomes;
  }

  const TemporaryFolder folder_;
};

TEST_F(Notes, AThreadLocalHasItsInitialValueAndIsARootInEachThread) {
  const std::string starter = from_c(R"(
    #include <pthread.h>
    _Thread_local long from_c = 9;
    void* work(void*);
    void* rw_call_blocking(void* (*f)(void*), void* argument);
    static void* in_a_thread(void* unused) {
      pthread_t thread;
      pthread_create(&thread, 0, work, unused);
      pthread_join(thread, 0);
      return 0;
    }
    int main(void) {
      work(0);
      rw_call_blocking(in_a_thread, 0);
    })");
  const std::string object = ours("work.o", with_thread_locals, {"--threads"});
  for (const std::string& input : {object, library(object)}) {
    for (const Outcome& outcome : run_each_way({starter, input})) {
      EXPECT_EQ(outcome.out, "49\n49\n") << input << outcome.err;
    }
  }
}

TEST_F(Notes, AThreadLocalHasNoAddressForALinkerToFillIn) {
  for (const char* use :
       {"@p = global ptr @t", "@a = alias i64, ptr @t",

        "@s = thread_local global i8 0, section \"mine\"",
        "@w = extern_weak thread_local global i8\ndefine ptr @f() { ret ptr @w }"}) {
    const Outcome outcome = attempt(tool({"build", "-c", "-", "-o", folder_ / "a.o"},
                                         std::string("@t = thread_local global i64 0\n") + use));
    EXPECT_EQ(outcome.status, 1) << use;
    EXPECT_THAT(outcome.err, HasSubstr("thread-local")) << use;
  }
}

TEST_F(Notes, EveryStackMapTableMustBeVouchedFor) {
  const auto calling = [](const std::string& name, const std::string& callee) {
    return fmt::format(R"(
      declare void @{1}()
      define i32 @{0}() uwtable gc "statepoint-example" {{
        call void @{1}()
        ret i32 0
      }})",
                       name, callee);
  };
  const Words barriers = {"--collector=generational"};
  const std::string main = ours("main.o", calling("main", "work"), barriers);
  const std::string work = calling("work", "rw_collect");
  for (const Outcome& outcome : run_each_way({ours("with.o", work, barriers), main})) {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
  succeed({{"llc-22", "-filetype=obj", "-relocation-model=pic", "-o", folder_ / "llvm.o"},
           succeed({{"opt-22", "-S", "-passes=rewrite-statepoints-for-gc"}, work})});
  const std::string without = ours("without.o", work);
  for (const std::string& input : {without, library(without)}) {
    for (const Outcome& outcome : run_each_way({main, input})) {
      EXPECT_EQ(outcome.status, 7) << input;
      EXPECT_THAT(outcome.err, HasSubstr("without write barriers")) << input;
    }
  }
  EXPECT_THAT(attempt(tool({"run", main, folder_ / "llvm.o"})).err, HasSubstr("such as @work"));
}

}  // namespace
}  // namespace rootwalk::test
