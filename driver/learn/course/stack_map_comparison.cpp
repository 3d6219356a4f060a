#include "driver/learn/course/stack_map_comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "ir/fail.h"

namespace rootwalk::driver::learn {
namespace {

using stack_map::Table;
using steps::StackMapField;
using steps::StackMapPart;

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

}  // namespace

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

std::vector<StackMapField> fields_of(const Bytes& section) {
  std::vector<StackMapField> fields;
  steps::decode_stack_map(section, &fields);
  return fields;
}

std::string describe(const StackMapField& field) {
  const std::string text = fmt::format("'{}' in {}", field.name, name_of(field.part));
  return field.part == StackMapPart::Header ? text : fmt::format("{} {}", text, field.index);
}

}  // namespace rootwalk::driver::learn
