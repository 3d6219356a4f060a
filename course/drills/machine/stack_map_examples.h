// What the drills of `encode` and `decode` share: the tables that they try, and how a verdict shows
// a table, and the bytes around one field of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "course/drills/chart.h"
#include "runtime/steps/decode_stack_map.h"

namespace rootwalk::course {

using SectionBytes = std::vector<std::uint8_t>;
using SectionFields = std::vector<steps::StackMapField>;

struct TableExample {
  std::string what;  // "a record with one location"
  stack_map::Table table;
};

// The classic cases, then random tables that grow, and last one whose counts fill their fields.
std::vector<TableExample> table_examples(std::uint64_t seed);

// One function with one record, which has these locations.
stack_map::Table table_with(std::vector<stack_map::Location> locations);

// Every kind of location, records with and without padding, and numbers that fill their fields.
stack_map::Table varied_table();

std::string list_table(const stack_map::Table& table);  // A line for each thing, up to a dozen.

SectionFields fields_of(const SectionBytes& section);  // Which must be sound.

std::string describe_field(const steps::StackMapField& field);  // "'kind' in location 2"

// The bytes of the field, as far as the section has them: `08 00`.
std::string bytes_of_field(const SectionBytes& section, const steps::StackMapField& field);

// The fields within `reach` of the one at `middle`.
std::span<const steps::StackMapField> fields_around(const SectionFields& fields, std::size_t middle,
                                                    std::size_t reach);

// A row for each field, with its offset, meaning and bytes. Marks the one at the offset `at_fault`.
Chart chart_of_fields(const SectionBytes& section, std::span<const steps::StackMapField> fields,
                      std::size_t at_fault);

inline constexpr std::size_t fields_in_a_picture = 10;  // On each side of the fault.

// The first fields of a sound section, for when there is no fault to mark. In DOT.
std::string draw_start_of(const SectionBytes& section);

}  // namespace rootwalk::course
