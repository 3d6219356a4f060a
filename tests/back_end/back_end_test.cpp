// Selection, statepoint lowering and allocation, seen from outside: the code that they make, and
// whether LLVM agrees about records and calls.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <sstream>

#include "runtime/elf_file.h"
#include "runtime/format/statepoint.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::HasSubstr;

Words with(Words command, const std::string& options) {
  std::istringstream words(options);
  for (std::string word; words >> word;) command.push_back(word);
  return command;
}

void compile_with_llvm(const Path& source, const Path& object) {
  const std::string rewritten =
      succeed({{"opt-22", "-S", "-passes=rewrite-statepoints-for-gc", source}});
  succeed({{"llc-22", "-mtriple=x86_64-pc-linux-gnu", "-relocation-model=pic", "-filetype=obj",
            "-o", object},
           rewritten});
}

// Each `; show: OPTIONS` line of a file adds that output to what is expected of it.
TEST(BackEnd, MakesTheExpectedCode) {
  for (const Path& file : files_in("tests/back_end/code", ".ll")) {
    const std::string text = read_file(file);
    std::istringstream lines(text);
    std::string shown;
    for (std::string line; std::getline(lines, line) && line.starts_with("; show:");) {
      shown += line + '\n' +
               succeed({with({ROOTWALK_TOOL, "show", "-", "--verify"}, line.substr(7)), text});
    }
    expect_golden(Path(file).replace_extension(".expected"), shown);
  }
}

// Each record in words, without what a compiler is free to choose: the order of records and pairs,
// and where a value is kept.
Words summarize_records(const Path& object) {
  const std::string bytes = read_file(object);
  const stack_map::ElfFile file =
      stack_map::read_elf({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
  const stack_map::Table& table = file.tables.at(0);
  const auto describe = [&](const stack_map::Location& location) {
    if (const auto constant = stack_map::constant_of(table, location)) {
      return fmt::format("{}", *constant);
    }
    return location.kind == stack_map::LocationKind::Direct
               ? "address"
               : fmt::format("{}-bytes", location.size);
  };
  Words summaries;
  for (const stack_map::Record& record : table.records) {
    const stack_map::Statepoint roles = stack_map::as_statepoint(table, record).value();
    std::string text = fmt::format("id {} convention {} flags {} cells {} deopt", record.id,
                                   roles.convention, roles.flags, roles.cells.size());
    for (const stack_map::Location& value : roles.deopt) text += ' ' + describe(value);
    std::multiset<std::string> pairs;
    for (std::size_t at = 0; at < roles.pairs.size(); at += 2) {
      const bool is_base = roles.pairs[at] == roles.pairs[at + 1];
      pairs.insert(describe(roles.pairs[at]) + (is_base ? " base" : " derived"));
    }
    for (const std::string& pair : pairs) text += ", " + pair;
    summaries.push_back(text);
  }
  std::sort(summaries.begin(), summaries.end());
  return summaries;
}

TEST(BackEnd, RecordsWhatLlvmRecords) {
  const TemporaryFolder folder;
  for (const Path& file : files_in("tests/back_end/records", ".ll")) {
    compile_with_llvm(file, folder / "theirs.o");
    const Words theirs = summarize_records(folder / "theirs.o");
    ASSERT_FALSE(theirs.empty());
    for (const char* mode : {"", "--isel=fast", "--spill-slots=fresh", "--spill-slots=llvm",
                             "--gc-registers=4 --deopt-registers --landing-pad-registers"}) {
      succeed(
          {with({ROOTWALK_TOOL, "build", "-c", "--verify", file, "-o", folder / "ours.o"}, mode)});
      EXPECT_EQ(summarize_records(folder / "ours.o"), theirs) << file << ' ' << mode;
    }
  }
}

TEST(BackEnd, CallsAndIsCalledByLlvmsCode) {
  const TemporaryFolder folder;
  const Path caller = project_path("tests/back_end/abi/caller.ll");
  const Path callee = project_path("tests/back_end/abi/callee.ll");
  for (const auto& [ours, theirs] : {std::pair{caller, callee}, {callee, caller}}) {
    compile_with_llvm(theirs, folder / "theirs.o");
    for (const char* selector : {"--isel=dag", "--isel=fast"}) {
      succeed(tool({"build", "--verify", selector, ours, folder / "theirs.o", "-o", folder / "a"}));
      EXPECT_EQ(succeed({{folder / "a"}}), "21 14\n4.5 7.25\n11 0.5 -12 13\n44 5\n40 3 1\n")
          << ours;
    }
  }
}

TEST(BackEnd, ExtendsWideIntegersForLlvmsCode) {
  const TemporaryFolder folder;
  compile_with_llvm(project_path("tests/back_end/abi/extended_theirs.ll"), folder / "theirs.o");
  for (const char* selector : {"--isel=dag", "--isel=fast"}) {
    succeed(
        tool({"build", "--verify", selector, project_path("tests/back_end/abi/extended_ours.ll"),
              folder / "theirs.o", "-o", folder / "a"}));
    EXPECT_EQ(succeed({{folder / "a"}}), "-2\n4294967294\n-2\n-2\n4294967294\n") << selector;
  }
}

// The multiplications that stand in for a division, against the processor's own division.
TEST(BackEnd, DividesByConstantsExactly) {
  std::string module = "@divisor = global i64 0\n";
  std::string calls;
  int count = 0;
  for (const char* operation : {"udiv", "sdiv", "urem", "srem"}) {
    for (const int bits : {8, 32, 47, 64}) {
      for (const std::int64_t divisor : {1L, 2L, 3L, 7L, 10L, 14L, 64L, 127L, -2L, -7L, -128L,
                                         0x7FFFFFFFL, 0x123456789ABL, INT64_MAX}) {
        module += fmt::format(R"(
define i32 @check{0}(i64 %wide, i32 %errors) {{
  store volatile i64 {1}, ptr @divisor
  %unknown = load volatile i{2}, ptr @divisor
  %known = {4} i64 {1} to i{2}
  %x = {4} i64 %wide to i{2}
  %odd = or i{2} %x, 1
  %is_minus_one = icmp eq i{2} %unknown, -1
  %dividend = select i1 %is_minus_one, i{2} %odd, i{2} %x
  %expected = {3} i{2} %dividend, %unknown
  %actual = {3} i{2} %dividend, %known
  %differs = icmp ne i{2} %expected, %actual
  %result = select i1 %differs, i32 1, i32 %errors
  ret i32 %result
}})",
                              count, divisor, bits, operation, bits == 64 ? "bitcast" : "trunc");
        calls +=
            fmt::format("  %e{} = call i32 @check{}(i64 %x, i32 %e{})\n", count + 1, count, count);
        ++count;
      }
    }
  }
  // The dividends lie around each power of two and its negation, where rounding goes wrong first.
  module += fmt::format(R"(
define i32 @main() {{
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %e0 = phi i32 [ 0, %entry ], [ %e{1}, %loop ]
  %shift = and i64 %i, 63
  %factor.bit = and i64 %i, 64
  %is_negative = icmp ne i64 %factor.bit, 0
  %factor = select i1 %is_negative, i64 -1, i64 1
  %power = shl i64 %factor, %shift
  %step = lshr i64 %i, 7
  %near = add i64 %power, %step
  %x = sub i64 %near, 16
{0}
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4096
  br i1 %more, label %loop, label %done
done:
  ret i32 %e{1}
}})",
                        calls, count);
  succeed(tool({"run", "-"}, module));
}

// Every predicate, against its known answer. Each is asked of constants, which the combiner sees,
// and of values that it can't see; and each is negated, which makes it use the inverse predicate.
TEST(BackEnd, ComparesConstantsAndNans) {
  std::string module = "define i32 @main() {\n  %cell = alloca i64\n  %e0 = or i1 false, false\n";
  int count = 0;
  const auto check = [&](const std::string& comparison, const char* type, const char* a,
                         const char* b, bool expected) {
    for (const bool is_hidden : {false, true}) {
      module +=
          fmt::format(R"(
  store volatile {3} {4}, ptr %cell
  %a{0} = load volatile {3}, ptr %cell
  %holds{0} = {2} {3} {5}, {6}
  %fails{0} = xor i1 %holds{0}, true
  %e{1} = or i1 %e{0}, %{7}{0}
)",
                      count, count + 1, comparison, type, a,
                      is_hidden ? fmt::format("%a{}", count) : a, b, expected ? "fails" : "holds");
      ++count;
    }
  };

  // In LLVM's numbering, a predicate has a bit for each outcome in which it is true.
  const Words floating = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                          "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
  const char* const for_outcome[] = {"1.0", "2.0", "0.0", "0x7FF8000000000000"};
  for (unsigned predicate = 0; predicate < floating.size(); ++predicate) {
    for (unsigned outcome = 0; outcome < 4; ++outcome) {
      check("fcmp " + floating[predicate], "double", for_outcome[outcome], "1.0",
            (predicate >> outcome & 1) != 0);
    }
  }
  for (const int a : {-1, 1, 2}) {
    const auto bits = static_cast<unsigned>(a);
    const std::pair<std::string, bool> answers[] = {
        {"eq", a == 1},    {"ne", a != 1},    {"slt", a < 1},    {"sle", a <= 1},
        {"sgt", a > 1},    {"sge", a >= 1},   {"ult", bits < 1}, {"ule", bits <= 1},
        {"ugt", bits > 1}, {"uge", bits >= 1}};
    for (const auto& [predicate, expected] : answers) {
      for (const char* type : {"i8", "i32", "i64"}) {
        check("icmp " + predicate, type, std::to_string(a).c_str(), "1", expected);
      }
    }
  }
  module += fmt::format("  %status = zext i1 %e{} to i32\n  ret i32 %status\n}}\n", count);
  for (const char* selector : {"--isel=dag", "--isel=fast"}) {
    succeed(tool({"run", selector, "-"}, module));
  }
}

TEST(BackEnd, DoesNotStepOverTheGuardPage) {
  const TemporaryFolder folder;
  for (const char* selector : {"--isel=dag", "--isel=fast"}) {
    succeed(tool({"build", "--verify", selector, project_path("tests/back_end/stack/guard.ll"),
                  "-o", folder / "a"}));
    EXPECT_EQ(succeed({{folder / "a", "fits"}}), "the neighbour is intact\n");
    const Outcome outcome = attempt({{folder / "a"}});
    EXPECT_EQ(outcome.status, 128 + SIGSEGV) << outcome.out;
  }
}

// The last call's root is a phi of a phi, five deep, and each has one input along 300 edges.
TEST(BackEnd, FindsAPreviousSlotThroughLargeSwitches) {
  std::string text = R"(
declare void @collect()
define ptr addrspace(1) @f(ptr addrspace(1) %p, i32 %x) gc "statepoint-example" {
  call void @collect()
  br label %join0
)";
  for (int level = 0; level < 5; ++level) {
    text += fmt::format("join{0}:\n  switch i32 %x, label %slow{0} [", level);
    for (int value = 0; value < 300; ++value) {
      text += fmt::format(" i32 {}, label %join{}", value, level + 1);
    }
    text +=
        fmt::format(" ]\nslow{}:\n  call void @collect()\n  br label %join{}\n", level, level + 1);
  }
  text += "join5:\n  call void @collect()\n  ret ptr addrspace(1) %p\n}\n";
  EXPECT_THAT(succeed(tool({"show", "-", "--stage=slots", "--spill-slots=llvm"}, text)),
              HasSubstr("a short search: 1 slot, 1 store, 6 saved"));
}

TEST(BackEnd, CountsOnlyTheSlotsThatAPlainCallUses) {
  const Words show = {"show", "-", "--stage=slots", "--passes=none", "--spill-slots=llvm"};
  EXPECT_THAT(succeed(tool(show, R"(
declare void @g()
define void @f(i64 %x) gc "statepoint-example" {
  call void @g() [ "deopt"(i64 %x) ]
  ret void
})")),
              HasSubstr("a short search: 1 slot, 1 store"));
}

TEST(BackEnd, CountsWhatTheFastSelectorDeclines) {
  const Outcome outcome =
      attempt(tool({"build", "-c", "-", "-o", "/dev/null", "--isel=fast", "--stats"}, R"(
declare void @collect()
define i7 @f(ptr addrspace(1) %p) gc "statepoint-example" {
  call void @collect()
  %odd = load i7, ptr addrspace(1) %p
  ret i7 %odd
})"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr(" 2  instructions that it left to the DAG"));
}

TEST(BackEnd, RefusesWhatItCannotCompile) {
  const auto error_of = [](const std::string& text) {
    const Outcome outcome = attempt(tool({"build", "-c", "-", "-o", "/dev/null"}, text));
    EXPECT_EQ(outcome.status, 1);
    return outcome.err;
  };
  EXPECT_THAT(error_of("define i65 @f(i65 %a) {\n  %b = udiv i65 %a, %a\n  ret i65 %b\n}"),
              testing::ContainsRegex(":2:[0-9]+: error: unsupported"));
  EXPECT_THAT(error_of("define void @f() {\n  %a = alloca [900000000 x i8]\n  %b = alloca "
                       "[900000000 x i8]\n  ret void\n}"),
              HasSubstr(":3:3: error: %b makes the frame larger"));
  EXPECT_THAT(error_of("declare i8 @g(ptr)\ndefine void @f() {\n  %a = alloca [900000000 x i8]\n"
                       "  %b = call i8 @g(ptr byval([900000000 x i8]) %a)\n  ret void\n}"),
              HasSubstr(":4:3: error: %b makes the frame larger"));
  EXPECT_THAT(error_of("declare void @g([7 x i64])\ndefine void @f() {\n"
                       "  musttail call void @g([7 x i64] zeroinitializer)\n  ret void\n}"),
              HasSubstr(":3:3: error: unsupported: this `musttail` call can't be a jump"));
}

}  // namespace
}  // namespace rootwalk::test
