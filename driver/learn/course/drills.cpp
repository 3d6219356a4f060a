#include "driver/learn/course/drills.h"

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "driver/learn/course/stack_map_comparison.h"
#include "ir/fail.h"

namespace rootwalk::driver::learn {
namespace {

using stack_map::LocationKind;
using stack_map::Table;

// Every kind of location, records with and without padding, and numbers that fill their fields.
Table varied_table() {
  return {.functions = {{0x1122334455667788, 24, 2}, {0x40, stack_map::unknown_stack_size, 1}},
          .constants = {0x123456789A, UINT64_MAX - 1},
          .records = {{0xFEDCBA9876543210, 0x12345, 0, 3}, {1, 0x23456, 3, 0}, {2, 9, 3, 2}},
          .locations = {{LocationKind::Register, 8, 3, 0},
                        {LocationKind::Direct, 8, 6, -48},
                        {LocationKind::Indirect, 512, 7, 0x12340},
                        {LocationKind::Constant, 8, 0, -1},
                        {LocationKind::ConstantIndex, 8, 0, 1}}};
}

void expect_refusal(const pipeline::Steps& yours, const Bytes& section) {
  try {
    yours.decode_stack_map(section, nullptr);
  } catch (const std::runtime_error&) {
    return;
  }
  throw Error("your step accepted it, but should throw std::runtime_error");
}

// Whether a decoder can tell that 9 is wrong for this field of the varied table.
bool is_checkable(const steps::StackMapField& field) {
  if (field.name == "offset or value") {
    return varied_table().locations[field.index].kind == LocationKind::ConstantIndex;
  }
  return field.name == "version" || field.name == "kind" || field.name == "record count";
}

void drill_refusals(const pipeline::Steps& yours, const Announce& announce, const Bytes& good) {
  for (std::size_t size = 1; size < good.size(); ++size) {
    announce(fmt::format("decoding the first {} bytes of a table of {}", size, good.size()));
    expect_refusal(yours, {good.begin(), good.begin() + size});
  }
  for (const steps::StackMapField& field : fields_of(good)) {
    if (!is_checkable(field)) continue;
    announce(fmt::format("decoding a table with the bad value 9 for {}", describe(field)));
    Bytes bad = good;
    bad[field.offset] = 9;
    expect_refusal(yours, bad);
  }
}

// A frame of four slots. Objects lie at multiples of 0x1000, and each moves a different distance.
using Slots = std::array<std::uintptr_t, 4>;

struct FrameDrill {
  std::string_view what;
  Slots before;
  std::vector<std::pair<int, int>> pairs;  // Base and derived.
  Slots after;
};

std::uintptr_t move_object(std::uintptr_t base) {
  if (base != 0x1000 && base != 0x2000) {
    fail_at({}, "your step asked to move {:#x}, which is not the old address of an object", base);
  }
  return base * 0x10;
}

}  // namespace

void drill_encoding(const pipeline::Steps& yours, const Announce& announce) {
  announce("encoding a table with every kind of location, and large and negative numbers");
  compare_encodings(steps::encode_stack_map(varied_table()),
                    yours.emission.encode_stack_map(varied_table()));
}

void drill_decoding(const pipeline::Steps& yours, const Announce& announce) {
  const Bytes good = steps::encode_stack_map(varied_table());
  announce("decoding a table with every kind of location, and large and negative numbers");
  compare_decodings(yours, good);
  announce("decoding an empty section");
  compare_decodings(yours, {});

  announce("decoding two tables that the linker has put end to end");
  Bytes linked = good;
  linked.insert(linked.end(), good.begin(), good.end());
  compare_decodings(yours, linked);

  announce("decoding two tables, of which the first ends in a record with three live-outs");
  // A record with none ends in a 2-byte count and 4 bytes of padding. Three need 8 bytes more.
  const std::size_t live_out_count = good.size() - 6;
  linked[live_out_count] = 3;
  linked.insert(linked.begin() + good.size(), 8, 0);
  compare_decodings(yours, linked);

  drill_refusals(yours, announce, good);
}

void drill_root_updates(const pipeline::Steps& yours, const Announce& announce) {
  const FrameDrill frames[] = {
      {"a base that has no pair of its own", {0x1000, 0x1008}, {{0, 1}}, {0x10000, 0x10008}},
      {"a pointer below its base", {0x2000, 0x1FF0}, {{0, 1}}, {0x20000, 0x1FFF0}},
      {"a null base", {0, 0x18, 0x1000}, {{0, 0}, {0, 1}, {2, 2}}, {0, 0x18, 0x10000}},
      {"a base in three pairs",
       {0x1000, 0x1008, 0x1010},
       {{0, 1}, {0, 0}, {0, 2}},
       {0x10000, 0x10008, 0x10010}},
      {"a pair listed twice", {0x1000, 0x1008}, {{0, 1}, {0, 1}}, {0x10000, 0x10008}},
      {"one object in two slots",
       {0x2000, 0x2000, 0x2008},
       {{0, 2}, {1, 2}},
       {0x20000, 0x20000, 0x20008}},
  };
  for (const FrameDrill& frame : frames) {
    Slots slots = frame.before;
    std::vector<steps::RootPair> pairs;
    std::string listing;
    for (const auto& [base, derived] : frame.pairs) {
      pairs.push_back({&slots[base], &slots[derived]});
      listing +=
          fmt::format("{}base in slot {} = {:#x}, derived in slot {} = {:#x}",
                      listing.empty() ? "" : "; ", base, slots[base], derived, slots[derived]);
    }
    announce(fmt::format("updating a frame with {}, as objects move from N to N * 0x10 ({})",
                         frame.what, listing));
    yours.update_roots(pairs, move_object);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot] == frame.after[slot]) continue;
      fail_at({}, "slot {} should hold {:#x}, but your step left {:#x}", slot, frame.after[slot],
              slots[slot]);
    }
  }
}

}  // namespace rootwalk::driver::learn
