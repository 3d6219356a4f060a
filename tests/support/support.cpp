#include "tests/support/support.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "ir/input.h"

namespace rootwalk::test {

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

ir::Module parse_module(std::string text, Diagnostics* warnings) {
  Diagnostics ignored;
  ir::Module module = ir::parse(std::make_shared<Source>("test.ll", std::move(text)),
                                warnings ? *warnings : ignored);
  ir::verify(module);
  return module;
}

std::string render_all(const Source& source, const Diagnostics& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += render(source, diagnostic);
  return text;
}

Path project_path(std::string_view relative) { return Path(ROOTWALK_SOURCE_DIR) / relative; }

std::vector<Path> files_in(std::string_view folder, std::string_view extension) {
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(project_path(folder))) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

void expect_golden(const Path& golden, const std::string& actual) {
  const char* bless = std::getenv("ROOTWALK_BLESS");
  if (bless && std::string_view(bless) == "1") {
    write_file(golden, actual);
    return;
  }
  const std::string expected = std::filesystem::exists(golden) ? read_file(golden) : "(no file)";
  EXPECT_EQ(expected, actual) << "If the new text is right, ROOTWALK_BLESS=1 writes it to "
                              << golden;
}

Outcome attempt(const Process& process) {
  const auto outcome = system::run_process(process);
  if (!outcome) throw Error("cannot find " + process.words[0]);
  EXPECT_FALSE(outcome->timed_out) << testing::PrintToString(process.words);
  return *outcome;
}

std::string succeed(const Process& process) {
  const Outcome outcome = attempt(process);
  EXPECT_EQ(outcome.status, 0) << testing::PrintToString(process.words) << '\n' << outcome.err;
  return outcome.out;
}

Process tool(const Words& arguments, std::string input, Words environment) {
  if (std::ranges::count(arguments, "--gc-stress") != 0) {
    environment.emplace_back("ROOTWALK_GC_STRICT=1");
  }
  return {Words{ROOTWALK_TOOL} + arguments, std::move(input), std::move(environment)};
}

Process stressed(const std::string& executable) {
  return {.words = {executable}, .environment = {"ROOTWALK_GC_STRESS=1", "ROOTWALK_GC_STRICT=1"}};
}

}  // namespace rootwalk::test
