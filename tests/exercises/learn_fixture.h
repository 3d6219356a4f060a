// A fresh workspace for each test, and the tool's commands on it.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include "course/exercises.h"
#include "tests/support/support.h"

namespace rootwalk::test {

class Learn : public testing::Test {
 protected:
  void SetUp() override { succeed(tool({"learn", "init", folder_})); }

  Outcome command(const Words& words, const Words& environment = {}) {
    return attempt(tool(Words{"learn"} + words + Words{"--workspace", folder_}, "", environment));
  }

  void save(std::string_view name, std::string_view answer) {
    write_file(folder_ / course::find_exercise(name).file_name(), answer);
  }

  static std::string solution(const std::string& name, std::string_view edit = "") {
    return course::apply_edit(succeed(tool({"learn", "solution", name})), edit);
  }

  // Returns the report.
  std::string expect_failing(const std::string& name, std::string_view answer) {
    save(name, answer);
    const Outcome outcome = command({"check", name});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, testing::StartsWith(name + ": FAILING")) << outcome.err;
    return outcome.out;
  }

  const TemporaryFolder scratch_;
  const Path folder_ = scratch_ / "my roots";
};

}  // namespace rootwalk::test
