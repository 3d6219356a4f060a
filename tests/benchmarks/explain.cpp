// The benchmark `explain`: how the cost of describing a module grows with its call graph.
#include <fmt/core.h>

#include <filesystem>
#include <string_view>

#include "tests/benchmarks/measure.h"

namespace rootwalk::benchmark {
namespace {

struct CallShape {
  std::string_view name;
  std::vector<int> (*callees)(int function, int count);
  bool all_allocate = true;  // Otherwise only the last function does.
};

std::vector<int> next_in_cycle(int function, int count) { return {(function + 1) % count}; }

std::vector<int> next_in_chain(int function, int count) {
  return function + 1 < count ? std::vector{function + 1} : std::vector<int>{};
}

std::vector<int> all_from_first(int function, int count) {
  std::vector<int> callees;
  for (int callee = 1; function == 0 && callee < count; ++callee) callees.push_back(callee);
  return callees;
}

std::vector<int> scattered(int function, int count) {
  std::vector<int> callees;
  for (const int factor : {1, 3, 7, 11}) callees.push_back(factor * (function + 1) % count);
  return callees;
}

constexpr CallShape call_shapes[] = {{"cycle", next_in_cycle},
                                     {"chain, only its end allocates", next_in_chain, false},
                                     {"star", all_from_first},
                                     {"dense cycle", scattered}};

// A function that allocates keeps its argument in the new object, and passes that on. So the
// objects point to each other as the functions call each other.
std::string module_shaped(const CallShape& shape, int count) {
  std::string text = "declare ptr addrspace(1) @rw_alloc(i64, i64)\n";
  for (int function = 0; function < count; ++function) {
    text += fmt::format("define {}void @f{}(ptr addrspace(1) %p) gc \"statepoint-example\" {{\n",
                        function == 0 ? "" : "internal ", function);
    const bool allocates = shape.all_allocate || function + 1 == count;
    if (allocates) {
      text +=
          "  %new = call ptr addrspace(1) @rw_alloc(i64 1, i64 8)\n"
          "  store ptr addrspace(1) %p, ptr addrspace(1) %new\n";
    }
    for (const int callee : shape.callees(function, count)) {
      text +=
          fmt::format("  call void @f{}(ptr addrspace(1) {})\n", callee, allocates ? "%new" : "%p");
    }
    text += "  ret void\n}\n";
  }
  return text;
}

}  // namespace

Reports explain(const Scratch& scratch) {
  Report time{"Time to describe 500 and 2,000 functions", {"ms", "ms for 2,000"}, "growth"};
  Report memory{"Memory to describe them", {"MB", "MB for 2,000"}, "growth"};
  Report size{"Size of the description", {"MB", "MB for 2,000"}, "growth"};
  const std::string source = scratch / "calls.ll";
  const std::string output = scratch / "calls.txt";
  for (const CallShape& shape : call_shapes) {
    for (const Words& command : {Words{"explain", "--value=p"}, Words{"show", "--stage=calls"},
                                 Words{"show", "--stage=calls", "--json"}}) {
      Words words = {ROOTWALK_TOOL, source, "-o", output};
      words.insert(words.begin() + 1, command.begin(), command.end());
      const std::string name = fmt::format("{}: {} {}", shape.name, command[0], command.back());
      for (Report* report : {&time, &memory, &size}) report->rows.push_back({name});
      for (const int count : {500, 2000}) {
        system::write_file(source, module_shaped(shape, count));
        const Cost cost = measure(words, 3);
        time.rows.back().figures.push_back(cost.milliseconds);
        memory.rows.back().figures.push_back(cost.megabytes);
        size.rows.back().figures.push_back(std::filesystem::file_size(output) / 1e6);
      }
    }
  }
  Reports reports = {time, memory, size};
  for (Report& report : reports) {
    for (Row& row : report.rows) row.ratio = row.figures[1] / row.figures[0];
  }
  return reports;
}

}  // namespace rootwalk::benchmark
