// The pictures' visual language: every colour, and the mark that says the same without colour.
//
// The hues are Okabe and Ito's, which stay apart under each kind of colour blindness. Each comes
// darkened for text and lightened for fills. No colour is written anywhere else, so a page can
// restyle a picture by matching these strings in its SVG.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace rootwalk::viz {

// What a piece of text, a cell or an arrow stands for, which settles how it is drawn.
enum class Look : std::uint8_t {
  Plain,
  Muted,
  Heading,
  Base,
  Derived,
  Reference,  // No stage has said whether it is a base.
  Safepoint,
  Added,
  Fault,
};

struct Style {
  std::string_view name;  // Its class in the explorer's style sheets.
  std::string_view ink;   // For text.
  std::string_view line;  // For borders and arrows.
  std::string_view fill;
  std::string_view mark;
  std::string_view meaning;  // For the legend.
};

inline constexpr std::string_view paper = "#ffffff";

// In the order of Look. The marks are among those that all common fonts have.
inline constexpr std::array<Style, 9> palette = {{
    {"plain", "#1a1a1a", "#555555", paper, "", ""},
    {"muted", "#6b6b6b", "#b8b8b8", "#f3f3f3", "", ""},
    {"heading", "#1a1a1a", "#555555", "#e2e2e2", "", ""},
    {"base", "#005f96", "#0072b2", "#c9e3f4", "●", "base reference"},
    {"derived", "#945700", "#e69f00", "#fbe3ad", "►", "derived pointer"},
    {"reference", "#1b6f9e", "#56b4e9", "#e1f1fb", "○", "reference"},
    {"safepoint", "#8f2f66", "#cc79a7", "#f5dfeb", "♦", "safepoint"},
    {"added", "#006b4e", "#009e73", "#dcf3eb", "+", "added by the compiler"},
    {"fault", "#a63c00", "#d55e00", "#f7ef8a", "×", "fault"},
}};

constexpr const Style& style_of(Look look) { return palette[static_cast<std::size_t>(look)]; }
constexpr bool is_bold(Look look) { return look != Look::Plain && look != Look::Muted; }
constexpr bool is_reference(Look look) { return look >= Look::Base && look <= Look::Reference; }

}  // namespace rootwalk::viz
