// What --verify costs where it has most to do: many values that are live across many branches.
#include <fmt/core.h>

#include <string>
#include <string_view>

#include "tests/benchmarks/measure.h"

namespace rootwalk::benchmark {
namespace {

// In these patterns, {0} is a number and {1} is the next.

struct Value {
  std::string_view definition;
  std::string_view use;
};

constexpr Value integer{"%v{0} = load volatile i64, ptr %m\n",
                        "store volatile i64 %v{0}, ptr %m\n"};
constexpr Value reference{"%v{0} = load volatile ptr addrspace(1), ptr %m\n",
                          "store volatile i8 0, ptr addrspace(1) %v{0}\n"};
constexpr Value derived{
    "%o{0} = load volatile ptr addrspace(1), ptr %m\n"
    "%v{0} = getelementptr i8, ptr addrspace(1) %o{0}, i64 %n\n",
    reference.use};

// Each branch is a block b{0}, which goes on to b{1} or to arm{0}. This is the rest of the arm.
constexpr std::string_view plain = "store volatile i64 {0}, ptr %m\n br label %b{1}\n";
constexpr std::string_view calling = "call void @g()\n br label %b{1}\n";
constexpr std::string_view leaving = "call void @g()\n ret void\n";
constexpr std::string_view looping = "call void @g()\n br label %b0\n";
constexpr std::string_view joining = "call void @g()\n br label %end\n";

struct Crowd {
  std::string_view name;
  int size;  // Of values, and of branches. Less where every record has every value.
  Value value;
  std::string_view arm;
};

constexpr Crowd crowds[] = {
    {"integers, branches", 4000, integer, plain},
    {"integers, calls", 4000, integer, calling},
    {"integers, a loop with calls", 4000, integer, looping},
    {"references, early exits", 2000, reference, leaving},
    {"references, calls", 500, reference, calling},
    {"references, calls and one join", 500, reference, joining},
    {"derived pointers, calls and one join", 500, derived, joining},
};

std::string numbered(std::string_view pattern, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
  return text;
}

std::string write_crowd(const Crowd& crowd, int size, const Scratch& scratch) {
  const std::string branch = R"(b{0}:
    %c{0} = load volatile i1, ptr %m
    br i1 %c{0}, label %arm{0}, label %b{1}
    arm{0}: )" + std::string(crowd.arm);
  std::string path = scratch / "crowd.ll";
  system::write_file(
      path, fmt::format(R"(
    declare void @g()
    define void @f(ptr %m, i64 %n) gc "statepoint-example" {{
      {} br label %b0
      {} b{}: br label %end
      end: {} ret void
    }})",
                        numbered(crowd.value.definition, size), numbered(branch, size), size,
                        numbered(crowd.value.use, size)));
  return path;
}

}  // namespace

Reports verify_cost(const Scratch& scratch) {
  Report time{"Time with --verify", {"without, ms", "with, ms"}, "times as long"};
  Report memory{"Peak memory with --verify", {"without, MB", "with, MB"}, "times as much"};
  for (const Crowd& crowd : crowds) {
    Words command = {ROOTWALK_TOOL, "build",        "-c", write_crowd(crowd, crowd.size, scratch),
                     "-o",          scratch / "a.o"};
    const Cost without = measure(command, 3);
    command.emplace_back("--verify");
    const Cost with = measure(command, 3);
    const std::string name = fmt::format("{} {}", crowd.size, crowd.name);
    time.rows.push_back({name,
                         {without.milliseconds, with.milliseconds},
                         with.milliseconds / without.milliseconds});
    memory.rows.push_back(
        {name, {without.megabytes, with.megabytes}, with.megabytes / without.megabytes});
  }
  return {time, memory};
}

void check_verify_workloads(const Scratch& scratch) {
  for (const Crowd& crowd : crowds) {
    succeed({ROOTWALK_TOOL, "build", "-c", "--verify", write_crowd(crowd, 20, scratch), "-o",
             scratch / "a.o"});
  }
}

}  // namespace rootwalk::benchmark
