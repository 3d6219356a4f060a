// Every colour of the pictures, and the mark that says the same without colour: a base reference is
// blue and has a `●`.
//
// The hues are Okabe and Ito's, which stay apart under each kind of colour blindness. Each comes
// darkened for text and lightened for fills. No colour is written anywhere else, so the explorer
// can give a picture a dark theme by matching these strings in its SVG.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ir/containers.h"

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

// The marks are among the characters that all common fonts have.
constexpr std::optional<Style> style_row(Look look) {
  using enum Look;
  switch (look) {
    case Plain: return Style{"plain", "#1a1a1a", "#555555", paper, "", ""};
    case Muted: return Style{"muted", "#6b6b6b", "#b8b8b8", "#f3f3f3", "", ""};
    case Heading: return Style{"heading", "#1a1a1a", "#555555", "#e2e2e2", "", ""};
    case Base: return Style{"base", "#005f96", "#0072b2", "#c9e3f4", "●", "base reference"};
    case Derived: return Style{"derived", "#945700", "#e69f00", "#fbe3ad", "►", "derived pointer"};
    case Reference: return Style{"reference", "#1b6f9e", "#56b4e9", "#e1f1fb", "○", "reference"};
    case Safepoint: return Style{"safepoint", "#8f2f66", "#cc79a7", "#f5dfeb", "♦", "safepoint"};
    case Added:
      return Style{"added", "#006b4e", "#009e73", "#dcf3eb", "+", "added by the compiler"};
    case Fault: return Style{"fault", "#a63c00", "#d55e00", "#f7ef8a", "×", "fault"};
  }
  return std::nullopt;
}
inline constexpr EnumTable<style_row> palette;

constexpr const Style& style_of(Look look) { return palette[look]; }
constexpr bool is_bold(Look look) { return look != Look::Plain && look != Look::Muted; }
constexpr bool is_reference(Look look) {
  return look == Look::Base || look == Look::Derived || look == Look::Reference;
}

}  // namespace rootwalk::viz
