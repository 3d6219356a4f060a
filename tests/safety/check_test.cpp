// `rootwalk check` and the options for warnings, as a user meets them.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>

#include "ir/prose.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// What follows `; KEY: ` on each line that has it.
Words headers_of(const std::string& text, std::string_view key) {
  const std::string lead = fmt::format("; {}: ", key);
  Words found;
  for (const std::string_view line : split(text, "\n")) {
    if (line.starts_with(lead)) found.emplace_back(line.substr(lead.size()));
  }
  return found;
}

Words options_of(const std::string& text) {
  Words options;
  for (const std::string& line : headers_of(text, "options")) {
    for (const std::string_view word : split(line, " ")) options.emplace_back(word);
  }
  for (const std::string& passes : headers_of(text, "passes")) {
    if (passes == "place-safepoints") options.push_back("--passes=" + passes);
  }
  return options;
}

Outcome check_text(const std::string& text, const Words& more = {}) {
  return attempt(tool(Words{"check", "-"} + options_of(text) + more, text));
}

std::string read_project_file(std::string_view name) { return read_file(project_path(name)); }

TEST(Check, MatchesGoldenFiles) {
  for (Path path : files_in("tests/safety/check", ".ll")) {
    const Outcome outcome = check_text(read_file(path));
    const bool is_clean = path.stem().string().starts_with("clean");
    EXPECT_EQ(outcome.status, is_clean ? 0 : 1) << path;
    if (is_clean) {
      EXPECT_EQ(outcome.err, "") << path;
    } else {
      expect_golden(path.replace_extension(".expected"), outcome.err);
    }
  }
}

TEST(Check, IsSilentOnRightPrograms) {
  Words arguments{"check"};
  for (const char* folder : {"tests/programs", "tutorials/examples"}) {
    for (const Path& path : files_in(folder, ".ll")) {
      if (path.stem() == "hidden" || path.stem() == "by_hand") continue;  // Wrong on purpose.
      const std::string text = read_file(path);
      if (headers_of(text, "options").empty()) {
        arguments.push_back(path.string());
      } else {
        EXPECT_EQ(check_text(text).err, "") << path;
      }
    }
  }
  const Outcome outcome = attempt(tool(arguments));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

TEST(Check, IsSilentOnFrontEndsThatRunRight) {
  for (const Path& path : files_in("tests/safety/languages", ".ll")) {
    const std::string text = read_file(path);
    EXPECT_EQ(check_text(text).err, "") << path;
    Outcome run = attempt(tool(Words{"run", "-", "--gc-stress=1"} + options_of(text), text));
    std::ranges::replace(run.out, '\n', ' ');
    EXPECT_EQ(run.out, headers_of(text, "prints").at(0) + " ") << path;
    EXPECT_EQ(run.err, "") << path;
  }
}

TEST(Check, FindsEachPlantedBug) {
  for (const Path& path : files_in("tests/safety/languages", ".ll")) {
    const std::string text = read_file(path);
    for (const std::string& bug : headers_of(text, "bug")) {
      std::smatch part;
      ASSERT_TRUE(std::regex_match(bug, part, std::regex(R"((.*) \| (.*) \| (.*))")));
      std::string wrong = text;
      wrong.replace(text.rfind(part.str(2)), part.length(2), part.str(3));
      const Outcome outcome = check_text(wrong);
      EXPECT_EQ(outcome.status, 1) << bug;
      EXPECT_THAT(outcome.err, HasSubstr(fmt::format("[-W{}]", part.str(1)))) << bug;
    }
  }
}

// The rows of the page's table, from "Silently wrong" up to "Other choices", name the files.
TEST(Check, HasAWarningForEachFaultOfLlvms) {
  const std::string page = read_project_file("docs/differences.md");
  const std::size_t first = page.find("| [Silently wrong]");
  const std::string rows = page.substr(first, page.find("| [Other choices]") - first);
  const std::regex link(R"(differences/(\w+)\.ll)");
  int count = 0;
  for (auto at = std::sregex_iterator(rows.begin(), rows.end(), link); at != decltype(at)(); ++at) {
    const std::string text = read_project_file("docs/" + at->str());
    std::string name = "[-Wllvm-" + at->str(1) + "]";
    std::ranges::replace(name, '_', '-');
    EXPECT_THAT(check_text(text, {"--for=llvm"}).err, HasSubstr(name));
    EXPECT_THAT(check_text(text).err, Not(HasSubstr("warning"))) << name;
    ++count;
  }
  const auto is_llvms = [](const WarningKind& kind) { return kind.name.starts_with("llvm-"); };
  EXPECT_EQ(count, std::ranges::count_if(warning_kinds(), is_llvms));
}

TEST(Check, HasEachWarningInItsManual) {
  const std::string page = read_project_file("docs/check.md");
  for (const WarningKind& kind : warning_kinds()) {
    EXPECT_THAT(page, HasSubstr(fmt::format("| `{}` |", kind.name)));
  }
}

TEST(Check, ExitsWithZeroIfItOnlySkips) {
  const Outcome outcome = check_text("define half @f(half %x) {\n  ret half %x\n}\n");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err,
            "rootwalk: note: @f is not checked: unsupported type 'half' (<stdin>, line 1)\n");
}

TEST(Check, GoesOnAfterABadFileAndWritesJson) {
  const Outcome outcome = attempt(tool({"check", "--json", "no such file.ll", "-",
                                        project_path("tests/safety/check/unsupported.ll").string()},
                                       "define void @f() {"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err, "");
  const nlohmann::json files = nlohmann::json::parse(outcome.out)["files"];
  EXPECT_TRUE(files[0]["messages"][0]["line"].is_null());
  EXPECT_EQ(files[1]["messages"][0]["severity"], "error");
  EXPECT_EQ(files[2]["messages"][0]["name"], "hidden-reference");
  EXPECT_EQ(files[2]["messages"][0]["repeats"].size(), 1);
  EXPECT_EQ(files[2]["skipped"].size(), 3);

  const std::string page = read_project_file("docs/check.md");
  for (const nlohmann::json& object : {files[2], files[2]["messages"][0], files[2]["skipped"][0]}) {
    for (const auto& member : object.items())
      EXPECT_THAT(page, HasSubstr("." + member.key() + "`"));
  }
}

TEST(WarningOptions, ApplyToEveryCommand) {
  const std::string path = project_path("docs/differences/hidden.ll").string();
  for (const char* command : {"opt", "check"}) {
    const Outcome strict = attempt(tool({command, path, "-Werror"}));
    EXPECT_EQ(strict.status, 1);
    EXPECT_THAT(strict.err, HasSubstr("error: %box is carried"));
    const Outcome quiet = attempt(tool({command, path, "-Werror", "-Wno-hidden-reference"}));
    EXPECT_EQ(quiet.status, 0);
    EXPECT_EQ(quiet.err, "");
  }
}

TEST(Check, NamesAValueByTheVariableThatHoldsItThere) {
  const TemporaryFolder folder;
  const std::string path = folder / "names.c";
  write_file(path, R"(#include <rootwalk.h>
    long f(void) {
      long RW_GC* first = rw_alloc(0, 8);
      long RW_GC* victim = first;
      first = 0;
      long hidden = (long)victim;
      rw_collect();
      return *(long RW_GC*)hidden;
    })");
  EXPECT_THAT(attempt(tool({"check", path})).err, HasSubstr("warning: victim ("));
}

}  // namespace
}  // namespace rootwalk::test
