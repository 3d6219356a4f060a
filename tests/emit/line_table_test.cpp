// The line table, as the tools that read it see it.
#include <gmock/gmock.h>

#include <fmt/core.h>

#include <set>
#include <sstream>

#include "system/messages.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class LineTable : public testing::Test {
 protected:
  std::string object_of(const std::string& name, const Words& options = {}) const {
    const std::string object = scratch_ / (name + ".o");
    const std::string file = project_path("tests/emit/lines/" + name);
    succeed(
        tool(Words{"build", "-c", file, "-o", object} + options, "", {"ROOTWALK_CLANG=clang-22"}));
    return object;
  }

  static void expect_well_formed(const std::string& file) {
    const Outcome outcome = attempt({{"llvm-dwarfdump-22", "--verify", file}});
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("warning")));
  }

  // `main main.c:15 new_box` for each call in the functions, by what the symbolizer says of the
  // byte before its return address.
  static std::set<std::string> calls_in(const std::string& executable, const std::string& functions,
                                        const std::string& symbolizer) {
    std::istringstream listing(succeed({{"llvm-objdump-22", "--no-show-raw-insn",
                                         "--disassemble-symbols=" + functions, executable}}));
    std::set<std::string> calls;
    for (std::string line, function, place; std::getline(listing, line);) {
      if (line.find("callq") == line.npos) continue;
      const std::string address = fmt::format("{:#x}", std::stoul(line, nullptr, 16) + 4);
      std::istringstream answer(succeed({{symbolizer, "-f", "-e", executable, address}}));
      std::getline(std::getline(answer, function), place);
      place = Path(place).filename();
      const std::size_t name = line.find('<') + 1;
      calls.insert(
          fmt::format("{} {} {}", function, place, line.substr(name, line.size() - 1 - name)));
    }
    return calls;
  }

  // Each row's line, with a `!` where a prologue ends and a `.` where a function does.
  static std::string rows_of(const std::string& object) {
    std::istringstream table(succeed({{"llvm-dwarfdump-22", "--debug-line", object}}));
    std::string rows;
    for (std::string row, address, line; std::getline(table, row);) {
      if (!row.starts_with("0x")) continue;
      std::istringstream(row) >> address >> line;
      rows += row.ends_with("end_sequence") ? "." : " " + line;
      if (row.ends_with("prologue_end")) rows += '!';
    }
    return rows;
  }

  const TemporaryFolder scratch_;
};

TEST_F(LineTable, EachCallHasItsLineAfterLinking) {
  const std::string executable = scratch_ / "program";
  for (const std::string selector : {"--isel=dag", "--isel=fast"}) {
    const Words objects = {object_of("main.c", {selector}), object_of("sum.c", {selector})};
    for (const std::string& object : objects) expect_well_formed(object);
    succeed({Words{"c++", "-pie", "-Wl,-z,text,--gc-sections,--fatal-warnings", "-o", executable} +
             objects + Words{ROOTWALK_RUNTIME}});
    EXPECT_EQ(succeed(stressed(executable)), "10\n");
    for (const char* symbolizer : {"addr2line", "llvm-addr2line-22"}) {
      EXPECT_THAT(calls_in(executable, "main,new_box,sum,thrice", symbolizer),
                  ElementsAre("main main.c:15 new_box", "main main.c:16 rw_collect",
                              "main main.c:19 new_box", "main main.c:21 rw_print_i64",
                              "main main.c:21 sum", "new_box main.c:8 rw_alloc",
                              "new_box main.c:9 rw_collect", "sum scale.h:2 rw_collect",
                              "sum sum.c:9 thrice", "thrice scale.h:7 rw_collect"))
          << selector << ' ' << symbolizer;
    }
  }
}

// Neither reloads, relocations nor the clearing of `boxes` may lead back to a declaration.
TEST_F(LineTable, RowsFollowTheStatements) {
  for (const std::string option :
       {"--isel=dag", "--isel=fast", "--spill-slots=llvm", "--gc-registers=2"}) {
    EXPECT_EQ(rows_of(object_of("main.c", {option})),
              " 6 7! 8. 14 15! 16 18 19 18 21 22. 7 8! 9 10 11.")
        << option;
  }
}

TEST_F(LineTable, ChangesNoCodeAndIsAbsentWithoutDebugInformation) {
  const auto code_of = [](const std::string& object) {
    return succeed({{"llvm-objdump-22", "-dr", object}});
  };
  const std::string with_lines = code_of(object_of("main.c"));
  const std::string plain = object_of("main.c", {"--clang-flag=-g0"});
  EXPECT_EQ(code_of(plain), with_lines);
  EXPECT_THAT(read_file(plain), Not(HasSubstr(".debug_")));
}

TEST_F(LineTable, SurvivesOddAndPartialDebugInformation) {
  const std::string text = R"(declare void @g()
    define void @bare() { ret void }
    define void @f(i1 %c) !dbg !2 {
      br i1 %c, label %far, label %nowhere
    far:
      call void @g(), !dbg !3
      call void @g(), !dbg !5
      ret void
    nowhere:
      call void @g()
      ret void
    }
    !1 = !DIFile(filename: "NAME", directory: "")
    !2 = distinct !DISubprogram(scope: !1, file: !1, line: 5)
    !3 = !DILocation(line: 2000000000, scope: !2)
    !4 = !DIFile(filename: "other.c", directory: "/elsewhere")
    !5 = !DILocation(line: 1, scope: !6)
    !6 = !DILexicalBlockFile(scope: !2, file: !4, discriminator: 0))";
  const std::string object = scratch_ / "a.o";
  for (const char* name : {"a.c", R"(a\00b.c)", R"(\00)"}) {
    succeed(tool({"build", "-c", "-", "-o", object}, system::replace_all(text, "NAME", name)));
    expect_well_formed(object);
    EXPECT_EQ(rows_of(object), " 5 5! 2000000000 1 0.") << name;
  }
}

}  // namespace
}  // namespace rootwalk::test
