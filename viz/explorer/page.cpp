#include "viz/explorer/page.h"

#include <fmt/core.h>

#include "viz/explorer/assets.h"
#include "viz/explorer/page_data.h"
#include "viz/text/palette.h"

namespace rootwalk::viz {
namespace {

// Each colour becomes a variable, both for the page and in the pictures, so a theme can change it.
std::string palette_styles() {
  std::string variables;
  std::string rules;
  // Where two looks share a colour, the rule that comes last wins, and that should be the first.
  for (std::size_t index = palette.size(); index-- > 0;) {
    const Style& style = palette[index];
    const std::string_view look = style.name;
    std::string own;
    for (const auto& [role, colour] :
         {std::pair{"ink", style.ink}, {"line", style.line}, {"fill", style.fill}}) {
      const std::string variable = fmt::format("--{}-{}", look, role);
      variables += fmt::format("{}:{};", variable, colour);
      own += fmt::format("--{}:var({});", role, variable);
      rules += fmt::format("[fill='{0}']{{fill:var({1})}}[stroke='{0}']{{stroke:var({1})}}\n",
                           colour, variable);
    }
    rules += fmt::format(".{}{{{}}}\n", look, own);
  }
  return fmt::format(":root{{{}}}\n{}", variables, rules);
}

// Within a script element only `</` and `<!` mean anything to HTML, and JSON can spell both
// otherwise.
std::string embedded(std::string_view json) {
  std::string text;
  for (const char byte : json) {
    const bool follows_bracket = text.ends_with('<');
    if (follows_bracket && byte == '/') {
      text += "\\/";
    } else if (follows_bracket && byte == '!') {
      text += "\\u0021";
    } else {
      text += byte;
    }
  }
  return text;
}

}  // namespace

std::string explorer_page(const pipeline::Compilation& compilation, const PageRequest& request) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>rootwalk</title>
<style>
{}{}</style>
<body>
<noscript>The explorer needs JavaScript.</noscript>
<script id="data" type="application/json">{}</script>
<script type="module">
{}</script>
</html>
)",
                     palette_styles(), assets::styles, embedded(page_data(compilation, request)),
                     assets::script);
}

}  // namespace rootwalk::viz
