// Messages about places in the input.
//
// There is one way to fail: throw an Error. Warnings are appended to a Diagnostics list, and the
// work goes on.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "ir/source.h"

namespace rootwalk {

enum class Severity : std::uint8_t { Error, Warning, Note };

struct Diagnostic {
  Severity severity = Severity::Error;
  Position position;
  std::string text;
};

// A note belongs to the error or warning before it.
using Diagnostics = std::vector<Diagnostic>;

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

// `file:line:column: error: text`, the source line and a caret; or `file: error: text`. Ends
// with a newline.
std::string render(const Source& source, const Diagnostic& diagnostic);

}  // namespace rootwalk
