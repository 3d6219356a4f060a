#include "course/drills/passes/sketch.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/prose.h"
#include "viz/palette.h"
#include "viz/render.h"

namespace rootwalk::course::questions {
namespace {

using viz::Look, viz::style_of;

// The boxes [first, end): one that is shown, or several that are left out.
struct Stretch {
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  bool is_shown() const { return end == first + 1; }
};

std::vector<Stretch> choose_stretches(std::uint32_t count, const Fault& fault) {
  constexpr std::uint32_t most_shown = 16;
  constexpr std::uint32_t context = 3;
  const auto is_wanted = [&](std::uint32_t box) {
    const auto is_near = [&](std::uint32_t other) {
      return std::max(box, other) - std::min(box, other) < context;
    };
    return count <= most_shown || is_near(0) || is_near(count - 1) ||
           is_near(fault.box.value_or(0));
  };
  std::vector<Stretch> stretches;
  for (std::uint32_t box = 0; box < count; ++box) {
    if (is_wanted(box) || is_wanted(box - 1)) stretches.push_back({box});
    stretches.back().end = box + 1;
  }
  return stretches;
}

std::string heading_of(const Sketch& sketch, Stretch stretch) {
  if (stretch.is_shown()) return fmt::format("{} {}", sketch.noun, stretch.first);
  return fmt::format("[{}s {} to {} are left out]", sketch.noun, stretch.first, stretch.end - 1);
}

std::string list_box(const Sketch& sketch, Stretch stretch) {
  constexpr std::size_t longest_line = 84;
  const std::string heading = heading_of(sketch, stretch);
  if (!stretch.is_shown()) return heading + '\n';
  const std::vector<std::string>& lines = sketch.boxes[stretch.first];
  const std::string line = joined(lines, "; ");
  if (line.size() <= longest_line) return fmt::format("{}: {}\n", heading, line);
  return fmt::format("{}:\n  {}\n", heading, joined(lines, "\n  "));
}

std::string draw_row(std::string_view text, Look look) {
  const viz::Style& style = style_of(look);
  return fmt::format(
      R"(<tr><td align="left" bgcolor="{}"><font color="{}">{}{}{}</font></td></tr>)", style.fill,
      style.ink, style.mark, style.mark.empty() ? "" : " ", viz::escaped(text));
}

std::string draw_box(const Sketch& sketch, Stretch stretch, const Fault& fault) {
  const bool is_at_fault = fault.box == stretch.first;
  const Look heading = is_at_fault && !fault.line ? Look::Fault : Look::Heading;
  std::string rows = draw_row(heading_of(sketch, stretch), heading);
  const std::vector<std::string>& lines = sketch.boxes[stretch.first];
  for (std::size_t line = 0; stretch.is_shown() && line < lines.size(); ++line) {
    rows += draw_row(lines[line], is_at_fault && fault.line == line ? Look::Fault : Look::Plain);
  }
  return fmt::format(
      "  n{} [label=<<table color=\"{}\" cellborder=\"0\" cellspacing=\"0\">{}</table>>]\n",
      stretch.first, style_of(is_at_fault ? Look::Fault : Look::Plain).line, rows);
}

bool takes_arrow(const Path& path, std::uint32_t from, std::uint32_t to) {
  const auto is_it = [&](std::uint32_t a, std::uint32_t b) { return a == from && b == to; };
  return std::adjacent_find(path.begin(), path.end(), is_it) != path.end();
}

std::string draw_arrows(const Sketch& sketch, const std::vector<Stretch>& stretches,
                        const Fault& fault) {
  std::vector<Stretch> holding;  // By box.
  for (const Stretch stretch : stretches) holding.resize(stretch.end, stretch);
  std::string arrows;
  for (std::uint32_t from = 0; from < sketch.arrows.size(); ++from) {
    for (const std::uint32_t to : sketch.arrows[from]) {
      if (!holding[from].is_shown() && holding[from].first == holding[to].first) continue;
      const bool is_marked = takes_arrow(fault.path, from, to);
      arrows += fmt::format("  n{} -> n{} [color=\"{}\" penwidth={}]\n", holding[from].first,
                            holding[to].first, style_of(is_marked ? Look::Fault : Look::Plain).line,
                            is_marked ? 3 : 1);
    }
  }
  return arrows;
}

// Graphviz doesn't wrap text.
std::string draw_caption(const Sketch& sketch, const Fault& fault) {
  constexpr std::size_t line_length = 60;
  const std::string text = fault.message.empty() ? sketch.activity : fault.message;
  std::string caption;
  std::size_t column = 0;
  for (const std::string_view word : split(text, " ")) {
    if (column + word.size() > line_length) {
      caption += "<br/>";
      column = 0;
    }
    caption += viz::escaped(word) + ' ';
    column += word.size() + 1;
  }
  return caption;
}

}  // namespace

Example present(const Sketch& sketch, const Fault& fault) {
  const std::vector<Stretch> stretches = choose_stretches(sketch.boxes.size(), fault);
  std::string listing;
  std::string boxes;
  for (const Stretch stretch : stretches) {
    listing += list_box(sketch, stretch);
    boxes += draw_box(sketch, stretch, fault);
  }
  return {sketch.activity, listing,
          fmt::format(R"(digraph drill {{
  graph [ranksep=0.3 pad=0.2 bgcolor="{}" fontname=Helvetica fontsize=11 labelloc=t label=<{}>]
  node [shape=plain fontname=Courier fontsize=10]
  edge [arrowsize=0.7]
{}{}}}
)",
                      viz::paper, draw_caption(sketch, fault), boxes,
                      draw_arrows(sketch, stretches, fault))};
}

std::string in_words(const Path& path) {
  constexpr std::size_t at_each_end = 4;
  std::string words;
  for (std::size_t step = 0; step < path.size(); ++step) {
    if (step < at_each_end || step + at_each_end >= path.size()) {
      append(words, std::to_string(path[step]), " -> ");
    } else if (step == at_each_end) {
      append(words, "...", " -> ");
    }
  }
  return words;
}

std::string listed(const std::vector<std::uint32_t>& numbers, std::string_view conjunction) {
  std::string words;
  for (const std::uint32_t& number : numbers) {
    append(words, std::to_string(number),
           &number == &numbers.back() ? fmt::format(" {} ", conjunction) : ", ");
  }
  return words;
}

std::string describe_exit(const std::vector<std::uint32_t>& successors) {
  return successors.empty() ? "return" : "go to " + listed(successors, "or");
}

}  // namespace rootwalk::course::questions
