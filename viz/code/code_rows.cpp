#include "viz/code/code_rows.h"

#include <string>

namespace rootwalk::viz {

Row row_of(const ShownFunction& shown, const CodeLine& line, std::uint32_t line_length,
           std::uint32_t line_count) {
  const std::uint32_t number = shown.line(line.value);
  // An instruction that defines a reference has that reference's mark.
  Look mark = line.look;
  if (mark == Look::Plain && !line.text.empty()) mark = line.text.front().look;
  const bool is_in_source = number != 0 && line.look != Look::Added;
  Row row = {
      code(is_in_source ? std::to_string(number) : "", Look::Muted).right(),
      code(shown.mark(mark, line.value), mark),
      code(line.text).within(line_length, line_count),
  };
  for (Cell& cell : row) cell = std::move(cell).filled(line.look).about(line.value);
  return row;
}

Cell heading_of(const LineInBlock& first) {
  Text text = first.block->heading;
  if (first.index() > 0) text.push_back({" (continued)", Look::Muted});
  return code(std::move(text)).filled(Look::Heading).across(code_columns).within(64);
}

}  // namespace rootwalk::viz
