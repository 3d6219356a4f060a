// The pass for threads: its decisions, its transitions and the warnings, as golden files.
#include <dlfcn.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "ir/input.h"
#include "ir/printer.h"
#include "passes/basics/leaf_calls.h"
#include "passes/safety/warnings.h"
#include "passes/threads.h"
#include "tests/support/support.h"

namespace rootwalk::passes {
namespace {

using namespace ir;

std::string describe_threaded(Module& module) {
  std::string text;
  PollAccount account;
  prepare_for_threads(module, &account);
  verify(module);
  const auto name = [&](const Function& function) { return global_name(module, function.global); };
  for (const PollDecision& decision : account) {
    text += fmt::format("{}: {}\n", name(module.functions[decision.function]),
                        describe(module, decision));
  }
  for (const Function& function : module.functions) {
    for (const ValueId call : function.values.ids()) {
      if (!function[call].is_call()) continue;
      if (!function.call(call).has_transition && function.call(call).flags == 0) continue;
      text += fmt::format("{}: A transition to {}.\n", name(function),
                          source_name(module, function, function.operands(call)[0]));
    }
  }
  return text;
}

TEST(Threads, MatchGoldenFiles) {
  const std::vector<test::Path> inputs = test::files_in("tests/safety/threads", ".ll");
  ASSERT_FALSE(inputs.empty());
  for (test::Path path : inputs) {
    Module module = test::parse_module(test::read_file(path));
    std::string text;
    Diagnostics messages;
    try {
      const std::string decisions = describe_threaded(module);
      if (path.stem() == "decisions") text = decisions;
      EXPECT_EQ(test::attempt({{"opt-22", "-disable-output"}, print(module)}).err, "") << path;
      check_references(module, messages, {});
      sort_by_position(messages);
    } catch (const Error& error) {
      messages = error.diagnostics();
    }
    for (const Diagnostic& message : messages) {
      text += fmt::format("{}{}\n", message.severity == Severity::Note ? "  " : "", message.text);
    }
    if (path.stem() == "harmless") {
      EXPECT_EQ(text, "");
    } else {
      test::expect_golden(path.replace_extension(".expected"), text);
    }
  }
}

TEST(Threads, BlockInFunctionsThatTheLibrariesHave) {
  for (const std::string_view name : blocking_functions()) {
    if (name.starts_with("__isoc23_")) continue;  // Since glibc 2.38.
    EXPECT_NE(dlsym(RTLD_DEFAULT, std::string(name).c_str()), nullptr) << name;
  }
}

}  // namespace
}  // namespace rootwalk::passes
