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
    rows += "    <tr>";
    for (const viz::Piece& cell : row) {
      const viz::Style& style =
          viz::style_of(&row == &chart.front() ? viz::Look::Heading : cell.look);
      const std::string_view mark = cell.look == viz::Look::Fault ? style.mark : "";
      // The space is there even with no mark, since Graphviz refuses an empty font.
      rows += fmt::format(R"(<td align="left" bgcolor="{}"><font color="{}">{} {}</font></td>)",
                          style.fill, style.ink, viz::escaped(cell.text), mark);
    }
    rows += "</tr>\n";
  }
  return fmt::format(R"(digraph drill {{
  graph [pad=0.2 bgcolor="{}" fontname=Helvetica fontsize=12 labelloc=t label=<{}>]
  chart [shape=plain fontname=Courier fontsize=10 label=<
    <table border="0" cellborder="1" cellspacing="0" cellpadding="4" color="{}">
{}    </table>>]
}}
)",
                     viz::paper, viz::escaped(title), viz::style_of(viz::Look::Muted).line, rows);
}

}  // namespace rootwalk::course
