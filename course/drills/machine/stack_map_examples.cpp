#include "course/drills/machine/stack_map_examples.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "course/random/values.h"
#include "ir/prose.h"

namespace rootwalk::course {

// ---- The tables ----

namespace {

using stack_map::LocationKind;

// As often small as large.
std::uint64_t random_field(random::Dice& dice) {
  const int shift = dice.among({0, 0, 48, 58});
  return dice.next() >> shift;
}

stack_map::Location random_location(random::Dice& dice, const stack_map::Table& table) {
  using enum LocationKind;
  if (!table.constants.empty() && dice.chance(20)) {
    return {ConstantIndex, 8, 0, dice.below(table.constants.size())};
  }
  return {dice.among({Register, Direct, Indirect, Constant}),
          dice.among<std::uint16_t>({1, 4, 8, 8, 16, 512}),
          dice.among<std::uint16_t>({0, 3, 6, 7, 15, 17}),
          static_cast<std::int32_t>(random_field(dice))};
}

void add_random_function(stack_map::Table& table, random::Dice& dice, int records, int locations) {
  table.functions.push_back(
      {random_field(dice), random_field(dice), static_cast<std::uint64_t>(records)});
  for (int number = 0; number < records; ++number) {
    const stack_map::Record record{random_field(dice),
                                   static_cast<std::uint32_t>(random_field(dice)),
                                   static_cast<std::uint32_t>(table.locations.size()),
                                   static_cast<std::uint32_t>(dice.between(0, locations))};
    table.records.push_back(record);
    for (std::uint32_t index = 0; index < record.location_count; ++index) {
      table.locations.push_back(random_location(dice, table));
    }
  }
}

stack_map::Table random_table(random::Dice& dice, int size) {
  stack_map::Table table;
  table.constants.resize(dice.between(0, size));
  for (std::uint64_t& constant : table.constants) constant = dice.next();
  for (int left = dice.between(1, size); left > 0; --left) {
    add_random_function(table, dice, dice.between(1, size), size + 1);
  }
  return table;
}

// Each count needs more than a byte, and one record's needs its top bit.
stack_map::Table large_table(random::Dice& dice) {
  constexpr int over_a_byte = 260;
  constexpr int over_15_bits = 32'771;
  stack_map::Table table = table_with({over_15_bits, {LocationKind::Indirect, 8, 7, 16}});
  table.constants.resize(over_a_byte, 1ULL << 40);
  table.locations.back() = {LocationKind::ConstantIndex, 8, 0, over_a_byte - 1};
  add_random_function(table, dice, over_a_byte, 1);
  for (int number = 0; number < over_a_byte; ++number) add_random_function(table, dice, 1, 1);
  return table;
}

}  // namespace

stack_map::Table table_with(std::vector<stack_map::Location> locations) {
  const auto count = static_cast<std::uint32_t>(locations.size());
  return {.functions = {{0x1000, 24, 1}},
          .records = {{0xABCDEF00, 13, 0, count}},
          .locations = std::move(locations)};
}

stack_map::Table varied_table() {
  return {.functions = {{0x1122334455667788, 24, 2}, {0x40, stack_map::unknown_stack_size, 1}},
          .constants = {0x123456789A, UINT64_MAX - 1},
          .records = {{0xFEDCBA9876543210, 0x12345, 0, 3}, {1, 0x23456, 3, 0}, {2, 9, 3, 2}},
          .locations = {{LocationKind::Register, 8, 3, 0},
                        {LocationKind::Direct, 8, 6, -48},
                        {LocationKind::Indirect, 512, 7, 0x12340},
                        {LocationKind::Constant, 8, 0, -1},
                        {LocationKind::ConstantIndex, 8, 0, 1}}};
}

std::vector<TableExample> table_examples(std::uint64_t seed) {
  constexpr stack_map::Location slot{LocationKind::Indirect, 8, 7, 16};
  constexpr stack_map::Location local{LocationKind::Direct, 8, 6, -48};
  std::vector<TableExample> all{
      {"a table with nothing in it", {}},
      {"a record with no locations", table_with({})},
      {"a record with one location", table_with({slot})},
      {"a record with two locations", table_with({slot, local})},
      {"a table with every kind of location, and large and negative numbers", varied_table()}};
  constexpr int random_tables = 30;
  random::Dice dice(seed);
  for (int number = 0; number < random_tables; ++number) {
    all.push_back({"a random table", random_table(dice, 1 + number / 10)});
  }
  all.push_back({"a table whose counts are large", large_table(dice)});
  return all;
}

// ---- Showing them ----

namespace {

std::string_view name_of(steps::StackMapPart part) {
  using enum steps::StackMapPart;
  switch (part) {
    case Header: return "the header";
    case Function: return "function";
    case Constant: return "constant";
    case Record: return "record";
    case Location: return "location";
    case RecordTail: return "the tail of record";
  }
  return {};
}

}  // namespace

std::string list_table(const stack_map::Table& table) {
  constexpr std::size_t most_lines = 12;
  std::string text = fmt::format(
      "a table of {}, {}, {} and {}\n", counted(table.functions.size(), "function"),
      counted(table.constants.size(), "constant"), counted(table.records.size(), "record"),
      counted(table.locations.size(), "location"));
  const std::size_t lines = table.functions.size() + table.constants.size() + table.records.size() +
                            table.locations.size();
  if (lines > most_lines) return text;

  for (std::size_t index = 0; index < table.functions.size(); ++index) {
    const auto [address, stack_size, records] = table.functions[index];
    text += fmt::format("function {}: address {:#x}, stack size {:#x}, {}\n", index, address,
                        stack_size, counted(records, "record"));
  }
  for (std::size_t index = 0; index < table.constants.size(); ++index) {
    text += fmt::format("constant {}: {:#x}\n", index, table.constants[index]);
  }
  for (std::size_t index = 0; index < table.records.size(); ++index) {
    const auto [id, return_offset, first, count] = table.records[index];
    text += fmt::format("record {}: id {:#x}, return offset {:#x}\n", index, id, return_offset);
    for (std::uint32_t place = first; place < first + count; ++place) {
      const auto [kind, size, dwarf_register, offset] = table.locations[place];
      text += fmt::format("  location {}: kind {}, size {}, register {}, offset {}\n", place,
                          static_cast<int>(kind), size, dwarf_register, offset);
    }
  }
  return text;
}

SectionFields fields_of(const SectionBytes& section) {
  SectionFields fields;
  steps::decode_stack_map(section, &fields);
  return fields;
}

std::string describe_field(const steps::StackMapField& field) {
  std::string text = fmt::format("'{}' in {}", field.name, name_of(field.part));
  if (field.part != steps::StackMapPart::Header) text += fmt::format(" {}", field.index);
  if (field.table > 0) text += fmt::format(" of table {}", field.table);
  return text;
}

std::string bytes_of_field(const SectionBytes& section, const steps::StackMapField& field) {
  if (field.offset >= section.size()) return "(missing)";
  const std::span rest = std::span(section).subspan(field.offset);
  return viz::hex(rest.first(std::min(field.size, rest.size())));
}

std::span<const steps::StackMapField> fields_around(const SectionFields& fields, std::size_t middle,
                                                    std::size_t reach) {
  const std::size_t first = middle - std::min(middle, reach);
  return std::span(fields).subspan(first, std::min(fields.size(), middle + reach + 1) - first);
}

Chart chart_of_fields(const SectionBytes& section, std::span<const steps::StackMapField> fields,
                      std::size_t at_fault) {
  Chart chart{{{"byte"}, {"field"}, {"holds"}}};
  for (const steps::StackMapField& field : fields) {
    const viz::Look look = field.offset == at_fault ? viz::Look::Fault : viz::Look::Plain;
    chart.push_back({{std::to_string(field.offset)},
                     {describe_field(field)},
                     {bytes_of_field(section, field), look}});
  }
  return chart;
}

std::string draw_start_of(const SectionBytes& section) {
  constexpr std::size_t most_bytes = 4096;  // Listing the fields of more would slow the drill.
  if (section.empty() || section.size() > most_bytes) return "";
  const SectionFields fields = fields_of(section);
  const auto shown = fields_around(fields, 0, 3 * fields_in_a_picture);
  return draw_chart("The section, from its start", chart_of_fields(section, shown, SIZE_MAX));
}

}  // namespace rootwalk::course
