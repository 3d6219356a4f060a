// viz::Drawing is for the stages of a compiled function. These drills have none to show.
#include <fmt/core.h>

#include "course/drills/runtime/drills.h"
#include "viz/render.h"

namespace rootwalk::course {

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
