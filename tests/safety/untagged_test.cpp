// Bases that read as numbers, where rootwalk can't give them a tag. Those where it can are in
// tests/interop/programs/untagged_bases.ll.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::HasSubstr;

Words lisp() { return {"--tag-bits=7", "--numbers=3:0"}; }
std::string example() { return read_file(project_path("docs/differences/untagged.ll")); }

void expect_refusal(const std::string& text, const Words& options, const std::string& cure) {
  for (const char* command : {"run", "check"}) {
    const Outcome outcome = attempt(tool(Words{command, "-"} + options, text));
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(outcome.err, HasSubstr(":3: error: unsupported: %object is an address without"));
    EXPECT_THAT(outcome.err, HasSubstr("across the call to @rw_collect"));
    EXPECT_THAT(outcome.err, HasSubstr(cure));
  }
}

TEST(UntaggedBases, AreRefusedIfNoBitIsATag) {
  expect_refusal(example(), {"--numbers=3:0"}, "give --tag-bits");
}

TEST(UntaggedBases, AreRefusedAtTheInputsOwnStatepoints) {
  const std::string text = succeed(tool({"opt", "-"}, example()));
  expect_refusal(text, lisp(), "put the tag on");
}

TEST(UntaggedBases, PassOnceRewritten) {
  const std::string text = succeed(tool(Words{"opt", "-"} + lisp(), example()));
  const Outcome outcome = attempt(tool(Words{"check", "-", "--for=llvm"} + lisp(), text));
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(succeed(tool(Words{"run", "-", "--verify"} + lisp(), text)), "42\n");
}

TEST(UntaggedBases, AreNoFaultInOtherFormats) {
  const Words check = {"check", "-", "--for=llvm", "--tag-bits=7"};
  EXPECT_EQ(attempt(tool(check, example())).err, "");
  EXPECT_EQ(attempt(tool(check + Words{"--numbers=3:3"}, example())).err, "");
}

}  // namespace
}  // namespace rootwalk::test
