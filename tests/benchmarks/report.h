// The results of a benchmark, as a Markdown table and as a bar chart.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace rootwalk::benchmark {

struct Row {
  std::string name;
  std::vector<double> figures;  // One for each column.
  double ratio = 0;             // The figure that the benchmark is about.
};

struct Report {
  std::string title;
  std::vector<std::string> columns;
  std::string ratio_column;
  std::vector<Row> rows;
  bool has_mean = true;  // Not if the rows are rivals, and not examples.
};

std::string as_markdown(const Report& report);
std::string as_chart(std::span<const Report> reports);  // SVG, with a panel for each.

}  // namespace rootwalk::benchmark
