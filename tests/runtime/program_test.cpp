// Runs the functions of programs/*.ll, with roots in slots and in registers. Comments before a
// function say what to expect:
//
//   ; case: NAME      the function
//   ; env: A=1 B=2    its environment; without this line it runs with and without stress and
//   strictness ; status: N       0 if left out ; out: WORDS      all of stdout, with spaces for
//   newlines ; err: TEXT       part of stderr, which must be empty if there is no such line
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "runtime/format/elf_reader.h"
#include "tests/support/support.h"

namespace rootwalk {
namespace {

struct Case {
  std::string name;
  std::vector<std::string> environments = {"ROOTWALK_GC_STRESS=0",
                                           "ROOTWALK_GC_STRESS=1 ROOTWALK_GC_STRICT=1"};
  int status = 0;
  std::string out;
  std::vector<std::string> err;
};

void PrintTo(const Case& expected, std::ostream* out) { *out << expected.name; }

std::vector<Case> read_cases() {
  std::vector<Case> cases;
  for (const test::Path& file : test::files_in("tests/runtime/programs", ".ll")) {
    std::istringstream lines(test::read_file(file));
    for (std::string line; std::getline(lines, line);) {
      const std::size_t colon = line.find(": ");
      if (colon == line.npos) continue;
      const std::string value = line.substr(colon + 2);
      if (line.starts_with("; case: ")) cases.push_back({value});
      if (line.starts_with("; env: ")) cases.back().environments = {value};
      if (line.starts_with("; status: ")) cases.back().status = std::stoi(value);
      if (line.starts_with("; out: ")) cases.back().out = value + ' ';
      if (line.starts_with("; err: ")) cases.back().err.push_back(value);
    }
  }
  return cases;
}

void check(const Case& expected, const std::string& runner, const std::string& environment) {
  SCOPED_TRACE(environment + ' ' + runner);
  test::Process process{.words = {runner, expected.name}};
  std::istringstream settings(environment);
  for (std::string setting; settings >> setting;) process.environment.push_back(setting);

  test::Outcome outcome = test::attempt(process);
  std::ranges::replace(outcome.out, '\n', ' ');
  EXPECT_EQ(outcome.status, expected.status) << outcome.err;
  EXPECT_EQ(outcome.out, expected.out);
  EXPECT_EQ(outcome.err.empty(), expected.err.empty()) << outcome.err;
  for (const std::string& part : expected.err) EXPECT_THAT(outcome.err, testing::HasSubstr(part));
}

class RuntimeProgram : public testing::TestWithParam<Case> {};

TEST_P(RuntimeProgram, DoesWhatItsCommentsSay) {
  for (const std::string& environment : GetParam().environments) {
    check(GetParam(), BUILD_FOLDER "/runtime_slots", environment);
    check(GetParam(), BUILD_FOLDER "/runtime_registers", environment);
  }
}

TEST(RuntimeExecutable, FindsItsStackMapsWithoutTheirSectionsName) {
  const test::TemporaryFolder folder;
  const std::string original = BUILD_FOLDER "/runtime_slots";
  const std::string runner = folder / "runner";
  test::succeed({{"objcopy", "--rename-section", ".llvm_stackmaps=.lost", original, runner}});
  check({.name = "two_nodes", .out = "5 "}, runner, "ROOTWALK_GC_STRESS=1");
}

TEST(RuntimeExecutable, StopsWhenItsStackMapsAreDamaged) {
  const test::TemporaryFolder folder;
  const std::string runner = folder / "runner";
  std::string file = test::read_file(BUILD_FOLDER "/runtime_slots");
  const elf::Reader reader({reinterpret_cast<const std::uint8_t*>(file.data()), file.size()});
  file[reader.sections()[reader.sections_named(".llvm_stackmaps").at(0)].offset] = 2;
  test::write_file(runner, file, system::FileMode::Executable);
  check({.name = "two_nodes",
         .status = 7,
         .err = {"in @two_nodes: cannot read the stack maps", "its version is 2"}},
        runner, "ROOTWALK_GC_STRESS=0");
}

INSTANTIATE_TEST_SUITE_P(All, RuntimeProgram, testing::ValuesIn(read_cases()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace rootwalk
