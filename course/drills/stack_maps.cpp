// The drills and judges of the three steps that have only one right answer: encoding a stack map,
// decoding one, and updating a frame's roots. Each names the first thing that differs: "slot 1
// should hold 0x10008, but your step left 0x1008".
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "course/exercises.h"
#include "ir/prose.h"
#include "runtime/steps/decode_stack_map.h"

namespace rootwalk::course {
namespace {

using stack_map::LocationKind;
using stack_map::Table;
using steps::StackMapField;
using steps::StackMapPart;
using Announce = std::function<void(std::string)>;
using Bytes = std::vector<std::uint8_t>;

// ---- Comparing stack maps ----

std::string_view name_of(StackMapPart part) {
  switch (part) {
    case StackMapPart::Header: return "the header";
    case StackMapPart::Function: return "function";
    case StackMapPart::Constant: return "constant";
    case StackMapPart::Record: return "record";
    case StackMapPart::Location: return "location";
    case StackMapPart::RecordTail: return "the tail of record";
  }
  return {};
}

// "'kind' in location 2"
std::string describe(const StackMapField& field) {
  const std::string text = fmt::format("'{}' in {}", field.name, name_of(field.part));
  return field.part == StackMapPart::Header ? text : fmt::format("{} {}", text, field.index);
}

std::vector<StackMapField> fields_of(const Bytes& section) {
  std::vector<StackMapField> fields;
  steps::decode_stack_map(section, &fields);
  return fields;
}

// Nothing if the bytes end too soon.
std::optional<std::uint64_t> read_field(const Bytes& bytes, const StackMapField& field) {
  if (field.offset + field.size > bytes.size()) return std::nullopt;
  std::uint64_t value = 0;
  for (std::size_t byte = field.size; byte > 0; --byte) {
    value = value << 8 | bytes[field.offset + byte - 1];
  }
  return value;
}

struct Difference {
  StackMapField field;
  std::uint64_t right = 0;
  std::optional<std::uint64_t> given;
};

std::optional<Difference> first_difference(const Bytes& right, const Bytes& given) {
  for (const StackMapField& field : fields_of(right)) {
    const Difference values{field, *read_field(right, field), read_field(given, field)};
    if (values.given != values.right) return values;
  }
  return std::nullopt;
}

// Encoding both tables again puts a name to the first field that differs.
std::optional<Difference> first_difference(const Table& right, const Table& given) {
  const auto has_its_locations = [&](const stack_map::Record& record) {
    return std::size_t{record.first_location} + record.location_count <= given.locations.size();
  };
  if (!std::ranges::all_of(given.records, has_its_locations)) return std::nullopt;
  return first_difference(steps::encode_stack_map(right), steps::encode_stack_map(given));
}

void compare_encodings(const Bytes& right, const Bytes& given) {
  if (const auto wrong = first_difference(right, given)) {
    fail_at({}, "the {}-byte field at byte {} is {}, and should be {:#x}; {}", wrong->field.size,
            wrong->field.offset, describe(wrong->field), wrong->right,
            wrong->given ? fmt::format("you wrote {:#x}", *wrong->given)
                         : fmt::format("you wrote only {} bytes", given.size()));
  }
  if (given.size() != right.size()) {
    fail_at({}, "the stack map ends after {} bytes, but you wrote {}", right.size(), given.size());
  }
}

void compare_decodings(const pipeline::Steps& yours, const Bytes& section) {
  const std::vector<Table> right = steps::decode_stack_map(section, nullptr);
  std::vector<Table> given;
  try {
    given = yours.decode_stack_map(section, nullptr);
  } catch (const std::runtime_error& error) {
    fail_at({}, "your step refused a good section: {}", error.what());
  }
  if (given.size() != right.size()) {
    fail_at({}, "the number of tables is {}, but your step found {}", right.size(), given.size());
  }
  for (std::size_t index = 0; index < right.size(); ++index) {
    if (given[index] == right[index]) continue;
    const std::optional<Difference> wrong = first_difference(right[index], given[index]);
    if (!wrong) fail_at({}, "in table {}, the records and `locations` don't fit together", index);
    fail_at({}, "{} of table {} is {:#x}, but your step's result has {:#x}", describe(wrong->field),
            index, wrong->right, wrong->given.value_or(0));
  }
}

const Bytes& stack_map_of(const pipeline::Work& work) {
  return work.result.image.sections[emit::sections::stack_maps].bytes;
}

// ---- Input that no program gives ----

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

// The drill spoils the varied table by writing 9 into one field. Whether a decoder could tell.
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
using Slots = std::array<std::uint64_t, 4>;

struct FrameDrill {
  std::string_view what;
  Slots before;
  std::vector<std::pair<int, int>> pairs;  // Base and derived.
  Slots after;
};

std::uint64_t move_object(std::uint64_t base) {
  if (base != 0x1000 && base != 0x2000) {
    fail_at({}, "your step asked to move {:#x}, which is not the old address of an object", base);
  }
  return base * 0x10;
}

}  // namespace

void judge_encoding(const pipeline::Work& ours, const pipeline::Work& yours) {
  compare_encodings(stack_map_of(ours), stack_map_of(yours));
}

void judge_decoding(const pipeline::Work& ours, const pipeline::Work& yours) {
  compare_decodings(yours.options.steps, stack_map_of(ours));
}

void drill_encoding(const Drilling& drilling) {
  const pipeline::Steps& yours = drilling.yours;
  const Announce announce = [&](std::string activity) { drilling.show({activity}); };
  announce("encoding a table with every kind of location, and large and negative numbers");
  compare_encodings(steps::encode_stack_map(varied_table()),
                    yours.emission.encode_stack_map(varied_table()));
}

void drill_decoding(const Drilling& drilling) {
  const pipeline::Steps& yours = drilling.yours;
  const Announce announce = [&](std::string activity) { drilling.show({activity}); };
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

void drill_root_updates(const Drilling& drilling) {
  const pipeline::Steps& yours = drilling.yours;
  const Announce announce = [&](std::string activity) { drilling.show({activity}); };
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

}  // namespace rootwalk::course
