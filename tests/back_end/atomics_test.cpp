// What threads need of the back end: atomic updates, thread-local addresses and GC transitions.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "ir/opcode.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

// Prints the old value and all 8 bytes of the cell, for each pair of @edges. The cell's other bytes
// must stay, and so must the operand.
std::string try_on_edges(int number, const std::string& type, const std::string& access) {
  const std::string bits = type == "float" ? "i32" : type == "double" ? "i64" : type;
  return fmt::format(R"(
define void @try{0}(ptr %cell, ptr %from) {{
  %x = load {1}, ptr %from
  {3}
  %old.bits = bitcast {1} %old to {2}
  %x.bits = bitcast {1} %x to {2}
  %old.wide = {4} {2} %old.bits to i64
  %x.wide = {4} {2} %x.bits to i64
  %now = load i64, ptr %cell
  call i32 (ptr, ...) @printf(ptr @format, i32 {0}, i64 %old.wide, i64 %x.wide, i64 %now)
  ret void
}})",
                     number, type, bits, access, bits == "i64" ? "bitcast" : "zext");
}

TEST(Atomics, UpdateAsLlvmsDo) {
  std::string module = "declare i32 @printf(ptr, ...)\n";
  module += "@format = constant [16 x i8] c\"%d %lx %lx %lx\\0A\\00\"\n";
  std::string calls;
  int count = 0;
  const auto add = [&](const std::string& type, const std::string& access) {
    module += try_on_edges(count, type, access);
    calls +=
        fmt::format("store i64 %a, ptr %cell\ncall void @try{}(ptr %cell, ptr %from)\n", count++);
  };
  const Words integers = {"i8", "i16", "i32", "i64"};
  for (const ir::Update update : ir::updates.keys()) {
    const ir::Takes takes = info(update).takes;
    for (const std::string& type :
         (takes == ir::Takes::Floats ? Words{} : integers) +
             (takes == ir::Takes::Integers ? Words{} : Words{"float", "double"})) {
      for (const char* operand : {"%x", type[0] == 'i' ? "-3" : "-3.0"}) {
        add(type, fmt::format("%old = atomicrmw {} ptr %cell, {} {} seq_cst", info(update).name,
                              type, operand));
      }
    }
  }
  for (const std::string& type : integers) {
    for (const char* expected : {"%x", "-1"}) {
      add(type, fmt::format(R"(%pair = cmpxchg ptr %cell, {0} {1}, {0} 42 acq_rel acquire
                               %seen = extractvalue {{ {0}, i1 }} %pair, 0
                               %stored = extractvalue {{ {0}, i1 }} %pair, 1
                               %old = select i1 %stored, {0} 77, {0} %seen)",
                            type, expected));
    }
  }
  // No two of these are different NaNs, since either might be the answer.
  module += fmt::format(R"(
@edges = constant [8 x i64] [i64 0, i64 1, i64 -1, i64 u0x4004000040200080, i64 u0x40040000C020807F,
                             i64 u0xC010000000008000, i64 u0x8000000000000002, i64 u0x7FF0000000000000]
define i32 @main() {{
entry:
  %cell = alloca i64
  br label %loop
loop:
  %n = phi i64 [ 0, %entry ], [ %next, %loop ]
  %i = udiv i64 %n, 8
  %j = urem i64 %n, 8
  %first = getelementptr i64, ptr @edges, i64 %i
  %from = getelementptr i64, ptr @edges, i64 %j
  %a = load i64, ptr %first
  {}
  %next = add i64 %n, 1
  %more = icmp ult i64 %next, 64
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}})",
                        calls);
  const TemporaryFolder folder;
  succeed(
      {{"llc-22", "-relocation-model=pic", "-filetype=obj", "-o", folder / "theirs.o"}, module});
  succeed({{"cc", folder / "theirs.o", "-lm", "-o", folder / "theirs"}});
  const std::string theirs = succeed({{folder / "theirs"}});
  for (const char* selector : {"--isel=dag", "--isel=fast"}) {
    const std::string ours = succeed(tool({"run", "--verify", selector, "-"}, module));
    const std::size_t same = std::ranges::mismatch(ours, theirs).in1 - ours.begin();
    const std::size_t line = theirs.rfind('\n', same) + 1;
    EXPECT_EQ(ours.substr(line, 60), theirs.substr(line, 60)) << selector;
  }
}

// The trampoline here prints what the nop tells it, and goes on to the callee.
TEST(Transitions, DescribeTheirArgumentsToTheTrampolineIfThereIsOne) {
  const TemporaryFolder folder;
  write_file(folder / "trampoline.s", R"(
    .intel_syntax noprefix
    .globl rw_call_foreign
    rw_call_foreign:
      mov r10, [rsp]
      mov r10d, [r10 + 3]
      mov [rip + info], r10d
      jmp r11
    .section .note.GNU-stack, "", @progbits
  )");
  const std::string module = R"(
    declare i32 @printf(ptr, ...)
    @info = global i32 0
    @many = constant [26 x i8] c"%d %d %d %d %d %d %d %.1f\00"
    @hex = constant [5 x i8] c" %x\0A\00"
    define internal void @show_info() {
      %info = load i32, ptr @info
      call i32 (ptr, ...) @printf(ptr @hex, i32 %info)
      ret void
    }
    define i32 @plain(ptr %print) {
      %n = tail call i32 (ptr, ...) %print(ptr @hex, i32 10) [ "gc-transition"() ]
      ret i32 %n
    }
    define i32 @main() gc "statepoint-example" {
      call void (ptr, ...) @printf(ptr @many, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7,
                                   double 8.5) [ "gc-transition"(), "deopt"() ]
      call void @show_info()
      call i32 @plain(ptr @printf)
      call void @show_info()
      ret i32 0
    })";
  for (const char* selector : {"--isel=dag", "--isel=fast"}) {
    succeed(tool({"build", "-c", "--verify", selector, "-", "-o", folder / "a.o"}, module));
    succeed({{"cc", folder / "a.o", "-o", folder / "a"}});
    EXPECT_EQ(succeed({{folder / "a"}}), "1 2 3 4 5 6 7 8.5 0\n a\n 0\n");
    succeed({{"cc", folder / "a.o", folder / "trampoline.s", "-o", folder / "a"}});
    EXPECT_EQ(succeed({{folder / "a"}}), "1 2 3 4 5 6 7 8.5 1006\n a\n 2\n");
  }
}

}  // namespace
}  // namespace rootwalk::test
