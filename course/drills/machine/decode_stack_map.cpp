// The drill and the judge of `decode`. The step must first read sound sections, and then refuse
// each of some hundreds of damaged ones: a section cut short at every byte, and with every field
// that can be checked spoiled in each way that a careless check would miss.
#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "course/drills/machine/drills.h"
#include "course/drills/machine/stack_map_examples.h"
#include "ir/bits.h"
#include "ir/prose.h"

namespace rootwalk::course {
namespace {

using steps::StackMapField;
using steps::StackMapPart;
using DecodedTables = std::vector<stack_map::Table>;

// A copy of a section that ends where memory does. A read past the end of a vector usually finds
// something there, and so a decoder that forgets a check might pass by luck. Here it crashes.
class FencedSection {
 public:
  // The room is never empty, since not every system will protect 0 bytes.
  explicit FencedSection(const SectionBytes& section) : room_(align_up(section.size() + 1, fence)) {
    memory_ = mmap(nullptr, room_ + fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory_ == MAP_FAILED || mprotect(memory_, room_, PROT_READ | PROT_WRITE) != 0) {
      throw Error("cannot map memory for the section");
    }
    bytes_ = {static_cast<std::uint8_t*>(memory_) + room_ - section.size(), section.size()};
    std::ranges::copy(section, bytes_.begin());
  }
  FencedSection(const FencedSection&) = delete;
  FencedSection& operator=(const FencedSection&) = delete;
  ~FencedSection() { munmap(memory_, room_ + fence); }

  std::span<const std::uint8_t> bytes() const { return bytes_; }

 private:
  static constexpr std::size_t fence = 1 << 20;  // A record's counts can't leap over this.
  std::size_t room_;
  void* memory_ = nullptr;
  std::span<std::uint8_t> bytes_;
};

SectionBytes link_tables(const DecodedTables& tables) {
  SectionBytes section;
  for (const stack_map::Table& table : tables) {
    const SectionBytes bytes = steps::encode_stack_map(table);
    section.insert(section.end(), bytes.begin(), bytes.end());
  }
  return section;
}

void overwrite_field(SectionBytes& section, const StackMapField& field, std::uint64_t value) {
  for (std::size_t byte = 0; byte < field.size; ++byte) {
    section[field.offset + byte] = value >> (8 * byte);
  }
}

// ---- Sound sections ----

// Every number in a table, named as the field that it came from.
SectionFields numbers_in(const stack_map::Table& table, std::uint32_t table_number) {
  using enum StackMapPart;
  SectionFields numbers;
  const auto add = [&](StackMapPart part, std::uint32_t index, std::string_view name, auto value) {
    numbers.push_back({0, 0, name, static_cast<std::int64_t>(value), table_number, part, index});
  };
  add(Header, 0, "function count", table.functions.size());
  add(Header, 0, "constant count", table.constants.size());
  add(Header, 0, "record count", table.records.size());
  for (std::uint32_t index = 0; index < table.functions.size(); ++index) {
    add(Function, index, "address", table.functions[index].address);
    add(Function, index, "stack size", table.functions[index].stack_size);
    add(Function, index, "record count", table.functions[index].record_count);
  }
  for (std::uint32_t index = 0; index < table.constants.size(); ++index) {
    add(Constant, index, "constant", table.constants[index]);
  }
  for (std::uint32_t index = 0; index < table.records.size(); ++index) {
    add(Record, index, "id", table.records[index].id);
    add(Record, index, "return offset", table.records[index].return_offset);
    add(Record, index, "location count", table.records[index].location_count);
    add(Record, index, "first_location", table.records[index].first_location);
  }
  add(Header, 0, "locations.size()", table.locations.size());
  for (std::uint32_t index = 0; index < table.locations.size(); ++index) {
    add(Location, index, "kind", table.locations[index].kind);
    add(Location, index, "size", table.locations[index].size);
    add(Location, index, "register", table.locations[index].dwarf_register);
    add(Location, index, "offset or value", table.locations[index].offset);
  }
  return numbers;
}

struct Misreading {
  std::string words;
  StackMapField field;  // To show. Its offset need not be known, and its name need not exist.
};

std::optional<Misreading> compare_decodings(const DecodedTables& right,
                                            const DecodedTables& given) {
  for (std::uint32_t table = 0; table < std::min(right.size(), given.size()); ++table) {
    if (given[table] == right[table]) continue;
    // Each list's length comes before its items, so these differ before either ends.
    const SectionFields ours = numbers_in(right[table], table);
    const SectionFields yours = numbers_in(given[table], table);
    const auto [our, your] =
        std::ranges::mismatch(ours, yours, {}, &StackMapField::value, &StackMapField::value);
    const auto spelled = [is_signed = our->name == "offset or value"](std::int64_t value) {
      return is_signed ? std::to_string(value) : fmt::format("{:#x}", std::uint64_t(value));
    };
    return Misreading{fmt::format("{} should be {}, but your step's result has {}",
                                  describe_field(*our), spelled(our->value), spelled(your->value)),
                      *our};
  }
  if (given.size() == right.size()) return std::nullopt;
  return Misreading{fmt::format("the section has {}, but your step found {}",
                                counted(right.size(), "table"), given.size()),
                    {.name = "version", .table = static_cast<std::uint32_t>(given.size())}};
}

std::optional<Misreading> decode_sound_section(const pipeline::Steps& yours,
                                               const SectionBytes& section,
                                               const DecodedTables& right) {
  const FencedSection fenced(section);
  try {
    return compare_decodings(right, yours.decode_stack_map(fenced.bytes(), nullptr));
  } catch (const std::runtime_error& error) {
    return Misreading{fmt::format("your step refused a sound section: {}", error.what())};
  }
}

void expect_tables(const Drilling& drilling, const std::string& what, const SectionBytes& section,
                   const DecodedTables& right) {
  Example example{"decoding " + what, "", draw_start_of(section)};
  for (const stack_map::Table& table : right) example.input += list_table(table);
  drilling.show(example);
  const std::optional<Misreading> wrong = decode_sound_section(drilling.yours, section, right);
  if (!wrong) return;

  const SectionFields fields = fields_of(section);
  const auto is_in_part = [&](const StackMapField& field) {
    const StackMapField& wanted = wrong->field;
    return field.table == wanted.table && field.part == wanted.part && field.index == wanted.index;
  };
  const auto first = std::ranges::find_if(fields, is_in_part);
  const auto last = std::find_if_not(first, fields.end(), is_in_part);
  const auto named = std::ranges::find(first, last, wrong->field.name, &StackMapField::name);
  const auto shown = fields_around(fields, first - fields.begin(), fields_in_a_picture);
  example.dot = draw_chart(
      "The section", chart_of_fields(section, shown, named == last ? SIZE_MAX : named->offset));
  drilling.show(example);
  throw Error(wrong->words);
}

// Gives the first record `count` live-outs, which only LLVM's patchpoints have.
SectionBytes with_live_outs(SectionBytes section, std::size_t count) {
  const SectionFields fields = fields_of(section);
  const StackMapField& field = *std::ranges::find(fields, "live-out count", &StackMapField::name);
  overwrite_field(section, field, count);
  SectionBytes tail;
  for (std::size_t number = 0; number < count; ++number) tail.insert(tail.end(), {3, 0, 0, 8});
  // The old padding stays behind an even number of them, and an odd number needs none.
  const auto end_of_count = section.begin() + field.offset + field.size;
  const auto place = section.erase(end_of_count, end_of_count + (count % 2 == 1 ? 4 : 0));
  section.insert(place, tail.begin(), tail.end());
  return section;
}

// An answer may leave `fields` empty. If it doesn't, they must be true.
void expect_true_fields(const Drilling& drilling, const SectionBytes& section) {
  drilling.show({"listing the `fields` of two tables, of which the first has live-outs"});
  SectionFields given;
  drilling.yours.decode_stack_map(section, &given);
  if (given.empty()) return;
  const SectionFields right = fields_of(section);
  std::size_t next = 0;
  for (const StackMapField& field : given) {
    if (field.offset != next) {
      fail_at({}, "a field starts at byte {}, but those before it end at {}", field.offset, next);
    }
    next += field.size;
    if (field.name.empty()) fail_at({}, "the field at byte {} has no name", field.offset);
    // An answer may divide as it likes the bytes that it skips.
    const auto ours = std::ranges::find(right, field.offset, &StackMapField::offset);
    if (ours == right.end() || ours->name == "reserved") continue;
    if (ours->part == StackMapPart::RecordTail && ours->name != "live-out count") continue;
    if (std::tie(field.size, field.value, field.table, field.part, field.index) ==
        std::tie(ours->size, ours->value, ours->table, ours->part, ours->index)) {
      continue;
    }
    fail_at({}, "the field at byte {} is {}, of {} with the value {}; yours is {}, of {} with {}",
            field.offset, describe_field(*ours), counted(ours->size, "byte"), ours->value,
            describe_field(field), field.size, field.value);
  }
  if (next != section.size()) fail_at({}, "the fields cover {} bytes of {}", next, section.size());
}

void drill_sound_sections(const Drilling& drilling) {
  expect_tables(drilling, "an empty section", {}, {});
  for (const auto& [what, table] : table_examples(drilling.seed)) {
    expect_tables(drilling, what, steps::encode_stack_map(table), {table});
  }
  stack_map::Table idle = table_with({});
  idle.functions.insert(idle.functions.begin(), stack_map::Function{0x800, 8, 0});
  expect_tables(drilling, "a function with no records", link_tables({idle}), {idle});

  const DecodedTables two{table_with({{}}), table_with({{}, {}})};
  expect_tables(drilling, "two tables that the linker has put end to end", link_tables(two), two);
  const DecodedTables four{varied_table(), {}, varied_table(), {}};
  expect_tables(drilling, "four tables end to end", link_tables(four), four);
  for (const std::size_t count : {1, 2, 3, 4, 257}) {
    expect_tables(drilling, "two tables, of which the first has " + counted(count, "live-out"),
                  with_live_outs(link_tables(two), count), two);
  }
  expect_true_fields(drilling, with_live_outs(link_tables({varied_table(), varied_table()}), 2));
}

// ---- Damaged sections ----

// `fields` are those of the section before it was damaged, and `place` is one of them.
void expect_refusal(const Drilling& drilling, const std::string& what, const SectionBytes& section,
                    const SectionFields& fields, std::size_t place) {
  const auto chart = [&](std::size_t reach) {
    return chart_of_fields(section, fields_around(fields, place, reach), fields[place].offset);
  };
  Example example{"decoding " + what,
                  fmt::format("{}The section ends after {}, and a read beyond that crashes.\n",
                              list_chart(chart(2)), counted(section.size(), "byte")),
                  draw_chart("The section, around the damage", chart(fields_in_a_picture))};
  drilling.show(example);
  const FencedSection fenced(section);
  try {
    drilling.yours.decode_stack_map(fenced.bytes(), nullptr);
  } catch (const std::runtime_error&) {
    return;
  } catch (const std::bad_alloc&) {
    throw Error("your step ran out of memory; believe no count until its bytes have been seen");
  } catch (const std::exception& error) {
    fail_at({}, "your step threw something other than std::runtime_error: {}", error.what());
  }
  throw Error("your step accepted it, but should throw std::runtime_error");
}

// The nearest bad values, and those that look good if they are cut to fewer bits or given a sign.
std::vector<std::uint64_t> bad_values_for(const StackMapField& field, const DecodedTables& tables) {
  const stack_map::Table& table = tables[field.table];
  const std::uint64_t good = field.value;
  if (field.name == "version") return {2, 4, 0, 1, 0x83};
  if (field.name == "kind") return {0, 6, 0x80 + good, 0xFF};
  if (field.name == "offset or value" &&
      table.locations[field.index].kind == stack_map::LocationKind::ConstantIndex) {
    return {table.constants.size(), table.constants.size() + 1, 0xFFFF'FFFF, 0x8000'0000, 0x1'0000};
  }
  if (!field.name.ends_with("count")) return {};
  std::vector<std::uint64_t> bad{UINT64_MAX >> (64 - 8 * field.size)};
  for (std::size_t byte = 1; byte < field.size; ++byte) bad.push_back(good + (1ULL << (8 * byte)));
  if (field.name == "record count") bad.insert(bad.begin(), {good + 1, good - 1});
  return bad;
}

void spoil_each_field(const Drilling& drilling, const DecodedTables& tables) {
  const SectionBytes good = link_tables(tables);
  const SectionFields fields = fields_of(good);
  for (std::size_t place = 0; place < fields.size(); ++place) {
    for (const std::uint64_t value : bad_values_for(fields[place], tables)) {
      SectionBytes bad = good;
      overwrite_field(bad, fields[place], value);
      const std::size_t constants = tables[fields[place].table].constants.size();
      const std::string what =
          fields[place].name == "offset or value"
              ? fmt::format("the ConstantIndex {}, in a table with {}",
                            static_cast<std::int32_t>(value), counted(constants, "constant"))
              : fmt::format("a section with the bad value {:#x} for {}", value,
                            describe_field(fields[place]));
      expect_refusal(drilling, what, bad, fields, place);
    }
  }
}

void cut_at_each_byte(const Drilling& drilling, const SectionBytes& good) {
  const SectionFields fields = fields_of(good);
  for (std::size_t place = 0; place < fields.size(); ++place) {
    const StackMapField& field = fields[place];
    for (std::size_t size = field.offset; size < field.offset + field.size; ++size) {
      if (field.name == "version") continue;  // What comes before a table is a sound section.
      expect_refusal(drilling, "a section that is cut short at " + describe_field(field),
                     {good.begin(), good.begin() + size}, fields, place);
    }
  }
}

// Damage that is no single bad field. Each case writes its values to the fields of one name.
void spoil_together(const Drilling& drilling, const std::string& what, const DecodedTables& tables,
                    StackMapPart part, std::string_view name, std::vector<std::uint64_t> values) {
  SectionBytes section = link_tables(tables);
  const SectionFields fields = fields_of(section);
  std::size_t place = fields.size();
  for (; !values.empty(); values.pop_back()) {
    do --place;
    while (fields[place].part != part || fields[place].name != name);
    overwrite_field(section, fields[place], values.back());
  }
  expect_refusal(drilling, what, section, fields, place);
}

void drill_damaged_sections(const Drilling& drilling) {
  const stack_map::Table small = table_with({{}});
  stack_map::Table one_constant = table_with({{stack_map::LocationKind::ConstantIndex}});
  one_constant.constants = {1ULL << 40};

  cut_at_each_byte(drilling, link_tables({one_constant, {}}));
  cut_at_each_byte(drilling, with_live_outs(link_tables({table_with({})}), 3));
  spoil_each_field(drilling, {varied_table(), one_constant});
  spoil_each_field(drilling, {stack_map::Table{}});

  spoil_together(drilling, "record counts that add up to 3 only because their sum overflows",
                 {varied_table()}, StackMapPart::Function, "record count", {UINT64_MAX, 4});
  spoil_together(drilling, "record counts that add up to 3 only because their sum overflows",
                 {varied_table()}, StackMapPart::Function, "record count",
                 {(1ULL << 63) + 2, (1ULL << 63) + 1});
  spoil_together(drilling, "the ConstantIndex 0, in a table with no constants", {small},
                 StackMapPart::Location, "kind", {5});

  SectionBytes section = link_tables({small, {}});
  SectionFields fields = fields_of(section);
  const auto is_in_first_table = [](const StackMapField& field) { return field.table == 0; };
  const std::size_t second_table = std::ranges::count_if(fields, is_in_first_table);
  section[fields[second_table].offset] = 0;
  expect_refusal(drilling, "a table that is followed by zeros", section, fields, second_table);

  stack_map::Table orphan = small;
  orphan.functions.clear();
  fields = fields_of(link_tables({stack_map::Table{}}));
  expect_refusal(drilling, "a table with a record and no functions", link_tables({orphan}), fields,
                 fields.size() - 1);
}

}  // namespace

void drill_decoding(const Drilling& drilling) {
  drill_sound_sections(drilling);
  drill_damaged_sections(drilling);
}

void judge_decoding(const pipeline::Work& ours, const pipeline::Work& yours) {
  const SectionBytes& section = ours.result.image.sections[emit::sections::stack_maps].bytes;
  const std::optional<Misreading> wrong =
      decode_sound_section(yours.options.steps, section, steps::decode_stack_map(section, nullptr));
  if (wrong) throw Error(wrong->words);
}

}  // namespace rootwalk::course
