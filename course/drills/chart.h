// A *chart* is a small table that a drill shows twice: as text in its verdict, and as a picture in
// which the fault is marked. Its first row holds the headings.
//
//     slot  before  should be  your step left
//     0     0x1000  0x9000     0x9000
//     1     0x1008  0x9008     0x1008          <--
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "viz/text.h"

namespace rootwalk::course {

using ChartRow = std::vector<viz::Piece>;  // A piece's look is its cell's colour.
using Chart = std::vector<ChartRow>;

// In columns. An arrow follows each row that has a cell with Look::Fault.
std::string list_chart(const Chart& chart);

std::string draw_chart(std::string_view title, const Chart& chart);  // In DOT.

// ---- Its parts, for a picture of several tables with arrows between ----

// `attributes` are Graphviz's, as in `port="f0"`.
std::string table_cell(std::string_view text, viz::Look fill = viz::Look::Plain,
                       std::string_view attributes = "");
std::string table_row(std::string_view cells);
std::string table_node(std::string_view name, std::string_view rows);
std::string table_picture(std::string_view caption, std::string_view body);

}  // namespace rootwalk::course
