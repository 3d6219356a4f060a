// The tables of opcodes, conditions, orderings and intrinsics. Every row must be used by a file in
// text/, where text_test.cpp has it read, verified, printed, and shown to LLVM.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "ir/pointer_flow.h"
#include "ir/printer.h"
#include "tests/support/support.h"

namespace rootwalk::ir {
namespace {

struct Used {
  std::set<Opcode> opcodes;
  std::set<Predicate> predicates;
  std::set<Ordering> orderings;
  std::set<std::string> globals;
};

Used find_used() {
  Used used;
  for (const test::Path& path : test::files_in("tests/ir/text", ".ll")) {
    Diagnostics warnings;
    const Module module = test::parse_module(test::read_file(path), &warnings);
    for (const Function& function : module.functions) {
      for (const ValueId id : function.values.ids()) {
        const Value& value = function[id];
        used.opcodes.insert(value.opcode);
        used.orderings.insert(value.ordering);
        if (value.form() == Form::Compare) used.predicates.insert(value.predicate);
        if (intrinsic_of(module, function, id) == Intrinsic::None) continue;
        used.globals.insert(module.globals[direct_callee(module, function, id)].name);
      }
    }
  }
  return used;
}

TEST(Tables, EveryRowIsUsedByATestInput) {
  const Used used = find_used();
  const auto advice = [](std::string_view name, std::string_view file) {
    return testing::Message() << "Add a line that uses '" << name << "' to tests/ir/text/" << file
                              << ", and run ROOTWALK_BLESS=1 scripts/test.";
  };
  for (const Opcode opcode : opcodes.keys()) {
    EXPECT_TRUE(used.opcodes.contains(opcode)) << advice(info(opcode).name, "operators.ll");
  }
  for (const Predicate predicate : predicates.keys()) {
    EXPECT_TRUE(used.predicates.contains(predicate))
        << advice(info(predicate).name, "operators.ll");
  }
  for (const Ordering ordering : orderings.keys()) {
    EXPECT_TRUE(used.orderings.contains(ordering)) << advice(info(ordering).name, "operators.ll");
  }
  for (const std::string_view stem : intrinsic_names()) {
    const std::string name = "llvm." + std::string(stem);
    EXPECT_TRUE(std::ranges::any_of(used.globals, [&](const std::string& called) {
      return called == name || called.starts_with(name + '.');
    })) << advice(name, "intrinsics.ll");
  }
}

TEST(Tables, SwappingOrInvertingAConditionTwiceGivesItBack) {
  for (const Predicate predicate : predicates.keys()) {
    const PredicateInfo& row = info(predicate);
    SCOPED_TRACE(row.name);
    EXPECT_EQ(info(row.swapped).swapped, predicate);
    EXPECT_EQ(info(row.inverse).inverse, predicate);
    EXPECT_NE(row.inverse, predicate);
    EXPECT_EQ(info(row.swapped).inverse, info(row.inverse).swapped);
    EXPECT_EQ(row.as_unsigned != predicate, row.is_signed());
    EXPECT_EQ(info(row.as_unsigned).swapped, info(row.swapped).as_unsigned);
  }
}

TEST(PointerFlow, NamesTheOperandsThatCarryAPointer) {
  const Module module = test::parse_module(R"(
    define void @f(ptr %p, i64 %n, i1 %c, ptr %callee) {
      %q = getelementptr i8, ptr %p, i64 %n
      %r = select i1 %c, ptr %p, ptr %q
      %s = call ptr @llvm.ptrmask(ptr %r, i64 %n)
      %t = call ptr %callee(ptr %s)
      %u = insertelement <2 x ptr> poison, ptr %t, i64 %n
      %v = icmp eq ptr %p, %q
      ret void
    })");
  const Function& function = module.functions[FunctionId{0}];
  std::vector<std::pair<FlowKind, std::string>> found;
  for (const ValueId id : function.blocks[entry_block].instructions) {
    const PointerFlow flow = pointer_flow(module, function, id);
    std::string names;
    std::vector<ValueId> carriers;
    for (std::size_t at = 0; at < function.operands(id).size(); ++at) {
      if (flow.carries(at)) carriers.push_back(function.operands(id)[at]);
    }
    EXPECT_TRUE(std::ranges::equal(carriers, flow.inputs));
    for (const ValueId input : flow.inputs) names += source_name(module, function, input);
    found.emplace_back(flow.how, names);
  }
  using enum FlowKind;
  using testing::Pair;
  EXPECT_THAT(found, testing::ElementsAre(Pair(Offset, "%p"), Pair(Choice, "%p%q"),
                                          Pair(Offset, "%r"), Pair(Source, ""),
                                          Pair(Lanes, "poison%t"), Pair(None, ""), Pair(None, "")));
}

}  // namespace
}  // namespace rootwalk::ir
