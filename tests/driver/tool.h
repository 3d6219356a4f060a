// Running the tool, and other programs, as a user would.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "driver/system/process.h"
#include "tests/support/support.h"

namespace rootwalk::test {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

inline driver::Outcome attempt(const driver::Process& process) {
  const auto outcome = driver::run_process(process);
  if (!outcome) throw std::runtime_error("cannot find " + process.words[0]);
  return *outcome;
}

// Gives what the program printed.
inline std::string succeed(const driver::Process& process) {
  const driver::Outcome outcome = attempt(process);
  EXPECT_EQ(outcome.status, 0) << testing::PrintToString(process.words) << '\n' << outcome.err;
  return outcome.out;
}

inline driver::Process tool(const Words& arguments, std::string input = {},
                            Words environment = {}) {
  return {Words{ROOTWALK_TOOL} + arguments, std::move(input), std::move(environment)};
}

inline driver::Process stressed(const std::string& executable) {
  return {.words = {executable}, .environment = {"ROOTWALK_GC_STRESS=1"}};
}

}  // namespace rootwalk::test
