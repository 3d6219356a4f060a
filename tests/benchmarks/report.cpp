#include "tests/benchmarks/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace rootwalk::benchmark {
namespace {

std::string rounded(double figure) {
  return fmt::format("{:.{}f}", figure, figure < 10 ? 2 : figure < 100 ? 1 : 0);
}

double geometric_mean(const Report& report) {
  double sum = 0;
  for (const Row& row : report.rows) sum += std::log(row.ratio);
  return std::exp(sum / report.rows.size());
}

constexpr int panel_width = 440;
constexpr int label_width = 110;
constexpr int longest_bar = 270;
constexpr int row_height = 18;

int height_of(const Report& report) { return 60 + row_height * report.rows.size(); }

std::string panel(const Report& report, int x, int y) {
  std::string svg =
      fmt::format(R"svg(<g transform="translate({} {})">
<text x="10" y="22" font-weight="bold">{}</text>
<text x="10" y="38" fill="#555">{}{}</text>
)svg",
                  x, y, report.title, report.ratio_column,
                  report.has_mean ? "; geometric mean " + rounded(geometric_mean(report)) : "");
  double largest = 1;
  for (const Row& row : report.rows) largest = std::max(largest, row.ratio);
  const double one = longest_bar / largest;  // The dashed line is where the ratio is 1.
  int top = 48;
  for (const Row& row : report.rows) {
    const double length = one * row.ratio;
    svg += fmt::format(R"(<text x="{0}" y="{1}" dx="-6" dy="11" text-anchor="end">{2}</text>
<rect x="{0}" y="{1}" width="{3:.1f}" height="13" fill="#56b4e9"/>
<text x="{0}" y="{1}" dx="{4:.1f}" dy="11">{5}</text>
)",
                       label_width, top, row.name, length, std::max(length, one) + 5,
                       rounded(row.ratio));
    top += row_height;
  }
  return svg + fmt::format(R"(<path d="M{:.1f} 45V{}" stroke="#000" stroke-dasharray="2 2"/>
</g>
)",
                           label_width + one, top);
}

}  // namespace

std::string as_markdown(const Report& report) {
  std::string head = "| |", rule = "|---|", blanks;
  for (const std::string& column : report.columns) {
    head += ' ' + column + " |";
    rule += "--:|";
    blanks += " |";
  }
  std::string text =
      fmt::format("## {}\n\n{} {} |\n{}--:|\n", report.title, head, report.ratio_column, rule);
  for (const Row& row : report.rows) {
    text += "| " + row.name + " |";
    for (const double figure : row.figures) text += ' ' + rounded(figure) + " |";
    text += ' ' + rounded(row.ratio) + " |\n";
  }
  if (report.has_mean && report.rows.size() > 1) {
    text += fmt::format("| geometric mean |{} **{}** |\n", blanks, rounded(geometric_mean(report)));
  }
  return text + '\n';
}

std::string as_chart(std::span<const Report> reports) {
  std::string panels;
  int heights[2] = {0, 0};
  for (const Report& report : reports) {
    const int column = heights[1] < heights[0];
    panels += panel(report, column * panel_width, heights[column]);
    heights[column] += height_of(report);
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="#fff"/>
{}</svg>
)",
      2 * panel_width, std::max(heights[0], heights[1]), panels);
}

}  // namespace rootwalk::benchmark
