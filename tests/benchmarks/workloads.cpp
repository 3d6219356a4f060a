#include "tests/benchmarks/workloads.h"

#include <fmt/core.h>

#include <random>

namespace rootwalk::benchmark {
namespace {

// In the patterns here, REF stands for a reference's type, and VECTOR for a pair of them.
template <class... Arguments>
std::string fill(std::string_view pattern, const Arguments&... arguments) {
  return fmt::vformat(pattern, fmt::make_format_args(arguments...));
}

std::string replaced(std::string_view text, std::string_view word, std::string_view meaning) {
  std::string result;
  for (auto at = text.find(word); at != text.npos; at = text.find(word)) {
    (result += text.substr(0, at)) += meaning;
    text.remove_prefix(at + word.size());
  }
  return result += text;
}

std::string repeated(int count, std::string (*part)(int)) {
  std::string text;
  for (int index = 0; index < count; ++index) text += part(index);
  return text;
}

// Every function takes two objects and an integer, and returns an object.
std::string function(std::string_view name, std::string_view body, std::string_view result) {
  return fill(R"(
define REF @{}(REF %a, REF %b, i64 %n) gc "statepoint-example" {{
entry:{}
  ret REF {}
}}
)",
              name, body, result);
}

std::string keep_alive(std::string_view pointer) {
  return fill("\n  store volatile i64 %n, REF {}", pointer);
}

// Each statement {t} starts in {block}, reads {object} and {number}, defines %{t}.object and
// %{t}.number, and ends in the block {t}.end.
constexpr std::string_view statements[] = {
    // Sums an array through a derived pointer.
    R"(
  br label %{t}.loop
{t}.loop:
  %{t}.i = phi i64 [ 0, %{block} ], [ %{t}.next, %{t}.loop ]
  %{t}.sum = phi i64 [ {number}, %{block} ], [ %{t}.number, %{t}.loop ]
  %{t}.p = phi REF [ %{t}.field, %{block} ], [ %{t}.q, %{t}.loop ]
  %{t}.x = load i64, REF %{t}.p
  %{t}.number = {operation} i64 %{t}.sum, %{t}.x
  call void @rw_collect()
  %{t}.q = getelementptr i8, REF %{t}.p, i64 8
  %{t}.next = add i64 %{t}.i, 1
  %{t}.more = icmp slt i64 %{t}.next, %n
  br i1 %{t}.more, label %{t}.loop, label %{t}.end
{t}.end:
  %{t}.object = load REF, REF {object})",
    // Allocates on one side, and calls on the other.
    R"(
  %{t}.c = icmp sgt i64 {number}, {constant}
  br i1 %{t}.c, label %{t}.then, label %{t}.else
{t}.then:
  %{t}.new = call REF @rw_alloc(i64 2, i64 48)
  store REF {object}, REF %{t}.new
  br label %{t}.end
{t}.else:
  %{t}.got = call REF @f{callee}(REF {object}, REF %b, i64 {number})
  br label %{t}.end
{t}.end:
  %{t}.object = phi REF [ %{t}.new, %{t}.then ], [ %{t}.got, %{t}.else ]
  %{t}.x = load i64, REF %{t}.field
  %{t}.number = {operation} i64 %{t}.x, {number})",
    // Computes a double and boxes it.
    R"(
  %{t}.x = load double, REF %{t}.field
  %{t}.y = sitofp i64 {number} to double
  %{t}.m = fmul double %{t}.x, {constant}.5
  %{t}.s = fadd double %{t}.m, %{t}.y
  %{t}.object = call REF @rw_alloc(i64 2, i64 48)
  %{t}.slot = getelementptr i8, REF %{t}.object, i64 {field}
  store double %{t}.s, REF %{t}.slot
  store REF %a, REF %{t}.object
  %{t}.number = fptosi double %{t}.s to i64
  br label %{t}.end
{t}.end:)",
    // Builds a list.
    R"(
  br label %{t}.loop
{t}.loop:
  %{t}.i = phi i64 [ {number}, %{block} ], [ %{t}.next, %{t}.loop ]
  %{t}.tail = phi REF [ {object}, %{block} ], [ %{t}.object, %{t}.loop ]
  %{t}.object = call REF @rw_alloc(i64 2, i64 48)
  store REF %{t}.tail, REF %{t}.object
  %{t}.number = {operation} i64 %{t}.i, {constant}
  store i64 %{t}.number, REF %{t}.field
  %{t}.next = sub i64 %{t}.i, 1
  %{t}.more = icmp sgt i64 %{t}.next, 0
  br i1 %{t}.more, label %{t}.loop, label %{t}.end
{t}.end:)",
};

// Varied functions of about 60 instructions.
std::string ordinary_module(int size) {
  constexpr const char* operations[] = {"add", "sub", "mul", "xor", "and", "or"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same text each time.
  std::string text;
  for (int index = 0; index < size; ++index) {
    std::string body, block = "entry", object = "%a", number = "%n";
    for (auto left = 4 + random() % 3; left > 0; --left) {
      const std::string t = fill("s{}", left);
      const std::string_view statement = statements[random() % std::size(statements)];
      const char* operation = operations[random() % std::size(operations)];
      const auto field = 16 + 8 * (random() % 4);
      const auto constant = 3 + random() % 97;
      const auto callee = random() % (index + 1);
      body += fill("\n  %{}.field = getelementptr i8, REF {}, i64 {}", t, object, field);
      body += fill(statement, fmt::arg("t", t), fmt::arg("block", block),
                   fmt::arg("object", object), fmt::arg("number", number),
                   fmt::arg("operation", operation), fmt::arg("field", field),
                   fmt::arg("constant", constant), fmt::arg("callee", callee));
      block = t + ".end";
      object = '%' + t + ".object";
      number = '%' + t + ".number";
    }
    body += fill("\n  %out = getelementptr i8, REF %b, i64 16\n  store i64 {}, REF %out", number);
    text += function(fill("f{}", index), body, object);
  }
  return text;
}

std::string straight_line(int pointers, int calls) {
  const auto load = [](int i) {
    return fill("\n  %f{0} = getelementptr i8, REF %a, i64 {1}\n  %p{0} = load REF, REF %f{0}", i,
                8 * i);
  };
  const auto call = [](int) { return fill("\n  call void @rw_collect()"); };
  const auto use = [](int i) { return keep_alive(fill("%p{}", i)); };
  return function("f", repeated(pointers, load) + repeated(calls, call) + repeated(pointers, use),
                  "%p0");
}

std::string many_calls(int size) { return straight_line(8, size); }
std::string many_live(int size) { return straight_line(size, 10); }

// The derived pointer %p0 goes in, and %p{size} comes out.
std::string threaded(int size, const std::string& body) {
  return function(
      "f", "\n  %p0 = getelementptr i8, REF %a, i64 16" + body + keep_alive(fill("%p{}", size)),
      "%b");
}

// Each diamond merges derived pointers of different bases.
std::string diamonds(int size) {
  const auto diamond = [](int i) {
    return fill(R"(
  %x{0} = load i64, REF %p{0}
  %c{0} = icmp slt i64 %x{0}, %n
  br i1 %c{0}, label %then{0}, label %else{0}
then{0}:
  %l{0} = getelementptr i8, REF %p{0}, i64 8
  call void @rw_collect()
  br label %join{0}
else{0}:
  %o{0} = load REF, REF %b
  %r{0} = getelementptr i8, REF %o{0}, i64 16
  br label %join{0}
join{0}:
  %p{1} = phi REF [ %l{0}, %then{0} ], [ %r{0}, %else{0} ])",
                i, i + 1);
  };
  return threaded(size, repeated(size, diamond));
}

std::string loop_head(int i, std::string_view kind_before) {
  return fill(R"(
  br label %head{0}
head{0}:
  %p{1} = phi REF [ %p{0}, %{2} ], [ %next{0}, %latch{0} ]
  call void @rw_collect())",
              i, i + 1, i == 0 ? "entry" : fill("{}{}", kind_before, i - 1));
}

std::string loop_latch(int i, int pointer) {
  return fill(R"(
  br label %latch{0}
latch{0}:
  %x{0} = load i64, REF %p{1}
  %o{0} = load REF, REF %b
  %next{0} = getelementptr i8, REF %o{0}, i64 %x{0}
  %c{0} = icmp slt i64 %x{0}, %n
  br i1 %c{0}, label %head{0}, label %exit{0}
exit{0}:)",
              i, pointer);
}

std::string loops_in_sequence(int size) {
  const auto loop = [](int i) { return loop_head(i, "exit") + loop_latch(i, i + 1); };
  return threaded(size, repeated(size, loop));
}

std::string nested_loops(int size) {
  std::string body = repeated(size, [](int i) { return loop_head(i, "head"); });
  for (int i = size - 1; i >= 0; --i) body += loop_latch(i, size);
  return threaded(size, body);
}

// A chain of inserts, shuffles and extracts on vectors of pointers, with a call in each link.
std::string vectors(int size) {
  const auto link = [](int i) {
    return fill(R"(
  %w{0} = insertelement VECTOR %v{0}, REF %p{0}, i32 {2}
  %v{1} = shufflevector VECTOR %w{0}, VECTOR %v{0}, <2 x i32> <i32 1, i32 2>
  %e{0} = extractelement VECTOR %w{0}, i32 {3}
  call void @rw_collect()
  store i64 %n, REF %e{0}
  %p{1} = getelementptr i8, REF %e{0}, i64 8)",
                i, i + 1, i % 2, 1 - i % 2);
  };
  return threaded(size, "\n  %v0 = load VECTOR, REF %b, align 8" + repeated(size, link) +
                            fill("\n  %last = extractelement VECTOR %v{}, i32 0", size) +
                            keep_alive("%last"));
}

// A switch whose cases each have a call, and meet in one phi.
std::string many_blocks(int size) {
  const auto label = [](int i) { return fill("\n    i64 {0}, label %case{0}", i); };
  const auto block = [](int i) {
    return fill(R"(
case{0}:
  %o{0} = call REF @rw_alloc(i64 2, i64 {1})
  store REF %a, REF %o{0}
  br label %done)",
                i, 16 + 8 * i);
  };
  const auto incoming = [](int i) { return fill(", [ %o{0}, %case{0} ]", i); };
  return function("f",
                  fill("\n  switch i64 %n, label %done [{} ]{}\ndone:\n"
                       "  %result = phi REF [ %a, %entry ]{}{}",
                       repeated(size, label), repeated(size, block), repeated(size, incoming),
                       keep_alive("%b")),
                  "%result");
}

constexpr Shape all_shapes[] = {
    {"module", 1000, ordinary_module},  {"calls", 2000, many_calls},
    {"live", 600, many_live},           {"diamonds", 1000, diamonds},
    {"loops", 1000, loops_in_sequence}, {"nest", 500, nested_loops},
    {"vectors", 700, vectors},          {"blocks", 2000, many_blocks},
};

}  // namespace

std::span<const Shape> shapes() { return all_shapes; }

std::string make_workload(const Shape& shape, int size) {
  const std::string text = R"(target triple = "x86_64-unknown-linux-gnu"

declare REF @rw_alloc(i64, i64)
declare void @rw_collect()
)" + shape.functions(size);
  return replaced(replaced(text, "VECTOR", "<2 x REF>"), "REF", "ptr addrspace(1)");
}

}  // namespace rootwalk::benchmark
