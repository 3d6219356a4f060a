// The judges and drills of the steps whose answer is fixed to the last bit: encoding a stack map,
// decoding it, and updating roots.
#include <algorithm>
#include <array>
#include <stdexcept>

#include "driver/learn/judges.h"
#include "ir/fail.h"

namespace rootwalk::driver::learn {
namespace {

using Bytes = std::vector<std::uint8_t>;
using stack_map::LocationKind;
using stack_map::Table;

const Bytes& stack_map_of(const Work& work) {
  return work.result.image.sections[emit::sections::stack_maps].bytes;
}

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

std::string describe(const steps::StackMapField& field) {
  constexpr const char* parts[] = {"the header", "function", "constant",
                                   "record",     "location", "the tail of record"};
  const char* part = parts[static_cast<int>(field.part)];
  if (field.part == steps::StackMapPart::Header) return fmt::format("'{}' in {}", field.name, part);
  return fmt::format("'{}' in {} {}", field.name, part, field.index);
}

// The first of our fields that the other bytes get wrong, and what they have there.
struct Difference {
  steps::StackMapField field;
  std::optional<std::uint64_t> given;  // Nothing if they end too soon.
  std::uint64_t right = 0;
};

std::optional<Difference> first_difference(const Bytes& right, const Bytes& given) {
  std::vector<steps::StackMapField> fields;
  steps::decode_stack_map(right, &fields);
  for (const steps::StackMapField& field : fields) {
    const auto read = [&](const Bytes& bytes) -> std::optional<std::uint64_t> {
      if (field.offset + field.size > bytes.size()) return std::nullopt;
      std::uint64_t value = 0;
      for (std::size_t byte = field.size; byte > 0; --byte) {
        value = value << 8 | bytes[field.offset + byte - 1];
      }
      return value;
    };
    if (read(given) != read(right)) return Difference{field, read(given), *read(right)};
  }
  return std::nullopt;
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

void compare_decodings(const Steps& yours, const Bytes& section) {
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
    const auto has_its_locations = [&](const stack_map::Record& record) {
      return std::size_t{record.first_location} + record.location_count <=
             given[index].locations.size();
    };
    // Encoding both again puts a name to the first field that differs.
    const auto wrong = std::ranges::all_of(given[index].records, has_its_locations)
                           ? first_difference(steps::encode_stack_map(right[index]),
                                              steps::encode_stack_map(given[index]))
                           : std::nullopt;
    if (!wrong) fail_at({}, "in table {}, the records and `locations` don't fit together", index);
    fail_at({}, "{} of table {} is {:#x}, but your step's result has {:#x}", describe(wrong->field),
            index, wrong->right, wrong->given.value_or(0));
  }
}

void expect_refusal(const Steps& yours, const Bytes& section) {
  try {
    yours.decode_stack_map(section, nullptr);
  } catch (const std::runtime_error&) {
    return;
  }
  throw Error("your step accepted it, but should throw std::runtime_error");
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

void judge_encoding(const Work& ours, const Work& yours) {
  compare_encodings(stack_map_of(ours), stack_map_of(yours));
}

void judge_decoding(const Work& ours, const Work& yours) {
  compare_decodings(yours.options.steps, stack_map_of(ours));
}

void drill_encoding(const Steps& yours, const Announce& announce) {
  announce("encoding a table with every kind of location, and large and negative numbers");
  compare_encodings(steps::encode_stack_map(varied_table()),
                    yours.emission.encode_stack_map(varied_table()));
}

void drill_decoding(const Steps& yours, const Announce& announce) {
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
  linked[good.size() - 6] = 3;
  linked.insert(linked.begin() + good.size(), 8, 0);
  compare_decodings(yours, linked);

  for (std::size_t size = 1; size < good.size(); ++size) {
    announce(fmt::format("decoding the first {} bytes of a table of {}", size, good.size()));
    expect_refusal(yours, {good.begin(), good.begin() + size});
  }
  std::vector<steps::StackMapField> fields;
  steps::decode_stack_map(good, &fields);
  for (const steps::StackMapField& field : fields) {
    const bool is_index = field.name == "offset or value" && field.index == 4;
    if (!is_index && field.name != "version" && field.name != "kind" &&
        field.name != "record count") {
      continue;
    }
    announce(fmt::format("decoding a table with the bad value 9 for {}", describe(field)));
    Bytes bad = good;
    bad[field.offset] = 9;
    expect_refusal(yours, bad);
  }
}

void drill_root_updates(const Steps& yours, const Announce& announce) {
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
