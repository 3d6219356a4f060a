// Code as the rows of a grid, alone or in a chart.
//
// A *chart* has a row for each line of code, and *bars* that run down beside it, one to a column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "viz/accounts/shown_function.h"
#include "viz/code/code_block.h"
#include "viz/render/grid.h"

namespace rootwalk::viz {

// The cells of a line of code: its source line, its mark, and its text, in at most `line_count`
// lines of `line_length` characters.
inline constexpr std::uint32_t code_columns = 3;
Row row_of(const ShownFunction& shown, const CodeLine& line, std::uint32_t line_length,
           std::uint32_t line_count);

// The block's heading, as wide as those cells. `first` is the line below it.
Cell heading_of(const LineInBlock& first);

inline constexpr std::size_t most_chart_lines = 32;  // On one page.

// Adds the row, followed by the cell that `cell_of` gives for each bar.
template <class Bar, class CellOf>
void add_chart_row(Grid& chart, Row row, std::vector<Bar>& bars, const CellOf& cell_of) {
  const Cell between = gap(4).filled(row.front().fill);
  for (Bar& bar : bars) row.insert(row.end(), {between, cell_of(bar)});
  chart.rows.push_back(std::move(row));
}

// A row above the code, for naming the bars.
template <class Bar, class CellOf>
void add_chart_heading(Grid& chart, std::vector<Bar>& bars, const CellOf& cell_of) {
  add_chart_row(chart, {gap(0).across(code_columns)}, bars, cell_of);
}

// Each bar gives its cell `at` a line, and `above` the first line shown of each block.
template <class Bar>
void add_chart_lines(Grid& chart, const ShownFunction& shown, std::span<const LineInBlock> lines,
                     std::uint32_t line_length, std::vector<Bar>& bars) {
  for (const LineInBlock& line : lines) {
    if (line.index() == 0 || &line == &lines.front()) {
      add_chart_row(chart, {heading_of(line)}, bars, [&](Bar& bar) { return bar.above(line); });
    }
    add_chart_row(chart, row_of(shown, *line.code, line_length, 1), bars,
                  [&](Bar& bar) { return bar.at(line); });
  }
}

}  // namespace rootwalk::viz
