// Write barriers, from the pass to the run. tests/viz/cases/barriers.ll has the decisions.
#include <gmock/gmock.h>

#include "pipeline/pipeline.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string generational = "--collector=generational";

std::string barrier_case(const std::string& name) {
  return project_path("tests/verify/barriers/" + name);
}

// Each way works with its barrier, and is stopped without it.
void try_each_way(const std::string& name, const std::string& text, const Words& options) {
  const std::string source = read_file(barrier_case(name));
  const int count = std::stoi(source.substr(source.find("ways: ") + 6));
  for (int way = 0; way < count; ++way) {
    SCOPED_TRACE(name + ", way " + std::to_string(way));
    const auto run = [&](const Words& mode) {
      const Words words = Words{"run", "-", "--gc-stress"} + options + mode;
      return attempt(tool(words + Words{"--", std::to_string(way)}, text));
    };
    for (const Words& mode : {Words{generational, "--gc-registers=4", "-O"},
                              Words{generational, "--verify", "--isel=fast"}}) {
      const Outcome outcome = run(mode);
      EXPECT_EQ(outcome.out, "42\n");
      EXPECT_EQ(outcome.err, "");
    }
    const Outcome skipped = run({"--sabotage=skip-barrier"});
    EXPECT_GT(skipped.status, 2);
    EXPECT_THAT(skipped.err, HasSubstr("barrier"));
  }
}

TEST(Barriers, CoverEachWayInC) {
  const std::string text = succeed({{"clang-22", "-S", "-emit-llvm", "-w", "-o", "-", "-I",
                                     project_path("runtime"), barrier_case("ways.c")}});
  // The warning is that `qsort` may collect while it has a plain pointer to an object.
  try_each_way("ways.c", text, {"--gc=statepoint-example", "-Wno-hidden-reference"});
}

TEST(Barriers, CoverEachWayInIr) {
  for (const char* name : {"ways.ll", "shadow.ll"}) {
    try_each_way(name, read_file(barrier_case(name)), {});
  }
}

TEST(Barriers, CoverStatepointsThatAreAlreadyWritten) {
  try_each_way("ways.ll", succeed(tool({"opt", barrier_case("ways.ll")})), {"--passes=none"});
}

TEST(Barriers, AreIrThatLlvmAndTheWarningsAccept) {
  for (const char* name : {"ways.ll", "shadow.ll"}) {
    const std::string text = succeed(tool({"opt", barrier_case(name), generational, "--verify"}));
    EXPECT_THAT(text, HasSubstr("call void @rw_remember"));
    succeed({{"opt-22", "-disable-output", "-passes=verify<safepoint-ir>"}, text});
    succeed(tool({"opt", "-", "-Werror"}, text));
  }
}

TEST(Barriers, AreAuditedOnlyOnRequest) {
  const Words opt = {"opt", barrier_case("ways.ll"), generational};
  EXPECT_THAT(succeed(tool(opt)), Not(HasSubstr("call void @rw_audit_store")));
  EXPECT_THAT(succeed(tool(opt + Words{"--verify"})), HasSubstr("call void @rw_audit_store"));
}

TEST(Barriers, ASkippedOneIsNamed) {
  const Words run = {"run", barrier_case("ways.ll"), "--sabotage=skip-barrier"};
  const Outcome checked = attempt(tool(run + Words{"--verify"}));
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.err, ContainsRegex("ways.ll:13:.*through %old has no barrier"));

  const std::string report = attempt(tool(run + Words{"--gc-stress", "--", "1"})).err;
  EXPECT_THAT(report, HasSubstr("ways.ll:19"));
  EXPECT_THAT(report, HasSubstr("the root checker finds this fault"));
}

TEST(Barriers, ComeAfterEveryPassThatAddsASafepoint) {
  const Words opt = {"opt", barrier_case("ways.ll")};
  EXPECT_EQ(succeed(tool(opt + Words{"--passes=insert-barriers,rewrite-statepoints", "-O"})),
            succeed(tool(opt + Words{generational, "-O"})));
  EXPECT_THAT(attempt(tool(opt + Words{"--passes=insert-barriers,place-safepoints"})).err,
              HasSubstr("'insert-barriers' must come after 'place-safepoints'"));
}

TEST(Barriers, RefuseWhatTheyCannotCover) {
  for (const char* text : {"define ptr @rw_alloc(i64, i64) { ret ptr null }",
                           R"(declare ptr @memcpy(ptr, ptr, i64)
                              define ptr @f(ptr %a, ptr %b, i64 %n) {
                                %r = musttail call ptr @memcpy(ptr %a, ptr %b, i64 %n)
                                ret ptr %r
                              })"}) {
    for (const char* command : {"opt", "check"}) {
      EXPECT_THAT(attempt(tool({command, "-", generational}, text)).err,
                  ContainsRegex(":[0-9]+: error: unsupported"));
    }
  }
}

TEST(Barriers, DistrustAReplacedStep) {
  pipeline::Work work{std::make_shared<Source>("ways.ll", read_file(barrier_case("ways.ll")))};
  work.options.steps.place_barriers = [](std::span<const steps::BarrierBlock>,
                                         std::span<const steps::BarrierStore>) {
    return std::vector<steps::BarrierVerdict>();
  };
  EXPECT_THROW(pipeline::compile(work), Error);
}

TEST(Generations, RefuseObjectsWithoutBarriers) {
  const TemporaryFolder folder;
  const std::string program = folder / "program", with = folder / "with.o",
                    without = folder / "without.o", leaf = folder / "leaf.o";
  succeed(tool({"build", "-c", barrier_case("ways.ll"), "-o", with, generational}));
  succeed(tool({"build", "-c", barrier_case("ways.ll"), "-o", without}));
  // This one has no stack map.
  succeed(tool({"build", "-c", "-", "-o", leaf},
               "define void @put(ptr %p, ptr %q) { store ptr %q, ptr %p  ret void }"));

  EXPECT_EQ(succeed(tool({"run", with, "--gc-stress", "--", "0"})), "42\n");
  for (const Words& inputs : {Words{without, generational}, Words{with, leaf}}) {
    succeed(tool(Words{"build", "-o", program} + inputs));
    for (const Process& process :
         {Process{{program, "0"}}, tool(Words{"run"} + inputs + Words{"--", "0"})}) {
      const Outcome outcome = attempt(process);
      EXPECT_EQ(outcome.status, 7);
      EXPECT_EQ(outcome.out, "");
      EXPECT_THAT(outcome.err, HasSubstr("barriers"));
    }
  }
}

TEST(Threads, OneInputThatStartsThemGivesEveryInputPolls) {
  const TemporaryFolder folder;
  const std::string spin = folder / "spin.ll", start = folder / "start.ll";
  write_file(spin, R"(define void @spin(ptr %flag) gc "statepoint-example" {
    br label %loop
  loop:
    %seen = load atomic i8, ptr %flag acquire, align 1
    %is_set = icmp ne i8 %seen, 0
    br i1 %is_set, label %done, label %loop
  done:
    ret void
  })");
  write_file(start, R"(declare i32 @pthread_create(ptr, ptr, ptr, ptr)
  @starter = global ptr @pthread_create
  define i32 @main() { ret i32 0 })");
  EXPECT_THAT(succeed(tool({"opt", spin})), Not(HasSubstr("rw_safepoint")));
  EXPECT_THAT(succeed(tool({"opt", spin, "--threads"})), HasSubstr("rw_safepoint"));
  EXPECT_THAT(attempt(tool({"build", spin, start, "--stats", "-o", folder / "program"})).err,
              ContainsRegex("spin.ll.*prepare-threads.*start.ll"));
}

}  // namespace
}  // namespace rootwalk::test
