// Random expressions on vectors of every kind of lane, against what LLVM's code makes of them.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

struct VectorType {
  unsigned count = 0;
  unsigned bits = 0;
  bool is_floating = false;

  std::string lane() const {
    if (is_floating) return bits == 32 ? "float" : "double";
    return fmt::format("i{}", bits);
  }
  std::string text() const { return fmt::format("<{} x {}>", count, lane()); }
  std::string suffix() const {
    return fmt::format("v{}{}{}", count, is_floating ? 'f' : 'i', bits);
  }
};

// Writes functions that each store one expression in @out. None has undefined behaviour, and none
// shows the bits of a NaN.
class VectorWriter {
 public:
  explicit VectorWriter(unsigned seed) : random_(seed) {}

  std::string module(int cases) {
    std::string calls;
    for (int number = 0; number < cases; ++number) {
      code_ += fmt::format("define void @case{}() {{\nb{}:\n", number, ++block_);
      const VectorType type = any_type(pick({2U, 3U, 4U, 4U, 5U, 8U, 8U, 13U, 16U, 16U, 32U}));
      std::string result = value(type, 3);
      if (type.is_floating) {
        const std::string is_number = put("fcmp ord {0} {1}, {1}", type.text(), result);
        result = put("select <{0} x i1> {1}, {2} {3}, {2} zeroinitializer", type.count, is_number,
                     type.text(), result);
      }
      code_ += fmt::format("store {} {}, ptr @out, align 1\nret void\n}}\n", type.text(), result);
      calls += fmt::format("call void @case{0}()\ncall void @print(i32 {0})\n", number);
    }
    return globals_ + code_ + "define i32 @main() {\n" + calls + R"(ret i32 0 }
      @out = global [33 x i64] zeroinitializer
      @yes = global i1 true
      @format = constant [8 x i8] c"%d %lx\0A\00"
      declare i32 @printf(ptr, ...)
      define void @nothing() { ret void }
      define void @print(i32 %case) {
      entry:
        br label %loop
      loop:
        %i = phi i64 [0, %entry], [%next, %loop]
        %hash = phi i64 [0, %entry], [%mixed, %loop]
        %place = getelementptr i64, ptr @out, i64 %i
        %word = load i64, ptr %place
        store i64 -1, ptr %place
        %spread = mul i64 %hash, 1000003
        %mixed = add i64 %spread, %word
        %next = add i64 %i, 1
        %more = icmp ult i64 %next, 33
        br i1 %more, label %loop, label %done
      done:
        call i32 (ptr, ...) @printf(ptr @format, i32 %case, i64 %mixed)
        ret void
      })";
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  VectorType any_type(unsigned count) {
    if (below(4) == 0) return {count, pick({32U, 64U}), true};
    return {count, pick({8U, 16U, 32U, 64U})};
  }

  template <class... Arguments>
  std::string put(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    const std::string name = fmt::format("%v{}", ++names_);
    code_ += name + " = " + fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
    return name;
  }

  template <class Lane>
  static std::string list(VectorType type, Lane lane) {
    std::string text;
    for (unsigned at = 0; at < type.count; ++at) {
      text += fmt::format("{}{} {}", at == 0 ? "<" : ", ", type.lane(), lane(at));
    }
    return text + '>';
  }

  // Half of them are at the ends of the range, or equal to others.
  std::string number(VectorType type) {
    if (type.is_floating && below(12) == 0) return "0x7FF8000000000000";
    if (type.is_floating) return fmt::format("{:.2f}", (static_cast<int>(below(41)) - 20) * 0.75);
    const std::uint64_t top = std::uint64_t{1} << (type.bits - 1);
    const auto edge = pick<std::uint64_t>({0, 1, top, top - 1, UINT64_MAX, top >> type.bits / 2});
    return std::to_string((below(2) == 0 ? edge : random_()) & (top | (top - 1)));
  }
  std::string constant(VectorType type) {
    return list(type, [&](unsigned) { return number(type); });
  }
  std::string loaded(VectorType type, const std::string& contents) {
    globals_ += fmt::format("@g{} = global {} {}\n", ++names_, type.text(), contents);
    return put("load {}, ptr @g{}, align 1", type.text(), int{names_});
  }

  // It may pass a call, the end of a block or a phi on its way to its user.
  std::string value(VectorType type, int depth) {
    if (depth == 0 && below(4) == 0) return constant(type);
    std::string made = depth > 0        ? operation(type, depth - 1)
                       : type.bits == 1 ? compared(type, 0)
                                        : loaded(type, constant(type));
    const unsigned way = below(12);
    if (way == 0) code_ += "call void @nothing()\n";
    if (way != 1 && way != 2) return made;
    const int from = block_;
    block_ += 2;
    const std::string yes = put("load i1, ptr @yes");
    code_ += fmt::format("br i1 {0}, label %b{2}, label %b{1}\nb{1}:\nbr label %b{2}\nb{2}:\n", yes,
                         from + 1, block_);
    if (way == 1) return made;
    const std::string other = constant(type);
    return put("phi {} [{}, %b{}], [{}, %b{}]", type.text(), made, from, other, from + 1);
  }

  std::string operation(VectorType type, int depth) {
    const unsigned choice = below(10);
    if (choice == 0) return shuffled(type, depth);
    if (choice == 1) return inserted(type, depth);
    if (choice == 2) {
      const bool is_whole = below(4) == 0;
      const VectorType mask{type.count, 1};
      std::string condition = value(mask, depth);
      if (is_whole) condition = put("extractelement {} {}, i32 1", mask.text(), condition);
      const std::string a = value(type, depth);
      return put("select {0} {1}, {2} {3}, {2} {4}", is_whole ? "i1" : mask.text(), condition,
                 type.text(), a, value(type, depth));
    }
    if (type.bits == 1)
      return choice < 5 ? binary(pick({"and", "or", "xor"}), type, depth) : compared(type, depth);
    if (choice < 5) return converted(type, depth);
    return type.is_floating ? floating(type, depth) : integer(type, depth);
  }

  std::string binary(const std::string& name, VectorType type, int depth) {
    const std::string a = value(type, depth);
    return put("{} {} {}, {}", name, type.text(), a, value(type, depth));
  }

  std::string intrinsic(const char* name, VectorType type, int operands, int depth,
                        const std::string& more = "") {
    std::string arguments;
    for (int at = 0; at < operands; ++at) {
      arguments += (at == 0 ? "" : ", ") + type.text() + ' ' + value(type, depth);
    }
    return put("call {} @llvm.{}.{}({}{})", type.text(), name, type.suffix(), arguments, more);
  }

  std::string compared(VectorType mask, int depth) {
    const VectorType type = any_type(mask.count);
    if (!type.is_floating) {
      const char* predicate =
          pick({"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"});
      return binary(fmt::format("icmp {}", predicate), type, depth);
    }
    return binary("fcmp " + float_predicate(), type, depth);
  }

  std::string float_predicate() {
    if (below(6) == 0) return pick({"ord", "uno", "true"});
    const std::string order = pick({"o", "u"});
    return order + pick({"eq", "ne", "gt", "ge", "lt", "le"});
  }

  std::string integer(VectorType type, int depth) {
    const unsigned choice = below(10);
    const std::string count = fmt::format("splat ({} {})", type.lane(), below(type.bits));
    if (choice < 3)
      return binary(pick({"add", "sub", "mul", "mul", "and", "or", "xor"}), type, depth);
    if (choice < 5) {
      const char* name =
          pick({"smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"});
      return intrinsic(name, type, 2, depth);
    }
    if (choice == 5 && type.bits == 32 && below(2) == 0) {
      const auto extended = [&] {
        const VectorType from{type.count, pick({8U, 16U})};
        const std::string narrow = value(from, depth);
        return put("{} {} {} to {}", pick({"sext", "zext"}), from.text(), narrow, type.text());
      };
      const std::string a = extended();
      return put("mul {} {}, {}", type.text(), a, extended());
    }
    if (choice == 5) return intrinsic("abs", type, 1, depth, ", i1 false");
    if (choice == 6) return intrinsic("fshl", type, 2, depth, ", " + type.text() + ' ' + count);
    const std::string a = value(type, depth);
    const char* shift = pick({"shl", "lshr", "ashr"});
    if (choice < 9) return put("{} {} {}, {}", shift, type.text(), a, count);
    const std::string counts = loaded(type, list(type, [&](unsigned) { return below(type.bits); }));
    const std::string splat = put("shufflevector {0} {1}, {0} poison, <{2} x i32> zeroinitializer",
                                  type.text(), counts, type.count);
    return put("{} {} {}, {}", shift, type.text(), a, below(3) == 0 ? counts : splat);
  }

  std::string floating(VectorType type, int depth) {
    const unsigned choice = below(8);
    if (choice == 0) return put("fneg {} {}", type.text(), value(type, depth));
    if (choice == 1) return intrinsic(pick({"fabs", "sqrt"}), type, 1, depth);
    if (choice == 2) return intrinsic("fmuladd", type, 3, depth);
    if (choice == 3) {
      const std::string a = value(type, depth);
      const std::string b = value(type, depth);
      const std::string holds =
          put("fcmp {} {} {}, {}", pick({"olt", "ogt", "ule"}), type.text(), a, b);
      const bool is_swapped = below(2) == 0;
      return put("select <{0} x i1> {1}, {2} {3}, {2} {4}", type.count, holds, type.text(),
                 is_swapped ? b : a, is_swapped ? a : b);
    }
    return binary(pick({"fadd", "fsub", "fmul", "fdiv"}), type, depth);
  }

  std::string converted(VectorType to, int depth) {
    VectorType from = below(5) == 0 ? VectorType{to.count, 1} : any_type(to.count);
    const auto cast = [&](const char* name, const std::string& operand) {
      return put("{} {} {} to {}", name, from.text(), operand, to.text());
    };
    if (from.is_floating && !to.is_floating) {
      const std::string small =
          list(from, [&](unsigned) { return fmt::format("{}.5", below(127)); });
      return cast(pick({"fptosi", "fptoui"}), loaded(from, small));
    }
    if (from.bits == to.bits && from.is_floating == to.is_floating) {
      if (!to.is_floating && to.bits > 8) from = {2 * to.count, to.bits / 2};
      return cast("bitcast", value(from, depth));
    }
    const std::string operand = value(from, depth);
    if (from.is_floating) return cast(from.bits < to.bits ? "fpext" : "fptrunc", operand);
    if (to.is_floating) return cast(pick({"sitofp", "uitofp"}), operand);
    return cast(from.bits < to.bits ? pick({"zext", "sext"}) : "trunc", operand);
  }

  // The lanes are a run, two runs taken in turn, or scattered.
  std::string shuffled(VectorType type, int depth) {
    VectorType from = type;
    from.count = pick({type.count, type.count, 4U, 16U});
    const std::string a = value(from, depth);
    const std::string b = value(from, depth);
    const unsigned pattern = below(3);
    const unsigned start = pick({0U, from.count / 2, below(from.count)});
    const VectorType choices{type.count, 32};
    const std::string mask = list(choices, [&](unsigned at) {
      const unsigned in_turn = start + at / 2 + at % 2 * from.count;
      return (pattern == 0 ? start + at : pattern == 1 ? in_turn : below(64)) % (2 * from.count);
    });
    return put("shufflevector {0} {1}, {0} {2}, {3} {4}", from.text(), a, b, choices.text(), mask);
  }

  // One of two lanes, or a constant, as a comparison of those lanes says.
  std::string chosen_beside(VectorType type, const std::string& source, const std::string& a) {
    const std::string b = put("extractelement {} {}, i32 0", type.text(), source);
    const std::string holds = put("fcmp {} {} {}, {}", float_predicate(), type.lane(), a, b);
    const std::string first = pick({a, b, number(type)});
    return put("select i1 {0}, {1} {2}, {1} {3}", holds, type.lane(), first, pick({a, b}));
  }

  std::string inserted(VectorType type, int depth) {
    const std::string source = value(type, depth);
    std::string lane = put("extractelement {} {}, i32 {}", type.text(), source, below(type.count));
    if (type.is_floating) lane = chosen_beside(type, source, lane);
    const std::string target = value(type, depth);
    return put("insertelement {} {}, {} {}, i32 {}", type.text(), target, type.lane(), lane,
               below(type.count));
  }

  std::mt19937_64 random_;
  std::string globals_;
  std::string code_;
  int names_ = 0;
  int block_ = 0;
};

TEST(Vectors, ComputeWhatLlvmsCodeDoes) {
  const TemporaryFolder folder;
  const std::string module = VectorWriter(1).module(600);
  succeed({{"llc-22", "-O0", "-mtriple=x86_64-pc-linux-gnu", "-relocation-model=pic",
            "-filetype=obj", "-o", folder / "theirs.o"},
           module});
  succeed(tool({"build", folder / "theirs.o", "-o", folder / "theirs"}));
  const std::string expected = succeed({{folder / "theirs"}});
  ASSERT_EQ(std::ranges::count(expected, '\n'), 600);
  for (const char* option : {"--isel=dag", "--isel=fast", "--simulate"}) {
    EXPECT_EQ(succeed(tool({"run", "-", "--verify", option}, module)), expected) << option;
  }
}

}  // namespace
}  // namespace rootwalk::test
