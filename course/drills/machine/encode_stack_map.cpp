// The drill and the judge of `encode`. A table has just one encoding, so they compare the step's
// bytes with ours, and name the field that holds the first byte to differ.
#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>

#include "course/drills/machine/drills.h"
#include "course/drills/machine/stack_map_examples.h"
#include "ir/prose.h"

namespace rootwalk::course {
namespace {

struct WrongBytes {
  std::string words;
  std::string dot;
};

std::optional<WrongBytes> compare_encodings(const SectionBytes& right, const SectionBytes& given) {
  if (given == right) return std::nullopt;
  const std::size_t byte = std::ranges::mismatch(right, given).in1 - right.begin();
  const SectionFields fields = fields_of(right);
  // If all that is wrong is more bytes at the end, this is the last field.
  const std::size_t place =
      std::ranges::upper_bound(fields, byte, {}, &steps::StackMapField::offset) - fields.begin() -
      1;

  const auto shown = fields_around(fields, place, fields_in_a_picture);
  Chart chart = chart_of_fields(given, shown, byte < right.size() ? fields[place].offset : byte);
  chart.front().back() = {"you wrote"};
  chart.front().push_back({"should be"});
  for (std::size_t row = 0; row < shown.size(); ++row) {
    chart[row + 1].push_back({bytes_of_field(right, shown[row])});
  }

  std::string words;
  if (byte == right.size()) {
    const std::string extra = bytes_of_field(given, {.offset = byte, .size = 8});
    chart.push_back({{std::to_string(byte)}, {"past the end"}, {extra, viz::Look::Fault}, {}});
    words = fmt::format("the stack map ends after {} bytes, but you wrote {}", byte, given.size());
  } else {
    const steps::StackMapField& field = fields[place];
    words =
        fmt::format("the {}-byte field at byte {} is {}, and should be {}; you wrote {}",
                    field.size, field.offset, describe_field(field), bytes_of_field(right, field),
                    byte < given.size() ? bytes_of_field(given, field)
                                        : "only " + counted(given.size(), "byte") + " in all");
  }
  return WrongBytes{words, draw_chart("The section, around the first wrong byte", chart)};
}

}  // namespace

void drill_encoding(const Drilling& drilling) {
  for (const auto& [what, table] : table_examples(drilling.seed)) {
    const SectionBytes right = steps::encode_stack_map(table);
    Example example{"encoding " + what, list_table(table), draw_start_of(right)};
    drilling.show(example);
    const std::optional<WrongBytes> wrong =
        compare_encodings(right, drilling.yours.emission.encode_stack_map(table));
    if (!wrong) continue;
    example.dot = wrong->dot;
    drilling.show(example);
    throw Error(wrong->words);
  }
}

void judge_encoding(const pipeline::Work& ours, const pipeline::Work& yours) {
  const std::optional<WrongBytes> wrong =
      compare_encodings(ours.result.image.sections[emit::sections::stack_maps].bytes,
                        yours.result.image.sections[emit::sections::stack_maps].bytes);
  if (wrong) throw Error(wrong->words);
}

}  // namespace rootwalk::course
