// The simulator's memory, processor and C library. The real ones are the oracle.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <regex>
#include <set>

#include "target/x64/instructions.h"
#include "target/x64/simulator/meanings.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using simulator::Fault, simulator::Memory, simulator::Rights;
using testing::HasSubstr;

// Every lower-case word in quotes in the expansion is a mnemonic.
TEST(Processor, KnowsEveryMnemonicOfTheTableAndOfTheExpansion) {
  std::set<std::string> mnemonics;
  for (const machine::Opcode opcode : machine::opcodes.keys()) {
    for (const unsigned size : {1, 2, 4, 8})
      mnemonics.emplace(info(opcode).mnemonics.for_size(size));
  }
  mnemonics.erase("");
  const std::size_t in_table = mnemonics.size();
  const std::string source = read_file(project_path("target/x64/assembly.cpp"));
  const std::regex word("\"([a-z0-9]+)\"");
  for (std::sregex_iterator at(source.begin(), source.end(), word), end; at != end; ++at) {
    mnemonics.insert((*at)[1]);
  }
  EXPECT_GT(mnemonics.size(), in_table + 20);
  for (const std::string& mnemonic : mnemonics) {
    EXPECT_TRUE(simulator::meaning_of({.mnemonic = mnemonic}))
        << "target/x64/simulator/meanings.cpp has no row for \"" << mnemonic << '"';
  }
  EXPECT_FALSE(simulator::meaning_of({.mnemonic = "addsz"}));
}

// The address at which the access faults, or 0.
simulator::Address fault_in(const std::function<void()>& access) {
  try {
    access();
    return 0;
  } catch (const Fault& fault) {
    return fault.address;
  }
}

TEST(SimulatedMemory, AnAccessMustLieInOneRegionThatAllowsIt) {
  Memory memory;
  memory.map(0x7000, 16, Rights::ReadWrite, "variable");
  memory.write<std::uint64_t>(0x7008, 0x4141414141414141);
  EXPECT_EQ(memory.read<std::uint32_t>(0x7006), 0x41410000);
  EXPECT_EQ(fault_in([&] { memory.read<std::uint64_t>(0x700C); }), 0x7010);
  EXPECT_EQ(fault_in([&] { memory.read<std::uint16_t>(0x6FFF); }), 0x6FFF);
  EXPECT_EQ(fault_in([&] { memory.readable(0x7001, UINT64_MAX); }), 0x7010);
  EXPECT_EQ(fault_in([&] { memory.string(0x7008); }), 0x7010);
  EXPECT_EQ(memory.string(0x7008, 8), "AAAAAAAA");
  memory.protect(0x7000, Rights::Read);
  EXPECT_EQ(fault_in([&] { memory.write<char>(0x7001, 1); }), 0x7001);
  EXPECT_EQ(fault_in([&] { memory.read<char>(0x7001); }), 0);
}

TEST(SimulatedMemory, WhatIsLeftOfARegionKeepsItsBytes) {
  Memory memory;
  std::uint8_t* const bytes = memory.map(0x1000, 0x3000, Rights::ReadWrite, "space");
  memory.write<char>(0x2000, 1);
  memory.write<char>(0x3000, 2);
  memory.unmap(0x800, 0x2800);
  EXPECT_EQ(fault_in([&] { memory.read<char>(0x2000); }), 0x2000);
  EXPECT_EQ(memory.address_of(bytes + 0x2000), 0x3000);
  memory.move(0x3000, 0x9000);
  EXPECT_EQ(fault_in([&] { memory.read<char>(0x3000); }), 0x3000);
  EXPECT_EQ(memory.read<char>(0x9000), 2);
}

class BothWays : public testing::TestWithParam<std::string> {};

TEST_P(BothWays, GiveTheSameOutput) {
  const Path source = project_path("tests/processor/programs/" + GetParam());
  for (const std::string selector : {"--isel=dag", "--isel=fast"}) {
    const Words run = {"run", source, selector};
    const Outcome native = attempt(tool(run, read_file(source)));
    const Outcome simulated = attempt(tool(run + Words{"--simulate"}, read_file(source)));
    EXPECT_EQ(native.status, GetParam() == "callbacks.c" ? 3 : 0) << native.err;
    EXPECT_GT(native.out.size(), 100);
    EXPECT_EQ(simulated.status, native.status);
    EXPECT_EQ(simulated.out, native.out);
    EXPECT_EQ(simulated.err, native.err);
  }
}

INSTANTIATE_TEST_SUITE_P(Programs, BothWays,
                         testing::Values("integers.c", "floats.c", "rare.ll", "formats.c",
                                         "strings.c", "callbacks.c"),
                         [](const auto& test) { return Path(test.param).stem().string(); });

Outcome simulate(const std::string& body) {
  const std::string module = R"(
    declare ptr @malloc(i64)
    declare void @free(ptr)
    declare i64 @strlen(ptr)
    declare i32 @printf(ptr, ...)
    declare i32 @fputc(i32, ptr)
    declare void @qsort(ptr, i64, i64, ptr)
    @text = constant [4 x i8] c"%Lf\00"
    @wide = constant [4 x i8] c"%*d\00"
    @pair = global [2 x i8] zeroinitializer
    define i32 @sorts_again() {
      call void @qsort(ptr @pair, i64 2, i64 1, ptr @sorts_again)
      ret i32 0
    }
    define i32 @main(i32 %one) {)" +
                             body + "\n ret i32 0 }";
  return attempt(tool({"run", "-", "--simulate"}, module));
}

TEST(SimulatedProgram, ThatGoesWrongIsStoppedWithAReport) {
  const std::pair<std::string, std::string> cases[] = {
      {"%b = call ptr @malloc(i64 8) \n call void @free(ptr %b) \n call void @free(ptr %b)",
       "freed already"},
      {"call void @free(ptr @pair)", "not a block that malloc has given out"},
      {"%b = call ptr @malloc(i64 1000000) \n call void @free(ptr %b) \n store volatile i8 0, ptr "
       "%b",
       "0x500000000000"},
      {"call i64 @strlen(ptr inttoptr (i64 1193046 to ptr))", "0x123456"},
      {"call i32 @fputc(i32 65, ptr @pair)", "used as a stream"},
      {"call i32 (ptr, ...) @printf(ptr @text, double 1.0)", "'%Lf'"},
      {"call i32 (ptr, ...) @printf(ptr @wide, i32 2000000000, i32 1)", "'%*d'"},
      {"call i32 @sorts_again()", "callback"},
      {"store volatile i8 0, ptr @text", "@main"},
      {"call void @pair()", "@main"},
      {"call void getelementptr (i8, ptr @sorts_again, i64 1)()", "@main"},
      {"%z = sub i32 %one, 1 \n %q = udiv i32 7, %z \n store volatile i32 %q, ptr @pair", "divi"},
      {"%m = sub i32 0, %one \n %q = sdiv i32 -2147483648, %m \n store volatile i32 %q, ptr @pair",
       "divi"},
  };
  for (const auto& [body, words] : cases) {
    const Outcome outcome = simulate(body);
    EXPECT_GT(outcome.status, 0) << body;
    EXPECT_LT(outcome.status, system::killed_by_signal) << body;
    EXPECT_THAT(outcome.err, HasSubstr(words)) << body;
  }
}

}  // namespace
}  // namespace rootwalk::test
