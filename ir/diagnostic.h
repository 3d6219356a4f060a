// The text of an input file, positions in it, and messages about those positions.
//
// A position is kept as a byte offset, which costs the parser nothing. Lines and columns are worked
// out only when a message or a picture asks for them.
//
// There is one way to fail: throw an Error. Warnings are appended to a Diagnostics list, and the
// work goes on.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/containers.h"
#include "ir/warning.h"

namespace rootwalk {

// A byte offset into the source text. A default Position is nowhere.
using Position = Id<struct PositionTag>;

// A variable of the program that the IR was compiled from, or a member of one. See debug_info.h.
struct VariablePart {
  Id<struct VariableTag> variable;
  std::uint32_t offset = no_index;  // In bytes; absent for the whole variable.

  explicit operator bool() const { return bool{variable}; }
  auto operator<=>(const VariablePart&) const = default;
};

struct LineAndColumn {
  std::uint32_t line = 0;  // Both count from 1.
  std::uint32_t column = 0;
};

class DebugInfo;  // See debug_info.h.

// How the IR stands to the files that it was compiled from.
struct Ancestry {
  // Reads one of those files, or gives nothing. Without this, only text that the IR embeds is
  // shown.
  std::function<std::optional<std::string>(const std::string& path)> read;
  // The user gave us such a file, and we had the IR made. So messages lead with that file's line.
  bool is_generated = false;
};

class Source {
 public:
  // Takes a file's bytes as people save them (UTF-8, or UTF-16 with a byte-order mark). Throws on
  // bitcode.
  Source(std::string path, std::string bytes, Ancestry ancestry = {});

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  LineAndColumn locate(Position position) const;
  std::uint32_t line_count() const;
  std::string_view line(std::uint32_t number) const;  // Without its line ending.

  const Ancestry& ancestry() const { return ancestry_; }
  const DebugInfo& debug_info() const;  // Read when first needed. Empty if the text has none.

 private:
  const std::vector<std::uint32_t>& line_starts() const;

  std::string path_;
  std::string text_;
  mutable std::vector<std::uint32_t> line_starts_;  // Found when first needed.
  Ancestry ancestry_;
  mutable std::shared_ptr<const DebugInfo> debug_info_;
};

enum class Severity : std::uint8_t { Error, Warning, Note };

struct Diagnostic {
  Severity severity = Severity::Error;
  Position position;
  std::string text;
  Warning warning = Warning::None;
  std::vector<Position> repeats;  // The other places that deserve the same warning.
};

std::string_view name_of(Severity severity);

// A note belongs to the error or warning before it.
using Diagnostics = std::vector<Diagnostic>;

// Drops the warnings that are turned off, folds each repeat into the first of its like, and under
// -Werror makes errors of the rest.
void sift_warnings(Diagnostics& diagnostics, const WarningOptions& options);

class Error : public std::exception {
 public:
  explicit Error(Diagnostics diagnostics) : diagnostics_(std::move(diagnostics)) {}
  Error(Position position, std::string text)
      : diagnostics_{{Severity::Error, position, std::move(text)}} {}
  explicit Error(std::string text) : Error(Position{}, std::move(text)) {}

  const Diagnostics& diagnostics() const { return diagnostics_; }
  const char* what() const noexcept override { return diagnostics_.front().text.c_str(); }

 private:
  Diagnostics diagnostics_;
};

// `file:line:column: error: text`, the source line and a caret; or `file: error: text`. With
// debug information, the line that the IR was compiled from is shown too. Ends with a newline.
std::string render(const Source& source, const Diagnostic& diagnostic);

}  // namespace rootwalk
