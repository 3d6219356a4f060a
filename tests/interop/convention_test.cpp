// Every shape of argument and result crosses between our code and LLVM's, in both directions. The
// right answer is what the program prints when `llc` compiles both sides with C's convention.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "ir/prose.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

struct Value {
  std::string type;
  std::string constant;
};

std::string spell(const Value& value) { return value.type + ' ' + value.constant; }

Value scalar(const std::string& type, int seed) {
  if (type == "float" || type == "double") return {type, fmt::format("{}.5", seed)};
  if (type == "i1") return {type, seed % 3 == 0 ? "false" : "true"};
  return {type, std::to_string(type == "i4" ? seed % 7 : -(seed % 60) - 1)};
}

Value vector(int count, const std::string& lane) {
  Words lanes;
  for (int index = 1; index <= count; ++index) lanes.push_back(spell(scalar(lane, index)));
  return {fmt::format("<{} x {}>", count, lane), '<' + joined(lanes) + '>'};
}

Value record(const std::vector<Value>& fields) {
  return {'{' + comma_separated(fields, [](const Value& field) { return field.type; }) + '}',
          '{' + comma_separated(fields, spell) + '}'};
}

std::vector<Value> all_shapes() {
  std::vector<Value> values;
  for (const char* type : {"i1", "i24", "i64", "i65", "i96", "i127", "i128", "float"}) {
    values.push_back(scalar(type, 7));
  }
  for (const char* lane :
       {"i1", "i4", "i8", "i16", "i24", "i32", "i48", "i64", "i128", "float", "double"}) {
    for (const int count : {1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 17, 32, 64}) {
      values.push_back(vector(count, lane));
    }
  }
  const Value single = scalar("float", 1);
  const Value wide = scalar("double", 2);
  const Value word = scalar("i64", 3);
  const Value lanes = vector(4, "float");
  for (const std::vector<Value>& fields :
       std::vector<std::vector<Value>>{{wide, single, scalar("double", 4)},
                                       {single, wide, scalar("float", 4), scalar("double", 5)},
                                       {wide, wide, wide, wide, single},
                                       {lanes, lanes, wide, word},
                                       {wide, single, wide, lanes},
                                       {word, scalar("i128", 4)},
                                       {word, word, word, word, wide, wide, wide}}) {
    values.push_back(record(fields));
  }
  return values;
}

constexpr std::string_view prelude = R"(
target triple = "x86_64-pc-linux-gnu"
declare i32 @printf(ptr, ...)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
@label = private constant [6 x i8] c"\0A%s: \00"
@hex = private constant [5 x i8] c"%02x\00"
define internal void @dump(ptr %name, ptr %start, ptr %end) {
entry:
  call i32 (ptr, ...) @printf(ptr @label, ptr %name)
  br label %loop
loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  %byte = load i8, ptr %at
  %word = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @hex, i32 %word)
  store i8 0, ptr %at
  %next = getelementptr i8, ptr %at, i64 1
  %more = icmp ult ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}
@buffer = internal global [2048 x i8] zeroinitializer, align 1024
)";

// Prints the bytes of a value.
std::string dump(const std::string& type, const std::string& value, std::size_t number) {
  return fmt::format(
      "  store {0} {1}, ptr @buffer\n"
      "  call void @dump(ptr @name{2}, ptr @buffer, ptr getelementptr ({0}, ptr @buffer, i64 1))\n",
      type, value, number);
}

// Each callee takes its value twice: while registers are free, and when all but one are taken.
std::pair<std::string, std::string> make_caller_and_callee(const std::string& convention) {
  std::string caller(prelude), callee(prelude), calls;
  const std::vector<Value> values = all_shapes();
  for (std::size_t number = 0; number < values.size(); ++number) {
    const auto& [type, constant] = values[number];
    const std::string name = fmt::format("@name{} = private constant [{} x i8] c\"{}\\00\"\n",
                                         number, type.size() + 1, type);
    callee += name + fmt::format(
                         "define {0} {1} @f{2}({1} %first, [3 x i64] %a, [6 x double] %b, {1} "
                         "%second, i64 %word, double %real) {{\n",
                         convention, type, number);
    callee += dump(type, "%first", number) + dump(type, "%second", number) +
              dump("i64", "%word", number) + dump("double", "%real", number) +
              fmt::format("  ret {} %second\n}}\n", type);
    caller += name + fmt::format(
                         "declare {0} {1} @f{2}({1}, [3 x i64], [6 x double], {1}, i64, double)\n"
                         "define void @call{2}() {{\n"
                         "  %result = call {0} {1} @f{2}({1} {3}, [3 x i64] zeroinitializer, [6 x "
                         "double] zeroinitializer, {1} {3}, i64 77, double 0.25)\n",
                         convention, type, number, constant);
    caller += dump(type, "%result", number) + "  ret void\n}\n";
    calls += fmt::format("  call void @call{}()\n", number);
  }
  return {caller + "define i32 @main() {\n" + calls + "  ret i32 0\n}\n", callee};
}

class Convention : public testing::TestWithParam<std::string> {
 protected:
  std::string by_llvm(const std::string& name, const std::string& text) const {
    succeed(
        {{"llc-22", "-O1", "-relocation-model=pic", "-filetype=obj", "-o", scratch_ / name}, text});
    return scratch_ / name;
  }
  std::string by_us(const std::string& name, const std::string& text) const {
    succeed(tool({"build", "-c", "--verify", "-", "-o", scratch_ / name}, text));
    return scratch_ / name;
  }
  std::string run(const std::string& caller, const std::string& callee) const {
    succeed({{"cc", caller, callee, "-o", scratch_ / "program"}});
    return succeed({{scratch_ / "program"}});
  }

  const TemporaryFolder scratch_;
};

void expect_same_lines(const std::string& actual, const std::string& expected, const char* who) {
  const std::vector<std::string_view> ours = split(actual, "\n");
  const std::vector<std::string_view> theirs = split(expected, "\n");
  ASSERT_EQ(ours.size(), theirs.size()) << who;
  for (std::size_t line = 0; line < ours.size(); ++line) EXPECT_EQ(ours[line], theirs[line]) << who;
}

TEST_P(Convention, PassesEveryShapeAsLlvmDoes) {
  const auto [c_caller, c_callee] = make_caller_and_callee("ccc");
  const std::string expected = run(by_llvm("caller.o", c_caller), by_llvm("callee.o", c_callee));

  const auto [caller, callee] = make_caller_and_callee(GetParam());
  expect_same_lines(run(by_us("caller.o", caller), by_llvm("callee.o", callee)), expected,
                    "we call");
  // LLVM's `tailcc` caller crashes on some results in memory, even if its own callee returns them.
  const std::string other =
      GetParam() == "tailcc" ? by_us("caller.o", caller) : by_llvm("caller.o", caller);
  expect_same_lines(run(other, by_us("callee.o", callee)), expected, "we are called");
}

INSTANTIATE_TEST_SUITE_P(, Convention, testing::Values("ccc", "fastcc", "tailcc"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace rootwalk::test
