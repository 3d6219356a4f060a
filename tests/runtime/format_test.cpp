// The parts of the runtime that are plain functions: the readers and the root updater.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>

#include "runtime/elf_file.h"
#include "runtime/format/dwarf.h"
#include "runtime/format/statepoint.h"
#include "runtime/steps/update_roots.h"
#include "tests/support/support.h"

namespace rootwalk::stack_map {
namespace {

using Bytes = std::vector<std::uint8_t>;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* object_file = BUILD_FOLDER "/hosted.slots.o";

Bytes bytes_of(const test::Path& path) {
  const std::string text = test::read_file(path);
  return {text.begin(), text.end()};
}

// One function, one constant, and one record with two locations and a live-out.
const Bytes example = {
    3,    0,    0, 0, 1, 0, 0, 0, 1,    0,    0,    0,    1, 0, 0, 0,  // Header.
    0x00, 0x10, 0, 0, 0, 0, 0, 0, 24,   0,    0,    0,    0, 0, 0, 0,  // Function.
    1,    0,    0, 0, 0, 0, 0, 0,                                      //
    0,    0,    0, 0, 1, 0, 0, 0,                                      // Constant.
    7,    0,    0, 0, 0, 0, 0, 0, 9,    0,    0,    0,    0, 0, 2, 0,  // Record.
    3,    0,    8, 0, 6, 0, 0, 0, 0xF0, 0xFF, 0xFF, 0xFF,              // [rbp-16]
    5,    0,    8, 0, 0, 0, 0, 0, 0,    0,    0,    0,                 // Constant 0.
    0,    0,    1, 0, 3, 0, 0, 8,                                      // Live-outs.
};

TEST(DecodeStackMap, ReadsConcatenatedTables) {
  Bytes section = example;
  section.insert(section.end(), example.begin(), example.end());
  const Table table{{{0x1000, 24, 1}},
                    {1ULL << 32},
                    {{7, 9, 0, 2}},
                    {{LocationKind::Indirect, 8, 6, -16}, {LocationKind::ConstantIndex, 8, 0, 0}}};
  EXPECT_THAT(steps::decode_stack_map(section, nullptr), ElementsAre(table, table));
  EXPECT_EQ(to_string(table, table.locations[0]), "[rbp-16]");
  EXPECT_EQ(to_string(table, table.locations[1]), "4294967296");
  EXPECT_FALSE(as_statepoint(table, table.records[0]));
}

TEST(DecodeStackMap, RefusesEveryTruncation) {
  for (std::size_t size = 1; size < example.size(); ++size) {
    EXPECT_THAT([&] { steps::decode_stack_map(std::span(example).first(size), nullptr); },
                ThrowsMessage<std::runtime_error>(HasSubstr("truncated")));
  }
}

TEST(DecodeStackMap, SaysWhatIsWrongAndWhere) {
  const auto expect_refusal = [](std::size_t at, std::uint8_t value, const char* message) {
    Bytes section = example;
    section[at] = value;
    EXPECT_THAT([&] { steps::decode_stack_map(section, nullptr); },
                ThrowsMessage<std::runtime_error>(HasSubstr(message)));
  };
  expect_refusal(0, 2, "byte 0: its version is 2");
  expect_refusal(32, 2, "claim more records");
  expect_refusal(15, 0xFF, "belong to no function");
  expect_refusal(64, 6, "byte 64: there is no location kind 6");
  expect_refusal(84, 1, "byte 84: there is no constant 1");
}

std::string roles_of(std::initializer_list<LocationKind> kinds, std::int32_t deopt_count) {
  Table table{.locations = {{}, {}, {LocationKind::Constant, 8, 0, deopt_count}}};
  for (const LocationKind kind : kinds) table.locations.push_back({kind});
  const Record record{.location_count = static_cast<std::uint32_t>(table.locations.size())};
  const auto statepoint = as_statepoint(table, record);
  if (!statepoint) return "no statepoint";
  std::string roles;
  for (std::size_t i = 3; i < record.location_count; ++i) {
    roles.append(name_of(statepoint->role(i))).append(" ");
  }
  return roles;
}

TEST(StatepointView, GivesEachLocationItsRole) {
  using enum LocationKind;
  EXPECT_EQ(roles_of({}, 0), "");
  EXPECT_EQ(roles_of({Direct, Register, Indirect, Direct, Direct}, 1),
            "deopt base derived cell cell ");
  EXPECT_EQ(roles_of({Direct, Indirect, Direct}, 0), "base derived cell ");
  EXPECT_EQ(roles_of({Indirect}, 0), "no statepoint");
  EXPECT_EQ(roles_of({Indirect}, 2), "no statepoint");
  EXPECT_EQ(roles_of({}, -1), "no statepoint");
}

TEST(DwarfRegisters, HaveNames) {
  EXPECT_EQ(dwarf::register_name(1), "rdx");
  EXPECT_EQ(dwarf::register_name(12), "r12");
  EXPECT_EQ(dwarf::register_name(20), "xmm3");
  EXPECT_EQ(dwarf::register_name(99), "dwarf99");
}

TEST(ElfFile, NamesTheFunctionsOfEachKindOfFile) {
  for (const char* path : {object_file, MODULE_FILE, BUILD_FOLDER "/runtime_slots"}) {
    const Bytes bytes = bytes_of(path);
    const ElfFile file = read_elf(bytes);
    EXPECT_THAT(file.function_names,
                testing::Contains(ElementsAre("box", "cons", "two_nodes", "throw_to_the_host")))
        << path;

    std::size_t covered = 0;
    for (const steps::StackMapField& field : file.fields) {
      ASSERT_EQ(field.offset, covered) << path;
      covered += field.size;
    }
    EXPECT_EQ(covered, file.bytes.size()) << path;
  }
}

TEST(ElfFile, RefusesForeignFiles) {
  EXPECT_THAT([] { read_elf(example); }, ThrowsMessage<std::runtime_error>("not an ELF file"));
  Bytes bytes = bytes_of(object_file);
  bytes[18] = 243;  // RISC-V.
  EXPECT_THAT([&] { read_elf(bytes); },
              ThrowsMessage<std::runtime_error>(HasSubstr("not for x86-64")));
}

TEST(ElfFile, RefusesEveryTruncation) {
  const Bytes bytes = bytes_of(object_file);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(read_elf(Bytes(bytes.begin(), bytes.begin() + size)), std::runtime_error) << size;
  }
}

TEST(ElfFile, DamageGivesAMessageOrAConsistentResult) {
  const Bytes original = bytes_of(object_file);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    Bytes bytes = original;
    for (int i = 0; i < 4; ++i) bytes[random() % bytes.size()] = random();
    try {
      const ElfFile file = read_elf(bytes);
      for (std::size_t i = 0; i < file.tables.size(); ++i) {
        const Table& table = file.tables[i];
        ASSERT_EQ(file.function_names.at(i).size(), table.functions.size());
        for (const Location& location : table.locations) ASSERT_NE(to_string(table, location), "");
      }
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

std::uint64_t move_up(std::uint64_t base) { return base + 1000; }

TEST(UpdateRoots, SharedSlotsWorkInEveryOrder) {
  std::array order = {0, 1, 2, 3, 4};
  do {
    std::array<std::uint64_t, 5> slots = {100, 108, 50, 200, 200};
    const std::array<steps::RootPair, 5> pairs = {{{&slots[0], &slots[0]},
                                                   {&slots[0], &slots[1]},
                                                   {&slots[0], &slots[1]},
                                                   {&slots[0], &slots[2]},
                                                   {&slots[3], &slots[4]}}};
    std::vector<steps::RootPair> shuffled(order.size());
    std::ranges::transform(order, shuffled.begin(), [&](int i) { return pairs[i]; });
    steps::update_roots(shuffled, move_up);
    ASSERT_THAT(slots, ElementsAre(1100, 1108, 1050, 1200, 1200));
  } while (std::ranges::next_permutation(order).found);
}

TEST(UpdateRoots, LeavesAPairWithANullBase) {
  std::uint64_t base = 0;
  std::uint64_t derived = 16;
  const steps::RootPair pair{&base, &derived};
  steps::update_roots({&pair, 1}, move_up);
  EXPECT_EQ(base, 0);
  EXPECT_EQ(derived, 16);
}

}  // namespace
}  // namespace rootwalk::stack_map
