#include "course/drills/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>

#include "viz/render.h"

namespace rootwalk::course {

std::string list_chart(const Chart& chart) {
  std::vector<std::size_t> widths(chart.front().size());
  for (const ChartRow& row : chart) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].text.size());
    }
  }
  std::string text;
  for (const ChartRow& row : chart) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += fmt::format("{:{}}", row[column].text, widths[column] + 2);
    }
    if (std::ranges::count(row, viz::Look::Fault, &viz::Piece::look) > 0) text += "<--";
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string draw_chart(std::string_view title, const Chart& chart) {
  std::string rows;
  for (const ChartRow& row : chart) {
    std::string cells;
    for (const viz::Piece& cell : row) {
      const viz::Look look = &row == &chart.front() ? viz::Look::Heading : cell.look;
      const std::string_view mark = look == viz::Look::Fault ? viz::style_of(look).mark : "";
      cells += table_cell(fmt::format("{} {}", cell.text, mark), look);
    }
    rows += table_row(cells);
  }
  return table_picture(title, table_node("chart", rows));
}

std::string table_cell(std::string_view text, viz::Look fill, std::string_view attributes) {
  return fmt::format(R"(<td align="left" bgcolor="{}" {}>{} </td>)", style_of(fill).fill,
                     attributes, viz::escaped(text));
}

std::string table_row(std::string_view cells) { return fmt::format("<tr>{}</tr>", cells); }

std::string table_node(std::string_view name, std::string_view rows) {
  return fmt::format(
      R"(  {} [label=<<table border="0" cellborder="1" cellspacing="0" cellpadding="3" )"
      R"(color="{}">{}</table>>])"
      "\n",
      name, style_of(viz::Look::Muted).line, rows);
}

std::string table_picture(std::string_view caption, std::string_view body) {
  return fmt::format(R"(digraph drill {{
  graph [rankdir=LR pad=0.2 bgcolor="{}" fontname=Helvetica fontsize=12 labelloc=t label=<{}>]
  node [shape=plain fontname=Courier fontsize=10]
  edge [arrowsize=0.7 color="{}"]
{}}}
)",
                     viz::paper, viz::escaped(caption), style_of(viz::Look::Base).line, body);
}

}  // namespace rootwalk::course
