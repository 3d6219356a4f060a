// Emission, judged by running its code and by what LLVM's tools and the system's linker make of it.
#include <gmock/gmock.h>

#include <fmt/core.h>

#include <map>
#include <sstream>

#include "emit/image.h"
#include "emit/steps/encode_stack_map.h"
#include "pipeline/pipeline.h"
#include "target/x64/encoder.h"
#include "target/x64/instructions.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using testing::HasSubstr;

const Words strict_link = {"c++", "-pie", "-Wl,-z,text,--gc-sections,--fatal-warnings"};

class Emit : public testing::Test {
 protected:
  std::string object_of(const std::string& name, const std::string& text) const {
    const std::string object = scratch_ / name;
    succeed(tool({"build", "-c", "--verify", "-", "-o", object}, text));
    return object;
  }

  std::string link_and_run(const Words& inputs) const {
    const std::string executable = scratch_ / "program";
    succeed({strict_link + inputs + Words{ROOTWALK_RUNTIME, "-o", executable}});
    return succeed(stressed(executable));
  }

  static std::string refusal(const std::string& text) {
    const Outcome outcome = attempt(tool({"run", "-"}, text));
    EXPECT_EQ(outcome.status, 1);
    return outcome.err;
  }

  const TemporaryFolder scratch_;
};

// Each opcode is expanded in a made-up function that has whatever any form may ask for.
TEST(InstructionTable, EveryMnemonicIsOneThatTheEncoderKnows) {
  using namespace machine;
  const ir::Module module;
  Function function;
  const VirtualId value = function.virtuals.add({.recipe = {Recipe::Kind::Number, 0, 1}});
  const Range operands = function.operand_pool.add(std::array{
      Operand{value, Role::Result, Register::Rax}, Operand{value, Role::Tied, Register::Rax},
      Operand{value, Role::Source, Register::Rcx}});
  const CallId call = function.calls.add({.callee = SymbolId{0}});
  const BlockId block = function.blocks.add(
      {.successors = function.edge_pool.add(std::array{Edge{entry_block}, Edge{entry_block}})});

  std::size_t checked = 0;
  for (const Opcode opcode : opcodes.keys()) {
    const bool is_packed = info(opcode).form == Form::Packed;
    for (const std::uint8_t size : {1, 2, 4, 8}) {
      // Only a packed row has mnemonics for small lanes, and it leaves out those that SSE2 lacks.
      if (is_packed ? info(opcode).mnemonics.for_size(size).empty() : size < 4) continue;
      const Instruction instruction{
          .opcode = opcode, .size = size, .source_size = size, .operands = operands, .call = call};
      std::vector<Assembly> code;
      expand({module, function, block, {}}, instruction, code);
      for (const Assembly& assembly : code) {
        EXPECT_TRUE(x64::has_known_mnemonic(assembly))
            << "the row \"" << name(opcode)
            << "\" of target/x64/instructions.h gives the mnemonic \"" << mnemonic_of(assembly)
            << "\", which x86-64 doesn't have";
        ++checked;
      }
    }
  }
  EXPECT_GT(checked, opcodes.size());
  EXPECT_FALSE(x64::has_known_mnemonic({.mnemonic = "addsz"}));
  EXPECT_FALSE(x64::has_known_mnemonic({.mnemonic = ""}));
}

TEST_F(Emit, ProgramsRunInMemoryAndLinked) {
  for (Path path : files_in("tests/emit/programs", ".ll")) {
    SCOPED_TRACE(path);
    const std::string text = read_file(path);
    const std::string expected = read_file(path.replace_extension(".out"));
    EXPECT_EQ(succeed(tool({"run", "--verify", "--gc-stress", "-"}, text)), expected);
    EXPECT_EQ(link_and_run({object_of("a.o", text)}), expected);
  }
}

TEST_F(Emit, PlainRecordsAreLaidOutAsLlvmReadsThem) {
  const std::string object = object_of("a.o", R"(
    define i64 @f(i64 %n) {
      %slot = alloca i64
      call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 7, i64 %n, ptr %slot, i64 4294967296)
      %r = call i64 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i64(
          i64 2, i32 15, ptr inttoptr (i64 4660 to ptr), i32 0, i32 9)
      call void (i64, i32, ...) @llvm.experimental.stackmap(i64 3, i32 0, i1 true)
      ret i64 %r
    })");
  std::string table = succeed({{"llvm-readobj-22", "--stackmap", object}});
  std::erase(table, ' ');
  EXPECT_THAT(table, HasSubstr(R"(
RecordID:1,instructionoffset:8
3locations:
#1:RegisterR#5,size:8
#2:DirectR#7+0,size:8
#3:ConstantIndex#0(4294967296),size:8
0live-outs:[]
RecordID:2,instructionoffset:15
1locations:
#1:Constant9,size:8
7live-outs:[R#0(8-bytes)R#3(8-bytes)R#6(8-bytes)R#12(8-bytes)R#13(8-bytes)R#14(8-bytes)R#15(8-bytes)]
RecordID:3,instructionoffset:30
1locations:
#1:Constant1,size:8
)"));
  EXPECT_THAT(succeed({{"llvm-objdump-22", "-d", object}}),
              HasSubstr("f: 49 bb 34 12 00 00 00 00 00 00"));
}

TEST_F(Emit, AModuleWithNoRecordsFindsTheTableThatAnotherExports) {
  const std::string reader = object_of("a.o", R"(
    @__LLVM_StackMaps = external global i8
    declare void @rw_print_i64(i64)
    define i32 @main() {
      %records = load i32, ptr getelementptr (i8, ptr @__LLVM_StackMaps, i64 12)
      %wide = zext i32 %records to i64
      call void @rw_print_i64(i64 %wide)
      ret i32 0
    })");
  const std::string exporter = object_of("b.o", R"(
    module asm ".globl __LLVM_StackMaps"
    define void @f() {
      call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0)
      ret void
    })");
  EXPECT_EQ(link_and_run({reader}), "0\n");
  EXPECT_EQ(link_and_run({reader, exporter}), "1\n");
}

TEST_F(Emit, ReferencesThatNoRecordCouldDescribeAreRefused) {
  const std::string reads_late = R"(
    declare void @rw_collect()
    define void @f(...) gc "statepoint-example" {
      %list = alloca [3 x i64]
      call void @llvm.va_start(ptr %list)
      call void @rw_collect()
  )";
  const std::string unsupported = "unsupported: a reference among the `...` of @f";
  EXPECT_THAT(refusal(reads_late + "%p = va_arg ptr %list, ptr addrspace(1)\n ret void }"),
              HasSubstr(unsupported));
  for (const std::string callee : {"@f", "%callee"}) {
    EXPECT_THAT(refusal(fmt::format(R"({} ret void }}
        define void @g(ptr %callee, ptr addrspace(1) %p) gc "statepoint-example" {{
          call void (...) {}(ptr addrspace(1) %p)
          ret void
        }})",
                                    reads_late, callee)),
                HasSubstr(unsupported));
  }

  const auto patchpoint = [](std::string_view bytes_and_target) {
    return refusal(fmt::format(R"(
        declare void @rw_collect()
        define ptr addrspace(1) @f(ptr addrspace(1) %p, ptr %q) gc "statepoint-example" {{
          call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, {}
          ret ptr addrspace(1) %p
        }})",
                               bytes_and_target));
  };
  EXPECT_THAT(patchpoint("i32 16, ptr @rw_collect, i32 0)"),
              HasSubstr("unsupported: a patchpoint whose target may collect"));
  EXPECT_THAT(patchpoint(R"(i32 12, ptr @rw_collect, i32 0) "gc-leaf-function")"),
              HasSubstr("needs at least 13 bytes"));
  EXPECT_THAT(patchpoint(R"(i32 16, ptr %q, i32 0) "gc-leaf-function")"),
              HasSubstr("unsupported: a patchpoint whose target is no function"));
}

TEST_F(Emit, AnExecutableThatOnlyPrintsReportsItsCrash) {
  const std::string object = object_of("a.o", R"(declare void @rw_print_i64(i64)
    define i32 @main() {
      call void @rw_print_i64(i64 1)
      unreachable
    })");
  const std::string executable = scratch_ / "program";
  succeed({strict_link + Words{object, ROOTWALK_RUNTIME, "-o", executable}});
  const Outcome outcome = attempt(stressed(executable));
  EXPECT_EQ(outcome.status, 8);
  EXPECT_EQ(outcome.out, "1\n");
  EXPECT_THAT(outcome.err, HasSubstr("in @main: reached `unreachable`"));
}

TEST_F(Emit, UnwindsFromEveryInstruction) {
  const std::string object =
      object_of("a.o", read_file(project_path("tests/emit/stepping/frames.ll")));
  EXPECT_EQ(link_and_run({object, "-xc", project_path("tests/emit/stepping/step.c"), "-xnone"}),
            "result 20, many steps, 0 failures\n");
}

TEST_F(Emit, EachCopyOfAWeakFunctionKeepsItsOwnRecords) {
  const auto module = [](const std::string& padding) {
    return R"(declare ptr addrspace(1) @rw_alloc(i64, i64)
      declare void @rw_collect()
      define weak i32 @main() gc "statepoint-example" {)" +
           padding + R"(
        %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
        call void @rw_collect()
        %zero = load i32, ptr addrspace(1) %box
        ret i32 %zero
      })";
  };
  const std::string a = object_of("a.o", module("call void @rw_collect()"));
  const std::string b = object_of("b.o", module(""));
  EXPECT_EQ(link_and_run({a, b}), "");
  EXPECT_EQ(link_and_run({b, a}), "");
}

// A sled of each length near the limit of a short jump, jumped over forward and backward.
TEST_F(Emit, JumpsAreShortExactlyWhenTheyReach) {
  std::string text = "declare void @f()\ndeclare void @rw_print_i64(i64)\n";
  std::string calls, expected;
  for (int bytes = 95; bytes < 140; ++bytes) {
    text += fmt::format(R"(define i64 @over{0}(i64 %n) gc "statepoint-example" {{
      entry:
        br label %top
      top:
        %i = phi i64 [ 0, %entry ], [ %next, %latch ]
        %skips = icmp eq i64 %i, 1
        br i1 %skips, label %latch, label %sled
      sled:
        call void @f() "statepoint-num-patch-bytes"="{0}"
        br label %latch
      latch:
        %next = add i64 %i, 1
        %more = icmp ult i64 %next, %n
        br i1 %more, label %top, label %done
      done:
        ret i64 %next
      }}
      )",
                        bytes);
    calls += fmt::format("%r{0} = call i64 @over{0}(i64 {0})\ncall void @rw_print_i64(i64 %r{0})\n",
                         bytes);
    expected += fmt::format("{}\n", bytes);
  }
  text += "define i32 @main() {\n" + calls + "ret i32 0\n}\n";
  EXPECT_EQ(succeed(tool({"run", "-"}, text)), expected);

  const std::string listing = succeed({{"llvm-objdump-22", "-d", object_of("a.o", text)}});
  const auto function = [&](const std::string& name) {
    const std::size_t start = listing.find("<" + name + ">:");
    return listing.substr(start, listing.find("\n\n", start) - start);
  };
  const auto has_long_branch = testing::ContainsRegex(": 0f 8[0-9a-f] ");
  EXPECT_THAT(function("over95"), testing::Not(has_long_branch));
  EXPECT_THAT(function("over139"), has_long_branch);
}

TEST_F(Emit, TheAccountAgreesWithLlvmsTools) {
  for (const std::string name : {"interp", "nbody", "odd_widths", "patchable", "deopt_state"}) {
    SCOPED_TRACE(name);
    const std::string text = read_file(project_path("tests/programs/" + name + ".ll"));
    pipeline::Work work{.source = std::make_shared<const Source>(name, text),
                        .goal = {.keep = pipeline::Keep::Code}};
    pipeline::compile(work);
    const std::string object = scratch_ / "a.o";
    write_file(object, emit::write_elf(work.result.image));

    std::map<std::uint32_t, std::string> mnemonics;
    std::istringstream lines(succeed({{"llvm-objdump-22", "-d", "--no-show-raw-insn", object}}));
    for (std::string line, address, mnemonic; std::getline(lines, line);) {
      if (!line.starts_with(' ')) continue;
      std::istringstream(line) >> address >> mnemonic;
      mnemonics[std::stoul(address, nullptr, 16)] = mnemonic;
    }
    const std::string records = succeed({{"llvm-readobj-22", "--stackmap", object}});

    for (const pipeline::CompiledFunction& function : work.result.functions) {
      const emit::Account& account = function.emission;
      for (const emit::EncodedInstruction& encoded : account.instructions) {
        const auto found = mnemonics.find(account.offset + encoded.offset);
        ASSERT_NE(found, mnemonics.end());
        EXPECT_NE(found->second, "<unknown>");
      }
      for (const emit::RecordAccount& record : account.records) {
        EXPECT_LT(record.return_offset, account.size);
        EXPECT_THAT(records, HasSubstr(fmt::format(
                                 "Record ID: {}, instruction offset: {}\n    {} locations",
                                 record.id, record.return_offset, record.locations.size())));
      }
    }
  }
}

TEST_F(Emit, EncodesLlvmsStackMapsAsLlvmDoes) {
  const std::string object = scratch_ / "llc.o", section = scratch_ / "section";
  succeed({{"llc-22", "-filetype=obj", "-o", object},
           succeed(tool({"opt", project_path("tests/programs/deopt_state.ll")}))});
  succeed({{"llvm-objcopy-22", "--dump-section", ".llvm_stackmaps=" + section, object}});
  const std::string file = read_file(section);
  const std::vector<std::uint8_t> bytes(file.begin(), file.end());
  EXPECT_EQ(steps::encode_stack_map(steps::decode_stack_map(bytes, nullptr).at(0)), bytes);
}

TEST_F(Emit, PoolsEachLargeConstantOnce) {
  const std::string object = object_of("a.o", R"(declare void @f()
    define void @g() gc "statepoint-example" {
      call void @f() [ "deopt"(i64 2147483647, i64 2147483648, i64 -2147483648, i64 2147483648) ]
      ret void
    })");
  const std::string records = succeed({{"llvm-readobj-22", "--stackmap", object}});
  EXPECT_THAT(records, HasSubstr("Num Constants: 1\n  #1: 2147483648\n"));
}

TEST_F(Emit, RefusesARecordPastTheFormatsLimit) {
  std::string values = "i32 0";
  for (int i = 0; i < 65532; ++i) values += ", i32 0";
  EXPECT_THAT(refusal("declare void @f()\ndefine void @main() {\ncall void @f() [\"deopt\"(" +
                      values + ")]\nret void\n}"),
              testing::ContainsRegex("<stdin>:3:.*65536 locations.*65535"));
}

TEST_F(Emit, NamesAnUnresolvedSymbolOnlyIfItIsUsed) {
  EXPECT_THAT(refusal("declare void @unused()\ndeclare void @missing()\n"
                      "define void @main() {\ncall void @missing()\nret void\n}"),
              testing::ContainsRegex("<stdin>:2:.*unresolved symbol @missing"));
}

}  // namespace
}  // namespace rootwalk::test
