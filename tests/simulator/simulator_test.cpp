// A program does in the simulator what it does natively, or is refused by name.
#include <gmock/gmock.h>

#include <map>
#include <regex>

#include "ir/prose.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// What is left of a run without the things that may differ: addresses outside the heap, the advice
// on a stack's size, and which dead registers happen to hold an old address.
std::string substance_of(const Outcome& outcome) {
  static const std::regex incidental(
      R"(0x(?!3000)[0-9a-f]{6,}|overflow \(.*\)|point into the old space:.*)");
  return "status " + std::to_string(outcome.status) + '\n' + outcome.out +
         std::regex_replace(outcome.err, incidental, "...");
}

Outcome simulated(const Words& arguments, const std::string& input = {},
                  const Words& environment = {}) {
  return attempt(tool(Words{"run", "--simulate"} + arguments, input, environment));
}

// Gives the simulated run.
Outcome expect_agreement(const Words& arguments, const std::string& input = {},
                         const Words& environment = {}) {
  const Outcome outcome = simulated(arguments, input, environment);
  EXPECT_EQ(substance_of(outcome),
            substance_of(attempt(tool(Words{"run"} + arguments, input, environment))))
      << testing::PrintToString(arguments);
  return outcome;
}

// ---- The project's programs ----

const std::map<std::string, std::string> refusals = {
    {"coroutine", "@getcontext"},
    {"coroutine_half_registered", "@getcontext"},
    {"coroutine_freed", "@getcontext"},
    {"pin_keeps_little", "@pthread_create"},
    {"unremembered_read", "@pipe"},
    {"debugtrap", "@signal"},
    {"library_callbacks", "@pthread_atfork"},
    {"handshake", "@pthread_"},
    {"deaf", "@sem_"},
    // These examples are only to be looked at.
    {"arguments", "@many"},
    {"kinds", "@inspect"},
    {"one_call", "@scale"},
    {"records", "@use"},
};

class BothWays : public testing::TestWithParam<Path> {
 protected:
  // As tests/interop/program_test.cpp explains.
  Words said(const std::string& key) const {
    Words words;
    for (const std::string_view line : split(text_, "\n")) {
      if (!line.starts_with("// " + key + ": ") && !line.starts_with("; " + key + ": ")) continue;
      for (const std::string_view word : split(line.substr(line.find(':') + 2), " ")) {
        words.emplace_back(word);
      }
    }
    return words;
  }

  const std::string text_ = read_file(GetParam());
};

TEST_P(BothWays, AgreeOrIsRefusedByName) {
  const std::string name = GetParam().stem();
  const bool is_interop = GetParam().parent_path().parent_path().filename() == "interop";
  Words words = Words{GetParam()} + said("options");
  if (is_interop) words.emplace_back("--gc=statepoint-example");
  if (!said("passes").empty()) words.emplace_back("--passes=place-safepoints,rewrite-statepoints");

  if (refusals.contains(name) || name.starts_with("threads_")) {
    const Outcome outcome = simulated(words);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("error: unsupported: "),
                                   HasSubstr(refusals.contains(name) ? refusals.at(name) : " @")));
    return;
  }
  // A native run knows less of these: it has no memory for a report, or is not told the address.
  if (name == "damaged_malloc" || name == "smashed_return") {
    const Outcome outcome = simulated(words);
    EXPECT_EQ(outcome.status, 8);
    EXPECT_THAT(outcome.err, HasSubstr(name == "smashed_return" ? "in @smash: invalid memory"
                                                                : "in @main: invalid memory"));
    return;
  }
  expect_agreement(words, {}, said("environment"));
  if (is_interop) return;
  expect_agreement(words + Words{"--gc-stress", "--collector=generational", "--gc-registers=4"});
}

std::vector<Path> programs_in(std::string_view folder) {
  std::vector<Path> paths = files_in(folder, ".ll");
  for (const Path& path : files_in(folder, ".c")) paths.push_back(path);
  return paths;
}

std::string name_of(const testing::TestParamInfo<Path>& info) { return info.param.stem(); }

INSTANTIATE_TEST_SUITE_P(Whole, BothWays, testing::ValuesIn(programs_in("tests/programs")),
                         name_of);
INSTANTIATE_TEST_SUITE_P(Book, BothWays, testing::ValuesIn(programs_in("tutorials/examples")),
                         name_of);
INSTANTIATE_TEST_SUITE_P(Interop, BothWays,
                         testing::ValuesIn(programs_in("tests/interop/programs")), name_of);

std::string example(const std::string& name) { return project_path("tutorials/examples/" + name); }

TEST(Simulator, TellsTheSameStoryWithTheSameAddressesInTheHeap) {
  for (const char* name : {"list.ll", "throw.ll", "deopt.ll", "patch.ll", "shadow.ll"}) {
    EXPECT_THAT(expect_agreement({example(name), "--gc-stress", "--gc-log"}).err,
                HasSubstr("[gc]"));
  }
}

TEST(Simulator, APlantedBugDoesTheSameHarm) {
  EXPECT_EQ(expect_agreement({example("list.ll"), "--gc-stress", "--sabotage=drop-root"}).status,
            3);
}

// ---- Programs in C ----

class Simulated : public testing::Test {
 protected:
  std::string file(const std::string& name, const std::string& text) const {
    write_file(folder_ / name,
               "#include <stdio.h>\n#include <stdlib.h>\n#include \"rootwalk.h\"\n" + text);
    return folder_ / name;
  }

  const TemporaryFolder folder_;
};

TEST_F(Simulated, AddressesAreTheSameInEveryRun) {
  const std::string program = file("a.c", R"(
    int global;
    int main(int count, char** words) {
      printf("%p %p %p %p %p %p", &global, &count, words, main, malloc(1), puts);
    })");
  const Outcome first = simulated({program});
  EXPECT_THAT(first.out, testing::MatchesRegex("0x40.* 0x7ffe.* 0x7ffe.* 0x40.* 0x5000.* 0x10.*"));
  EXPECT_EQ(simulated({program}).out, first.out);
}

TEST_F(Simulated, InputsAreLinkedByName) {
  const std::string first = file("a.c", R"(
    __attribute__((weak)) int which(void) { return 1; }
    static int own(void) { return 10; }
    __attribute__((constructor(300))) static void late(void) { puts("late"); }
    extern long RW_GC* kept;
    void keep(void);
    int main(int count, char** words) {
      keep();
      rw_collect();
      printf("%d %d %ld %s\n", which(), own(), *kept, words[count - 1]);
      return 9;
    })");
  const std::string second = file("b.c", R"(
    int which(void) { return 2; }
    static int own(void) { return 20; }
    __attribute__((constructor(200))) static void early(void) { puts("early"); }
    __attribute__((destructor)) static void last(void) { rw_collect(), puts("last"); }
    long RW_GC* kept;
    void keep(void) { kept = rw_alloc(0, 8), *kept = own(); })");
  for (const char* collector : {"--collector=copying", "--collector=generational"}) {
    const Outcome outcome =
        expect_agreement({first, second, "--gc-stress", collector, "--", "word"});
    EXPECT_EQ(outcome.out, "early\nlate\n2 10 20 word\nlast\n");
    EXPECT_EQ(outcome.status, 9);
  }
  EXPECT_THAT(simulated({first, first, second}).err,
              HasSubstr("more than one input defines @main"));
}

TEST_F(Simulated, ACollectorOfTheProgramsOwnGetsItsRoots) {
  const Outcome outcome =
      expect_agreement({project_path("docs/your-collector/adders.ll"),
                        project_path("docs/your-collector/collector.c"), "--numbers=1:1"});
  EXPECT_EQ(outcome.status, 0);
}

TEST_F(Simulated, ARefusalPointsIntoItsOwnInput) {
  const std::string first = file("a.c", "int fork(void);\nint main(void) { return fork(); }");
  const std::string second = file("b.c", "int other;");
  EXPECT_THAT(simulated({first, second}).err, AllOf(HasSubstr("a.c"), HasSubstr("@fork")));
  EXPECT_THAT(simulated({second, "-lz"}).err, HasSubstr("unsupported: '-lz'"));
  succeed(tool({"build", "-c", second, "-o", folder_ / "b.o"}));
  EXPECT_THAT(simulated({first, folder_ / "b.o"}).err, HasSubstr("b.o' in the simulator"));
  EXPECT_THAT(simulated({file("c.c", "_Thread_local int own; int main(void) { return own; }")}).err,
              HasSubstr("unsupported: the thread-local @own"));
}

// With --threads `printf` is a transition too, and one of its arguments is on the stack.
TEST_F(Simulated, WalksCrossACallbackAndATransitionPins) {
  const std::string program = file("a.c", R"(
    static int compare(const void* a, const void* b) {
      rw_alloc(0, 8);
      return *(const int*)a - *(const int*)b;
    }
    static void* peek(void* array) { return rw_collect(), (void*)(long)*(int*)array; }
    int main(void) {
      int numbers[] = {3, 1, 2};
      int RW_GC* array = rw_alloc(0, 12);
      qsort(numbers, 3, sizeof(int), compare);
      for (int i = 0; i < 3; ++i) array[i] = numbers[i];
      long first = (long)rw_call_blocking(peek, (void*)array);
      rw_collect();
      printf("%ld %d %d %d %d %d %d\n", first, array[0], array[1], array[2], 4, 5, 6);
    })");
  for (const char* collector : {"--collector=copying", "--collector=generational"}) {
    EXPECT_EQ(
        expect_agreement({program, "--threads", "--gc-stress", "--gc-registers=4", collector}).out,
        "1 1 2 3 4 5 6\n");
  }
}

TEST_F(Simulated, FaultsHaveTheirNativeReports) {
  const std::pair<const char*, int> faults[] = {
      {"return *(volatile int*)8;", 8},
      {"*(volatile char*)\"constant\" = 0;", 8},
      {"((void (*volatile)(void))(long)count)();", 8},
      {"return 1000 / (count - 1);", 8},
      {"__builtin_trap();", 8},
      {"abort();", 8},
      {"rw_add_root((void*)16), rw_collect();", 8},
      {"rw_alloc(-1, 0);", 7},
      {"rw_alloc(0, 1L << 40);", 5},
      {"rw_throw(0);", 6},
  };
  for (const auto& [statement, status] : faults) {
    SCOPED_TRACE(statement);
    const std::string program =
        file("a.c", std::string("int main(int count, char** words) { puts(\"before\"); ") +
                        statement + " }");
    const Outcome outcome = expect_agreement({program});
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.out, "before\n");
  }
}

TEST_F(Simulated, AnEndlessLoopIsReported) {
  for (const std::string body : {"", "rw_collect();", "rw_alloc(0, 1 << 20);"}) {
    const std::string program = file("a.c", "int main(void) { for (;;) { " + body + " } }");
    for (const Outcome& outcome : {simulated({program, "--max-instructions=1"}),
                                   simulated({program}, {}, {"ROOTWALK_MAX_INSTRUCTIONS=1"})}) {
      EXPECT_EQ(outcome.status, 8);
      EXPECT_THAT(outcome.err, HasSubstr("in @main: still running after 1 million instructions"));
    }
  }
}

// ---- Exceptions ----

// The comparison throws, through a cleanup of its own and through `qsort`, to the pad given here.
Outcome throw_through_qsort(const std::string& clauses, const std::string& ending) {
  const std::string module = R"(
    declare ptr addrspace(1) @rw_alloc(i64, i64)
    declare void @rw_throw(ptr addrspace(1))
    declare void @rw_print_i64(i64)
    declare void @qsort(ptr, i64, i64, ptr)
    declare i32 @__gxx_personality_v0(...)
    @array = global [2 x i64] zeroinitializer

    define i32 @compare(ptr %a, ptr %b) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
      %payload = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
      invoke void @rw_throw(ptr addrspace(1) %payload) to label %never unwind label %clean
    never:
      unreachable
    clean:
      %exception = landingpad { ptr, i32 } cleanup
      call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
      call void @rw_print_i64(i64 1)
      resume { ptr, i32 } %exception
    }

    define i32 @main() gc "statepoint-example" personality ptr @__gxx_personality_v0 {
      %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
      store i64 42, ptr addrspace(1) %box
      invoke void @qsort(ptr @array, i64 2, i64 8, ptr @compare) to label %sorted unwind label %pad
    sorted:
      ret i32 1
    pad:
      %exception = landingpad { ptr, i32 } )" +
                             clauses + R"(
      %value = load i64, ptr addrspace(1) %box
      call void @rw_print_i64(i64 %value)
      )" + ending + "\n}";
  const Words words = {"-", "--gc-stress", "--gc-registers=4", "--landing-pad-registers"};
  const Outcome ours = simulated(words, module),
                native = attempt(tool(Words{"run"} + words, module));
  EXPECT_EQ(ours.status, native.status) << clauses << '\n' << ours.err << native.err;
  EXPECT_EQ(ours.out, native.out) << clauses;
  return ours;
}

TEST(Simulator, ExceptionsCrossACallbackAndHeedTheirClauses) {
  EXPECT_EQ(throw_through_qsort("catch ptr null", "ret i32 0").out, "1\n42\n");
  EXPECT_EQ(throw_through_qsort("cleanup catch ptr null", "ret i32 0").status, 0);
  EXPECT_EQ(throw_through_qsort("cleanup", "ret i32 0").status, 6);
  EXPECT_EQ(throw_through_qsort("filter [0 x ptr] zeroinitializer", "ret i32 0").status, 8);
  EXPECT_EQ(throw_through_qsort("catch ptr null", "resume { ptr, i32 } %exception").status, 8);
}

}  // namespace
}  // namespace rootwalk::test
