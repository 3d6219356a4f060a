// The call analyses: what they say of the files in calls/, and what the two passes then do.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "ir/input.h"
#include "ir/printer.h"
#include "passes/calls/calls.h"
#include "passes/calls/mod_ref.h"
#include "tests/support/support.h"

namespace rootwalk::passes {
namespace {

using namespace ir;
using testing::ElementsAre;
using testing::HasSubstr;

test::Path case_file(std::string_view name) {
  return test::project_path(fmt::format("tests/safety/calls/{}", name));
}

Module read_case(std::string_view name) {
  return test::parse_module(test::read_file(case_file(name)));
}

TEST(ForwardLoads, GivesTheReasonForEachLoad) {
  const CallsAccount account = account_for_calls(read_case("loads.ll"));
  std::string text;
  for (const LoadDecision& decision : account.loads) {
    const Function& function = account.module.functions[decision.function];
    text += fmt::format("{} {} {}: {}", global_name(account.module, function.global),
                        source_name(account.module, function, decision.load),
                        decision.outcome == LoadOutcome::Forwarded ? "goes" : "stays",
                        describe(decision.outcome));
    for (const LoadQuery& query : decision.queries) {
      text += fmt::format(" [{}]", name_of(query.settled_by));
    }
    text += "\n";
  }
  test::expect_golden(case_file("loads.expected"), text);
}

// Each load in the file is named for what should become of it.
TEST(ForwardLoads, RemovesJustTheLoadsThatItShould) {
  Module module = read_case("loads.ll");
  forward_loads(module);
  verify(module);
  for (const Function& function : module.functions) {
    for (const Value& value : function.values) {
      if (value.opcode != Opcode::Load) continue;
      EXPECT_EQ(!value.block, module.names[value.name].starts_with("gone"))
          << global_name(module, function.global) << " %" << module.names[value.name];
    }
  }
}

TEST(ModRef, ComparesCallsWithCalls) {
  const CallsAccount account = account_for_calls(test::parse_module(R"(
    @a = global [16 x i8] zeroinitializer
    @b = global [16 x i8] zeroinitializer
    declare void @reads() memory(read)
    declare void @anything()
    declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
    declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
    define void @f() {
      call void @llvm.memset.p0.i64(ptr @a, i8 0, i64 8, i1 false)
      call void @llvm.memset.p0.i64(ptr getelementptr (i8, ptr @a, i64 8), i8 0, i64 8, i1 false)
      call void @llvm.memcpy.p0.p0.i64(ptr @b, ptr @a, i64 9, i1 false)
      call void @reads()
      call void @reads()
      call void @anything()
      ret void
    })"));
  std::vector<std::pair<Access, Provider>> answers;
  answers.reserve(account.call_pairs.size());
  for (const CallPairQuery& query : account.call_pairs) {
    answers.emplace_back(query.answer.access, query.answer.provider);
  }
  using testing::Pair;
  EXPECT_THAT(
      answers,
      ElementsAre(Pair(Access::None, Provider::ArgumentExtents),
                  Pair(Access::Write, Provider::Nobody), Pair(Access::Write, Provider::Nobody),
                  Pair(Access::None, Provider::Attributes), Pair(Access::Read, Provider::Nobody)));
}

// A random family of scalar and struct types, and a store for each way to reach a scalar.
std::string random_typed_stores(std::mt19937& random, bool is_sized) {
  struct Member {
    int type;
    int offset;
  };
  std::vector<std::vector<Member>> scalars_in{{}};  // By metadata number; 0 is the root.
  std::string metadata = "!0 = !{!\"root\"}\n";
  for (int type = 1; type < 10; ++type) {
    std::vector<Member> scalars;
    std::string fields;
    for (int field = 0; type >= 6 && field < 2; ++field) {
      const int member = 1 + static_cast<int>(random() % (type - 1));
      const int offset = 8 * static_cast<int>(scalars.size());
      fields += fmt::format(", !{}, i64 {}", member, offset);
      if (is_sized) fields += fmt::format(", i64 {}", 8 * scalars_in[member].size());
      for (const Member& inner : scalars_in[member]) {
        scalars.push_back({inner.type, offset + inner.offset});
      }
    }
    const auto parent = scalars.empty() ? random() % type : 0;
    if (scalars.empty()) {
      scalars.push_back({type, 0});
      if (!is_sized) fields = fmt::format(", !{}, i64 0", parent);
    }
    const std::string head =
        is_sized ? fmt::format("!{}, i64 {}, ", parent, 8 * scalars.size()) : "";
    metadata += fmt::format("!{0} = !{{{1}!\"t{0}\"{2}}}\n", type, head, fields);
    scalars_in.push_back(scalars);
  }

  std::string text = "define void @f(ptr %p) {\n";
  int tag = 10;
  for (std::size_t outer = 1; outer < scalars_in.size(); ++outer) {
    for (const Member& member : scalars_in[outer]) {
      text += fmt::format("  store i64 0, ptr %p, !tbaa !{}\n", tag);
      metadata += fmt::format("!{} = !{{!{}, !{}, i64 {}{}}}\n", tag++, outer, member.type,
                              member.offset, is_sized ? ", i64 8" : "");
    }
  }
  return text + "  ret void\n}\n" + metadata;
}

TEST(AliasMetadata, AgreesWithLlvmOnRandomTypes) {
  std::mt19937 random(1);
  for (int round = 0; round < 8; ++round) {
    const std::string text = random_typed_stores(random, round % 2 == 0);
    const test::Outcome llvm =
        test::attempt({{"opt-22", "-disable-output", "-aa-pipeline=tbaa", "-passes=aa-eval",
                        "-evaluate-aa-metadata", "-print-no-aliases", "-print-may-aliases"},
                       text});
    ASSERT_EQ(llvm.status, 0) << llvm.err << text;
    std::vector<bool> theirs;
    std::istringstream lines(llvm.err);
    for (std::string line; std::getline(lines, line);) {
      if (line.find("<->") != line.npos) theirs.push_back(line.starts_with("  NoAlias"));
    }

    const Module module = test::parse_module(text);
    const AliasMetadata metadata(module);
    const Function& function = module.functions[FunctionId{0}];
    const std::vector<ValueId>& stores = function.blocks[entry_block].instructions;
    std::vector<bool> ours;
    for (std::size_t a = 0; a + 1 < stores.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        ours.push_back(metadata.types_differ(function[stores[a]].annotations,
                                             function[stores[b]].annotations));
      }
    }
    EXPECT_EQ(ours, theirs) << text;
  }
}

TEST(CallGraph, GivesThePathToEachCollection) {
  const CallsAccount account = account_for_calls(read_case("leaves.ll"));
  std::string text;
  for (const Function& function : account.module.functions) {
    text += describe_path(account.module, account.graph, function.global) + "\n";
  }
  test::expect_golden(case_file("leaves.expected"), text);
}

// Each call with a result is named for what should become of it.
TEST(InferLeaves, MarksJustTheCallsThatItShould) {
  Module module = read_case("leaves.ll");
  EXPECT_GT(infer_leaves(module), 0);
  verify(module);
  const LeafCalls leaves(module);
  for (const Function& function : module.functions) {
    for (const ValueId value : function.values.ids()) {
      if (!function[value].is_call() || !function[value].name) continue;
      const std::string name = source_name(module, function, value);
      EXPECT_EQ(!leaves.is_safepoint(function, value), name.starts_with("%leaf"))
          << global_name(module, function.global) << " " << name;
    }
  }
}

TEST(InferLeaves, KeepsCallsThatWillReachAPoll) {
  Module module = read_case("leaves.ll");
  EXPECT_EQ(infer_leaves(module, {.has_polls = true}), 0);
}

TEST(InferLeaves, RefusesAStepThatAnswersForTooFew) {
  Module module = read_case("leaves.ll");
  const auto silent = [](std::span<const steps::Caller>) { return steps::CollectionPaths{}; };
  EXPECT_THROW(infer_leaves(module, {.find_collecting = silent}), Error);
}

// When a set overflows, the functions that don't fit must not be forgotten.
TEST(PointsTo, LetsWhatDoesNotFitEscape) {
  const auto path_with = [](std::size_t count) {
    std::string text;
    std::string entries;
    for (std::size_t i = 0; i < count; ++i) {
      text += fmt::format("define internal void @g{}() {{ ret void }}\n", i);
      entries += fmt::format(", ptr @g{}", i);
    }
    text += fmt::format(R"(
      @table = internal constant [{} x ptr] [{}]
      define void @f(i64 %i) {{
        %slot = getelementptr ptr, ptr @table, i64 %i
        %code = load ptr, ptr %slot
        call void %code()
        ret void
      }})",
                        count, entries.substr(2));
    const Module module = test::parse_module(text);
    return describe_path(module, build_call_graph(CallFacts(module)), module.find_global("f"));
  };
  EXPECT_EQ(path_with(largest_points_to_set), "@f never collects");
  EXPECT_THAT(path_with(largest_points_to_set + 1), HasSubstr("not known"));
}

// The object that stands for a global.
ObjectId object_named(const CallFacts& facts, std::string_view name) {
  const GlobalId global = facts.module.find_global(name);
  for (const ObjectId object : facts.points_to().objects().ids()) {
    if (facts.points_to().objects()[object].global == global) return object;
  }
  return {};
}

TEST(PointsTo, FollowsTheSecondOperandOfASubtraction) {
  const Module module = test::parse_module(R"(
    @target = internal global i64 0
    @from = internal global ptr @target
    @to = internal global i64 0
    define void @f() {
      %bits = load i64, ptr @from
      %negated = sub i64 0, %bits
      %back = sub i64 0, %negated
      store i64 %back, ptr @to
      ret void
    })");
  const CallFacts facts(module);
  const std::span<const ObjectId> held = facts.points_to().contents(object_named(facts, "to"));
  EXPECT_THAT(std::vector(held.begin(), held.end()), ElementsAre(object_named(facts, "target")));
}

TEST(PointsTo, GivesALandingPadsClausesToTheUnwinder) {
  const Module module = test::parse_module(R"(
    @type = internal constant i64 0
    declare void @throws()
    declare i32 @personality(...)
    define void @f() personality ptr @personality {
      invoke void @throws() to label %done unwind label %pad
    pad:
      %exception = landingpad { ptr, i32 } catch ptr @type
      br label %done
    done:
      ret void
    })");
  const CallFacts facts(module);
  EXPECT_TRUE(facts.points_to().has_escaped(object_named(facts, "type")));
}

}  // namespace
}  // namespace rootwalk::passes
